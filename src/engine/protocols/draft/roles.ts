// Who writes and who votes. The author's vendor does neither, and nobody votes on their own vendor's text.
import { UserError } from "../../errors";
import { type ApiPeerId, PEERS, type PeerId } from "../../peers/catalog";
import type { Seat } from "../../peers/seats";
import type { Subject } from "../../prompts/draft";
import type { Review } from "../../review/model";
import { openClaims } from "../../review/queries";
import { canRevise } from "./material";

export function withoutAuthor(panel: readonly Seat[], author: ApiPeerId | null): Seat[] {
  return panel.filter(({ vendor }) => author === null || vendor !== PEERS[author].vendor);
}

/** It is required, or has an objection or an ask open. */
export function mustVote({ peer, required }: Seat, review: Review | null): boolean {
  if (required || review === null) return required;
  return (
    openClaims(review).some(({ by }) => by === peer) ||
    review.asks.some((ask) => ask.peer === peer && ask.state === "open")
  );
}

/** The peer that is named, or else one drawn by lot among those who can hold the text and whose vote can be spared. */
export function chooseLead(
  seats: readonly Seat[],
  named: PeerId | null,
  review: Review | null,
  subject?: Subject,
): PeerId | null {
  const callable = seats.filter(({ barred }) => barred === null);
  if (named !== null) {
    if (callable.some(({ peer }) => peer === named)) return named;
    throw new UserError(`${named} cannot lead: it is not on the panel, or is the author. Choose another.`);
  }
  const able = callable.filter((seat) => subject === undefined || canRevise(seat, subject));
  // All seats of the lead's vendor lose their vote.
  const isSpare = (lead: Seat): boolean =>
    !seats.some(
      (seat) => (seat === lead || (lead.vendor !== null && seat.vendor === lead.vendor)) && mustVote(seat, review),
    );
  const lots = [able.filter(isSpare), able].find((some) => some.length > 0) ?? callable;
  return lots[Math.floor(Math.random() * lots.length)]?.peer ?? null;
}
