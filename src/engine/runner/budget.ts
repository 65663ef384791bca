// What calls would cost, and whether the ceilings leave room for them.

import { formatUsd } from "../base/format";
import { type Ceilings, formatMicros, fromUsd, toUsd, toWholeCentsUsd } from "../base/money";
import { type Prompt, promptBytes } from "../model/prompt";
import type { Stop } from "../model/review";
import { isSubscription, type Seat } from "../model/seat";
import { type CallCosts, estimateCall, moneyToBegin, NO_COSTS } from "../peers/estimate";
import { peerAt } from "../peers/seats";
import type { Price } from "../protocols/shared/plan";
import type { PlannedCall } from "../protocols/shared/run";
import { proposeCeilingUsd } from "../settings/ceilings";
import type { Settings } from "../settings/settings";
import { lackOf } from "./reservation";
import type { CallContext } from "./writer";

export function estimateTurn(seat: Seat, prompt: Prompt, timeoutMs: number): CallCosts {
  const peer = peerAt(seat);
  const [model] = peer.models;
  return model ? estimateCall(peer, model, promptBytes(prompt), timeoutMs) : NO_COSTS;
}

/** The user's ceiling for one round holds its worst case. */
export function whyRoundIsOverBudget({ settings }: CallContext, calls: () => PlannedCall[]): Stop | null {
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
  const needed = moneyToBegin(
    calls.map(({ seat, prompt }) => estimateTurn(seat, prompt, settings.timeoutMs)),
    "least",
  );
  const subscriptionCalls = calls.filter(({ seat }) => isSubscription(seat) && !seat.unavailable).length;
  const shortfall = run.store.charges.shortfall(run.id, { amount: needed, subscriptionCalls }, ceilings);
  const cost = `${run.review.calls.length === 0 ? "the first" : "this"} round needs ${formatUsd(toWholeCentsUsd(needed))} to cover its worst case`;
  if (shortfall === null) return whyRoundIsOverBudget(context, () => calls);
  return { kind: "budget", lack: shortfall, message: `Not begun ${lackOf(shortfall, ceilings, cost, run.review)}.` };
}

export function priceOf(
  settings: Settings,
  seats: readonly Seat[],
  planned: PlannedCall[],
  ceilings: Ceilings | null,
): Price {
  const calls = planned
    .filter(({ seat }) => seat.unavailable === null)
    .map(({ seat, prompt }) => ({
      seat,
      bytes: promptBytes(prompt),
      ...estimateTurn(seat, prompt, settings.timeoutMs),
    }));
  const total = (some: typeof calls, of: "usual" | "worst" | "bytes"): number =>
    some.reduce((sum, call) => sum + call[of], 0);
  return {
    peers: seats.map((seat) => {
      const { peer, vendor, model, host, unavailable } = seat;
      const own = calls.filter((call) => call.seat === seat);
      return {
        id: peer,
        vendor,
        model,
        host,
        subscription: isSubscription(seat),
        problem: unavailable?.message ?? null,
        calls: own.length,
        promptBytes: total(own, "bytes"),
        usualUsd: toUsd(total(own, "usual")),
        worstUsd: toUsd(total(own, "worst")),
      };
    }),
    usualUsd: toUsd(total(calls, "usual")),
    worstUsd: toUsd(total(calls, "worst")),
    leastCeilingUsd: toWholeCentsUsd(moneyToBegin(calls, "least")),
    ceilingUsd: ceilings && toUsd(ceilings.review),
    subscriptionCalls: calls.filter(({ seat }) => isSubscription(seat)).length,
    callCeiling: settings.maxCalls.review,
    proposedCeilingUsd: proposeCeilingUsd(moneyToBegin(calls, "worst")),
  };
}
