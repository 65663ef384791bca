// What is stored. A released event keeps its meaning for good; new facts come as new events or optional fields.

import type { Ceilings } from "../budget/money";
import type { PeerId } from "../peers/catalog";
import type { Problem } from "../peers/problem";
import type { AskRuling, Closure, Drafting, DraftRevision, DraftRound, Judgment, Note, Submission } from "./drafting";
import type {
  Ask,
  AskAnswer,
  Call,
  CallKey,
  CallResult,
  Check,
  CheckedReply,
  Claim,
  Decision,
  Evidence,
  Mark,
  Review,
  SeatRecord,
  SnapshotRecord,
  Stop,
  Turn,
  TurnKey,
  Vote,
} from "./model";
import type { Pipeline, Settlement, Step } from "./pipeline";

/** Its findings and asks are those that earlier reviews left open, and the secrets that the change adds. */
export interface ReviewStarted
  extends Pick<
    Review,
    | "id"
    | "protocol"
    | "pipeline"
    | "byAgent"
    | "asCase"
    | "drafting"
    | "imported"
    | "copyOf"
    | "subject"
    | "thread"
    | "continues"
    | "fingerprint"
    | "terms"
    | "findings"
    | "asks"
    | "evidence"
    | "checks"
    | "shelved"
    | "waivedFiles"
    | "failedBefore"
    | "failedChecks"
  > {
  type: "review_started";
  snapshot: SnapshotRecord;
}

export interface FindingsMerged {
  type: "findings_merged";
  /** Every finding is in one group. */
  groups: { id: string; from: string[] }[];
}

export interface EvidenceAdded {
  type: "evidence_added";
  evidence: Evidence;
}

export type TurnOpening = Pick<Turn, "key" | "message" | "briefMessage" | "told">;

/** A claim takes the place of its reporter's earlier one on that finding. */
export interface ClaimMade {
  finding: string;
  claim: Claim;
}

export interface ReplyChecked {
  type: "reply_checked";
  turn: TurnKey;
  reply: CheckedReply;
  claims: ClaimMade[];
  votes: { finding: string; vote: Vote }[];
  /** New asks, and earlier ones whose state changed. */
  asks: Ask[];
}

export interface DraftChanged extends Pick<Pipeline, "original" | "pending"> {
  type: "draft_changed";
  /** The last is the new working copy. */
  snapshots: SnapshotRecord[];
  /** The findings whose edits no longer apply. */
  lapsed: string[];
  /** The user's own changes came in. */
  takenIn: boolean;
}

export type PipelineEvent =
  | { type: "step_opened"; step: Step }
  | { type: "step_ended" }
  | { type: "findings_settled"; settlements: Settlement[] }
  | DraftChanged;

export type DraftingEvent =
  | { type: "text_submitted"; submission: Submission; focus: string | null }
  /** Its findings are those that the last version left, placed in the new one. */
  | { type: "text_replaced"; snapshot: SnapshotRecord; findings: Review["findings"] }
  | { type: "job_refused"; job: NonNullable<Submission["job"]> }
  | { type: "text_revised"; revision: DraftRevision }
  | { type: "text_accepted"; document: string }
  | { type: "round_ended"; round: Omit<DraftRound, "endedAt">; next: Drafting["due"] }
  | { type: "ask_judged"; judgment: Judgment }
  | { type: "ask_ruled"; ruling: AskRuling }
  | { type: "note_added"; note: Note }
  | { type: "review_closed"; closure: Closure };

export type ReviewEvent =
  | DraftingEvent
  | PipelineEvent
  | ReviewStarted
  | { type: "run_started"; seats: SeatRecord[]; ceilings: Ceilings | null; maxRounds: number }
  | { type: "turns_opened"; turns: TurnOpening[] }
  | { type: "turn_softened"; turn: TurnKey }
  | ({ type: "call_started" } & Pick<Call, "key" | "model" | "effort" | "reserved" | "subscription" | "charge">)
  | { type: "call_finished"; key: CallKey; result: CallResult }
  | ReplyChecked
  | { type: "turn_ended"; turn: TurnKey; problem: Problem | null }
  | FindingsMerged
  | EvidenceAdded
  | { type: "ask_answered"; ask: string; answer: AskAnswer }
  | { type: "check_updated"; index: number; check: Check; inputs?: string }
  | { type: "finding_dismissed"; finding: string; reason: string }
  | { type: "finding_marked"; finding: string; kind: Mark; reason: string }
  | { type: "finding_replied"; finding: string; by: "user" | "agent" | "lead"; text: string }
  | { type: "ask_waived"; ask: string }
  | { type: "file_waived"; path: string }
  | { type: "peer_excused"; peer: PeerId }
  | { type: "run_stopped"; stop: Stop }
  | { type: "run_ended"; decision: Decision };

export type RecordedEvent = ReviewEvent & {
  at: number;
  /** It came from a file, and from then on the whole review counts as imported. */
  imported?: boolean;
};
