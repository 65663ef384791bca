// A spec's review as its stages, and each finding's way through them.

import { toUsd } from "../../base/money";
import { remembered } from "../../base/remembered";
import type { Blobs } from "../../model/blobs";
import type { CitationReport, CommonFindingReport } from "../../model/json";
import { callsOfTurn, currentSnapshot, spentOn } from "../../model/queries";
import type { Finding, PeerStatus, Review } from "../../model/review";
import { diffOf, lineMap } from "../../subject/document/changes";
import type { Edit } from "../../subject/document/edits";
import { statusOfTurn } from "../shared/gate/position";
import { documentVersionOf } from "./context";
import { findingStateInFile, findingStatusOf, isBlocker, type SpecFindingStatus, specStateOf } from "./finding-status";
import { type SpecStatus, specStatus } from "./gate";
import { findingStatusLabel } from "./labels";
import { type QuestionReport, waitingQuestions } from "./questions";
import { type AuditScope, type Slice, type SpecState, STAGES, type Stage, type Step, type Suggestion } from "./state";
import { nextStep, settlingStage } from "./steps";

export interface TaskReport {
  kind: Step["kind"];
  /** Which go at the pipeline's stages it belongs to, from 1. */
  step: number;
  /** Null where it is not one angle of an audit. */
  slice: number | null;
  concern: string | null;
  peer: string;
  model: string | null;
  status: PeerStatus;
  problem: string | null;
  summary: string;
  calls: number;
}

export interface StageReport {
  stage: Stage;
  state: "waiting" | "running" | "stopped" | "done" | "skipped";
  /** The working copy that it last began on. */
  snapshot: string | null;
  /** Which slices an audit ran, and why. */
  route: AuditScope | null;
  /** There was nothing to settle, and nobody was called. */
  autoSettled: boolean;
  tasks: TaskReport[];
  /** The ids of the findings that it raised, and of those that it settled. */
  raised: string[];
  settled: string[];
  costUsd: number;
  costEstimated: boolean;
}

export interface SpecReport {
  kind: SpecState["kind"];
  profile: SpecState["profile"];
  mode: SpecState["mode"];
  /** The profile and mode that the text suggests. It is never applied. */
  suggestion: Suggestion;
  /** Null if no peer settles. */
  settler: string | null;
  slices: Slice[];
  path: string;
  parent: string | null;
  /** gate.ts explains each. */
  status: SpecStatus | "running";
  /** Null once every stage that is needed has run. */
  stage: Stage | null;
  stages: StageReport[];
  /** What only the author can decide. One leaves the list once its answer is an edit. */
  questions: QuestionReport[];
  /** What the working copy has and the user's file has not, as a unified diff of the masked text. */
  diff: string;
  /** Every stage has run, so no edit is left unverified. */
  verified: boolean;
}

export function specReport(review: Review, blobs: Pick<Blobs, "blob">, running: boolean): SpecReport {
  const { kind, profile, mode, suggestion, settler, slices, original } = specStateOf(review);
  const { id, manifest } = currentSnapshot(review);
  const [path = "", parent = null] = manifest.map((file) => file.path);
  const next = nextStep(review);
  const stage = next === "done" ? null : typeof next === "string" ? settlingStage(review) : next.stage;
  return {
    ...{ kind, path, parent, profile, mode, suggestion, settler, slices, stage },
    status: running ? "running" : specStatus(review),
    stages: STAGES.map((name) => stageReport(review, name, stage, running)),
    questions: waitingQuestions(review),
    diff: remembered(`diff ${path} ${original.snapshot} ${id}`, () =>
      diffOf(path, documentVersionOf(blobs, review, original.snapshot).text, documentVersionOf(blobs, review).text),
    ),
    verified: next === "done",
  };
}

function stageReport(review: Review, stage: Stage, current: Stage | null, running: boolean): StageReport {
  const { steps, slices, settlements } = specStateOf(review);
  const own = steps.filter((step) => step.stage === stage);
  const isOwn = (round = 0): boolean => steps[round - 1]?.stage === stage;
  const settled = [...new Set(settlements.filter((made) => made.stage === stage).map(({ finding }) => finding))];
  const isPast = current === null || STAGES.indexOf(stage) < STAGES.indexOf(current);
  const idle = own.length + settled.length > 0 ? "done" : isPast ? "skipped" : "waiting";
  const turns = review.turns.filter(({ key }) => isOwn(key.round));
  const { cost, estimated } = spentOn(review.calls.filter(({ key }) => isOwn(key.round)));
  return {
    stage,
    state: stage === current ? (running ? "running" : "stopped") : idle,
    snapshot: own.at(-1)?.snapshot ?? null,
    route: stage === "3c" ? null : (own.at(-1)?.route ?? null),
    autoSettled: own.some(({ kind }) => kind === "auto_settle"),
    tasks: turns
      .toSorted((a, b) => a.key.round - b.key.round || a.key.shard - b.key.shard)
      .map((turn) => {
        const { round, shard, peer } = turn.key;
        const { kind } = steps[round - 1] as Step;
        const slice = kind === "audit" && stage !== "3c" ? slices[shard - 1] : undefined;
        const calls = callsOfTurn(review, turn.key);
        return {
          ...{ kind, step: round, slice: slice?.number ?? null, concern: slice?.concern ?? null, peer },
          model: calls.at(-1)?.result?.servedModel ?? calls.at(-1)?.model ?? null,
          status: statusOfTurn(turn),
          problem: (turn.ended && turn.endings.at(-1)?.message) || null,
          summary: turn.replies.at(-1)?.summary ?? "",
          calls: calls.length,
        };
      }),
    raised: review.findings.filter(({ claims }) => claims.some(({ round }) => isOwn(round))).map(({ id }) => id),
    settled,
    costUsd: toUsd(cost),
    costEstimated: estimated,
  };
}

