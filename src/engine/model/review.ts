import type { Ceilings, Lack, Micros } from "../base/money";
import type { ApiPeerId, Effort, PeerId } from "./catalog";
import type { Policy } from "./policy";
import type { Problem } from "./problem";
import type { Usage } from "./prompt";
import type { RouteKind } from "./seat";
import type { ManifestEntry, Subject } from "./subject";

/** Gravest first. */
export const SEVERITIES = ["critical", "high", "medium", "low"] as const;
export const REPLY_STATUSES = ["READY", "NOT_READY", "NEEDS_EVIDENCE"] as const;
export const ASK_KINDS = ["file", "definition", "uses", "search", "pattern", "check", "other"] as const;
export const VOTES = ["uphold", "reject", "fixed", "unsure", "duplicate"] as const;

export const MARKS = ["real", "noise", "wont_fix"] as const;

export type Mark = (typeof MARKS)[number];
export type Severity = (typeof SEVERITIES)[number];
export type ReplyStatus = (typeof REPLY_STATUSES)[number];
export type PeerStatus = ReplyStatus | "ABSENT" | "FAILED" | "PENDING";
export type Verdict = "approved" | "changes_requested" | "undecided";

/** Where the engine found a quote. Lines are 1-based, and `endLine` is included. */
export interface Anchor {
  path: string;
  side: "new" | "old" | "header";
  /** In the new file. For removed lines, the place where they were. */
  line: number;
  endLine: number;
  /** In the old file, if the quote was found there. */
  oldLine: number | null;
  inChange: boolean;
  /** How often the quote stands there. */
  places: number;
  /** The id of the evidence that holds it, if the snapshot does not. */
  evidence: string | null;
  /** Of the whole lines that the quote touches. */
  sha256: string;
  /** The same of their code alone, which a comment or new indentation leaves as it is. */
  code?: string;
}

export interface Citation {
  path: string;
  quote: string;
  anchor: Anchor | null;
  /** Why the quote does not check. */
  problem: string | null;
}

/** Where in its file a quote stood: the nearest lines with a word in them, nearest first. */
export interface Site {
  side: "new" | "old";
  above: string[];
  below: string[];
  /** The whole lines that the quote touches, unless they are very long. */
  lines?: string[];
  /** The change was so slight that the lines before it could be taken for these. */
  resemblesBase?: boolean;
  /** Of a quote on unchanged lines: the nearest line that was changed. */
  beside?: Site;
}

/** What a finding quotes of the review rule that it rests on. */
export interface QuotedRule {
  /** The rule's file. Null if no rule that covers the finding's file has these words. */
  path: string | null;
  quote: string;
}

/** One report of a defect, in its reporter's words. The engine reports added secrets. */
export interface Claim {
  /** A peer, or "engine". */
  by: PeerId;
  /** The snapshot that it was last said of. */
  snapshot: string;
  /** In a spec's review, the slice. */
  shard: number;
  /** In a spec's review, the step that raised it; 0 if an earlier review did. */
  round?: number;
  severity: Severity;
  title: string;
  detail: string;
  fix: string | null;
  citation: Citation;
  rule?: QuotedRule;
  outsideFocus: boolean;
  /** Its raiser said from the first that the defect was there before the change, and no peer holds otherwise. */
  older?: boolean;
  /** From an earlier review, about a file that this one does not show. */
  outOfScope: boolean;
  /** While it is out of scope: the severity from which a rule let findings block in its file. */
  blocksFrom?: Severity;
  /** Dismissed, fixed or shelved in an earlier review, and not said again in this one. */
  dormant: boolean;
  /** The code has been edited since it was said, and so it may be fixed. A narrower scope is no edit. */
  codeChanged: boolean;
  /** Peers are not shown its detail, or its title either: it was written with a file in view that is now excluded. */
  withheld?: "detail" | "title";
  /** Those edits were all to other files. */
  fileUnchanged?: boolean;
  state: "open" | "withdrawn" | "fixed";
  /** Set once it is carried to another review, if its quote has been in a changed file. */
  site?: Site;
  /** Of one that was fixed in an earlier review: the changed code that showed it. */
  fixedBy?: Pick<Citation, "path" | "quote">;
}

export interface Vote {
  peer: PeerId;
  round: number;
  vote: (typeof VOTES)[number];
  reason: string;
  citation: Citation;
  /** For "duplicate", the finding that names the same defect. */
  of?: string;
  /** The raiser's new rating, if it took effect. */
  severity?: Severity;
}

