// The public JSON. Each field is named here, so that a rename elsewhere cannot change it.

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

export type ReviewState = "running" | "finished" | "cancelled" | "interrupted";

export interface Cost {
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
  status: PeerStatus;
  /** It revises a text, and has no vote. */
  leads: boolean;
  excused: boolean;
  mayBeExcused: boolean;
  /** How many runs in a row it has not finished its turn. */
  failedRuns: number;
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
  state: "open" | "satisfied" | "waived";
  answers: ({ evidence: string } | { declined: string })[];
}

export interface CheckReport {
  command: string;
  state: "waiting" | "running" | "passed" | "failed" | "unfinished";
  detail: string;
  evidence: string | null;
}

export interface EvidenceReport {
  id: string;
  origin: "repository" | "engine" | "editor" | "user" | "agent";
  name: string;
  note: string;
  sha256: string;
  bytes: number;
}

export interface FileReport {
  path: string;
  oldPath: string | null;
  change: ChangeKind;
  sent: boolean;
  reason: AsideReason | null;
  form?: Form;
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
  reasons: string[];
  nextSteps: { action: NextStep["action"]; text: string }[];
  state: ReviewState;
  /** The spec that a change was held to. */
  spec: string | null;
  /** The verdict with its counts, on one line. */
  headline: string;
  /** What the change does, in a reviewer's words, which nothing has verified. */
  overview: string | null;
  /** The files in scope differ from the snapshot by now. */
  stale: boolean;
  scope: string;
  target: TargetReport;
  repository: string | null;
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
  shards: number;
  ceilingUsd: number | null;
  /** Set if a ceiling stopped it, and can be raised. */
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
