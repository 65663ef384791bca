import type { ModelPrice } from "@pydantic/genai-prices";
import { yieldToEventLoop } from "../base/event-loop";
import { fromUsd, type Micros } from "../base/money";
import { type ApiPeerId, PEERS } from "../model/catalog";
import { isSameModel } from "../model/model-names";
import type { Usage } from "../model/prompt";
import type { PeerSettings } from "../settings/settings";
import { NEWER_PRICES } from "./newer-prices";

/** USD per million tokens, which is micro-dollars per token. */
export interface Rates {
  input: number;
  cacheRead: number;
  cacheWrite: number;
  output: number;
}

export interface Tariff {
  /** Rates can depend on the size of the prompt and on the hour. */
  rates(inputTokens: number, at: Date): Rates;
  /** The user's own rates, which even a vendor's reported cost does not override. */
  own: boolean;
}

export interface Pricing {
  /** Null if the price is unknown. */
  tariff(peer: ApiPeerId, model: string, own: Pick<PeerSettings, "rates">): Tariff | null;
  contextTokens(peer: ApiPeerId, model: string): number | null;
}

export async function loadPricing(): Promise<Pricing> {
  await yieldToEventLoop();
  const { calcPrice } = await import("@pydantic/genai-prices");
  // A look-up searches the whole library, and no price changes within a minute of the clock.
  const found = new Map<string, ReturnType<typeof calcPrice>>();
  function find(peer: ApiPeerId, model: string, timestamp: Date): ReturnType<typeof calcPrice> {
    const key = `${peer} ${Math.floor(timestamp.getTime() / 60_000)} ${model}`;
    const options = { providerId: PEERS[peer].priceProvider, timestamp };
    if (!found.has(key)) found.set(key, calcPrice({ input_tokens: 0, output_tokens: 0 }, model, options));
    return found.get(key) ?? null;
  }

  function listRates(peer: ApiPeerId, model: string, inputTokens: number, at: Date): Rates | null {
    const newer = Object.entries(NEWER_PRICES[peer] ?? {}).find(([name]) => isSameModel(name, model));
    const price = newer?.[1] ?? find(peer, model, at)?.model_price;
    return price ? ratesIn(price, inputTokens) : null;
  }

  return {
    contextTokens: (peer, model) => find(peer, model, new Date())?.model.context_window ?? null,
    tariff(peer, model, settings) {
      const isListed = listRates(peer, model, 0, new Date()) !== null;
      const { input: inputRate = null, output: outputRate = null } = settings.rates.get(model.toLowerCase()) ?? {};
      if (!isListed && (inputRate === null || outputRate === null)) return null;
      return {
        own: inputRate !== null || outputRate !== null,
        rates: (inputTokens, at) => withOwnRates(listRates(peer, model, inputTokens, at), inputRate, outputRate),
      };
    },
  };
}

function ratesIn(price: ModelPrice, inputTokens: number): Rates | null {
  const rate = (name: string): number | undefined => {
    const value = price[name];
    if (typeof value !== "object") return value;
    return value.tiers.findLast((tier) => inputTokens > tier.start)?.price ?? value.base;
  };
  const [input, output] = [rate("input_mtok"), rate("output_mtok")];
  if (input === undefined || output === undefined) return null;
  return { input, output, cacheRead: rate("cache_read_mtok") ?? input, cacheWrite: rate("cache_write_mtok") ?? input };
}

/** Cache rates keep the proportion that they have to the listed input rate. */
function withOwnRates(listed: Rates | null, inputRate: number | null, outputRate: number | null): Rates {
  const input = inputRate ?? listed?.input ?? 0;
  const scaled = (rate: number | undefined): number =>
    listed?.input && rate !== undefined ? rate * (input / listed.input) : input;
  return {
    input,
    output: outputRate ?? listed?.output ?? 0,
    cacheRead: scaled(listed?.cacheRead),
    cacheWrite: scaled(listed?.cacheWrite),
  };
}

export function costOf(usage: Usage, tariff: Tariff, at: Date): Micros {
  if (usage.reportedUsd !== undefined && !tariff.own) return fromUsd(usage.reportedUsd);
  const rates = tariff.rates(usage.input, at);
  const fresh = Math.max(0, usage.input - usage.cacheRead - usage.cacheWrite);
  const exact =
    fresh * rates.input +
    usage.cacheRead * rates.cacheRead +
    usage.cacheWrite * rates.cacheWrite +
    usage.output * rates.output;
  // Rounds up, but not for the last bit of a float.
  return Math.max(0, Math.ceil(exact - 1e-6));
}

export function savedByCache(usage: Usage, tariff: Tariff, at: Date): Micros {
  const listed = { ...usage, reportedUsd: undefined };
  return costOf({ ...listed, cacheRead: 0, cacheWrite: 0 }, tariff, at) - costOf(listed, tariff, at);
}
