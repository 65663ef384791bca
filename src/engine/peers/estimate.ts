import { fromUsd, type Micros } from "../base/money";
import { traitsOf } from "../model/model-names";
import { costOf } from "./prices";
import type { Peer, PricedModel } from "./routes/peer";

/** For what vendors wrap around the messages. */
const FRAMING_TOKENS = 500;
const SEARCH_FEES = fromUsd(0.05);
const USUAL_BYTES_PER_TOKEN = 4;
const USUAL_OUTPUT_TOKENS = 2000;

export interface CallEstimate {
  /** What the call cannot exceed. This is what is reserved. */
  worst: Micros;
  usual: Micros;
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
  const input = promptBytes + FRAMING_TOKENS + (webSearch ? model.contextTokens : 0);
  const output = traits.unboundedReasoning ? traits.maxOutputTokens : model.maxOutputTokens * (webSearch ? 2 : 1);
  const now = new Date();
  const worstAt = (at: Date): number => {
    const rates = model.tariff.rates(input, at);
    return input * Math.max(rates.input, rates.cacheWrite) + output * rates.output;
  };
  const usualUsage = {
    input: promptBytes / USUAL_BYTES_PER_TOKEN,
    output: Math.min(USUAL_OUTPUT_TOKENS, model.maxOutputTokens),
    cacheRead: 0,
    cacheWrite: 0,
    reasoning: 0,
  };
  return {
    // Peak hours may begin while the call runs.
    worst:
      Math.ceil(Math.max(worstAt(now), worstAt(new Date(now.getTime() + timeoutMs)))) + (webSearch ? SEARCH_FEES : 0),
    usual: costOf(usualUsage, model.tariff, now),
  };
}

/**
 * The least money with which all of these calls can be made. They need not fit side by side: the dearest goes first,
 * and each later one must fit beside what the earlier ones usually cost.
 */
export function leastToBegin(calls: readonly CallEstimate[]): Micros {
  let spent = 0;
  let needed = 0;
  for (const { worst, usual } of [...calls].sort((a, b) => b.worst - a.worst)) {
    needed = Math.max(needed, spent + worst);
    spent += usual;
  }
  return needed;
}
