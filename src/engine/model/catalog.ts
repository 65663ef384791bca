// Data only. A new vendor is an entry here. A new wire protocol also takes an adapter, and its frames in
// test/support/wires.ts. A new agent CLI takes an entry, a driver in peers/clis, and a line in peers/routes/cli.ts.

export const EFFORTS = ["none", "minimal", "low", "medium", "high", "xhigh", "max"] as const;
export type Effort = (typeof EFFORTS)[number];

export const PEER_IDS = ["codex", "claude", "gemini", "deepseek", "grok", "perplexity"] as const;
/** The six that are reached by an API key. */
export type ApiPeerId = (typeof PEER_IDS)[number];
/** One of those, with or without ":model", "openrouter:maker/model", an agent CLI, an endpoint's name, or an editor model as "provider/id". */
export type PeerId = string;

export function isApiPeer(peer: PeerId): peer is ApiPeerId {
  return (PEER_IDS as readonly string[]).includes(peer);
}

/** A name such as "codex:gpt-5.6-luna" seats one more model on that peer's key. Null for a peer of another route. */
export function apiPartsOf(peer: PeerId): { key: ApiPeerId; model?: string } | null {
  const [, key = "", model] = /^(\w+)(?::(\S+))?$/.exec(peer) ?? [];
  return isApiPeer(key) ? { key, model } : null;
}

export type Wire = "responses" | "messages" | "gemini" | "chat";

export interface PeerEntry {
  vendor: string;
  /** The <P> of CROSS_REVIEW_<P>_MODEL. */
  variablePart: string;
  keyVariables: [string, ...string[]];
  /** A current model with a known price, which any key of the vendor's can call. */
  defaultModel: string;
  /** For a key that lacks the default, and for a panel that must cost less. The strongest come first. */
  otherModels: string[];
  baseUrl: string;
  wire: Wire;
  /** It stops writing, and billing, once the connection is closed, by https://openrouter.ai/docs/api-reference/streaming. */
  stopsOnHangUp: boolean;
  /** The vendor's id in the price library. */
  priceProvider: string;
  /** Names of this vendor's models, whichever route serves them. */
  modelNames: RegExp;
}

export const PEERS: Record<ApiPeerId, PeerEntry> = {
  codex: {
    vendor: "OpenAI",
    variablePart: "OPENAI",
    keyVariables: ["OPENAI_API_KEY"],
    defaultModel: "gpt-6.2-sol",
    otherModels: ["gpt-6.1-sol", "gpt-5.6-sol", "gpt-6.1-terra", "gpt-6-luna", "gpt-5.6-luna"],
    baseUrl: "https://api.openai.com/v1",
    wire: "responses",
    stopsOnHangUp: true,
    priceProvider: "openai",
    modelNames: /(^|[/.:])(openai\/|gpt-|chatgpt-|codex-|o\d(-|$))/,
  },
  claude: {
    vendor: "Anthropic",
    variablePart: "ANTHROPIC",
    keyVariables: ["ANTHROPIC_API_KEY"],
    // Opus 5.6 and Fable turn away an organisation that keeps its data for under 30 days.
    defaultModel: "claude-opus-5-5",
    otherModels: ["claude-sonnet-5-5", "claude-haiku-5-5"],
    baseUrl: "https://api.anthropic.com",
    wire: "messages",
    stopsOnHangUp: true,
    priceProvider: "anthropic",
    modelNames: /(^|[/.:])(anthropic\/|claude-)/,
  },
  gemini: {
    vendor: "Google",
    variablePart: "GEMINI",
    keyVariables: ["GEMINI_API_KEY"],
    // These are in the free tier, which the Pro models are not.
    defaultModel: "gemini-3.8-flash",
    otherModels: ["gemini-3.6-flash", "gemini-3.5-flash-lite"],
    baseUrl: "https://generativelanguage.googleapis.com",
    wire: "gemini",
    stopsOnHangUp: false,
    priceProvider: "google",
    modelNames: /(^|[/.:])(google\/|gemini-|gemma)/,
  },
  deepseek: {
    vendor: "DeepSeek",
    variablePart: "DEEPSEEK",
    keyVariables: ["DEEPSEEK_API_KEY"],
    defaultModel: "deepseek-v4-pro",
    otherModels: ["deepseek-flash"],
    baseUrl: "https://api.deepseek.com",
    wire: "chat",
    stopsOnHangUp: true,
    priceProvider: "deepseek",
    modelNames: /(^|[/.:])deepseek[/-]/,
  },
  grok: {
    vendor: "xAI",
    variablePart: "GROK",
    keyVariables: ["GROK_API_KEY", "XAI_API_KEY"],
    defaultModel: "grok-4.7",
    otherModels: ["grok-4.6", "grok-4.5"],
    baseUrl: "https://api.x.ai/v1",
    wire: "responses",
    stopsOnHangUp: true,
    priceProvider: "x-ai",
    modelNames: /(^|[/.:])(x-?ai\/|grok-)/,
  },
  perplexity: {
    vendor: "Perplexity",
    variablePart: "PERPLEXITY",
    keyVariables: ["PERPLEXITY_API_KEY"],
    defaultModel: "perplexity/sonar",
    otherModels: [],
    baseUrl: "https://api.perplexity.ai/v1",
    wire: "responses",
    stopsOnHangUp: false,
    priceProvider: "perplexity",
    modelNames: /(^|\/)sonar/,
  },
};

