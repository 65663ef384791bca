// The one view of a review: `--format json` prints it, and every other format and the panel draw it.

import { toUsd } from "../budget/money";
import { type Raise, raiseFor } from "../budget/raise";
import { streamKey } from "../calls/run";
import { mergeFindings } from "../findings/merge";
import type { PeerId } from "../peers/catalog";
import type { Usage } from "../peers/peer";
import { isStopped, type Problem } from "../peers/problem";
import { isSubscription, type RouteKind } from "../peers/routes/offer";
import { PROTOCOLS } from "../protocols";
import { noncompliantReplies, type OpinionStatus, opinionStatus } from "../protocols/opinion/gate";
import { overridesIn } from "../protocols/panel/gate";
import type { Blobs } from "../protocols/spec/context";
import type { ReviewEvent } from "../review/events";
import { interruptionEvents } from "../review/interruption";
import type { Ask, Call, Check, Decision, Evidence, PeerStatus, Review, SeatRecord } from "../review/model";
import {
  busyTime,
  currentSnapshot,
  isBlocking,
  isSelfReview,
  openClaims,
  scopeOf,
  spentOn,
  unreadFiles,
} from "../review/queries";
import { reduce } from "../review/reduce";
import { pipelineLabel } from "../spec-wording";
import type { ManifestEntry, Target } from "../subject/model";
import { count, outcomeLabel } from "../wording";
import { type DraftingReport, draftingLabel, draftingReport } from "./drafting";
import { type CitationReport, citationReport, type FindingReport, findingReports } from "./findings";
import { type PipelineReport, pipelineReport, withLineage } from "./pipeline";

/** Streamed text has no token count yet. */
const CHARACTERS_PER_TOKEN = 4;

export type ReviewState = "running" | "finished" | "cancelled" | "interrupted";

interface Cost {
  costUsd: number;
  /** Some call's usage is unknown, and it is charged at its worst case. */
  costEstimated: boolean;
  /** Their price is not known, and is not in `costUsd`. */
  subscriptionCalls: number;
}

export interface RoundReport extends Cost {
  round: number;
  status: PeerStatus;
  calls: number;
  /** Time with a call in flight. While one is, that is counted from `busySince`, in milliseconds since 1970, on top. */
  ms: number;
  busySince: number | null;
  tokens: Omit<Usage, "reportedUsd">;
  /** A guess at the output of calls in flight. */
  streamingTokens: number;
}

export interface PeerReport extends Omit<Cost, "costUsd"> {
  id: PeerId;
  route: RouteKind;
  /** Null for a subscription. */
  costUsd: number | null;
  vendor: string | null;
  /** The model that was last asked, which can be one of the user's fallbacks. */
  model: string;
  servedModel: string | null;
  /** It answered, and its route did not say with which model. */
  modelUnconfirmed: boolean;
  status: PeerStatus;
  /** It revises a text, and has no vote. */
  leads: boolean;
  excused: boolean;
  mayBeExcused: boolean;
  /** How many runs in a row it has not finished its turn. */
  failedRuns: number;
  problem: Problem | null;
  summary: string;
  evidence: CitationReport[];
  rounds: RoundReport[];
}

export interface Opinion {
  status: OpinionStatus;
  /** Whether the peer is of the author's vendor; null if either is not known. */
  selfReview: boolean | null;
  /** Replies that are not in the form asked for, as they came. */
  rawReplies: string[];
}

export interface Report extends Decision, Cost {
  id: string;
  state: ReviewState;
  /** Set for a second opinion, whose verdict is always "undecided". */
  opinion: Opinion | null;
  /** Set for the review of a spec or a plan. */
  pipeline: PipelineReport | null;
  /** Set for a text that is voted on or revised. */
  drafting: DraftingReport | null;
  /** The spec that a change was held to. */
  spec: string | null;
  /** The verdict with its counts, on one line. */
  headline: string;
  /** The files in scope differ from the snapshot by now. */
  stale: boolean;
  scope: string;
  target: Target;
  repository: string | null;
  snapshot: string;
  author: PeerId | null;
  byAgent: boolean;
  imported: boolean;
  /** The change is empty, or all of it is harmless to leave unread, and nothing stands against it. The verdict is "undecided". */
  nothingToReview: boolean;
  focus: string | null;
  /** The stored verdict on the same question was returned, and nothing was paid. */
  reused: boolean;
  /** The earlier reviews of the branch that it took findings from, and the later one that took them from it. */
  continues: string[];
  continuedBy: string | null;
  overrides: string[];
  createdAt: string;
  rounds: number;
  shards: number;
  ceilingUsd: number | null;
  /** Set if a ceiling stopped it, and can be raised. */
  raise: Raise | null;
  maskedSecrets: number;
  peers: PeerReport[];
  findings: FindingReport[];
  asks: Omit<Ask, "shard">[];
  checks: Check[];
  evidence: Omit<Evidence, "excerpts" | "forAll">[];
  files: (ManifestEntry & { waived: boolean })[];
}

export interface Liveness {
  running: boolean;
  continuedBy: string | null;
  blobs: Pick<Blobs, "blob">;
  streamed?: ReadonlyMap<string, number> | undefined;
}

const RUNNING: Decision = { verdict: "undecided", reasons: ["The review is still running."], nextSteps: [] };

