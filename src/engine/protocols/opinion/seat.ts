import { UserError } from "../../base/errors";
import { type ApiPeerId, PEERS, type PeerId } from "../../model/catalog";
import type { Seat } from "../../model/seat";

/** The peer that the user names, or else the panel's first that is not of the author's vendor. */
export function opinionSeat(panel: readonly Seat[], named: readonly PeerId[] | null, author: ApiPeerId | null): Seat[] {
  if (named?.length === 1) return panel.filter(({ peer }) => peer === named[0]);
  const callable = panel.filter(
    ({ peer, unavailable }) => unavailable === null && (named === null || named.includes(peer)),
  );
  const independent = callable.find(({ vendor }) => author === null || vendor !== PEERS[author].vendor);
  if (independent === undefined && author !== null && callable.length > 0) {
    throw new UserError(
      `Every reviewer is of the author's vendor, ${PEERS[author].vendor}. Add another, or name one with --peers to have it review its own work.`,
    );
  }
  return independent ? [independent] : panel.slice(0, 1);
}