/** Code that a decision rests on. */
export interface Passage {
  path: string;
  quote: string;
  /** Of the quoted lines and the function around them. */
  sha256: string;
  /** How often the quote stands in its file. */
  places: number;
  /** What tells its place, if no function is around it. */
  site?: Site;
  /** Only the diff shows it, as it does removed lines. */
  inDiff?: boolean;
  /** A withdrawal cited it. The others are the finding's own. */
  isProof?: boolean;
}

/** A person's dismissal of a finding, or its withdrawal after their reply. It holds while its passages are unchanged. */
export interface Memory {
  /** The same in every review that holds it. */
  id: string;
  kind: "dismissed" | "withdrawn";
  reason: string;
  /** None if the finding's code could not be read whole. It then goes only to reviews of changes to that code. */
  passages: Passage[];
}

export interface Finding {
  id: string;
  /** Stays the same through all the reviews that carry it. */
  origin: string;
  /** One for each reporter. */
  claims: Claim[];
  votes: Vote[];
  /** What the user, their agent or a text's lead has said to its raisers, each after the round named. */
  replies?: { by: "user" | "agent" | "lead"; from?: string; text: string; round: number }[];
  /** The reason that a person gave, or that of a remembered withdrawal. */
  dismissal: string | null;
  memory?: Memory;
  /** What the user made of it. It goes into the track record, and changes no verdict. */
  mark: { kind: Mark; reason: string; at: number } | null;
  /** It has been through a merge, and its id will not change. */
  settled: boolean;
  /** It comes from an earlier review. */
  carried: boolean;
}

/** A finding of the last review, under the id that it had there, whose code has left the change. */
export interface Gone {
  id: string;
  title: string;
  path: string;
}

export interface Evidence {
  id: string;
  origin: "repository" | "engine" | "editor" | "user" | "agent";
  name: string;
  note: string;
  /** Of its masked text, which is stored under it. */
  sha256: string;
  bytes: number;
  /** Which lines of which files the text is made of; null if it is not from the repository. */
  excerpts: { path: string; line: number; count: number }[] | null;
  /** For every peer, and not only for those who asked. */
  forAll: boolean;
  /** It stands in that shard's first prompt, as context for the change. */
  shard?: number;
}

export interface Check {
  command: string;
  state: "waiting" | "running" | "passed" | "failed" | "unfinished";
  /** The exit code, or why it does not count. */
  detail: string;
  evidence: string | null;
}

export type AskAnswer = { evidence: string } | { declined: string };

export interface Ask {
  id: string;
  peer: PeerId;
  shard: number;
  kind: (typeof ASK_KINDS)[number];
  target: string;
  reason: string;
  state: "open" | "satisfied" | "waived";
  /** An answer closes nothing: only the peer or the user does. */
  answers: AskAnswer[];
  /** A look-up of the last review whose answer still holds. It uses none of this review's allowance. */
  carried?: boolean;
}

/** One peer's go at one shard in one round. */
export interface TurnKey {
  snapshot: string;
  round: number;
  peer: PeerId;
  shard: number;
}

/** Stage 0 is the peer's answer, and each later one follows look-ups or a correction. */
export interface CallKey extends TurnKey {
  stage: number;
  attempt: number;
}

export interface CallResult {
  servedModel: string | null;
  /** Who made the model that answered. */
  vendor: string | null;
  usage: Usage | null;
  cost: Micros;
  /** The usage is unknown, and `cost` is the reservation. */
  estimated: boolean;
  /** Nothing reached a model. */
  free: boolean;
  /** The blob of the text that came, whole or not. */
  reply: string | null;
  problem: Problem | null;
}

export interface Call {
  key: CallKey;
  model: string;
  effort: Effort | null;
  reserved: Micros;
  subscription: boolean;
  charge: string;
  startedAt: number;
  endedAt: number | null;
  result: CallResult | null;
}

/** What the engine made of a reply. */
export interface CheckedReply {
  stage: number;
  /** Null if it could not be read. */
  status: ReplyStatus | null;
  summary: string;
  /** What the change does, in the peer's words. */
  overview?: string;
  evidence: Citation[];
  /** It has a quote that checks, from what this peer was given. */
  cited: boolean;
  /** Why the status does not follow from the reply, in words for the peer. */
  flaws: string[];
}

export interface Turn {
  key: TurnKey;
  /** The blob of what the peer is told beside the change. */
  message: string | null;
  /** The same with other peers' words cut to their titles, and whether that was sent in its place. */
  briefMessage: string | null;
  softened: boolean;
  /** Names the findings, rebuttals and evidence in the message and in the answers. */
  told: string[];
  replies: CheckedReply[];
  /** By stage, the blob of the message that answered that reply's look-ups. */
  answers?: Record<number, string>;
  /** One for each time that the turn ended; null where all went well. */
  endings: (Problem | null)[];
  ended: boolean;
}

