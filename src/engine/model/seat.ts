import { type Effort, isOnOwnKey, type PeerId } from "./catalog";
import type { Problem } from "./problem";
import type { SeatRecord, TurnKey } from "./review";

export type RouteKind = "api" | "endpoint" | "cli" | "editor";

export function isSubscription({ kind, peer }: { kind: RouteKind; peer: PeerId }): boolean {
  return kind === "cli" || (kind === "editor" && !isOnOwnKey(peer));
}

export interface SeatModel {
  name: string;
  vendor: string | null;
  effort: Effort | null;
  maxOutputTokens: number;
  contextTokens: number;
  /** Set where the route can count a text as the model will. */
  countTokens?(text: string): Promise<number>;
}

/** A peer on a review's panel, as a protocol sees it. */
export interface Seat extends SeatRecord {
  /** Who runs the route, if that is not the user's own choice of server. */
  owner: string | null;
  /** The model asked for, then the user's fallbacks. Empty if it cannot be called. */
  models: SeatModel[];
  /** Why it cannot be called. */
  unavailable: Problem | null;
}

/** What a seat adds to a review's fingerprint. */
export function seatIdentity({ peer, host, models }: Seat): unknown {
  return [peer, host, models.map(({ name, effort }) => [name, effort])];
}

export function seatOf({ seats }: { seats: readonly Seat[] }, { peer }: Pick<TurnKey, "peer">): Seat {
  return seats.find((seat) => seat.peer === peer) as Seat;
}
