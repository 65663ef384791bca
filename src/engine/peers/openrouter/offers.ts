// From OpenRouter's lists to what each model can be had for, at hosts that keep no data.

import * as z from "zod";
import { EFFORTS, type Effort } from "../../model/catalog";
import type { LimitField } from "../connection";
import type { Rates } from "../prices";

/** Hosts that cost more than this many times the cheapest are left out, so that they do not set the worst case. */
const PRICE_SPREAD = 1.5;
/** Tiers that a request gets only by asking for them. */
const OTHER_TIER = /\/(flex|priority|fast|batch)$/;
/** OpenRouter shortens a prompt that does not fit a small window, and no review fits one. */
const SMALLEST_WINDOW = 16_000;

/** From USD per token to USD per million. A router's own price is negative, and so leaves it out. */
const rate = z
  .union([z.string().min(1).transform(Number), z.number()])
  .pipe(z.number().min(0))
  .transform((usd) => Number((usd * 1e6).toPrecision(12)));
const someRates = {
  prompt: rate.optional(),
  completion: rate.optional(),
  internal_reasoning: rate.optional(),
  input_cache_read: rate.optional(),
  input_cache_write: rate.optional(),
};
const served = {
  context_length: z.number().min(SMALLEST_WINDOW),
  supported_parameters: z.array(z.string()).nullish(),
  pricing: z.object({
    ...{ ...someRates, prompt: rate, completion: rate },
    request: rate.pipe(z.literal(0)).optional(),
    overrides: z.array(z.object({ ...someRates, min_prompt_tokens: z.number().optional() })).nullish(),
  }),
};
const limit = z.number().positive().nullish().catch(null);
const HOST = z.object({
  ...served,
  model_id: z.string(),
  tag: z.string().default(""),
  max_completion_tokens: limit,
  max_prompt_tokens: limit,
});
const MODEL = z.object({
  ...served,
  // A variant, such as ":online", changes who gets the code or what is charged.
  id: z.string().regex(/^[\w.-]+\/[\w.-]+$/),
  canonical_slug: z.string().nullish(),
  expiration_date: z.string().nullish(),
  architecture: z.object({ output_modalities: z.tuple([z.literal("text")]).nullish() }).nullish(),
  top_provider: z.object({ max_completion_tokens: limit }).nullish(),
  reasoning: z.object({ supported_efforts: z.array(z.string().nullable()).nullish() }).nullish(),
});
type Host = z.output<typeof HOST>;

export interface Offer {
  id: string;
  slug: string;
  retiresAt: string | null;
  contextTokens: number;
  maxOutputTokens: number | null;
  /** Null where the list does not say which. */
  efforts: Effort[] | null;
  takesSchema: boolean;
  limitField: LimitField;
  /** The dearest host's at the dearest hour, for a prompt of more than so many tokens. In rising order. */
  tiers: (Rates & { over: number })[];
}

/** Entries that cannot be read are left out. `hosts` is null behind a gateway that passes on only the models. */
export function offersIn(lists: { models: unknown; hosts: unknown }): Offer[] {
  const hosts = lists.hosts === null ? null : entriesOf(HOST, lists.hosts);
  return entriesOf(MODEL, lists.models).flatMap((model) => {
    const { id, reasoning } = model;
    const slug = model.canonical_slug ?? id;
    const own = hosts?.filter(({ model_id: of, tag }) => (of === id || of === slug) && !OTHER_TIER.test(tag));
    const { fit, ...terms } = fittest(own ?? [{ ...model, ...model.top_provider, model_id: id, tag: "" }]);
    if (fit.length === 0) return [];
    const named = reasoning?.supported_efforts;
    const efforts = named ? EFFORTS.filter((effort) => named.includes(effort)) : null;
    const limits = fit.flatMap((host) => host.max_completion_tokens ?? []);
    const starts = fit.flatMap(({ pricing }) => pricing.overrides?.map((one) => one.min_prompt_tokens ?? 0) ?? []);
    return {
      ...{ id, slug, ...terms },
      retiresAt: model.expiration_date ?? null,
      contextTokens: Math.min(...fit.map((host) => host.max_prompt_tokens ?? host.context_length)),
      maxOutputTokens: limits.length > 0 ? Math.min(...limits) : null,
      efforts: fit.every((host) => takes(host, "reasoning")) ? efforts : [],
      tiers: [...new Set([0, ...starts])].sort((a, b) => a - b).map((over) => ({ over, ...dearestRates(fit, over) })),
    };
  });
}

function entriesOf<T>(schema: z.ZodType<T>, list: unknown): T[] {
  const entries = z.object({ data: z.array(z.unknown()) }).safeParse(list).data?.data ?? [];
  return entries.flatMap((entry) => schema.safeParse(entry).data ?? []);
}

function takes({ supported_parameters: all }: Host, parameter: string): boolean {
  return all?.includes(parameter) ?? true;
}

/** The hosts that one request can reach: those that take the most of it, at about the lowest price. */
function fittest(all: Host[]): { fit: Host[] } & Pick<Offer, "takesSchema" | "limitField"> {
  const preferring = (hosts: Host[], parameter: string): Host[] => {
    const taking = hosts.filter((host) => takes(host, parameter));
    return taking.length > 0 ? taking : hosts;
  };
  // Without an output limit, no ceiling would hold.
  const limited = all.filter((host) => takes(host, "max_tokens") || takes(host, "max_completion_tokens"));
  const able = ["structured_outputs", "reasoning", "max_tokens"].reduce(preferring, limited);
  const priceOf = ({ pricing }: Host): number => pricing.prompt + pricing.completion;
  const fit = able.filter((host) => priceOf(host) <= PRICE_SPREAD * Math.min(...able.map(priceOf)));
  return {
    fit,
    takesSchema: fit.every((host) => takes(host, "structured_outputs")),
    limitField: fit.every((host) => takes(host, "max_tokens")) ? "max_tokens" : "max_completion_tokens",
  };
}

function dearestRates(hosts: Host[], over: number): Rates {
  const prices = hosts.flatMap(({ pricing }) => [
    pricing,
    ...(pricing.overrides ?? []).filter((one) => (one.min_prompt_tokens ?? 0) <= over),
  ]);
  const most = (...names: (keyof typeof someRates)[]): number =>
    Math.max(...prices.flatMap((price) => names.map((name) => price[name] ?? 0)));
  return {
    input: most("prompt"),
    cacheRead: most("input_cache_read") || most("prompt"),
    cacheWrite: most("input_cache_write", "prompt"),
    output: most("completion", "internal_reasoning"),
  };
}