export interface SeatRecord {
  peer: PeerId;
  kind: RouteKind;
  model: string;
  vendor: string | null;
  host: string;
  required: boolean;
}

export interface SnapshotRecord {
  id: string;
  /** Holds the snapshot and its shards. */
  blob: string;
  scope: string;
  branch: string | null;
  /** The commit that look-ups read. */
  base: string | null;
  /** The commit that was checked out, or that was reviewed. */
  head?: string | null;
  manifest: ManifestEntry[];
  shards: number;
  maskedSecrets: number;
  /** What the user should know of how it was read. */
  notes?: string[];
}

/** Fixed when a review starts. */
export interface Terms {
  author: ApiPeerId | null;
  /** How many approving vendors must differ from the author's. Without it, two. */
  independentVendors?: number;
  blockingSeverity: Severity;
  /** The changed files in which a rule lets a lesser severity block. */
  stricter?: { severity: Severity; paths: string[] }[];
  /** A hash of each review rule that covers the change, if any does. */
  rules?: string[];
  focus: string | null;
  policy: Policy;
  /** The subject is a text, and no change of code. */
  ofText?: boolean;
  /** The spec that a change is held to. `identity` is of its unmasked text. */
  spec?: { path: string; file: string; identity: string };
}

export interface NextStep {
  /** What a front end can offer a button or a command for. */
  action:
    | "fix"
    | "resume"
    | "raise_ceiling"
    | "add_peer"
    | "check_peers"
    | "review_again"
    | "more_rounds"
    | "dismiss"
    | "answer"
    | "excuse"
    | "waive"
    | "settle"
    | "accept_edits"
    | "take_changes"
    | "none";
  text: string;
}

export interface Decision {
  verdict: Verdict;
  reasons: string[];
  nextSteps: NextStep[];
}

/** Why a run ended before its protocol did. */
export interface Stop {
  kind: "cancelled" | "budget" | "interrupted" | "rounds" | "drift" | "overtaken";
  message: string;
  lack?: Lack;
}

export interface Review {
  id: string;
  /** The id of its protocol. */
  protocol: string;
  /** What its protocol keeps beside the fields below. Only that protocol reads it. */
  state?: unknown;
  /** A peer that writes the text, whose vendor has no vote. */
  lead?: PeerId | null;
  /** Nothing can be added to it any more. */
  isClosed?: boolean;
  /** It approves and blocks nothing. */
  isAdvisory?: boolean;
  /** A coding agent started it. */
  byAgent?: boolean;
  /** It is of an evaluation's case, and not of the user's work. */
  asCase?: boolean;
  /** It came from another store, so the commands that it names are never run. */
  imported?: boolean;
  /** It began as a copy of that review of the same change, which was asked for in another way and has paid for the calls. */
  copyOf?: string;
  createdAt: number;
  updatedAt: number;
  /** How many events it has. */
  events: number;
  subject: Subject;
  /** Reviews of one document share a thread. Null for a review that passes no findings on. */
  thread: string | null;
  /** The reviews that this one took findings over from. */
  continues: string[];
  /** Equal for two reviews that would ask the same peers the same thing. */
  fingerprint: string;
  /** Tells apart ways of asking the same, such as a spec's modes. */
  variant?: string;
  terms: Terms;
  /** The newest is the one under review. */
  snapshots: [...SnapshotRecord[], SnapshotRecord];
  seats: SeatRecord[];
  ceilings: Ceilings | null;
  maxRounds: number;
  calls: Call[];
  turns: Turn[];
  findings: Finding[];
  /** No new finding takes a number up to this one, which a merge may have freed. */
  numbersTaken?: number;
  /** Findings that are closed or whose code has left, kept for later reviews: that code may come back, or have other copies. */
  shelved?: Finding[];
  gone?: Gone[];
  asks: Ask[];
  evidence: Evidence[];
  checks: Check[];
  /** Of the files outside git that the checks could read, when the last of them ended. */
  checkInputs?: string;
  excused: PeerId[];
  /** The unread files that a person has let pass, as they are in this snapshot. */
  waivedFiles?: string[];
  /** Peers that took this change in an earlier review and failed. Leaving one out does not excuse it. */
  failedBefore?: SeatRecord[];
  /** Commands that failed on this work in a person's review, and that an agent's review may not run. */
  failedChecks?: string[];
  stop: Stop | null;
  /** Null while a run has not ended. */
  decision: Decision | null;
}

/** Best supported first. Support ranks a finding and never hides one. */
export const SUPPORTS = ["confirmed", "alone", "contested", "unverified"] as const;
export type Support = (typeof SUPPORTS)[number];

export type FindingState = Claim["state"] | "dismissed";
