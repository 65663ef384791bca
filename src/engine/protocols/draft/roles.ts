// Who writes and who votes. The author's vendor does neither, and nobody votes on their own vendor's text.
import { UserError } from "../../errors";
import { type ApiPeerId, PEERS, type PeerId } from "../../peers/catalog";
import type { Seat } from "../../peers/seats";
import type { Review } from "../../review/model";
import { openClaims } from "../../review/queries";

export function withoutAuthor(panel: readonly Seat[], author: ApiPeerId | null): Seat[] {
  return panel.filter(({ vendor }) => author === null || vendor !== PEERS[author].vendor);
}

/** The peer that is named, or else one drawn by lot. One with an objection open must keep its vote. */
export function chooseLead(seats: readonly Seat[], named: PeerId | null, review: Review | null): PeerId | null {
  const callable = seats.filter(({ barred }) => barred === null);
  if (named !== null) {
    if (callable.some(({ peer }) => peer === named)) return named;
    throw new UserError(`${named} cannot lead: it is not on the panel, or is the author. Choose another.`);
  }
  const objects = (peer: PeerId): boolean =>
    review !== null &&
    (openClaims(review).some(({ by }) => by === peer) ||
      review.asks.some((ask) => ask.peer === peer && ask.state === "open"));
  const free = callable.filter(({ peer, required }) => !required && !objects(peer));
  const lots = free.length > 0 ? free : callable;
  return lots[Math.floor(Math.random() * lots.length)]?.peer ?? null;
}
