import type { PeerId } from "../../peers/catalog";
import { isTurnedAway } from "../../peers/problem";
import { WRITING } from "../../review/drafting";
import type { Review, Turn } from "../../review/model";
import { callsOfTurn } from "../../review/queries";
import { type Standing, standingOf } from "../panel/standing";
import { statusOfTurn } from "../spec/standing";
import { draftingOf } from "./material";

export function lastWriting(review: Review, peer: PeerId, round?: number): Turn | undefined {
  return review.turns.findLast(
    ({ key }) => key.peer === peer && key.shard === WRITING && (round ?? key.round) === key.round,
  );
}

/** It turned its last turn away before any model read the text. */
export function isAway(review: Review, turn: Turn | undefined): boolean {
  const problem = turn?.ended ? turn.endings.at(-1) : null;
  return Boolean(
    turn && problem && isTurnedAway(problem) && callsOfTurn(review, turn.key).every(({ result }) => result?.free),
  );
}

/** A voter stands as on any panel, and as of a round on the text of that round. One who changed the text was not ready. */
export function draftStanding(review: Review, peer: PeerId, round?: number): Standing {
  const { mode, lead, revisions } = draftingOf(review);
  if (mode !== "circular" && peer !== lead) {
    const read = review.turns.find(({ key }) => key.peer === peer && key.round === round)?.key.snapshot;
    const then = review.snapshots.findLast(({ id }) => id === read);
    return standingOf(then ? { ...review, snapshots: [then] } : review, peer, round);
  }
  const turn = lastWriting(review, peer, round);
  if (turn === undefined)
    return {
      status: review.decision === null && review.stop === null && peer !== lead ? "PENDING" : "ABSENT",
      problem: null,
      replies: [],
    };
  const changedIt = revisions.some(
    ({ by, round: made, edits }) => by === peer && made === turn.key.round && edits.length > 0,
  );
  return {
    status: changedIt && mode === "circular" ? "NOT_READY" : statusOfTurn(turn),
    problem: (turn.ended && turn.endings.at(-1)) || null,
    replies: [],
  };
}
