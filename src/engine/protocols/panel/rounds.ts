// Opening and playing a round, for any protocol whose peers answer in turns.

import { type CallEstimate, estimateCall, leastToBegin } from "../../budget/estimate";
import { formatMicros, fromUsd } from "../../budget/money";
import { lackOf } from "../../calls/attempt";
import type { CallContext } from "../../calls/run";
import { type Prompt, promptBytes } from "../../peers/peer";
import { isSubscription } from "../../peers/routes/offer";
import type { Seat } from "../../peers/seats";
import type { TurnOpening } from "../../review/events";
import type { Review, Stop, TurnKey } from "../../review/model";
import { currentSnapshot, hasAnswered, lastRound, turnsOf, votersOf } from "../../review/queries";
import { formatUsd } from "../../wording";
import { type Lane, messagesFor, type News, newsFor } from "./briefing";
import type { PanelContext } from "./context";
import { promptOf, seatOf, takeTurn } from "./turn";

const SHARDS_AT_ONCE = 4;

export const CANCELLED: Stop = { kind: "cancelled", message: "The review was cancelled." };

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

export function estimateTurn(seat: Seat, prompt: Prompt, timeoutMs: number): CallEstimate {
  const [model] = seat.models;
  return model ? estimateCall(seat, model, promptBytes(prompt), timeoutMs) : { worst: 0, usual: 0 };
}

function estimateOf(context: PanelContext, key: TurnKey): CallEstimate {
  return estimateTurn(seatOf(context, key), promptOf(context, key, 0), context.settings.timeoutMs);
}

export function callsOf(context: PanelContext, keys: TurnKey[]): { seat: Seat; prompt: Prompt }[] {
  return keys.map((key) => ({ seat: seatOf(context, key), prompt: promptOf(context, key, 0) }));
}

/** The user's ceiling for one round holds its worst case. */
export function whyRoundIsTooDear(
  { settings }: CallContext,
  calls: () => { seat: Seat; prompt: Prompt }[],
): Stop | null {
  if (settings.maxRoundUsd === null) return null;
  const worst = calls().reduce(
    (sum, { seat, prompt }) => sum + estimateTurn(seat, prompt, settings.timeoutMs).worst,
    0,
  );
  const message = `A round was not begun: it could cost ${formatMicros(worst)}, over the ceiling of ${formatUsd(settings.maxRoundUsd)} for one round (CROSS_REVIEW_PREFLIGHT_MAX_ROUND_COST_USD).`;
  return worst > fromUsd(settings.maxRoundUsd) ? { kind: "budget", message } : null;
}

/** A first round that could not pay for all of its calls is not begun. */
export function whyNotBegin(context: CallContext, calls: { seat: Seat; prompt: Prompt }[]): Stop | null {
  const { run, ceilings, settings } = context;
  const needed = leastToBegin(calls.map(({ seat, prompt }) => estimateTurn(seat, prompt, settings.timeoutMs)));
  const subscriptionCalls = calls.filter(({ seat }) => isSubscription(seat) && !seat.barred).length;
  const shortfall = run.store.ledger.shortfall(run.id, { amount: needed, subscriptionCalls }, ceilings);
  const cost = `${run.review.calls.length === 0 ? "the first" : "this"} round needs ${formatMicros(needed)} to cover its worst case`;
  if (shortfall === null) return whyRoundIsTooDear(context, () => calls);
  return { kind: "budget", lack: shortfall, message: `Not begun ${lackOf(shortfall, ceilings, cost)}.` };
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

/** What cannot be recorded must not be paid for, so one fault stops all work. It is thrown once that has ended. */
export async function allOrCancel({ run }: CallContext, work: Promise<void>[]): Promise<void> {
  for (const piece of work) piece.catch(() => run.cancel());
  const failed = (await Promise.allSettled(work)).find((piece) => piece.status === "rejected");
  if (failed) throw failed.reason;
}
