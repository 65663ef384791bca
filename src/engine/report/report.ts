// The one view of a review: `--format json` prints it, and every other format and the panel draw it.

import { count, listed } from "../base/format";
import { toUsd } from "../base/money";
import { mergeFindings } from "../findings/merge";
import type { Blobs } from "../model/blobs";
import type { ReviewEvent } from "../model/events";
import { interruptionEvents } from "../model/interruption";
import { isStopped } from "../model/problem";
import { busyTime, currentSnapshot, scopeOf, spentOn } from "../model/queries";
import type { Call, Decision, Gone, PeerStatus, Review, SeatRecord } from "../model/review";
import { isSubscription } from "../model/seat";
import type { ManifestEntry } from "../model/subject";
import { apply, protocolOf } from "../protocols";
import { overridesIn } from "../protocols/shared/gate/gate";
import { streamKey } from "../runner/writer";
import { citationReport, findingReports } from "./findings";
import type { Cost, FindingReport, PeerReport, ProtocolFields, Report, ReviewState, RoundReport } from "./json";
import { leftToFix, outcomeLabel } from "./labels";
import { overviewOf } from "./overview";
import { raiseFor } from "./raise";

/** Streamed text has no token count yet. */
const CHARACTERS_PER_TOKEN = 4;
const MOST_GONE_NAMED = 5;

export interface Liveness {
  running: boolean;
  continuedBy: string | null;
  blobs: Pick<Blobs, "blob">;
  streamed?: ReadonlyMap<string, number> | undefined;
}

const NO_DETAILS: ProtocolFields = { opinion: null, pipeline: null, drafting: null, nothingToReview: false };

const RUNNING: Decision = { verdict: "undecided", reasons: ["The review is still running."], nextSteps: [] };

export function toReport(stored: Review, { running, continuedBy, blobs, streamed }: Liveness): Report {
  const abandoned = stored.decision === null && !running;
  // Findings are merged on record when their round ends. Until then, readers see them as they would be merged now.
  const closing = [...(abandoned ? interruptionEvents(stored) : []), ...provisionalMerge(stored)];
  const review = closing.reduce((state, event) => apply(state, { ...event, at: stored.updatedAt }), stored);
  const protocol = protocolOf(review);
  const decision = abandoned ? protocol.decide(review) : (review.decision ?? RUNNING);
  const state = stateOf(review, abandoned);
  const snapshot = currentSnapshot(review);
  const details =
    protocol.describe?.({ ...review, decision: abandoned ? decision : review.decision }, blobs, state === "running") ??
    {};
  const own = { ...NO_DETAILS, ...details.fields };
  const findings = findingReports(review, details.finding);
  const { length: left } = leftToFix({ ...decision, ...own, findings });
  const reservation = left > 0 ? `, with ${count(left, "confirmed finding")} to fix` : "";
  const outcome =
    state === "running" ? "Reviewing" : outcomeLabel(decision.verdict, own.opinion?.status ?? null) + reservation;
  const { gone = [] } = review;
  const overrides = overridesIn(review);
  const leftOut = (review.failedBefore ?? []).filter(({ peer }) => !review.seats.some((seat) => seat.peer === peer));
  return {
    id: review.id,
    ...decision,
    state,
    headline:
      own.nothingToReview && state === "finished"
        ? `Nothing to review${gone.length > 0 ? `: ${count(gone.length, "finding")} gone with the change` : ""}`
        : headline(outcome, findings, details.label ?? snapshot.manifest, overrides),
    overview: overviewOf(review),
    reasons: [...decision.reasons, ...goneNotes(gone), ...(snapshot.notes ?? [])],
    ...own,
    spec: review.terms.spec?.path ?? null,
    stale: false,
    scope: scopeOf(review),
    target: review.subject.target,
    repository: review.subject.root,
    snapshot: snapshot.id,
    author: review.terms.author,
    imported: review.imported === true,
    byAgent: review.byAgent === true,
    focus: review.terms.focus,
    reused: false,
    continues: review.continues,
    continuedBy,
    overrides,
    createdAt: new Date(review.createdAt).toISOString(),
    rounds: Math.max(0, ...review.calls.map(({ key }) => key.round)),
    shards: snapshot.shards,
    ...costOfCalls(review.calls),
    ceilingUsd: review.ceilings?.review && !review.seats.every(isSubscription) ? toUsd(review.ceilings.review) : null,
    raise: raiseFor(review),
    maskedSecrets: snapshot.maskedSecrets,
    peers: [
      ...review.seats.map((seat) => peerReport(review, seat, streamed)),
      ...leftOut.map((seat) => ({ ...peerReport(review, seat, streamed), status: "FAILED" as const })),
    ],
    findings,
    asks: review.asks.map(({ shard: _shard, carried: _carried, ...ask }) => ask),
    checks: review.checks,
    evidence: review.evidence.map(({ excerpts: _excerpts, forAll: _forAll, ...item }) => item),
    files: snapshot.manifest.map((file) => ({ ...file, waived: review.waivedFiles?.includes(file.path) === true })),
  };
}

