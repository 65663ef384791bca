import { sha256 } from "../base/bytes";
import { yieldToEventLoop } from "../base/event-loop";
import { type Ceilings, formatMicros, type Micros } from "../base/money";
import { pause } from "../base/pause";
import type { Effort } from "../model/catalog";
import { isSameModel } from "../model/model-names";
import { CANCELLED, type Problem } from "../model/problem";
import { type Prompt, promptBytes } from "../model/prompt";
import type { CallKey, CallResult } from "../model/review";
import { isSubscription } from "../model/seat";
import type { Access } from "../peers/connection";
import { estimateCall } from "../peers/estimate";
import { costOf, savedByCache } from "../peers/prices";
import type { PricedModel } from "../peers/routes/peer";
import type { SeatedPeer } from "../peers/seats";
import { type Line, send } from "../peers/send";
import type { Reservation, Shortfall } from "../store/charges";
import { maskKeys } from "../subject/secrets/masker";
import type { CallContext } from "./writer";

const BUDGET_POLL_MS = 50;

export interface Attempt {
  key: CallKey;
  seat: SeatedPeer;
  model: PricedModel;
  effort: Effort | null;
  prompt: Prompt;
  refusesBlank?: boolean;
}

export interface Attempted {
  text: string;
  problem: Problem | null;
  retryAfterMs: number | null;
}

export function lineOf({ network, settings }: CallContext): Omit<Line, "route"> {
  return { network, mask: (text) => maskKeys(text, settings.allKeys) };
}

/** The one place where money is spent: reserve, call, check the served model, settle and record. */
export async function attempt(context: CallContext, plan: Attempt): Promise<Attempted> {
  const { run, settings } = context;
  const { key, seat, model, effort, prompt } = plan;
  await yieldToEventLoop();
  const reservation = await reserve(context, plan);
  if ("kind" in reservation) return { text: "", problem: reservation, retryAfterMs: null };

  const startedAt = new Date();
  const cacheKey = sha256(prompt.system + prompt.messages[0]?.text).slice(0, 32);
  const sent = await send(
    { ...lineOf(context), route: seat.route as Access },
    { prompt, model: model.name, effort, maxOutputTokens: model.maxOutputTokens, cacheKey },
    {
      signal: run.signal,
      timeoutMs: settings.timeoutMs,
      onProgress: (characters) => run.noteStreamed(key, characters),
    },
  );

  await yieldToEventLoop();
  const { servedModel, usage } = sent;
  const served =
    servedModel === null ? model : [model, ...seat.models].find(({ name }) => isSameModel(name, servedModel));
  const isBlank = sent.text.trim() === "";
  const problem: Problem | null =
    sent.problem ??
    (isBlank && plan.refusesBlank ? { kind: "unreadable", message: "gave a blank reply" } : null) ??
    (served ? null : { kind: "other_model", message: `was served ${servedModel} in place of ${model.name}` });
  const { tariff, vendor } = served ?? model;
  // Where nothing could be charged, unknown usage leaves nothing to estimate.
  const isNothing = sent.free || reservation.amount === 0;
  const cost = usage
    ? Math.max(costOf(usage, tariff, startedAt), costOf(usage, tariff, new Date()))
    : isNothing
      ? 0
      : null;

  run.recordWith(() => {
    if (sent.free) run.store.charges.refund(reservation.charge);
    else run.store.charges.settle(reservation.charge, cost, usage ? savedByCache(usage, tariff, startedAt) : 0);
    const reply = isBlank && problem ? null : run.store.putBlob(sent.text);
    const result: CallResult = {
      servedModel,
      vendor,
      usage,
      cost: cost ?? reservation.amount,
      estimated: cost === null,
      free: sent.free,
      reply,
      problem,
    };
    return [{ type: "call_finished", key, result }];
  });
  return { text: sent.text, problem, retryAfterMs: sent.retryAfterMs };
}

/** Waits while the call would fit once those in flight have settled. */
async function reserve(
  { run, settings, ceilings }: CallContext,
  { key, seat, model, effort, prompt }: Attempt,
): Promise<{ charge: string; amount: Micros } | Problem> {
  const bytes = promptBytes(prompt);
  const subscription = isSubscription(seat);
  while (!run.signal.aborted) {
    const amount = estimateCall(seat, model, bytes, settings.timeoutMs).worst;
    let outcome = { kind: "wait" } as Reservation;
    run.recordWith(() => {
      outcome = run.store.charges.reserve(
        {
          reviewId: run.id,
          owner: run.owner,
          peer: seat.peer,
          model: model.name,
          amount,
          subscriptionCalls: Number(subscription),
        },
        ceilings,
      );
      return outcome.kind === "reserved"
        ? [{ type: "call_started", key, model: model.name, effort, reserved: amount, subscription, charge: outcome.id }]
        : [];
    });
    if (outcome.kind === "reserved") return { charge: outcome.id, amount };
    if (outcome.kind === "refused") {
      return {
        kind: "budget",
        lack: { ceiling: outcome.ceiling, unit: outcome.unit, needed: outcome.needed },
        message: `was not called ${lackOf(outcome, ceilings, `the call could cost ${formatMicros(amount)}`)}`,
      };
    }
    await pause(BUDGET_POLL_MS, run.signal);
  }
  return CANCELLED;
}

/** Completes "not called …". `cost` says what the money was needed for. */
export function lackOf({ ceiling, unit, left }: Shortfall, ceilings: Ceilings, cost: string): string {
  if (unit === "calls")
    return `for lack of subscription calls: ${left} of the ${ceiling}'s ceiling of ${ceilings.calls[ceiling]} ${left === 1 ? "is" : "are"} left`;
  return `for lack of money: ${cost}, and ${formatMicros(left)} is left of the ${ceiling}'s ${formatMicros(ceilings[ceiling])} cost ceiling`;
}
