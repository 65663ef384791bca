import type { PeerId } from "../../model/catalog";
import { isTurnedAway } from "../../model/problem";
import { callsOfTurn, currentSnapshot, votersOf } from "../../model/queries";
import type { Review, Turn } from "../../model/review";
import { mayBeExcused } from "../shared/gate/overrides";
import { type PeerPosition, positionOf, statusOfTurn } from "../shared/gate/position";
import { WRITING } from "./state";
import { refineStateOf } from "./versions";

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
  return refineStateOf(review).mode !== "circular" && votersOf(review).some((voter) => voter.peer === peer);
}

/** The lead cannot be, since nobody else would write. */
export function mayBeExcusedFromText(review: Review, peer: PeerId): boolean {
  if (isVoter(review, peer)) return mayBeExcused(review, peer);
  const hasFailed = refinePosition(review, peer).problem !== null;
  return refineStateOf(review).mode === "circular" && hasFailed && !review.excused.includes(peer);
}

/** A voter stands as on any panel, and as of a round on the text of that round. One who changed the text was not ready. */
export function refinePosition(review: Review, peer: PeerId, round?: number): PeerPosition {
  const { mode, revisions } = refineStateOf(review);
  if (isVoter(review, peer)) {
    const read = review.turns.find(({ key }) => key.peer === peer && key.round === round)?.key.snapshot;
    const then = review.snapshots.findLast(({ id }) => id === read);
    return positionOf(then ? { ...review, snapshots: [then] } : review, peer, round);
  }
  const turn = lastWriting(review, peer, round);
  const isAwaited = mode === "circular" && review.decision === null && review.stop === null;
  const idle: PeerPosition = { status: isAwaited ? "PENDING" : "ABSENT", problem: null, replies: [] };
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
