// What stops any protocol before its end: a ceiling, a cancel, or a fault of the store.
import { type CallEstimate, estimateCall, leastToBegin } from "../budget/estimate";
import { formatMicros, fromUsd } from "../budget/money";
import { lackOf } from "../calls/attempt";
import type { CallContext } from "../calls/run";
import { type Prompt, promptBytes } from "../peers/peer";
import { isSubscription } from "../peers/routes/offer";
import type { Seat } from "../peers/seats";
import type { Stop } from "../review/model";
import { formatUsd } from "../wording";

export const CANCELLED: Stop = { kind: "cancelled", message: "The review was cancelled." };

export interface PlannedCall {
  seat: Seat;
  prompt: Prompt;
}

export function estimateTurn(seat: Seat, prompt: Prompt, timeoutMs: number): CallEstimate {
  const [model] = seat.models;
  return model ? estimateCall(seat, model, promptBytes(prompt), timeoutMs) : { worst: 0, usual: 0 };
}

/** The user's ceiling for one round holds its worst case. */
export function whyRoundIsTooDear({ settings }: CallContext, calls: () => PlannedCall[]): Stop | null {
  if (settings.maxRoundUsd === null) return null;
  const worst = calls().reduce(
    (sum, { seat, prompt }) => sum + estimateTurn(seat, prompt, settings.timeoutMs).worst,
    0,
  );
  const message = `A round was not begun: it could cost ${formatMicros(worst)}, over the ceiling of ${formatUsd(settings.maxRoundUsd)} for one round (CROSS_REVIEW_PREFLIGHT_MAX_ROUND_COST_USD).`;
  return worst > fromUsd(settings.maxRoundUsd) ? { kind: "budget", message } : null;
}

/** A first round that could not pay for all of its calls is not begun. */
export function whyNotBegin(context: CallContext, calls: PlannedCall[]): Stop | null {
  const { run, ceilings, settings } = context;
  const needed = leastToBegin(calls.map(({ seat, prompt }) => estimateTurn(seat, prompt, settings.timeoutMs)));
  const subscriptionCalls = calls.filter(({ seat }) => isSubscription(seat) && !seat.barred).length;
  const shortfall = run.store.ledger.shortfall(run.id, { amount: needed, subscriptionCalls }, ceilings);
  const cost = `${run.review.calls.length === 0 ? "the first" : "this"} round needs ${formatMicros(needed)} to cover its worst case`;
  if (shortfall === null) return whyRoundIsTooDear(context, () => calls);
  return { kind: "budget", lack: shortfall, message: `Not begun ${lackOf(shortfall, ceilings, cost)}.` };
}

/** What cannot be recorded must not be paid for, so one fault stops all work. It is thrown once that has ended. */
export async function allOrCancel({ run }: CallContext, work: Promise<void>[]): Promise<void> {
  for (const piece of work) piece.catch(() => run.cancel());
  const failed = (await Promise.allSettled(work)).find((piece) => piece.status === "rejected");
  if (failed) throw failed.reason;
}
