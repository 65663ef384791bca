// Data only. A new vendor is an entry here, and an adapter if its wire protocol is new.

export const EFFORTS = ["none", "minimal", "low", "medium", "high", "xhigh", "max"] as const;
export type Effort = (typeof EFFORTS)[number];

export const PEER_IDS = ["codex", "claude", "gemini", "deepseek", "grok", "perplexity"] as const;
export type PeerId = (typeof PEER_IDS)[number];

export type Wire = "responses" | "messages" | "gemini" | "chat";

export interface PeerEntry {
  vendor: string;
  /** The <P> of CROSS_REVIEW_<P>_MODEL. */
  variablePart: string;
  keyVariables: [string, ...string[]];
  defaultModel: string;
  baseUrl: string;
  wire: Wire;
  /** The vendor's id in the price library. */
  priceProvider: string;
  /** Names of this vendor's models, whichever route serves them. */
  modelNames: RegExp;
}

export const PEERS: Record<PeerId, PeerEntry> = {
  codex: {
    vendor: "OpenAI",
    variablePart: "OPENAI",
    keyVariables: ["OPENAI_API_KEY"],
    defaultModel: "gpt-5.6-sol",
    baseUrl: "https://api.openai.com/v1",
    wire: "responses",
    priceProvider: "openai",
    modelNames: /(^|[/.:])(openai\/|gpt-|chatgpt-|codex-|o\d(-|$))/,
  },
  claude: {
    vendor: "Anthropic",
    variablePart: "ANTHROPIC",
    keyVariables: ["ANTHROPIC_API_KEY"],
    defaultModel: "claude-fable-5",
    baseUrl: "https://api.anthropic.com",
    wire: "messages",
    priceProvider: "anthropic",
    modelNames: /(^|[/.:])(anthropic\/|claude-)/,
  },
  gemini: {
    vendor: "Google",
    variablePart: "GEMINI",
    keyVariables: ["GEMINI_API_KEY"],
    defaultModel: "gemini-3.1-pro-preview",
    baseUrl: "https://generativelanguage.googleapis.com",
    wire: "gemini",
    priceProvider: "google",
    modelNames: /(^|[/.:])(google\/|gemini-|gemma-)/,
  },
  deepseek: {
    vendor: "DeepSeek",
    variablePart: "DEEPSEEK",
    keyVariables: ["DEEPSEEK_API_KEY"],
    defaultModel: "deepseek-v4-pro",
    baseUrl: "https://api.deepseek.com",
    wire: "chat",
    priceProvider: "deepseek",
    modelNames: /(^|[/.:])deepseek[/-]/,
  },
  grok: {
    vendor: "xAI",
    variablePart: "GROK",
    keyVariables: ["GROK_API_KEY", "XAI_API_KEY"],
    defaultModel: "grok-4.5",
    baseUrl: "https://api.x.ai/v1",
    wire: "responses",
    priceProvider: "x-ai",
    modelNames: /(^|[/.:])(x-?ai\/|grok-)/,
  },
  perplexity: {
    vendor: "Perplexity",
    variablePart: "PERPLEXITY",
    keyVariables: ["PERPLEXITY_API_KEY"],
    defaultModel: "perplexity/sonar",
    baseUrl: "https://api.perplexity.ai/v1",
    wire: "responses",
    priceProvider: "perplexity",
    modelNames: /(^|\/)sonar/,
  },
};

export interface ModelTraits {
  /** The efforts that the API accepts, lowest first; none if it takes no such field. */
  efforts: readonly Effort[];
  maxOutputTokens: number;
  /** Only where the price library has none. */
  contextTokens?: number;
  /** The output limit does not bound reasoning, so a call can cost the model's maximum. */
  unboundedReasoning?: boolean;
  /** Takes OpenAI's explicit cache breakpoints. */
  explicitCache?: boolean;
  /** USD per million tokens, where the price library has none. */
  rates?: { input: number; cacheRead: number; output: number };
}

const THREE: readonly Effort[] = ["low", "medium", "high"];

/** The first match wins. A model that matches nothing is sent no effort. */
export const MODEL_TRAITS: [name: RegExp, traits: ModelTraits][] = [
  [/^gpt-5\.6/, { efforts: ["none", ...THREE, "xhigh", "max"], maxOutputTokens: 128_000, explicitCache: true }],
  [/^gpt-(5\.[7-9]|[6-9])/, { efforts: THREE, maxOutputTokens: 128_000, explicitCache: true }],
  [/^gpt-5(\.\d)?-pro/, { efforts: ["high"], maxOutputTokens: 128_000 }],
  [/^(gpt-5|o\d)/, { efforts: THREE, maxOutputTokens: 100_000 }],
  [/^gpt-4/, { efforts: [], maxOutputTokens: 16_384 }],
  [
    /^claude-(fable|(opus|sonnet)-[5-9]|opus-4-[78])/,
    { efforts: [...THREE, "xhigh", "max"], maxOutputTokens: 128_000 },
  ],
  [/^claude-(opus-4-[56]|sonnet-4-6)/, { efforts: THREE, maxOutputTokens: 64_000 }],
  [/^gemini-3-pro/, { efforts: ["low", "high"], maxOutputTokens: 65_536, contextTokens: 1_048_576 }],
  [/^gemini-([3-9]|pro-latest)/, { efforts: THREE, maxOutputTokens: 65_536, contextTokens: 1_048_576 }],
  [/^gemini-2\.5/, { efforts: [], maxOutputTokens: 65_536, contextTokens: 1_048_576 }],
  [/^deepseek-(v[4-9]|flash)/, { efforts: ["low", "high", "max"], maxOutputTokens: 384_000 }],
  [/^grok-(4\.[5-9]|[5-9])/, { efforts: THREE, maxOutputTokens: 128_000, unboundedReasoning: true }],
  [/^grok-/, { efforts: [], maxOutputTokens: 128_000, unboundedReasoning: true }],
  [
    /^sonar$/,
    {
      efforts: [],
      maxOutputTokens: 8192,
      contextTokens: 128_000,
      rates: { input: 0.25, cacheRead: 0.0625, output: 2.5 },
    },
  ],
];

export const UNKNOWN_MODEL: ModelTraits = { efforts: [], maxOutputTokens: 32_000 };
export const UNKNOWN_CONTEXT_TOKENS = 128_000;

/** Names that the vendor documents as standing for other models. */
export const MODEL_ALIASES: Record<string, RegExp> = {
  "gpt-5.6": /^gpt-5\.6-sol$/,
  "gemini-pro-latest": /^gemini-[\d.]+-pro(-preview)?$/,
};

export const KEY_VARIABLES: readonly string[] = PEER_IDS.flatMap((id) => PEERS[id].keyVariables);