function goneNotes(gone: Gone[]): string[] {
  if (gone.length === 0) return [];
  const named = gone.map(({ title, path }) => `"${title}" in ${path}`);
  return [
    `Gone with the change that caused it: ${listed(named, MOST_GONE_NAMED)}. A finding counts again if its code comes back.`,
  ];
}

/** A running review is read many times between two of its events. */
const merges = new WeakMap<Review["findings"], ReviewEvent[]>();

function provisionalMerge(review: Review): ReviewEvent[] {
  const known = merges.get(review.findings) ?? [mergeFindings(review) ?? []].flat();
  merges.set(review.findings, known);
  return known;
}

export function asReused(report: Report): Report {
  const note = `Nothing has changed since review ${report.id}, so this is its stored verdict, at no cost. A fresh review asks the reviewers again.`;
  const free = { costUsd: 0, costEstimated: false, subscriptionCalls: 0 };
  const peers = report.peers.map((peer) => ({
    ...peer,
    ...free,
    rounds: peer.rounds.map((round) => ({ ...round, ...free })),
  }));
  return { ...report, ...free, peers, reused: true, reasons: [...report.reasons, note] };
}

function stateOf({ decision, stop }: Review, abandoned: boolean): ReviewState {
  if (abandoned) return "interrupted";
  if (decision === null) return "running";
  return stop?.kind === "cancelled" ? "cancelled" : "finished";
}

function headline(
  verdict: string,
  findings: FindingReport[],
  subject: ManifestEntry[] | string,
  overrides: string[],
): string {
  const inState = (wanted: string): number => findings.filter(({ state }) => state === wanted).length;
  const tally = [count(inState("open"), "finding"), inState("fixed") > 0 && `${inState("fixed")} fixed`];
  const files = (sent: number, all: number) => [count(sent, "file"), all > sent && `${all - sent} set aside`];
  const counts = Array.isArray(subject)
    ? [...tally, ...files(subject.filter(({ sent }) => sent).length, subject.length)]
    : [subject, ...tally.slice(inState("open") === 0 ? 1 : 0)];
  return `${verdict}: ${[...counts, overrides.length > 0 && count(overrides.length, "override")].filter(Boolean).join(", ")}`;
}

function costOfCalls(calls: readonly Call[]): Cost {
  const { cost, estimated, subscriptionCalls } = spentOn(calls);
  return { costUsd: toUsd(cost), costEstimated: estimated, subscriptionCalls };
}

function peerReport(review: Review, seat: SeatRecord, streamed: Liveness["streamed"]): PeerReport {
  const { position, mayBeExcused } = protocolOf(review);
  const { status, problem, replies } = position(review, seat.peer);
  const calls = review.calls.filter(({ key }) => key.peer === seat.peer);
  const answered = calls.filter(({ result }) => result?.problem === null);
  const rounds = new Set(review.turns.flatMap(({ key }) => (key.peer === seat.peer ? [key.round] : [])));
  return {
    id: seat.peer,
    route: seat.kind,
    vendor: answered.at(-1)?.result?.vendor ?? seat.vendor,
    model: calls.at(-1)?.model ?? seat.model,
    status,
    leads: review.lead === seat.peer,
    excused: review.excused.includes(seat.peer),
    mayBeExcused: mayBeExcused?.(review, seat.peer) ?? false,
    failedRuns: Math.max(
      0,
      ...review.turns
        .filter(({ key, endings }) => key.peer === seat.peer && endings.at(-1))
        .map(({ endings }) => endings.filter((ending) => ending && !isStopped(ending)).length),
    ),
    servedModel: calls.findLast(({ result }) => result?.servedModel)?.result?.servedModel ?? null,
    modelUnconfirmed: answered.some(({ result }) => result?.servedModel === null),
    problem: problem && { kind: problem.kind, message: problem.message, ...(problem.lack && { lack: problem.lack }) },
    summary: [...new Set(replies.map(({ summary }) => summary.trim()))].join(" "),
    evidence: replies.flatMap(({ evidence }) => evidence.map(citationReport)),
    ...costOfCalls(calls),
    ...(isSubscription(seat) && { costUsd: null }),
    rounds: [...rounds].map((round) => {
      const ofRound = calls.filter(({ key }) => key.round === round);
      return roundReport(round, position(review, seat.peer, round).status, ofRound, streamed);
    }),
  };
}

function roundReport(round: number, status: PeerStatus, calls: Call[], streamed: Liveness["streamed"]): RoundReport {
  const total = (kind: keyof RoundReport["tokens"]): number =>
    calls.reduce((sum, call) => sum + (call.result?.usage?.[kind] ?? 0), 0);
  const inFlight = calls.filter(({ result }) => result === null);
  const characters = inFlight.reduce((sum, { key }) => sum + (streamed?.get(streamKey(key)) ?? 0), 0);
  return {
    round,
    status,
    calls: calls.length,
    ...busyTime(calls),
    tokens: {
      input: total("input"),
      cacheRead: total("cacheRead"),
      cacheWrite: total("cacheWrite"),
      output: total("output"),
      reasoning: total("reasoning"),
    },
    streamingTokens: Math.ceil(characters / CHARACTERS_PER_TOKEN),
    ...costOfCalls(calls),
  };
}
