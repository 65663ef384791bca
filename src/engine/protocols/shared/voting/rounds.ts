// Opening and playing a round of the panel or of an opinion.

import { yieldToEventLoop } from "../../../base/event-loop";
import type { TurnOpening } from "../../../model/events";
import { currentSnapshot, hasAnswered, lastRound, turnsOf, votersOf } from "../../../model/queries";
import type { Review, Stop, TurnKey } from "../../../model/review";
import { seatOf } from "../../../model/seat";
import { allOrCancel, type PlannedCall } from "../run";
import { messagesFor, type PeerShard, type UnseenUpdates, unseenUpdatesFor } from "./briefing";
import type { VotingContext } from "./context";
import { promptOf } from "./conversation";
import { castVote } from "./turn";

const SHARDS_AT_ONCE = 4;

/** Opens each peer's first turn, or again the one that it did not finish. */
export function openUnfinished(context: VotingContext): { keys: TurnKey[]; overBudget: Stop | null } {
  const { run } = context;
  const { id } = currentSnapshot(run.review);
  const isBegun = run.review.calls.some(({ key }) => key.snapshot === id && key.shard >= 0);
  const round =
    run.review.turns.find(({ key }) => key.snapshot === id && key.shard >= 0)?.key.round ?? lastRound(run.review) + 1;
  const keys = openTurns(context, () =>
    peerShardsOf(run.review).flatMap((peerShard): TurnOpening[] => {
      const last = turnsOf(run.review, peerShard).at(-1);
      if (last === undefined)
        return [opening(context, peerShard, unseenUpdatesFor(run.review, context.promptInput, peerShard, round))];
      return hasAnswered(last)
        ? []
        : [{ key: last.key, message: last.message, briefMessage: last.briefMessage, told: last.told }];
    }),
  );
  return {
    keys,
    overBudget: run.checkBudget(() => callsOf(context, keys), !isBegun),
  };
}

export function peerShardsOf(review: Review): PeerShard[] {
  const peers = votersOf(review).filter(({ peer }) => !review.excused.includes(peer));
  return Array.from({ length: currentSnapshot(review).shards }, (_, shard) =>
    peers.map(({ peer }) => ({ peer, shard })),
  ).flat();
}

/** A cancel that came after the last reply changes nothing. */
export function wasCutShort({ turns, checks }: Review): boolean {
  return (
    turns.some(({ endings }) => endings.at(-1)?.kind === "cancelled") ||
    checks.some(({ state }) => state === "unfinished")
  );
}

/** In one transaction with their blobs, so that no deletion of another review can take those in between. */
export function openTurns({ run }: VotingContext, openings: () => TurnOpening[]): TurnKey[] {
  let turns: TurnOpening[] = [];
  run.recordWith(() => {
    turns = openings();
    return [{ type: "turns_opened", turns }];
  });
  return turns.map(({ key }) => key);
}

export function opening({ run }: VotingContext, peerShard: PeerShard, updates: UnseenUpdates): TurnOpening {
  const { full, brief } = messagesFor(updates, (hash) => run.blobs.text(hash));
  return {
    key: { ...peerShard, snapshot: currentSnapshot(run.review).id, round: updates.round },
    message: full && run.blobs.putBlob(full),
    briefMessage: brief && run.blobs.putBlob(brief),
    told: updates.told,
  };
}

export function callsOf(context: VotingContext, keys: TurnKey[]): PlannedCall[] {
  return keys.map((key) => ({ seat: seatOf(context, key), prompt: promptOf(context, key, 0) }));
}

/** Whether the ceilings hold these turns, which are not opened yet, even at their worst. */
export function hasRoomFor(context: VotingContext, turns: { peerShard: PeerShard; updates: UnseenUpdates }[]): boolean {
  const { run } = context;
  const calls = turns.map(({ peerShard, updates }): PlannedCall => {
    const key = { ...peerShard, snapshot: currentSnapshot(run.review).id, round: updates.round };
    const soFar = promptOf(context, key, 0);
    const text = messagesFor(updates, (hash) => run.blobs.text(hash)).full ?? "";
    return { seat: seatOf(context, key), prompt: { ...soFar, messages: [...soFar.messages, { role: "user", text }] } };
  });
  return run.checkBudget(() => calls, true) === null;
}

export async function playRound(context: VotingContext, keys: TurnKey[]): Promise<void> {
  await yieldToEventLoop();
  // The dearest reserve first, while there is most room.
  const ordered = keys
    .map((key) => ({
      key,
      worst: context.run.worstCost({ seat: seatOf(context, key), prompt: promptOf(context, key, 0) }),
    }))
    .sort((a, b) => b.worst - a.worst)
    .map(({ key }) => key);
  const workers = [...new Set(ordered.map(({ peer }) => peer))].flatMap((peer) => {
    const queue = ordered.filter((key) => key.peer === peer).values();
    return Array.from({ length: SHARDS_AT_ONCE }, async () => {
      for (const key of queue) await castVote(context, key);
    });
  });
  await allOrCancel(context.run, workers);
}