function lineageOf(review: Review, { id, claims, votes }: Finding): LineageEntry[] {
  const { steps, settlements } = specStateOf(review);
  const stageOf = (round = 0): Stage | null => steps[round - 1]?.stage ?? null;
  const entries: [order: number, entry: LineageEntry][] = [
    ...claims.map(({ round = 0, by, shard, title }): [number, LineageEntry] => [
      round,
      { stage: stageOf(round), by, event: "raised", slice: shard, reason: title },
    ]),
    ...votes.map(({ round, peer, vote, reason, citation }): [number, LineageEntry] => {
      const closes = citation.anchor !== null && (vote === "fixed" || vote === "reject");
      const isWithdrawn = claims.some(({ by, state }) => by === peer && state === "withdrawn");
      const verified = vote === "fixed" && closes ? "resolved" : vote === "unsure" ? "partly_resolved" : "not_resolved";
      const appealed = closes || (isWithdrawn && vote === "reject") ? "withdrawn" : "upheld";
      const event = steps[round - 1]?.kind === "appeal" ? appealed : verified;
      return [round, { stage: stageOf(round), by: peer, event, reason, quote: citation.quote }];
    }),
    ...settlements
      .filter(({ finding }) => finding === id)
      .map(
        ({
          round,
          stage,
          by,
          verdict,
          reason,
          question,
          edits,
          criterion,
          selfReview,
          alsoAffects,
        }): [number, LineageEntry] => [
          round + 0.5,
          { stage, by, event: `${verdict}ed`, reason: question ?? reason, edits, criterion, selfReview, alsoAffects },
        ],
      ),
  ];
  return entries.sort(([a], [b]) => a - b).map(([, entry]) => entry);
}

/** A finding with its status, and with its lines as in the user's file, whichever version it was raised on. */
export function withLineage(
  review: Review,
  blobs: Pick<Blobs, "blob">,
  finding: Finding,
  report: CommonFindingReport,
): CommonFindingReport & SpecFinding {
  const { original } = specStateOf(review);
  const findingStatus = findingStatusOf(review, finding);
  const { path } = currentSnapshot(review).manifest[0] ?? {};
  const inFile = <T extends CitationReport>(place: T, raisedOn: string): T => {
    const from = review.snapshots.some(({ id }) => id === raisedOn) ? raisedOn : review.snapshots[0].id;
    if (place.line === null || place.path !== path || from === original.snapshot) return place;
    const move = remembered(`lines ${from} ${original.snapshot}`, () =>
      lineMap(documentVersionOf(blobs, review, from).text, documentVersionOf(blobs, review, original.snapshot).text),
    );
    return { ...place, line: move(place.line), endLine: move(place.endLine ?? place.line) };
  };
  const lead = finding.claims.find(({ title, citation }) => title === report.title && citation.quote === report.quote);
  const state = findingStateInFile(review, finding);
  return {
    ...inFile(report, lead?.round ? lead.snapshot : ""),
    state,
    blocking: isBlocker(review, finding),
    labels: [
      findingStatusLabel(findingStatus, state),
      ...report.labels.filter((label) => /^(unverified|marked)/.test(label)),
    ],
    votes: [],
    fate: findingStatus,
    lineage: lineageOf(review, finding),
  };
}

export interface LineageEntry {
  /** Null for what an earlier review raised. */
  stage: Stage | null;
  by: string;
  event:
    | "raised"
    | "accepted"
    | "rejected"
    | "asked"
    | "answered"
    | "resolved"
    | "partly_resolved"
    | "not_resolved"
    | "withdrawn"
    | "upheld";
  slice?: number;
  reason: string;
  quote?: string;
  edits?: Edit[];
  criterion?: string;
  selfReview?: string;
  alsoAffects?: number[] | null;
}

/** What a spec's finding has in the JSON report, in place of `votes`. */
export interface SpecFinding {
  /** See finding-status.ts. `state` is of the user's file, and so stays open until a resolved one's edit is accepted. */
  fate: SpecFindingStatus;
  /** All that has happened to it. */
  lineage: LineageEntry[];
}
