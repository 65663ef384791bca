// Where only variables name the panel and the bar, nothing tells the user's from an agent's. The earlier review does.

import { stateOf } from "../../findings/support";
import type { Terms } from "../../model/review";
import type { Seat } from "../../model/seat";
import { stricterSeverity } from "../../settings/agent-variables";
import type { Seating } from "../shared/sources";
import { nearestContinued, type Related } from "./related";

interface Bar {
  seats: Seat[];
  terms: Terms;
}

/** In an agent's shell, work that a review has held up keeps that review's peers and bar. */
export function heldToEarlier(seating: Seating, related: readonly Related[], asked: Bar): Bar {
  const saved = seating.settings.savedForAgent;
  if (!saved) return asked;
  const nearest = nearestContinued(related);
  const earlier = related
    .filter((one) => one === nearest || one.findings.some((finding) => stateOf(finding) === "open"))
    .map(({ review }) => review)
    .filter(({ decision, imported }) => decision?.verdict !== "approved" && !imported);
  if (earlier.length === 0) return asked;

  const terms = { ...asked.terms };
  const all = [terms, ...earlier.map((review) => review.terms)];
  if (!saved.has("blocking_severity"))
    terms.blockingSeverity = stricterSeverity(...all.map(({ blockingSeverity }) => blockingSeverity));
  if (!saved.has("independent_vendors"))
    terms.independentVendors = Math.max(...all.map(({ independentVendors }) => independentVendors ?? 1));
  if (saved.has("peers")) return { seats: asked.seats, terms };

  const isDropped = (peer: string): boolean =>
    !asked.seats.some((seat) => seat.peer === peer) &&
    !(saved.has(`peer_enabled.${peer}`) && !seating.byDefault().includes(peer)) &&
    earlier.some(({ seats, excused }) => seats.some((seat) => seat.peer === peer) && !excused.includes(peer));
  const dropped = [...new Set(earlier.flatMap(({ seats }) => seats.map(({ peer }) => peer)))]
    .filter((peer) => isDropped(peer) && seating.knows(peer))
    .map((peer) => seating.seat(peer, terms.policy))
    .filter(({ unavailable }) => unavailable === null);
  // The order is part of the question, which must stay the same one.
  const place = ({ peer }: Seat): number =>
    earlier.flatMap(({ seats }) => seats).findIndex((seat) => seat.peer === peer);
  const seats = dropped.length === 0 ? asked.seats : [...asked.seats, ...dropped].sort((a, b) => place(a) - place(b));
  return { seats, terms };
}
