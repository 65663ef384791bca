import { fromUsd, type Micros } from "../base/money";
import { traitsOf } from "../model/model-names";
import { costOf } from "./prices";
import type { Peer, PricedModel } from "./routes/peer";

/** For what vendors wrap around the messages. */
const FRAMING_TOKENS = 500;
const SEARCH_FEES = fromUsd(0.05);
const USUAL_BYTES_PER_TOKEN = 4;
const USUAL_OUTPUT_TOKENS = 2000;
/** With less, a model's reasoning often leaves no room for its reply. */
const LEAST_OUTPUT_TOKENS = 8000;

/** The most tokens that a call can have used, where that is known to be less than it was allowed. */
export interface TokenBounds {
  input?: number;
  output?: number;
}

export interface CallEstimate {
  usual: Micros;
  /** The output limits that the call may be given. They are equal where a lower one would save nothing. */
  limits: { least: number; whole: number };
  /** What the call cannot exceed with this output limit. This is what is reserved. */
  worstAt(limit: number, bounds?: TokenBounds): Micros;
  /** That, with the whole limit. */
  worst: Micros;
  /** That, with the least. */
  least: Micros;
}

export function usualTokens(bytes: number): number {
  return bytes / USUAL_BYTES_PER_TOKEN;
}

export function estimateCall(
  { route }: Peer,
  model: PricedModel,
  promptBytes: number,
  timeoutMs: number,
): CallEstimate {
  const traits = traitsOf(model.name);
  const webSearch = route !== null && "wire" in route && route.webSearch;
  // No tokenizer makes more than one token of a byte. A search can fill the window, and reads the prompt again.
  const mostInput = promptBytes + FRAMING_TOKENS + (webSearch ? model.contextTokens : 0);
  const now = new Date();
  // Peak hours may begin while the call runs.
  const rates = [now, new Date(now.getTime() + timeoutMs)].map((at) => model.tariff.rates(mostInput, at));
  const worstAt = (limit: number, bounds: TokenBounds = {}): Micros => {
    const mostOutput =
      model.unlimitedOutputTokens ?? (traits.unboundedReasoning ? traits.maxOutputTokens : limit * (webSearch ? 2 : 1));
    const { input = mostInput, output = mostOutput } = bounds;
    const costs = rates.map(
      (rate) => input * Math.max(rate.input, rate.cacheWrite) + Math.min(output, mostOutput) * rate.output,
    );
    return Math.ceil(Math.max(...costs)) + (webSearch ? SEARCH_FEES : 0);
  };
  const whole = model.maxOutputTokens;
  const lowest = Math.min(LEAST_OUTPUT_TOKENS, whole);
  const [worst, least] = [worstAt(whole), worstAt(lowest)];
  const usualUsage = {
    input: usualTokens(promptBytes),
    output: Math.min(USUAL_OUTPUT_TOKENS, whole),
    cacheRead: 0,
    cacheWrite: 0,
    reasoning: 0,
  };
  return {
    usual: costOf(usualUsage, model.tariff, now),
    limits: { least: least < worst ? lowest : whole, whole },
    ...{ worstAt, worst, least },
  };
}

/**
 * The least money with which all of these calls can be made, each reserving its `least` or its `worst`. They need not
 * fit side by side: the dearest goes first, and each later one must fit beside what the earlier ones usually cost.
 */
export function moneyToBegin(calls: readonly CallCosts[], reserving: "least" | "worst"): Micros {
  let spent = 0;
  let needed = 0;
  for (const call of calls.toSorted((a, b) => b.worst - a.worst)) {
    needed = Math.max(needed, spent + call[reserving]);
    spent += call.usual;
  }
  return needed;
}

export type CallCosts = Pick<CallEstimate, "usual" | "worst" | "least">;

/** Those of a peer that is not called. */
export const NO_COSTS: CallCosts = { usual: 0, worst: 0, least: 0 };
