import type { PeerId } from "../../../model/catalog";
import { isFailure, isStopped, isTurnedAway, type Problem } from "../../../model/problem";
import { currentSnapshot, isBlocking, lastStatus } from "../../../model/queries";
import type { Call, CheckedReply, PeerStatus, Review, Turn } from "../../../model/review";
import { groundsOf, type PeerShard } from "../voting/briefing";

export interface PeerPosition {
  status: PeerStatus;
  /** What kept the peer from finishing, whatever its status. */
  problem: Problem | null;
  /** The last readable reply to each shard. */
  replies: CheckedReply[];
}

export const WORST_FIRST: readonly PeerStatus[] = [
  "NOT_READY",
  "NEEDS_EVIDENCE",
  "FAILED",
  "PENDING",
  "ABSENT",
  "READY",
];

/** Where a peer stands on the current snapshot: its worst over the shards. As of a round, overrides do not count. */
export function positionOf(review: Review, peer: PeerId, round = Number.POSITIVE_INFINITY): PeerPosition {
  const { id, shards } = currentSnapshot(review);
  const isOurs = ({ key }: Turn | Call): boolean => key.peer === peer && key.snapshot === id && key.round <= round;
  const [turns, calls] = [review.turns.filter(isOurs), review.calls.filter(isOurs)];
  const parts = Array.from({ length: shards }, (_, shard) =>
    onShard(
      turns.filter(({ key }) => key.shard === shard),
      calls.filter(({ key }) => key.shard === shard),
      round === Number.POSITIVE_INFINITY && isRelieved(review, { peer, shard }),
    ),
  );
  const problems = parts.flatMap(({ problem }) => problem ?? []);
  const status = WORST_FIRST.find((worst) => parts.some((part) => part.status === worst)) ?? "PENDING";
  return {
    // A run that ended before this peer's turn never asked it.
    status: status === "PENDING" && (review.stop !== null || shards === 0) ? "ABSENT" : status,
    problem: problems.find(isStopped) ?? problems.find(isFailure) ?? problems[0] ?? null,
    replies: parts.flatMap(({ replies }) => replies),
  };
}

/** A person has set aside what the peer held out for, and it has nothing else open. */
export function isRelieved(review: Review, peerShard: PeerShard): boolean {
  const asks = review.asks.filter(({ peer, shard }) => peer === peerShard.peer && shard === peerShard.shard);
  const grounds = groundsOf(review, peerShard);
  if (asks.some(({ state }) => state === "open") || grounds.some((claim) => isBlocking(review, claim))) return false;
  if (lastStatus(review, peerShard) === "NEEDS_EVIDENCE") return asks.some(({ state }) => state === "waived");

  const undismissed = {
    ...review,
    findings: review.findings.flatMap((finding) =>
      finding.dismissal === null ? [] : [{ ...finding, dismissal: null }],
    ),
  };
  const dismissed = groundsOf(undismissed, peerShard).filter(({ dormant }) => !dormant);
  // Lesser findings hold a peer only if they were what it objected to.
  return dismissed.some((claim) => isBlocking(review, claim)) || (dismissed.length > 0 && grounds.length === 0);
}

function onShard(turns: Turn[], calls: Call[], relieved: boolean): PeerPosition {
  const last = turns.at(-1);
  const reply = turns.flatMap(({ replies }) => replies).findLast(({ status }) => status !== null);
  const replies = reply ? [reply] : [];
  const problem = last?.ended ? lastingProblem(last, calls) : null;

  // An objection or an ask stands, whatever happens to its peer afterwards.
  const heldOut = reply?.status === "NOT_READY" || reply?.status === "NEEDS_EVIDENCE" ? reply.status : null;
  if (heldOut && !relieved) return { status: heldOut, problem, replies };
  if (!last?.ended) return { status: "PENDING", problem, replies };
  if (problem === null) return { status: heldOut || reply?.cited ? "READY" : "FAILED", problem, replies };
  const neverAsked = isTurnedAway(problem) || (problem.kind === "budget" && last.replies.length === 0);
  return { status: neverAsked ? "ABSENT" : "FAILED", problem, replies };
}

/** A peer that took the request and failed does not become merely absent by being turned away afterwards. */
function lastingProblem(turn: Turn, calls: Call[]): Problem | null {
  const ending = turn.endings.at(-1) ?? null;
  if (ending === null || !isTurnedAway(ending)) return ending;
  const taken = calls.filter(({ key }) => key.round === turn.key.round).flatMap(({ result }) => result?.problem ?? []);
  const failure = taken.findLast((problem) => !isTurnedAway(problem));
  if (failure)
    return {
      kind: isFailure(failure) ? failure.kind : "broken_stream",
      message: `${failure.message}, and then ${ending.message}`,
    };
  return turn.replies.length > Object.keys(turn.answers ?? {}).length
    ? { kind: "unsupported", message: `gave a reply that cannot be counted, and then ${ending.message}` }
    : ending;
}

export function statusOfTurn({ ended, endings, replies }: Turn): PeerStatus {
  const problem = endings.at(-1);
  if (!ended) return "PENDING";
  if (problem) return isTurnedAway(problem) || problem.kind === "budget" ? "ABSENT" : "FAILED";
  return replies.at(-1)?.status ?? "READY";
}
