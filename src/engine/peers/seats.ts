import { UserError } from "../errors";
import type { Policy } from "../settings/policy";
import { isApiPeer, PEER_IDS, PEERS, type PeerId } from "./catalog";
import { remedy } from "./remedy";
import type { Roster } from "./roster";
import type { Offer } from "./routes/offer";

export type { SeatModel } from "./routes/offer";

/** An offer that a review has taken up. A barred seat has no models. */
export interface Seat extends Offer {
  required: boolean;
}

export type PanelPolicy = Pick<Policy, "allowedVendors" | "requiredPeers">;

const NO_VENDOR =
  'No vendor is allowed: the "allowedVendors" of .cross-review.json at the base, on the default branch and in the change have none in common. Rebase onto the default branch, or keep one of its vendors in the list.';

/** The peers that the user chose, or else the default ones; and those that the repository requires. */
export function seatPanel(roster: Roster, chosen: readonly PeerId[] | null, policy: PanelPolicy): Seat[] {
  if (policy.allowedVendors?.length === 0) throw new UserError(NO_VENDOR);
  const forbidden = chosen?.find((peer) => !isAllowed(roster.offer(peer), policy));
  if (forbidden)
    throw new UserError(`This repository's .cross-review.json does not allow ${forbidden}. Choose other peers.`);
  const wanted = new Set([
    ...(chosen ?? roster.byDefault().filter((peer) => isAllowed(roster.offer(peer), policy))),
    ...policy.requiredPeers,
  ]);
  const inOrder = [...PEER_IDS.filter((peer) => wanted.has(peer)), ...[...wanted].filter((peer) => !isApiPeer(peer))];
  return inOrder.map((peer) => seatFor(roster, peer, policy));
}

/** Both the route's owner and the model's maker see the code. */
export function isAllowed(
  { owner, vendor }: Pick<Offer, "owner" | "vendor">,
  { allowedVendors }: PanelPolicy,
): boolean {
  return allowedVendors === null || [owner ?? vendor, vendor].every((name) => allowedVendors.includes(name ?? ""));
}

export function seatFor(roster: Roster, peer: PeerId, policy: PanelPolicy): Seat {
  const offer = roster.offer(peer);
  const barred =
    offer.barred ??
    (isAllowed(offer, policy)
      ? null
      : ({ kind: "rejected", message: "is not allowed by .cross-review.json" } as const));
  const models = barred ? [] : offer.models.filter(({ vendor }) => isAllowed({ owner: offer.owner, vendor }, policy));
  return { ...offer, models, barred, required: policy.requiredPeers.includes(peer) };
}

const NO_PEER = `No API key is set, and no other peer is chosen. Set those of two vendors (${PEER_IDS.map((peer) => PEERS[peer].keyVariables[0]).join(", ")}), or see the other routes with cross-review reviewers.`;

/** Why a review cannot start with these seats, if so. `chosen` are those that the user named. */
export function whyNoPanel(
  { settings }: Roster,
  seats: readonly Seat[],
  chosen: readonly PeerId[] | null,
): string | null {
  const keyless = chosen?.filter(isApiPeer).find((peer) => settings.peers[peer].key === null);
  if (keyless) return `${keyless} has no API key. Set ${PEERS[keyless].keyVariables[0]}, or choose other peers.`;
  if (seats.some(({ barred }) => barred === null)) return null;
  if (settings.allKeys.length === 0 && seats.every(({ kind }) => kind === "api")) return NO_PEER;
  const [seat] = seats;
  if (seat?.barred)
    return `No peer can be called: ${seat.peer} ${seat.barred.message}. ${remedy(seat.peer, seat.barred) ?? "Choose other peers."}`;
  return "Every peer that has a key is turned off, or not allowed by .cross-review.json. Turn one on, or add an allowed vendor's key.";
}
