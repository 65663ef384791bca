import { sha256 } from "../base/bytes";
import { yieldToEventLoop } from "../base/event-loop";
import type { Effort } from "../model/catalog";
import { isSameModel } from "../model/model-names";
import type { Problem } from "../model/problem";
import { type Prompt, promptBytes } from "../model/prompt";
import type { CallKey, CallResult } from "../model/review";
import type { Access } from "../peers/connection";
import { type CallEstimate, estimateCall } from "../peers/estimate";
import { costOf, savedByCache } from "../peers/prices";
import type { Allowance } from "../peers/rate-limits";
import type { PricedModel } from "../peers/routes/peer";
import type { SeatedPeer } from "../peers/seats";
import { lineFor, send } from "../peers/send";
import { reserve } from "./reservation";
import type { CallContext } from "./writer";

export interface Attempt {
  key: CallKey;
  seat: SeatedPeer;
  model: PricedModel;
  effort: Effort | null;
  prompt: Prompt;
  refusesBlank?: boolean;
  /** A lower output limit has cut this reply off before. */
  needsWholeLimit: boolean;
  onAllowances(allowances: Allowance[]): void;
}

export interface Attempted {
  text: string;
  problem: Problem | null;
  retryAfterMs: number | null;
  /** False if it got no reservation. */
  wasMade: boolean;
}

/** The one place where money is spent: reserve, call, check the served model, settle and record. */
export async function attempt(context: CallContext, plan: Attempt): Promise<Attempted> {
  const { run, settings } = context;
  const { key, seat, model, effort, prompt } = plan;
  const estimate = estimateCall(seat, model, promptBytes(prompt), settings.timeoutMs);
  const reservation = await reserve(context, plan, plan.needsWholeLimit ? withWholeLimit(estimate) : estimate);
  if ("kind" in reservation) return { text: "", problem: reservation, retryAfterMs: null, wasMade: false };
  const { charge, outputLimit } = reservation;

  const startedAt = new Date();
  const cacheKey = sha256(prompt.system + prompt.messages[0]?.text).slice(0, 32);
  const sent = await send(
    { ...lineFor(context.network, settings), route: seat.route as Access },
    { prompt, model: model.name, effort, maxOutputTokens: outputLimit, cacheKey },
    {
      signal: run.signal,
      timeoutMs: settings.timeoutMs,
      onProgress: (characters) => run.noteStreamed(key, characters),
      onAllowances: plan.onAllowances,
    },
  );

  await yieldToEventLoop();
  const { servedModel, usage } = sent;
  const served =
    servedModel === null ? model : [model, ...seat.models].find(({ name }) => isSameModel(name, servedModel));
  const isBlank = sent.text.trim() === "";
  const problem: Problem | null =
    (sent.problem?.kind === "cut_off" && outputLimit < model.maxOutputTokens ? cutOffByCeiling(outputLimit) : null) ??
    sent.problem ??
    (isBlank && plan.refusesBlank ? { kind: "unreadable", message: "gave a blank reply" } : null) ??
    (served ? null : { kind: "other_model", message: `was served ${servedModel} in place of ${model.name}` });
  const { tariff, vendor } = served ?? model;
  // Where nothing could be charged, unknown usage leaves nothing to estimate.
  const estimated = usage === null && !sent.free && reservation.amount > 0;
  const cost = usage
    ? Math.max(costOf(usage, tariff, startedAt), costOf(usage, tariff, new Date()))
    : estimated
      ? Math.min(reservation.amount, estimate.worstAt(outputLimit, sent.bounds))
      : 0;

  run.recordWith(() => {
    if (sent.free) run.store.charges.refund(charge);
    else if (estimated) run.store.charges.settleAtMost(charge, cost);
    else run.store.charges.settle(charge, cost, usage ? savedByCache(usage, tariff, startedAt) : 0);
    const reply = isBlank && problem ? null : run.store.putBlob(sent.text);
    const result: CallResult = {
      servedModel,
      vendor,
      usage,
      cost,
      estimated,
      free: sent.free,
      reply,
      problem,
    };
    return [{ type: "call_finished", key, result }];
  });
  return { text: sent.text, problem, retryAfterMs: sent.retryAfterMs, wasMade: true };
}

/** The ceiling chose the limit, so a reply that reached it is no fault of the peer's. */
function cutOffByCeiling(limit: number): Problem {
  const tokens = limit.toLocaleString("en-US");
  return { kind: "budget", message: `was cut off at ${tokens} tokens, all that the cost ceiling left room for` };
}

function withWholeLimit(call: CallEstimate): CallEstimate {
  return { ...call, limits: { least: call.limits.whole, whole: call.limits.whole }, least: call.worst };
}
