// Who writes and who votes. Nobody votes on what their own vendor's lead wrote.

import { UserError } from "../../base/errors";
import { type ApiPeerId, PEERS, type PeerId } from "../../model/catalog";
import { openClaims } from "../../model/queries";
import type { Review, Terms } from "../../model/review";
import type { Seat } from "../../model/seat";
import { independentVendors, lackOfVendors, type VendorRule } from "../shared/gate/vendors";
import type { Subject } from "./prompts";
import { canRevise } from "./versions";

type OpenWork = Pick<Review, "findings" | "asks"> & { terms: Pick<Terms, "author"> };

export function withoutAuthor(panel: readonly Seat[], author: ApiPeerId | null): Seat[] {
  return panel.filter(({ vendor }) => author === null || vendor !== PEERS[author].vendor);
}

/** The author's vendor is called only where the others are too few to approve by themselves. */
export function refiners(panel: readonly Seat[], rule: VendorRule, hasLead: boolean): Seat[] {
  const others = withoutAuthor(panel, rule.author);
  const vendors = independentVendors(
    others.flatMap(({ unavailable, vendor }) => (unavailable ? [] : [vendor])),
    null,
  );
  return lackOfVendors(vendors.slice(Number(hasLead)), rule) === null ? others : [...panel];
}

/** All seats of the lead's vendor lose their vote. */
export function canBeSpared(seats: readonly Seat[], lead: Seat, review: OpenWork): boolean {
  const loses = (seat: Seat): boolean => seat === lead || (lead.vendor !== null && seat.vendor === lead.vendor);
  return lead.unavailable === null && !seats.some((seat) => loses(seat) && mustVote(seat, review));
}

/** It is required, or has an objection or an ask open. */
function mustVote({ peer, required }: Seat, review: OpenWork): boolean {
  return (
    required ||
    openClaims(review).some(({ by }) => by === peer) ||
    review.asks.some((ask) => ask.peer === peer && ask.state === "open")
  );
}

/** The peer that is named, or else one drawn at random among those who can hold the text and whose vote can be spared. */
export function chooseLead(
  seats: readonly Seat[],
  named: PeerId | null,
  review: OpenWork,
  subject?: Subject,
): PeerId | null {
  const callable = seats.filter(({ unavailable }) => unavailable === null);
  if (named !== null) {
    if (callable.some(({ peer }) => peer === named)) return named;
    throw new UserError(`${named} cannot lead: it is not on the panel, or is the author. Choose another.`);
  }
  const able = callable.filter((seat) => subject === undefined || canRevise(seat, subject));
  const spare = able.filter((seat) => canBeSpared(seats, seat, review));
  // Where the author's vendor leads, every vote is independent.
  const authors = spare.filter((seat) => withoutAuthor([seat], review.terms.author).length === 0);
  const lots = [authors, spare, able].find((some) => some.length > 0) ?? callable;
  return lots[Math.floor(Math.random() * lots.length)]?.peer ?? null;
}
