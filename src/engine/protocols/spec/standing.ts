import type { PeerId } from "../../peers/catalog";
import { isTurnedAway } from "../../peers/problem";
import type { PeerStatus, Review, Turn } from "../../review/model";
import { type Standing, WORST_FIRST } from "../panel/standing";
import { findingsWith, isBlocker, openClaimsOf } from "./fates";
import { failedTurns } from "./gate";

export function statusOfTurn({ ended, endings, replies }: Turn): PeerStatus {
  const problem = endings.at(-1);
  if (!ended) return "PENDING";
  if (problem) return isTurnedAway(problem) || problem.kind === "budget" ? "ABSENT" : "FAILED";
  return replies.at(-1)?.status ?? "READY";
}

/** Where a peer stands in its last step, or in the one of that round. */
export function specStanding(review: Review, peer: PeerId, round?: number): Standing {
  const own = review.turns.filter(({ key }) => key.peer === peer);
  const turns = own.filter(({ key }) => key.round === (round ?? own.at(-1)?.key.round));
  const status = WORST_FIRST.find((worst) => turns.some((turn) => statusOfTurn(turn) === worst));
  const objects = findingsWith(review, "unsettled", "unresolved", "disputed", "upheld").some(
    (finding) => isBlocker(review, finding) && openClaimsOf(finding).some(({ by }) => by === peer),
  );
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
