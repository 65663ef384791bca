import type { Pricing, Tariff } from "../budget/prices";
import { UserError } from "../errors";
import type { Policy } from "../settings/policy";
import type { Settings } from "../settings/settings";
import { type Effort, PEER_IDS, PEERS, type PeerId, UNKNOWN_CONTEXT_TOKENS } from "./catalog";
import { effortFor, traitsOf, vendorOf } from "./models";
import type { Route } from "./peer";
import type { Problem } from "./problem";
import { remedy } from "./remedy";

/** A model that a seat may call. */
export interface SeatModel {
  name: string;
  vendor: string | null;
  effort: Effort | null;
  maxOutputTokens: number;
  contextTokens: number;
  tariff: Tariff;
}

export interface Seat {
  peer: PeerId;
  model: string;
  vendor: string | null;
  /** Where the code goes. */
  host: string;
  required: boolean;
  route: Route;
  /** The model asked for, then the user's fallbacks. Empty if the seat is barred. */
  models: SeatModel[];
  /** Why the seat cannot be called. */
  barred: Problem | null;
}

type PanelPolicy = Pick<Policy, "allowedVendors" | "requiredPeers">;

/** The peers that the user chose, or else all that have a key; and those that the repository requires. */
export function choosePeers(settings: Settings, chosen: readonly PeerId[] | null, policy: PanelPolicy): PeerId[] {
  const isAllowed = (peer: PeerId): boolean => mayReceive(policy, peer, settings.peers[peer].model);
  const hasKey = (peer: PeerId): boolean => settings.peers[peer].key !== null;
  for (const peer of chosen ?? []) {
    if (!isAllowed(peer))
      throw new UserError(`This repository's .cross-review.json does not allow ${peer}. Choose other peers.`);
  }
  const wanted = chosen ?? PEER_IDS.filter((peer) => hasKey(peer) && settings.peers[peer].enabled && isAllowed(peer));
  return PEER_IDS.filter((peer) => wanted.includes(peer) || policy.requiredPeers.includes(peer));
}

/** Both the route's owner and the model's maker see the code. */
function mayReceive({ allowedVendors }: PanelPolicy, peer: PeerId, model: string): boolean {
  return (
    allowedVendors === null ||
    [PEERS[peer].vendor, vendorOf(peer, model)].every((vendor) => allowedVendors.includes(vendor ?? ""))
  );
}

export function seatFor(peer: PeerId, settings: Settings, pricing: Pricing, policy: PanelPolicy): Seat {
  const own = settings.peers[peer];
  const models = [...new Set([own.model, ...own.fallbackModels])].flatMap((name): SeatModel[] => {
    const tariff = pricing.tariff(peer, name, own);
    if (tariff === null || !mayReceive(policy, peer, name)) return [];
    const traits = traitsOf(name);
    return [
      {
        name,
        vendor: vendorOf(peer, name),
        effort: effortFor(name, own.effort),
        maxOutputTokens: Math.min(own.maxOutputTokens, traits.maxOutputTokens),
        contextTokens:
          own.contextTokens ?? pricing.contextTokens(peer, name) ?? traits.contextTokens ?? UNKNOWN_CONTEXT_TOKENS,
        tariff,
      },
    ];
  });
  const barred = whyBarred(peer, settings, policy, models);
  return {
    peer,
    model: own.model,
    vendor: vendorOf(peer, own.model),
    host: new URL(own.baseUrl).host,
    required: policy.requiredPeers.includes(peer),
    route: {
      peer,
      key: own.key ?? "",
      baseUrl: own.baseUrl,
      vendorMayStore: own.vendorMayStore,
      webSearch: own.webSearch,
    },
    models: barred ? [] : models,
    barred,
  };
}

function whyBarred(peer: PeerId, settings: Settings, policy: PanelPolicy, priced: SeatModel[]): Problem | null {
  const { key, model } = settings.peers[peer];
  if (key === null) return { kind: "key", message: "has no key" };
  if (!/^[\x21-\x7e]+$/.test(key))
    return { kind: "key", message: "has a key with a space or a special character in it" };
  if (!mayReceive(policy, peer, model)) return { kind: "rejected", message: "is not allowed by .cross-review.json" };
  return priced[0]?.name === model
    ? null
    : { kind: "price", message: `is not called, since ${model} has no known price` };
}

/** Why a review cannot start with these seats, if so. `chosen` are those that the user named. */
export function whyNoPanel(
  settings: Settings,
  seats: readonly Seat[],
  chosen: readonly PeerId[] | null,
): string | null {
  const keyless = chosen?.find((peer) => settings.peers[peer].key === null);
  if (keyless) return `${keyless} has no API key. Set ${PEERS[keyless].keyVariables[0]}, or choose other peers.`;
  if (seats.some(({ barred }) => barred === null)) return null;
  if (settings.allKeys.length === 0) {
    return `No API key is set. Set those of two or more vendors: ${PEER_IDS.map((peer) => PEERS[peer].keyVariables[0]).join(", ")}.`;
  }
  const [seat] = seats;
  if (seat?.barred)
    return `No peer can be called: ${seat.peer} ${seat.barred.message}. ${remedy(seat.peer, seat.barred) ?? "Choose other peers."}`;
  return "Every peer that has a key is turned off, or not allowed by .cross-review.json. Turn one on, or add an allowed vendor's key.";
}
