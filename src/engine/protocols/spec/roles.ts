// Who audits and who settles. An auditor is never of the settling vendor, nor of the author's. Pure.

import { UserError } from "../../base/errors";
import { type ApiPeerId, PEERS, type PeerId } from "../../model/catalog";
import type { Review, SeatRecord } from "../../model/review";
import type { Seat } from "../../model/seat";
import { specStateOf } from "./finding-status";

/** What the user says to settle findings themselves. */
export const BY_HAND = "me";

const distinctVendors = (seats: readonly { vendor: string | null }[]): string[] => [
  ...new Set(seats.flatMap(({ vendor }) => vendor ?? [])),
];

/** The seats that can be called, each held to its own vendor's models. One of no known vendor serves only alone. */
export function castSeats(panel: readonly Seat[]): Seat[] {
  const callable = panel.filter(({ unavailable, required }) => unavailable === null || required);
  const known = callable.filter(({ vendor }) => vendor !== null);
  return (known.length > 0 ? known : callable).map(withOwnVendor);
}

export function withOwnVendor(seat: Seat): Seat {
  return { ...seat, models: seat.models.filter(({ vendor }) => vendor === seat.vendor) };
}

/** The peer that the user names, else the author's, else the panel's last. */
export function chooseSettler(
  seats: readonly SeatRecord[],
  named: PeerId | null,
  author: ApiPeerId | null,
): PeerId | null {
  if (named === BY_HAND || distinctVendors(seats).length < 2) return null;
  const authors = seats.find(({ vendor }) => author !== null && vendor === PEERS[author].vendor);
  if (named === null) return (authors ?? (seats.at(-1) as SeatRecord)).peer;
  const seat = seats.find(({ peer }) => peer === named);
  if (seat === undefined) throw new UserError(`${named} is not on the panel, so it cannot settle. Name it in --peers.`);
  if (seats.every(({ vendor }) => vendor === seat.vendor || vendor === authors?.vendor))
    throw new UserError(`With ${named} settling, only the author's vendor is left to audit. Seat a third vendor.`);
  return seat.peer;
}

function counted({ seats, excused }: Review): SeatRecord[] {
  return seats.filter(({ peer }) => !excused.includes(peer));
}

export function vendorsOf(review: Review): string[] {
  return distinctVendors(counted(review));
}

export function settlerOf(review: Review): PeerId | null {
  const { settler } = specStateOf(review);
  return settler !== null && review.excused.includes(settler) ? null : settler;
}

export function auditorsOf(review: Review): PeerId[] {
  const { author } = review.terms;
  const settling = review.seats.find(({ peer }) => peer === specStateOf(review).settler);
  const others = counted(review).filter(({ vendor }) => settling === undefined || vendor !== settling.vendor);
  const independent = others.filter(({ vendor }) => author === null || vendor !== PEERS[author].vendor);
  // A lone vendor audits its own work, and that approves nothing.
  return (distinctVendors(review.seats).length < 2 ? others : independent).map(({ peer }) => peer);
}

/** All auditors, in the order in which they are asked for a slice. The final audit gives each slice to other eyes. */
export function auditorsFor(review: Review, slice: number, isFinal: boolean): PeerId[] {
  const auditors = auditorsOf(review);
  const first = (slice - 1 + Number(isFinal)) % auditors.length;
  return [...auditors.slice(first), ...auditors.slice(0, first)];
}
