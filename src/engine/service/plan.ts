import { proposeCeilingUsd } from "../budget/ceilings";
import { leastToBegin } from "../budget/estimate";
import { type Ceilings, toUsd } from "../budget/money";
import type { PeerId } from "../peers/catalog";
import { type Prompt, promptBytes } from "../peers/peer";
import { isSubscription } from "../peers/routes/offer";
import type { Seat } from "../peers/seats";
import { estimateTurn, type PlannedCall } from "../protocols/stops";
import type { Pipeline } from "../review/pipeline";
import type { Settings } from "../settings/settings";
import type { AddedSecret, ManifestEntry } from "../subject/model";

export interface PlannedPeer {
  id: PeerId;
  vendor: string | null;
  model: string;
  host: string;
  subscription: boolean;
  /** Why it will not be called. */
  problem: string | null;
  calls: number;
  promptBytes: number;
  usualUsd: number;
  worstUsd: number;
}

export interface SeatOffer {
  peer: PeerId;
  model: string;
  vendor: string;
  subscription: boolean;
}

/** What a review would send, to whom, and at what price. Making one calls nobody. */
export interface Plan {
  scope: string;
  author: PeerId | null;
  files: ManifestEntry[];
  shards: number;
  maskedSecrets: number;
  addedSecrets: AddedSecret[];
  peers: PlannedPeer[];
  /** Of the first round. Whatever follows stops at the ceiling. */
  usualUsd: number;
  worstUsd: number;
  ceilingUsd: number | null;
  subscriptionCalls: number;
  callCeiling: number;
  /** A peer that would let this panel approve, if it cannot. */
  seatOffer: SeatOffer | null;
  proposedCeilingUsd: number;
  /** Commands that would run. */
  checks: string[];
  /** Findings that earlier reviews of the branch left open. */
  carriedFindings: number;
  /** The review whose verdict would be returned, with no call. */
  storedAnswer: string | null;
  warnings: string[];
  /** Why this panel cannot start. A dry run shows the rest all the same. */
  cannotStart: string | null;
  /** Set for a spec or a plan. The figures are those of all stages, if nothing is found. */
  pipeline:
    | (Pick<Pipeline, "kind" | "profile" | "mode" | "suggestion" | "settler"> & {
        calls: number;
        subscriptionCalls: number;
        usualUsd: number;
      })
    | null;
  /** The first round's prompt for each shard or slice. */
  prompts: Omit<Prompt, "schema">[];
}

type Price = Pick<
  Plan,
  "peers" | "usualUsd" | "worstUsd" | "ceilingUsd" | "subscriptionCalls" | "callCeiling" | "proposedCeilingUsd"
>;

export function priceOf(
  settings: Settings,
  seats: readonly Seat[],
  planned: PlannedCall[],
  ceilings: Ceilings | null,
): Price {
  const calls = planned
    .filter(({ seat }) => seat.barred === null)
    .map(({ seat, prompt }) => ({
      seat,
      bytes: promptBytes(prompt),
      ...estimateTurn(seat, prompt, settings.timeoutMs),
    }));
  const total = (some: typeof calls, of: "usual" | "worst" | "bytes"): number =>
    some.reduce((sum, call) => sum + call[of], 0);
  return {
    peers: seats.map((seat) => {
      const { peer, vendor, model, host, barred } = seat;
      const own = calls.filter((call) => call.seat === seat);
      return {
        id: peer,
        vendor,
        model,
        host,
        subscription: isSubscription(seat),
        problem: barred?.message ?? null,
        calls: own.length,
        promptBytes: total(own, "bytes"),
        usualUsd: toUsd(total(own, "usual")),
        worstUsd: toUsd(total(own, "worst")),
      };
    }),
    usualUsd: toUsd(total(calls, "usual")),
    worstUsd: toUsd(total(calls, "worst")),
    ceilingUsd: ceilings && toUsd(ceilings.review),
    subscriptionCalls: calls.filter(({ seat }) => isSubscription(seat)).length,
    callCeiling: settings.maxCalls.review,
    proposedCeilingUsd: proposeCeilingUsd(leastToBegin(calls)),
  };
}
