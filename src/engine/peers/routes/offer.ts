import type { Tariff } from "../../budget/prices";
import type { Effort, PeerId } from "../catalog";
import type { Route } from "../peer";
import type { Problem } from "../problem";

export type RouteKind = "api" | "endpoint" | "cli" | "editor";

/** A model that a seat may call. */
export interface SeatModel {
  name: string;
  vendor: string | null;
  effort: Effort | null;
  maxOutputTokens: number;
  contextTokens: number;
  tariff: Tariff;
}

/** What a route can put on the panel, before a repository's policy has its say. */
export interface Offer {
  peer: PeerId;
  kind: RouteKind;
  model: string;
  /** Who made the model; null if that is not known. */
  vendor: string | null;
  /** Who runs the route, if that is not the user's own choice of server. */
  owner: string | null;
  /** Where the code goes. */
  host: string;
  route: Route | null;
  /** The model asked for, then the user's fallbacks. */
  models: SeatModel[];
  /** Why it cannot be called. */
  barred: Problem | null;
}

/** Counted in calls, since its price in money is not known. */
export const SUBSCRIPTION: Tariff = { rates: () => ({ input: 0, cacheRead: 0, cacheWrite: 0, output: 0 }), own: true };

export function isSubscription({ kind }: { kind: RouteKind }): boolean {
  return kind === "cli" || kind === "editor";
}

export function whyNoKey(key: string | null): Problem | null {
  if (key === null) return { kind: "key", message: "has no key" };
  return /^[\x21-\x7e]+$/.test(key)
    ? null
    : { kind: "key", message: "has a key with a space or a special character in it" };
}

export function noPrice(model: string): Problem {
  return { kind: "price", message: `is not called, since ${model} has no known price` };
}
