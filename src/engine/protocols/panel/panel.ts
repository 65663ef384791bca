import { type CallEstimate, estimateCall, leastToBegin } from "../../budget/estimate";
import { formatMicros } from "../../budget/money";
import { whatIsLeft } from "../../calls/attempt";
import { mergeFindings } from "../../findings/merge";
import { type Prompt, promptBytes } from "../../peers/peer";
import type { Seat } from "../../peers/seats";
import type { TurnOpening } from "../../review/events";
import type { Review, Stop, TurnKey } from "../../review/model";
import { currentSnapshot, hasAnswered, lastRound, turnsOf } from "../../review/queries";
import { answerAsks, runChecks } from "./answers";
import { type Lane, messagesFor, type News, newsFor } from "./briefing";
import type { PanelContext } from "./context";
import { promptOf, seatOf, takeTurn } from "./turn";

const SHARDS_AT_ONCE = 4;
const CANCELLED: Stop = { kind: "cancelled", message: "The review was cancelled." };

/**
 * Runs the panel as far as it can go, and returns what stopped it early, if anything did. Run again over a stored
 * review, it makes only the calls that are missing.
 */
export async function runPanel(context: PanelContext): Promise<Stop | null> {
  const { run } = context;
  const unfinished = lanesOf(run.review).flatMap((lane) => {
    const last = turnsOf(run.review, lane).at(-1);
    if (last === undefined) return [opening(context, lane, newsFor(run.review, context.material, lane, 1))];
    return hasAnswered(last) ? [] : [last];
  });
  run.record({
    type: "turns_opened",
    turns: unfinished.map(({ key, message, briefMessage, told }) => ({ key, message, briefMessage, told })),
  });
  const keys = unfinished.map(({ key }) => key);
  const tooDear = run.review.calls.length === 0 ? whyNotBegin(context, keys) : null;
  if (tooDear) return tooDear;

  await allOrCancel(context, [playRound(context, keys), runChecks(context)]);
  for (;;) {
    const merged = mergeFindings(run.review);
    if (merged) run.record(merged);
    await answerAsks(context);

    // A peer is called again only when it has something new to hear that could change the result.
    const round = lastRound(run.review) + 1;
    const due = lanesOf(run.review)
      .filter((lane) => hasAnswered(turnsOf(run.review, lane).at(-1)))
      .map((lane) => ({ lane, news: newsFor(run.review, context.material, lane, round) }))
      .filter(({ news }) => news.matters);
    if (run.signal.aborted && (due.length > 0 || wasCutShort(run.review))) return CANCELLED;
    if (due.length === 0) return null;
    if (round > run.review.maxRounds)
      return {
        kind: "rounds",
        message: `The peers had more to hear when the limit of ${run.review.maxRounds} on rounds was reached.`,
      };

    const turns = due.map(({ lane, news }) => opening(context, lane, news));
    run.record({ type: "turns_opened", turns });
    await playRound(
      context,
      turns.map(({ key }) => key),
    );
  }
}

function lanesOf(review: Review): Lane[] {
  const peers = review.seats.filter(({ peer }) => !review.excused.includes(peer));
  return Array.from({ length: currentSnapshot(review).shards }, (_, shard) =>
    peers.map(({ peer }) => ({ peer, shard })),
  ).flat();
}

/** A cancel that came after the last reply changes nothing. */
function wasCutShort({ turns, checks }: Review): boolean {
  return (
    turns.some(({ endings }) => endings.at(-1)?.kind === "cancelled") ||
    checks.some(({ state }) => state === "unfinished")
  );
}

function opening({ run }: PanelContext, lane: Lane, news: News): TurnOpening {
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

function whyNotBegin(context: PanelContext, keys: TurnKey[]): Stop | null {
  const { run, ceilings } = context;
  const needed = leastToBegin(keys.map((key) => estimateOf(context, key)));
  const shortfall = run.store.ledger.shortfall(run.id, needed, ceilings);
  return (
    shortfall && {
      kind: "budget",
      message: `Not begun for lack of money: the first round needs ${formatMicros(needed)} to cover its worst case, and ${whatIsLeft(shortfall, ceilings)}.`,
    }
  );
}

async function playRound(context: PanelContext, keys: TurnKey[]): Promise<void> {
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
async function allOrCancel({ run }: PanelContext, work: Promise<void>[]): Promise<void> {
  for (const piece of work) piece.catch(() => run.cancel());
  const failed = (await Promise.allSettled(work)).find((piece) => piece.status === "rejected");
  if (failed) throw failed.reason;
}