export const OPENROUTER = {
  id: "openrouter",
  owner: "OpenRouter",
  keyVariable: "OPENROUTER_API_KEY",
  baseUrl: "https://openrouter.ai/api/v1",
} as const;

export function isOpenRouterPeer(peer: PeerId): boolean {
  return peer.startsWith(`${OPENROUTER.id}:`);
}

export const CLOUD_IDS = ["azure", "bedrock", "vertex"] as const;
export type CloudId = (typeof CLOUD_IDS)[number];

/** Who runs each cloud, as "allowedVendors" names them. */
export const CLOUD_OWNERS: Record<CloudId, string> = { azure: "Microsoft", bedrock: "Amazon", vertex: "Google" };

/** Makers of models that only other routes serve. */
export const OTHER_MAKERS: Record<string, RegExp> = {
  Alibaba: /(^|[/.:])(qwen|qwq)/,
  Meta: /(^|[/.:])(meta-)?(code)?llama[-\d]/,
  Microsoft: /(^|[/.:])(phi-?\d|mai-)/,
  Mistral: /(^|[/.:])(mistral|mixtral|codestral|devstral|magistral|ministral)/,
  Moonshot: /(^|[/.:])kimi/,
};

export const CLI_IDS = ["codex-cli", "claude-cli", "gemini-cli", "antigravity"] as const;
export type CliId = (typeof CLI_IDS)[number];

export function isCli(peer: PeerId): peer is CliId {
  return (CLI_IDS as readonly string[]).includes(peer);
}

export interface CliEntry {
  title: string;
  program: string;
  /** What npm's launcher starts, below node_modules. */
  npmFile: string | null;
  /** What it needs of the environment to find its login. */
  variables: string[];
  login: string;
  vendor: string;
  servesOthers: boolean;
  defaultModel: string;
  contextTokens: number;
  takesEffort: boolean;
  experimental: boolean;
}

const STABLE = { servesOthers: false, experimental: false };

