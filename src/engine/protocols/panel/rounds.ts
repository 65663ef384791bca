// Opening and playing a round of the panel or of an opinion.

import type { CallEstimate } from "../../budget/estimate";
import type { TurnOpening } from "../../review/events";
import type { Review, Stop, TurnKey } from "../../review/model";
import { currentSnapshot, hasAnswered, lastRound, turnsOf, votersOf } from "../../review/queries";
import { allOrCancel, estimateTurn, type PlannedCall, whyNotBegin, whyRoundIsTooDear } from "../stops";
import { type Lane, messagesFor, type News, newsFor } from "./briefing";
import type { PanelContext } from "./context";
import { promptOf, seatOf, takeTurn } from "./turn";

const SHARDS_AT_ONCE = 4;

/** Opens each peer's first turn, or again the one that it did not finish. */
export function openUnfinished(context: PanelContext): { keys: TurnKey[]; tooDear: Stop | null } {
  const { run } = context;
  const { id } = currentSnapshot(run.review);
  const isBegun = run.review.calls.some(({ key }) => key.snapshot === id && key.shard >= 0);
  const round =
    run.review.turns.find(({ key }) => key.snapshot === id && key.shard >= 0)?.key.round ?? lastRound(run.review) + 1;
  const keys = openTurns(context, () =>
    lanesOf(run.review).flatMap((lane): TurnOpening[] => {
      const last = turnsOf(run.review, lane).at(-1);
      if (last === undefined) return [opening(context, lane, newsFor(run.review, context.material, lane, round))];
      return hasAnswered(last)
        ? []
        : [{ key: last.key, message: last.message, briefMessage: last.briefMessage, told: last.told }];
    }),
  );
  return {
    keys,
    tooDear: isBegun
      ? whyRoundIsTooDear(context, () => callsOf(context, keys))
      : whyNotBegin(context, callsOf(context, keys)),
  };
}

export function lanesOf(review: Review): Lane[] {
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
export function openTurns({ run }: PanelContext, openings: () => TurnOpening[]): TurnKey[] {
  let turns: TurnOpening[] = [];
  run.recordWith(() => {
    turns = openings();
    return [{ type: "turns_opened", turns }];
  });
  return turns.map(({ key }) => key);
}

export function opening({ run }: PanelContext, lane: Lane, news: News): TurnOpening {
  const { full, brief } = messagesFor(news, (hash) => run.store.text(hash));
  return {
    key: { ...lane, snapshot: currentSnapshot(run.review).id, round: news.round },
    message: full && run.store.putBlob(full),
    briefMessage: brief && run.store.putBlob(brief),
    told: news.told,
  };
}

function estimateOf(context: PanelContext, key: TurnKey): CallEstimate {
  return estimateTurn(seatOf(context, key), promptOf(context, key, 0), context.settings.timeoutMs);
}

export function callsOf(context: PanelContext, keys: TurnKey[]): PlannedCall[] {
  return keys.map((key) => ({ seat: seatOf(context, key), prompt: promptOf(context, key, 0) }));
}

export async function playRound(context: PanelContext, keys: TurnKey[]): Promise<void> {
  // The dearest reserve first, while there is most room.
  const ordered = keys
    .map((key) => ({ key, ...estimateOf(context, key) }))
    .sort((a, b) => b.worst - a.worst)
    .map(({ key }) => key);
  const workers = [...new Set(ordered.map(({ peer }) => peer))].flatMap((peer) => {
    const queue = ordered.filter((key) => key.peer === peer).values();
    return Array.from({ length: SHARDS_AT_ONCE }, async () => {
      for (const key of queue) await takeTurn(context, key);
    });
  });
  await allOrCancel(context, workers);
}