export function toReport(stored: Review, { running, continuedBy, blobs, streamed }: Liveness): Report {
  const abandoned = stored.decision === null && !running;
  // Findings are merged on record when their round ends. Until then, readers see them as they would be merged now.
  const closing = [...(abandoned ? interruptionEvents(stored) : []), ...provisionalMerge(stored)];
  const review = closing.reduce((state, event) => reduce(state, { ...event, at: stored.updatedAt }), stored);
  const decision = abandoned ? PROTOCOLS[review.protocol].decide(review) : (review.decision ?? RUNNING);
  const state = stateOf(review, abandoned);
  const snapshot = currentSnapshot(review);
  const pipeline = review.pipeline ? pipelineReport(review, blobs, state === "running") : null;
  const drafting = review.drafting ? draftingReport(review, blobs) : null;
  const findings = findingReports(review, pipeline ? (...given) => withLineage(review, blobs, ...given) : undefined);
  const overrides = overridesIn(review);
  const leftOut = (review.failedBefore ?? []).filter(({ peer }) => !review.seats.some((seat) => seat.peer === peer));
  const opinion =
    review.protocol === "opinion"
      ? {
          status: opinionStatus(review),
          selfReview: isSelfReview(review, review.seats[0]),
          rawReplies: noncompliantReplies(review).map((blob) => blobs.blob<string>(blob)),
        }
      : null;
  return {
    id: review.id,
    ...decision,
    state,
    headline: headline(
      state === "running" ? "Reviewing" : outcomeLabel(decision.verdict, opinion?.status ?? null),
      findings,
      pipeline ? pipelineLabel(pipeline) : drafting ? draftingLabel(drafting, state === "running") : snapshot.manifest,
      overrides,
    ),
    opinion,
    pipeline,
    drafting,
    spec: review.terms.spec?.path ?? null,
    stale: false,
    scope: scopeOf(review),
    target: review.subject.target,
    repository: review.subject.root,
    snapshot: snapshot.id,
    author: review.terms.author,
    imported: review.imported === true,
    nothingToReview: isEmpty(review, decision),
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
    asks: review.asks.map(({ shard: _shard, ...ask }) => ask),
    checks: review.checks,
    evidence: review.evidence.map(({ excerpts: _excerpts, forAll: _forAll, ...item }) => item),
    files: snapshot.manifest.map((file) => ({ ...file, waived: review.waivedFiles?.includes(file.path) === true })),
  };
}

/** A running review is read many times between two of its events. */
const merges = new WeakMap<Review["findings"], ReviewEvent[]>();

function provisionalMerge(review: Review): ReviewEvent[] {
  const known = merges.get(review.findings) ?? [mergeFindings(review) ?? []].flat();
  merges.set(review.findings, known);
  return known;
}

export function asReused(report: Report): Report {
  const note = `Nothing has changed since review ${report.id}, so this is its stored verdict, at no cost. A fresh review asks the peers again.`;
  const free = { costUsd: 0, costEstimated: false, subscriptionCalls: 0 };
  const peers = report.peers.map((peer) => ({
    ...peer,
    ...free,
    rounds: peer.rounds.map((round) => ({ ...round, ...free })),
  }));
  return { ...report, ...free, peers, reused: true, reasons: [...report.reasons, note] };
}

function isEmpty(review: Review, { verdict }: Decision): boolean {
  const { shards } = currentSnapshot(review);
  const isInDoubt = unreadFiles(review).length > 0 || openClaims(review).some((claim) => isBlocking(review, claim));
  return review.protocol === "panel" && shards === 0 && verdict === "undecided" && !isInDoubt;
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
  const { standing, mayBeExcused } = PROTOCOLS[review.protocol];
  const { status, problem, replies } = standing(review, seat.peer);
  const calls = review.calls.filter(({ key }) => key.peer === seat.peer);
  const answered = calls.filter(({ result }) => result?.problem === null);
  const rounds = new Set(review.turns.flatMap(({ key }) => (key.peer === seat.peer ? [key.round] : [])));
  return {
    id: seat.peer,
    route: seat.kind,
    vendor: answered.at(-1)?.result?.vendor ?? seat.vendor,
    model: calls.at(-1)?.model ?? seat.model,
    status,
    leads: review.drafting?.lead === seat.peer,
    excused: review.excused.includes(seat.peer),
    mayBeExcused: mayBeExcused(review, seat.peer),
    failedRuns: Math.max(
      0,
      ...review.turns
        .filter(({ key, endings }) => key.peer === seat.peer && endings.at(-1))
        .map(({ endings }) => endings.filter((ending) => ending && !isStopped(ending)).length),
    ),
    servedModel: calls.findLast(({ result }) => result?.servedModel)?.result?.servedModel ?? null,
    modelUnconfirmed: answered.some(({ result }) => result?.servedModel === null),
    problem,
    summary: [...new Set(replies.map(({ summary }) => summary.trim()))].join(" "),
    evidence: replies.flatMap(({ evidence }) => evidence.map(citationReport)),
    ...costOfCalls(calls),
    ...(isSubscription(seat) && { costUsd: null }),
    rounds: [...rounds].map((round) => {
      const ofRound = calls.filter(({ key }) => key.round === round);
      return roundReport(round, standing(review, seat.peer, round).status, ofRound, streamed);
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
