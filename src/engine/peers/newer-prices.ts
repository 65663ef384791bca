// Prices that the price library lacks, in its own form. Unless noted, they are from the price list of LiteLLM 1.115.1.

import type { ModelPrice, TieredPrices } from "@pydantic/genai-prices";
import type { ApiPeerId } from "../model/catalog";

const OPENAI_LONG_CONTEXT_TOKENS = 272_000;

/** USD per million tokens. */
function flat(input: number, cacheRead: number, cacheWrite: number, output: number): ModelPrice {
  return { input_mtok: input, cache_read_mtok: cacheRead, cache_write_mtok: cacheWrite, output_mtok: output };
}

/** With a long prompt, OpenAI's input costs twice as much, and its output half as much again. */
function openAi(input: number, cacheRead: number, cacheWrite: number, output: number): ModelPrice {
  const tiered = (base: number, factor: number): TieredPrices => ({
    base,
    tiers: [{ start: OPENAI_LONG_CONTEXT_TOKENS, price: base * factor }],
  });
  return {
    input_mtok: tiered(input, 2),
    cache_read_mtok: tiered(cacheRead, 2),
    cache_write_mtok: tiered(cacheWrite, 2),
    output_mtok: tiered(output, 1.5),
  };
}

export const NEWER_PRICES: Partial<Record<ApiPeerId, Record<string, ModelPrice>>> = {
  codex: {
    "gpt-6.1-terra": openAi(1, 0.05, 1.25, 5),
    "gpt-6.2-sol": openAi(2, 0.1, 2.5, 10),
    "gpt-6.2-astra": openAi(8, 0.4, 10, 40),
    "gpt-6.3-astra": openAi(8, 0.4, 10, 40),
  },
  claude: {
    // These two cost what the 5.5 models do, by https://github.com/BerriAI/litellm/discussions/60238.
    "claude-sonnet-5-6": flat(2, 0.1, 2.5, 10),
    "claude-opus-5-6": flat(4, 0.2, 5, 20),
    "claude-fable-5-2": flat(8, 0.2, 10, 40),
  },
  gemini: {
    "gemini-4-hydrogen": flat(1.5, 0.075, 1.5, 7.5),
    "gemini-4-neon": flat(3, 0.15, 3, 15),
    "gemini-4-carbon": flat(4, 0.2, 4, 20),
  },
  // From models.dev, and unconfirmed. The library's entry of this name is that of a retired API.
  perplexity: { sonar: flat(0.25, 0.0625, 0.25, 2.5) },
};
