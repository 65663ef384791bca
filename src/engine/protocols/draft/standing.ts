import type { PeerId } from "../../peers/catalog";
import { isTurnedAway } from "../../peers/problem";
import { WRITING } from "../../review/drafting";
import type { Review, Turn } from "../../review/model";
import { callsOfTurn, currentSnapshot, votersOf } from "../../review/queries";
import { mayBeExcused } from "../panel/overrides";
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

function isVoter(review: Review, peer: PeerId): boolean {
  return draftingOf(review).mode !== "circular" && votersOf(review).some((voter) => voter.peer === peer);
}

/** The lead cannot be, since nobody else would write. */
export function mayBeExcusedFromText(review: Review, peer: PeerId): boolean {
  if (isVoter(review, peer)) return mayBeExcused(review, peer);
  const hasFailed = draftStanding(review, peer).problem !== null;
  return draftingOf(review).mode === "circular" && hasFailed && !review.excused.includes(peer);
}

/** A voter stands as on any panel, and as of a round on the text of that round. One who changed the text was not ready. */
export function draftStanding(review: Review, peer: PeerId, round?: number): Standing {
  const { mode, revisions } = draftingOf(review);
  if (isVoter(review, peer)) {
    const read = review.turns.find(({ key }) => key.peer === peer && key.round === round)?.key.snapshot;
    const then = review.snapshots.findLast(({ id }) => id === read);
    return standingOf(then ? { ...review, snapshots: [then] } : review, peer, round);
  }
  const turn = lastWriting(review, peer, round);
  const isAwaited = mode === "circular" && review.decision === null && review.stop === null;
  const idle: Standing = { status: isAwaited ? "PENDING" : "ABSENT", problem: null, replies: [] };
  if (turn === undefined) return idle;
  const changedIt = revisions.some(
    ({ by, round: made, edits }) => by === peer && made === turn.key.round && edits.length > 0,
  );
  // To have left an earlier version alone says nothing of this one.
  const isOutdated = mode === "circular" && round === undefined && turn.key.snapshot !== currentSnapshot(review).id;
  if (isOutdated && !changedIt && statusOfTurn(turn) === "READY") return idle;
  return {
    status: changedIt && mode === "circular" ? "NOT_READY" : statusOfTurn(turn),
    problem: (turn.ended && turn.endings.at(-1)) || null,
    replies: [],
  };
}
