import { UserError } from "../base/errors";
import { apiPartsOf, isApiPeer, PEER_IDS, PEERS, type PeerId } from "../model/catalog";
import type { Policy } from "../model/policy";
import { remedy } from "../model/remedy";
import type { Seat } from "../model/seat";
import type { Seating } from "../protocols/shared/sources";
import type { PeerDirectory } from "./directory";
import type { Peer } from "./routes/peer";
import { strongestOfEachVendor } from "./strength";

/** A peer on a panel. One that is unavailable has no models. */
export interface SeatedPeer extends Peer {
  required: boolean;
}

export type PanelPolicy = Pick<Policy, "allowedVendors" | "requiredPeers">;

const NO_VENDOR =
  'No vendor is allowed: the "allowedVendors" of .cross-review.json at the base, on the default branch and in the change have none in common. Rebase onto the default branch, or keep one of its vendors in the list.';

/** The peers that the user chose, or else the default ones; and those that the repository requires. */
export function seatPanel(
  directory: PeerDirectory,
  chosen: readonly PeerId[] | null,
  policy: PanelPolicy,
): SeatedPeer[] {
  if (policy.allowedVendors?.length === 0) throw new UserError(NO_VENDOR);
  const forbidden = chosen?.find((peer) => !isAllowed(directory.find(peer), policy));
  if (forbidden) {
    const { owner, vendor } = directory.find(forbidden);
    const why =
      owner && owner !== vendor && !policy.allowedVendors?.includes(owner) ? `, since ${owner} would get the code` : "";
    throw new UserError(
      `This repository's .cross-review.json does not allow ${forbidden}${why}. Choose other reviewers.`,
    );
  }
  const wanted = new Set([
    ...(chosen ?? directory.byDefault().filter((peer) => isAllowed(directory.find(peer), policy))),
    ...policy.requiredPeers,
  ]);
  const inOrder = [...PEER_IDS.filter((peer) => wanted.has(peer)), ...[...wanted].filter((peer) => !isApiPeer(peer))];
  const seats = inOrder.map((peer) => seatFor(directory, peer, policy));
  // A key's own model, named once more, is one seat.
  return seats.filter((seat) => !seats.some(({ peer, model }) => seat.peer === `${peer}:${model}`));
}

/** Both the route's owner and the model's maker see the code. */
export function isAllowed({ owner, vendor }: Pick<Peer, "owner" | "vendor">, { allowedVendors }: PanelPolicy): boolean {
  return allowedVendors === null || [owner ?? vendor, vendor].every((name) => allowedVendors.includes(name ?? ""));
}

export function seatFor(directory: PeerDirectory, peer: PeerId, policy: PanelPolicy): SeatedPeer {
  const candidate = directory.find(peer);
  const unavailable =
    candidate.unavailable ??
    (isAllowed(candidate, policy)
      ? null
      : ({ kind: "rejected", message: "is not allowed by .cross-review.json" } as const));
  const models = unavailable
    ? []
    : candidate.models.filter(({ vendor }) => isAllowed({ owner: candidate.owner, vendor }, policy));
  return { ...candidate, models, unavailable, required: policy.requiredPeers.includes(peer) };
}

const NO_PEER = `No API key is set, and no other reviewer is chosen. Set those of two vendors (${PEER_IDS.map((peer) => PEERS[peer].keyVariables[0]).join(", ")}), or see the other routes with cross-review reviewers.`;
const ONLY_OPENROUTER =
  "No reviewer is chosen. Seat three vendors on your OpenRouter key with cross-review reviewers --choose openrouter.";

/** Why a review cannot start with these seats, if so. `chosen` are those that the user named. */
export function whyNoPanel(
  { settings }: PeerDirectory,
  seats: readonly SeatedPeer[],
  chosen: readonly PeerId[] | null,
): string | null {
  const keyless = chosen
    ?.flatMap((peer) => apiPartsOf(peer)?.key ?? [])
    .find((peer) => settings.peers[peer].key === null);
  if (keyless) return `${keyless} has no API key. Set ${PEERS[keyless].keyVariables[0]}, or choose other reviewers.`;
  if (seats.some(({ unavailable }) => unavailable === null)) return null;
  if (chosen === null && seats.length === 0 && settings.openRouter.key !== null) return ONLY_OPENROUTER;
  if (settings.allKeys.length === 0 && seats.every(({ peer }) => apiPartsOf(peer))) return NO_PEER;
  const [seat] = seats;
  if (seat?.unavailable)
    return `No reviewer can be called: ${seat.peer} ${seat.unavailable.message}. ${remedy(seat.peer, seat.unavailable) ?? "Choose other reviewers."}`;
  return "Every reviewer that has a key is turned off, or not allowed by .cross-review.json. Turn one on, or add an allowed vendor's key.";
}

export function seatingOf(directory: PeerDirectory): Seating {
  return {
    settings: directory.settings,
    panel: (chosen, policy) => seatPanel(directory, chosen, policy),
    byDefault: () => directory.byDefault(),
    knows: (peer) => directory.knows(peer),
    seat: (peer, policy) => seatFor(directory, peer, policy),
    whyNoPanel: (seats, chosen = null) => whyNoPanel(directory, seats.map(peerAt), chosen),
    spare: (seats, policy) =>
      strongestOfEachVendor(
        directory
          .available()
          .filter((candidate) => isAllowed(candidate, policy) && !seats.some(({ peer }) => peer === candidate.peer)),
      ).map(({ peer }) => seatFor(directory, peer, policy)),
  };
}

/** Every seat comes from `seatingOf`, and keeps the route and the prices that protocols do not see. */
export function peerAt(seat: Seat): SeatedPeer {
  return seat as SeatedPeer;
}
