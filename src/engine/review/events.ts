// What is stored. A released event keeps its meaning for good; new facts come as new events or optional fields.
import type { Ceilings } from "../budget/money";
import type { Problem } from "../peers/problem";
import type { Subject } from "../subject/model";
import type {
  Ask,
  Call,
  CallKey,
  CallResult,
  CheckedReply,
  Claim,
  Decision,
  SeatRecord,
  SnapshotRecord,
  Stop,
  Terms,
  TurnKey,
  Vote,
} from "./model";

export interface ReviewStarted {
  type: "review_started";
  id: string;
  protocol: "panel";
  subject: Subject;
  terms: Terms;
  snapshot: SnapshotRecord;
}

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

export type ReviewEvent =
  | ReviewStarted
  | { type: "claims_made"; claims: ClaimMade[] }
  | { type: "run_started"; seats: SeatRecord[]; ceilings: Ceilings | null }
  | { type: "turns_opened"; turns: TurnKey[] }
  | ({ type: "call_started" } & Pick<Call, "key" | "model" | "effort" | "reserved" | "charge">)
  | { type: "call_finished"; key: CallKey; result: CallResult }
  | ReplyChecked
  | { type: "turn_ended"; turn: TurnKey; problem: Problem | null }
  | { type: "run_stopped"; stop: Stop }
  | { type: "run_ended"; decision: Decision };

export type RecordedEvent = ReviewEvent & { at: number };