export const CLIS: Record<CliId, CliEntry> = {
  "codex-cli": {
    ...STABLE,
    title: "Codex",
    program: "codex",
    npmFile: "@openai/codex/bin/codex.js",
    variables: ["CODEX_HOME"],
    login: "codex login",
    vendor: "OpenAI",
    defaultModel: "gpt-5.6-sol",
    contextTokens: 200_000,
    takesEffort: true,
  },
  // Not Fable, which is reported to spend usage credits without asking.
  "claude-cli": {
    ...STABLE,
    title: "Claude Code",
    program: "claude",
    npmFile: "@anthropic-ai/claude-code/bin/claude.exe",
    variables: ["CLAUDE_CONFIG_DIR", "CLAUDE_CODE_OAUTH_TOKEN"],
    login: "claude auth login",
    vendor: "Anthropic",
    defaultModel: "claude-opus-5-5",
    contextTokens: 200_000,
    takesEffort: true,
  },
  "gemini-cli": {
    ...STABLE,
    title: "Gemini CLI",
    program: "gemini",
    npmFile: "@google/gemini-cli/bundle/gemini.js",
    variables: [
      "GEMINI_CLI_HOME",
      "GEMINI_CLI_SYSTEM_SETTINGS_PATH",
      "GEMINI_CLI_SYSTEM_DEFAULTS_PATH",
      "GOOGLE_CLOUD_PROJECT",
    ],
    login: "gemini",
    vendor: "Google",
    defaultModel: "gemini-3.1-pro-preview",
    contextTokens: 1_000_000,
    takesEffort: false,
  },
  antigravity: {
    title: "Antigravity",
    program: "agy",
    npmFile: null,
    variables: [],
    login: "agy",
    vendor: "Google",
    servesOthers: true,
    defaultModel: "gemini-3.1-pro",
    contextTokens: 200_000,
    takesEffort: false,
    experimental: true,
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
  /** It thinks only when it is sent Anthropic's adaptive thinking. */
  adaptiveThinking?: boolean;
}

const THREE: readonly Effort[] = ["low", "medium", "high"];
const FIVE: readonly Effort[] = [...THREE, "xhigh", "max"];
const GPT = { maxOutputTokens: 128_000, contextTokens: 1_050_000, explicitCache: true };

/** The first match wins. A model that matches nothing is sent no effort. */
export const MODEL_TRAITS: [name: RegExp, traits: ModelTraits][] = [
  [/^gpt-(5\.6|6-(sol|luna)|6\.1-terra)/, { ...GPT, efforts: ["none", ...FIVE] }],
  [/^gpt-6(\.\d)?-(sol|astra)/, { ...GPT, efforts: FIVE }],
  [/^gpt-(5\.[7-9]|[6-9])/, { efforts: THREE, maxOutputTokens: 128_000, explicitCache: true }],
  [/^gpt-5(\.\d)?-pro/, { efforts: ["high"], maxOutputTokens: 128_000 }],
  [/^(gpt-5|o\d)/, { efforts: THREE, maxOutputTokens: 100_000 }],
  [/^gpt-4/, { efforts: [], maxOutputTokens: 16_384 }],
  [/^claude-(fable|(opus|sonnet|haiku)-[5-9])/, { efforts: FIVE, maxOutputTokens: 128_000, contextTokens: 1_000_000 }],
  [/^claude-opus-4-[78]/, { efforts: FIVE, maxOutputTokens: 128_000, adaptiveThinking: true }],
  [/^claude-(opus|sonnet)-4-6/, { efforts: THREE, maxOutputTokens: 64_000, adaptiveThinking: true }],
  [/^claude-opus-4-5/, { efforts: THREE, maxOutputTokens: 64_000 }],
  [/^gemini-3-pro/, { efforts: ["low", "high"], maxOutputTokens: 65_536, contextTokens: 1_048_576 }],
  [/^gemini-([3-9]|pro-latest)/, { efforts: THREE, maxOutputTokens: 65_536, contextTokens: 1_048_576 }],
  [/^gemini-2\.5/, { efforts: [], maxOutputTokens: 65_536, contextTokens: 1_048_576 }],
  [/^deepseek-(v[4-9]|flash)/, { efforts: ["low", "high", "max"], maxOutputTokens: 384_000 }],
  [/^grok-4\.7/, { efforts: [...THREE, "xhigh"], maxOutputTokens: 128_000, unboundedReasoning: true }],
  [/^grok-(4\.[5-9]|[5-9])/, { efforts: THREE, maxOutputTokens: 128_000, unboundedReasoning: true }],
  [/^grok-/, { efforts: [], maxOutputTokens: 128_000, unboundedReasoning: true }],
  [/^sonar$/, { efforts: [], maxOutputTokens: 8192, contextTokens: 128_000 }],
];

export const UNKNOWN_MODEL: ModelTraits = { efforts: [], maxOutputTokens: 32_000 };
export const UNKNOWN_CONTEXT_TOKENS = 128_000;

/** Names that the vendor documents as standing for other models. */
export const MODEL_ALIASES: Record<string, RegExp> = {
  "gpt-5.6": /^gpt-5\.6-sol$/,
  ...Object.fromEntries(["fable", "opus", "sonnet", "haiku"].map((line) => [line, new RegExp(`^claude-${line}-`)])),
  "gemini-pro-latest": /^gemini-[\d.]+-pro(-preview)?$/,
};

export const KEY_VARIABLES: readonly string[] = [
  ...PEER_IDS.flatMap((id) => PEERS[id].keyVariables),
  OPENROUTER.keyVariable,
];

export function isExperimental(peer: PeerId): boolean {
  return isCli(peer) && CLIS[peer].experimental;
}

export function isEditorPeer(peer: string): boolean {
  return /^[^:]*\//.test(peer);
}

/** The editor's model providers that bill a key of the user's: Copilot Chat's own, and DeepSeek's extension. */
const OWN_KEY_PROVIDERS = /^(anthropic|openai|gemini|xai|openrouter|azure|customoai|customendpoint|deepseek)\//;

export function isOnOwnKey(editorPeer: PeerId): boolean {
  return OWN_KEY_PROVIDERS.test(editorPeer);
}
