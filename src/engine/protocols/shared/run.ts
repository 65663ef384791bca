// What a protocol can do while its review runs.

import type { Micros } from "../../base/money";
import type { Blobs } from "../../model/blobs";
import type { ReviewEvent } from "../../model/events";
import type { Problem } from "../../model/problem";
import type { Prompt } from "../../model/prompt";
import type { Review, Stop, TurnKey } from "../../model/review";
import type { Seat } from "../../model/seat";

/** Adds to a review. */
export interface Recorder<Own = never> {
  readonly id: string;
  readonly review: Review;
  readonly blobs: Blobs;
  /** Stores the events, all or none. */
  record(...events: (ReviewEvent | Own)[]): void;
  /** Stores the events that `work` returns, in one transaction with the blobs that it writes. */
  recordWith(work: () => (ReviewEvent | Own)[]): void;
}

export interface Run<Own = never> extends Recorder<Own> {
  readonly signal: AbortSignal;
  cancel(): void;
  /** One peer's go at a prompt. Stored replies are played again, so a resumed turn pays only for what is missing. */
  turn(turn: TurnRequest): Promise<TurnOutcome>;
  /** What keeps these calls from being made, if anything. With `mustFit`, each must fit under the ceilings as well. */
  checkBudget(calls: () => PlannedCall[], mustFit: boolean): Stop | null;
  worstCost(call: PlannedCall): Micros;
}

export interface TurnRequest {
  key: TurnKey;
  seat: Seat;
  /** What the turn opens with. */
  prompt(): Prompt;
  /** What a reply calls for: an answer to its asks, or a correction unless it has no flaw. `stage` counts from 0. */
  read(reply: string, stage: number): Promise<Reaction> | Reaction;
  /** No reply is sent back, and a blank one counts as none, so that a resume asks again. */
  isFinal?: boolean;
  /** The vendor has refused the prompt. Returns whether `prompt` now gives one that is worth another try. */
  soften?(): boolean;
}

export type Reaction = { answer: string } | { flaws: string[] };

export interface TurnOutcome {
  /** What kept the peer from replying. */
  failure: Problem | null;
  /** Those of its last reply, which are the protocol's to weigh. */
  flaws: string[];
}

export const STOPPED_BY_CANCEL: Stop = { kind: "cancelled", message: "The review was cancelled." };

export interface PlannedCall {
  seat: Seat;
  prompt: Prompt;
}

/** What cannot be recorded must not be paid for, so one fault stops all work. It is thrown once that has ended. */
export async function allOrCancel(run: Pick<Run, "cancel">, work: Promise<void>[]): Promise<void> {
  for (const piece of work) piece.catch(() => run.cancel());
  const failed = (await Promise.allSettled(work)).find((piece) => piece.status === "rejected");
  if (failed) throw failed.reason;
}
