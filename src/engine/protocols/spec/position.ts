import type { PeerId } from "../../model/catalog";
import type { Review } from "../../model/review";
import { type PeerPosition, statusOfTurn, WORST_FIRST } from "../shared/gate/position";
import { openBlockers, openClaimsOf } from "./finding-status";
import { failedTurns } from "./gate";

/** Where a peer stands in its last step, or in the one of that round. */
export function specPosition(review: Review, peer: PeerId, round?: number): PeerPosition {
  const own = review.turns.filter(({ key }) => key.peer === peer);
  const turns = own.filter(({ key }) => key.round === (round ?? own.at(-1)?.key.round));
  const status = WORST_FIRST.find((worst) => turns.some((turn) => statusOfTurn(turn) === worst));
  const objects = openBlockers(review).some((finding) => openClaimsOf(finding).some(({ by }) => by === peer));
  const hasAnswered = status === "READY" || status === "NOT_READY";
  const idle = review.decision === null && review.stop === null ? "PENDING" : "ABSENT";
  return {
    status: round === undefined && hasAnswered ? (objects ? "NOT_READY" : "READY") : (status ?? idle),
    problem: turns.map(({ ended, endings }) => (ended ? endings.at(-1) : null)).find(Boolean) ?? null,
    replies: turns.flatMap(({ replies }) => replies.slice(-1)),
  };
}

export function hasFailed(review: Review, peer: PeerId): boolean {
  return failedTurns(review).some(({ key }) => key.peer === peer);
}
