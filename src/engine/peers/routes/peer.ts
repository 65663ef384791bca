import type { PeerId } from "../../model/catalog";
import type { Problem } from "../../model/problem";
import type { RouteKind, SeatModel } from "../../model/seat";
import type { Access } from "../connection";
import type { Tariff } from "../prices";

export interface PricedModel extends SeatModel {
  tariff: Tariff;
  /** Set where the route takes no output limit: the most that the model can write. */
  unlimitedOutputTokens?: number;
  /** Set where a subscription takes each call out of its credits, by the token. */
  creditTariff?: Tariff;
}

/** What a route can put on the panel, before a repository's policy has its say. */
export interface Peer {
  peer: PeerId;
  kind: RouteKind;
  model: string;
  /** Who made the model; null if that is not known. */
  vendor: string | null;
  /** Who runs the route, if that is not the user's own choice of server. */
  owner: string | null;
  /** Where the code goes. */
  host: string;
  route: Access | null;
  /** The model asked for, then the user's fallbacks. */
  models: PricedModel[];
  /** Why it cannot be called. */
  unavailable: Problem | null;
}

/** Counted in calls, since its price in money is not known. */
export const SUBSCRIPTION: Tariff = { rates: () => ({ input: 0, cacheRead: 0, cacheWrite: 0, output: 0 }), own: true };

export function whyNoKey(key: string | null): Problem | null {
  if (key === null) return { kind: "key", message: "has no key" };
  return /^[\x21-\x7e]+$/.test(key)
    ? null
    : { kind: "key", message: "has a key with a space or a special character in it" };
}

export function noPrice(model: string): Problem {
  return { kind: "price", message: `is not called, since ${model} has no known price` };
}
