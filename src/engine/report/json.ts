// The public JSON. Each field is named here, so that a rename elsewhere cannot change it.
// `Report` is what `--format json` prints. Its findings are in ../model/json.ts.

import type { Lack } from "../base/money";
import type { PeerId } from "../model/catalog";
import type { CitationReport, CommonFindingReport } from "../model/json";
import type { ProblemKind } from "../model/problem";
import type { Ask, NextStep, PeerStatus, Verdict } from "../model/review";
import type { RouteKind } from "../model/seat";
import type { AsideReason, ChangeKind, Form, Target } from "../model/subject";
import type { Opinion } from "../protocols/opinion/describe";
import type { OpinionStatus } from "../protocols/opinion/gate";
import type { RefineReport } from "../protocols/refine/describe";
import type { SpecFinding, SpecReport } from "../protocols/spec/describe";

/** An entry of `list --format json`. */
export interface ReviewSummary {
  id: string;
  verdict: Verdict;
  /** Set for a second opinion. */
  opinion: OpinionStatus | null;
  subscriptionCalls: number;
  state: Exclude<ReviewState, "cancelled">;
  stale: boolean;
  costUsd: number;
  costEstimated: boolean;
  findings: number;
  scope: string;
  /** Its largest files and its size, such as "cart.ts and 2 more (+12 -4)". Null for a document, or if that is not known. */
  changed: string | null;
  repository: string | null;
  createdAt: string;
  updatedAt: string;
  byAgent: boolean;
  kind: Target["kind"];
}

export interface Budget {
  spentTodayUsd: number;
  /** Held by calls in flight. */
  reservedUsd: number;
  estimated: boolean;
  reviewCeilingUsd: number | null;
  dayCeilingUsd: number | null;
  subscriptionCallsToday: number;
  callCeilings: { review: number; day: number };
}

/** "interrupted": its process died. That one, and a cancelled one, can be resumed. */
export type ReviewState = "running" | "finished" | "cancelled" | "interrupted";

export interface Cost {
  /** Printed as null where it is 0 and there are subscription calls. */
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
  tokens: { input: number; cacheRead: number; cacheWrite: number; output: number; reasoning: number };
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
  /**
   * READY, NOT_READY and NEEDS_EVIDENCE are its own word, the worst over the shards. PENDING: it is still at work.
   * ABSENT: it turned the request away, or was not called.
   * FAILED: it took the request and gave nothing that counts, which bars approval.
   */
  status: PeerStatus;
  /** It revises a text, and has no vote. */
  leads: boolean;
  excused: boolean;
  mayBeExcused: boolean;
  /** How many runs in a row it has not finished its turn. */
  failedRuns: number;
  /** What kept it from finishing. `lack` is set if that was a ceiling. */
  problem: { kind: ProblemKind; message: string; lack?: Omit<Raise, "to"> & { needed: number } } | null;
  summary: string;
  evidence: CitationReport[];
  rounds: RoundReport[];
}

/** What only one kind of review reports. Each protocol's folder has the type of its own field. */
export interface ProtocolFields {
  /** Set for a second opinion, whose verdict is always "undecided". */
  opinion: Opinion | null;
  /** Set for the review of a spec or a plan. */
  pipeline: SpecReport | null;
  /** Set for a text that is voted on or revised. */
  drafting: RefineReport | null;
  /** The change is empty, or all of it is harmless to leave unread, and nothing stands against it. The verdict is "undecided". */
  nothingToReview: boolean;
}

export interface AskReport {
  id: string;
  peer: PeerId;
  kind: Ask["kind"];
  target: string;
  reason: string;
  /** An open ask bars approval. An answer closes nothing: only its peer or a person does. */
  state: "open" | "satisfied" | "waived";
  answers: ({ evidence: string } | { declined: string })[];
}

export interface CheckReport {
  command: string;
  /** "unfinished": it timed out or was cancelled, or the working tree was not the snapshot. That bars approval. */
  state: "waiting" | "running" | "passed" | "failed" | "unfinished";
  detail: string;
  evidence: string | null;
}

export interface EvidenceReport {
  id: string;
  /** Context or a look-up; a check's output; language servers' errors; or what the user or an agent handed in. */
  origin: "repository" | "engine" | "editor" | "user" | "agent";
  name: string;
  note: string;
  /** Of its masked text. */
  sha256: string;
  bytes: number;
}

export interface FileReport {
  path: string;
  oldPath: string | null;
  change: ChangeKind;
  sent: boolean;
  /** Why it was not sent. A file that is "not UTF-8" is sent with escapes, and is unread all the same. */
  reason: AsideReason | null;
  /** Set if it was not shown as a plain diff: a lock file's digest, or a notebook's cells. */
  form?: Form;
  /** No peer could read it, which bars approval unless it is `waived`. */
  unread: boolean;
  added: number;
  removed: number;
  version: string | null;
  waived: boolean;
}

export type TargetReport =
  | { kind: "current"; base?: string }
  | { kind: "staged" }
  | { kind: "range"; base?: string; head: string; pull?: { number: number; project: string; url: string } }
  | { kind: "commit"; ref: string }
  | { kind: "patch"; name: string }
  | { kind: "document"; file: string; parent: string | null }
  | { kind: "text" };

/** The ceiling that stopped a review, and a new one with which it can go on. In dollars, or in calls. */
export interface Raise {
  ceiling: Lack["ceiling"];
  unit: Lack["unit"];
  to: number;
}

export interface Report extends Cost, ProtocolFields {
  id: string;
  verdict: Verdict;
  /** Sentences for people, as are `overrides` and the texts of `nextSteps`. Their wording can change. */
  reasons: string[];
  /** Only the editor's reports have buttons. */
  nextSteps: {
    action: NextStep["action"];
    text: string;
    button?: { label: string; command: string; target?: string };
  }[];
  state: ReviewState;
  /** The spec that a change was held to. */
  spec: string | null;
  /** The verdict with its counts, on one line. */
  headline: string;
  /** What the change does, in a reviewer's words, which nothing has verified. */
  overview: string | null;
  /** The files in scope differ from the snapshot by now, or something else that an approval rests on has changed. */
  stale: boolean;
  scope: string;
  target: TargetReport;
  repository: string | null;
  /** A hash of what was reviewed. */
  snapshot: string;
  author: PeerId | null;
  byAgent: boolean;
  imported: boolean;
  focus: string | null;
  /** The stored verdict on the same question was returned, and nothing was paid. */
  reused: boolean;
  /** The earlier reviews of the branch that it took findings from, and the later one that took them from it. */
  continues: string[];
  continuedBy: string | null;
  overrides: string[];
  createdAt: string;
  rounds: number;
  /** The parts into which it was split to fit the models. */
  shards: number;
  ceilingUsd: number | null;
  /** Set if a ceiling stopped it, and can be raised. It names one ceiling, so a resumed review can stop at another. */
  raise: Raise | null;
  maskedSecrets: number;
  peers: PeerReport[];
  findings: FindingReport[];
  asks: AskReport[];
  checks: CheckReport[];
  evidence: EvidenceReport[];
  files: FileReport[];
}

export type FindingReport = CommonFindingReport & Partial<SpecFinding>;
