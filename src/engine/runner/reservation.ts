// Setting money aside for one call, with the output limit that the ceilings leave room for.

import { yieldToEventLoop } from "../base/event-loop";
import { type Ceilings, formatMicros, type Micros } from "../base/money";
import { pause } from "../base/pause";
import { CANCELLED, type Problem } from "../model/problem";
import type { Review } from "../model/review";
import { isSubscription } from "../model/seat";
import type { CallEstimate } from "../peers/estimate";
import type { Reservation, Shortfall } from "../store/charges";
import type { Attempt } from "./attempt";
import { fairLimit } from "./fair-limit";
import type { CallContext } from "./writer";

const BUDGET_POLL_MS = 50;

export interface Reserved {
  charge: string;
  amount: Micros;
  outputLimit: number;
}

/** Waits while the call would fit once those in flight have settled. */
export async function reserve(context: CallContext, plan: Attempt, call: CallEstimate): Promise<Reserved | Problem> {
  const { run, ceilings } = context;
  run.waitingCalls.add(call);
  try {
    // The calls that begin together are then all among the waiting.
    await yieldToEventLoop();
    while (!run.signal.aborted) {
      const { outcome, amount, outputLimit } = tryToReserve(context, plan, call);
      if (outcome.kind === "reserved") return { charge: outcome.id, amount, outputLimit };
      if (outcome.kind === "refused" && !run.signal.aborted) {
        const cost = `the call could cost ${formatMicros(amount)}`;
        return {
          kind: "budget",
          lack: { ceiling: outcome.ceiling, unit: outcome.unit, needed: outcome.needed },
          message: `was not called ${lackOf(outcome, ceilings, cost, run.review)}`,
        };
      }
      await pause(BUDGET_POLL_MS, run.signal);
    }
    return CANCELLED;
  } finally {
    run.waitingCalls.delete(call);
  }
}

function tryToReserve(
  { run, ceilings }: CallContext,
  { key, seat, model, effort }: Attempt,
  call: CallEstimate,
): Omit<Reserved, "charge"> & { outcome: Reservation } {
  const { charges } = run.store;
  const subscription = isSubscription(seat);
  const others = [...run.waitingCalls].filter((other) => other !== call);
  const result = { outcome: { kind: "wait" } as Reservation, amount: 0, outputLimit: 0 };
  run.recordWith(() => {
    const outputLimit = fairLimit(call, others, charges.unreserved(run.id, ceilings));
    const amount = call.worstAt(outputLimit);
    const whose = { reviewId: run.id, owner: run.owner, peer: seat.peer, model: model.name };
    const outcome = charges.reserve({ ...whose, amount, subscriptionCalls: Number(subscription) }, ceilings);
    Object.assign(result, { outcome, amount, outputLimit });
    return outcome.kind === "reserved"
      ? [{ type: "call_started", key, model: model.name, effort, reserved: amount, subscription, charge: outcome.id }]
      : [];
  });
  return result;
}

/** Completes "not called …". `cost` says what the money was needed for. */
export function lackOf(
  { ceiling, unit, left }: Shortfall,
  ceilings: Ceilings,
  cost: string,
  { calls }: Review,
): string {
  if (unit === "calls")
    return `for lack of subscription calls: ${left} of the ${ceiling}'s ceiling of ${ceilings.calls[ceiling]} ${left === 1 ? "is" : "are"} left`;
  const unknown = calls.reduce((sum, { result }) => sum + (result?.estimated && result.problem ? result.cost : 0), 0);
  const booked = unknown > 0 ? `, after up to ${formatMicros(unknown)} for calls that were cancelled or broke off` : "";
  return `for lack of money: ${cost}, and ${formatMicros(left)} is left of the ${ceiling}'s ${formatMicros(ceilings[ceiling])} cost ceiling${booked}`;
}
