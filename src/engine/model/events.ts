// What happens to a review. `stored.ts` has the form in which it is kept.

import type { Ceilings } from "../base/money";
import type { PeerId } from "./catalog";
import type { Problem } from "./problem";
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
  Finding,
  Mark,
  Memory,
  Review,
  SeatRecord,
  SnapshotRecord,
  Stop,
  Turn,
  TurnKey,
  Vote,
} from "./review";

/** Its findings and asks are those that earlier reviews left open, and the secrets that the change adds. */
export interface ReviewStarted
  extends Pick<
    Review,
    | "id"
    | "protocol"
    | "state"
    | "variant"
    | "byAgent"
    | "asCase"
    | "imported"
    | "copyOf"
    | "gone"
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

/** The events of every protocol. A protocol can have more of its own. */
export type ReviewEvent =
  | ReviewStarted
  | { type: "run_started"; seats: SeatRecord[]; ceilings: Ceilings | null; maxRounds: number }
  | { type: "turns_opened"; turns: TurnOpening[] }
  | { type: "turn_softened"; turn: TurnKey }
  | ({ type: "call_started" } & Pick<Call, "key" | "model" | "effort" | "reserved" | "subscription" | "charge">)
  | { type: "call_finished"; key: CallKey; result: CallResult }
  | ReplyChecked
  | { type: "reply_answered"; turn: TurnKey; stage: number; message: string; told: string[] }
  | { type: "turn_ended"; turn: TurnKey; problem: Problem | null }
  | FindingsMerged
  | EvidenceAdded
  | { type: "ask_answered"; ask: string; answer: AskAnswer }
  | { type: "check_updated"; index: number; check: Check; inputs?: string }
  | { type: "finding_dismissed"; finding: string; reason: string }
  | { type: "finding_remembered"; finding: string; memory: Memory }
  | { type: "findings_recalled"; findings: Finding[] }
  | { type: "finding_reopened"; finding: string; undone: string[] }
  | { type: "finding_marked"; finding: string; kind: Mark; reason: string }
  | { type: "finding_replied"; finding: string; by: "user" | "agent" | "lead"; from?: string; text: string }
  | { type: "ask_waived"; ask: string }
  | { type: "file_waived"; path: string }
  | { type: "peer_excused"; peer: PeerId }
  | { type: "document_moved"; file: string; thread: string | null }
  | { type: "run_stopped"; stop: Stop }
  | { type: "run_ended"; decision: Decision };

export type RecordedEvent<Own = never> = (ReviewEvent | Own) & {
  at: number;
  /** It came from a file, and from then on the whole review counts as imported. */
  imported?: boolean;
};
