import { join } from "node:path";
import { UserError } from "../base/errors";
import {
  type ApiPeerId,
  CLI_IDS,
  CLIS,
  type CliId,
  type Effort,
  OPENROUTER,
  PEER_IDS,
  PEERS,
  type PeerId,
} from "../model/catalog";
import type { Severity } from "../model/review";
import { mayReplace } from "./agent-variables";
import { savedDayUsd } from "./ceilings";
import { CHECKS, type ListedCheck } from "./checks";
import { dataDirOf, readConfig } from "./config-file";
import { ENDPOINTS, type ListedEndpoint, secretsOf, withoutKeyCommand } from "./endpoints";
import { isForeignKey, unreadVariables } from "./foreign";
import { LAYERS, type Layer, type LayeredValues } from "./layers";
import {
  isRateOfModel,
  type OwnRates,
  type PeerRates,
  peerRateKey,
  peerRatesIn,
  RATE_KINDS,
  ratesByModel,
} from "./rates";
import {
  AUTHOR,
  BASE_URL,
  DOLLARS,
  EFFORT,
  ENCODING,
  FILE,
  NAME,
  NAMES,
  ON_OFF,
  PEER_LIST,
  PROGRAM,
  readValue,
  SEVERITY,
  TOKENS,
  type ValueKind,
  VENDOR_COUNT,
  WORKSPACE,
  wholeNumber,
} from "./values";

export interface PeerSettings {
  key: string | null;
  enabled: boolean;
  model: string;
  effort: Effort;
  fallbackModels: string[];
  baseUrl: string;
  /** The user's own rates, by the model's name in lower case. */
  rates: Map<string, OwnRates>;
  /** Set if they may be an agent's: they then count only where they are above these, or else the listed ones. */
  savedRates?: Map<string, OwnRates>;
  maxOutputTokens: number;
  contextTokens: number | null;
  vendorMayStore: boolean;
  webSearch: boolean;
  /** For an Anthropic key that belongs to no single workspace. */
  workspace: string | null;
}

export interface CliSettings {
  model: string;
  effort: Effort;
  /** The path of the program, if it is not on the PATH. */
  command: string | null;
}

export interface OpenRouterSettings {
  key: string | null;
  baseUrl: string;
  effort: Effort;
  /** Where its list of models is kept between reviews. */
  listFile: string;
}

/** Keys that the editor keeps: by a peer's id, "openrouter", or an endpoint's `keyNameOf`. */
export type StoredKeys = Partial<Record<string, string>>;

export interface Settings {
  peers: Record<ApiPeerId, PeerSettings>;
  clis: Record<CliId, CliSettings>;
  openRouter: OpenRouterSettings;
  endpoints: ListedEndpoint[];
  storedKeys: StoredKeys;
  /** Where the list of endpoints is kept. */
  endpointsHome: Layer;
  /** Rates that are given for a peer and name no model, with the model that each belongs to. */
  peerRates: PeerRates[];
  /** The peers that the user chose; null seats all that have a key. */
  panel: PeerId[] | null;
  /** Where that list is kept. */
  panelHome: Layer;
  author: ApiPeerId | "none";
  maxCostUsd: number | null;
  maxDailyCostUsd: number | null;
  /** For the worst case of one round. */
  maxRoundUsd: number | null;
  /** In place of `maxCostUsd`, for a revising loop with no limit on rounds. */
  untilStoppedUsd: number | null;
  maxRotations: number;
  /** For the sessions tools of the MCP server. */
  sessions: {
    tokensFile: string | null;
    requireToken: boolean;
    evidencePreflight: boolean;
    truthfulnessPreflight: boolean;
    staleHours: number;
    maxRounds: number;
    /** The user believes that calls are simulated. */
    expectsStubs: boolean;
  };
  /** Keys and variables that are set and have no meaning here. */
  ignored: string[];
  maxCalls: { review: number; day: number };
  maxOutputTokens: number;
  maxRounds: number;
  blockingSeverity: Severity;
  /** How many of the approving vendors must differ from the author's. */
  independentVendors: number;
  /** Of changed files that are not UTF-8. */
  encoding: string | null;
  timeoutMs: number;
  checks: ListedCheck[];
  checkTimeoutMs: number;
  /** 0 keeps reviews for good. */
  retentionDays: number;
  /** How long an agent's call waits for a review before it returns the id. */
  agentWaitMs: number;
  retry: { attempts: number; baseDelayMs: number; maxDelayMs: number };
  /** Every key of the user's that we know of, in use or not, for masking. */
  allKeys: string[];
  /** Set in an agent's shell: the keys that config.json has a value for. */
  savedForAgent?: ReadonlySet<string>;
}

export interface SettingSources {
  configFile: string;
  env: NodeJS.ProcessEnv;
  /** The editor's user-level settings, by name without "crossReview.". They beat the environment. */
  editor?: (name: string) => unknown;
  /** They beat the environment's. */
  keys?: StoredKeys;
  /** `env` is that of a coding agent's shell. */
  isAgentsEnv?: boolean;
}

/** A setting's names: its path in config.json, its variable without "CROSS_REVIEW_", and its name in the editor. */
export interface SettingNames {
  config: string;
  variable: string | null;
  editor: string | undefined;
}

export const CEILING_KEYS = {
  review: "budget.max_session_cost_usd",
  day: "budget.max_daily_cost_usd",
  reviewCalls: "budget.max_session_calls",
  dayCalls: "budget.max_daily_calls",
};
export const WORKSPACE_KEY = "anthropic.workspace_id";
export const ROUNDS = wholeNumber(1, 1000);
export const CALLS = wholeNumber(0, 1_000_000);
const MILLISECONDS = wholeNumber(1, 86_400_000);
const OTHER_KEY_VARIABLES = [
  OPENROUTER.keyVariable,
  "CODEX_API_KEY",
  "CLAUDE_CODE_OAUTH_TOKEN",
  "CROSS_REVIEW_CALLER_TOKEN",
];

type Read = <T>(kind: ValueKind<T>, config: string, variable: string | null, editor?: string) => T | null;

export function loadSettings(sources: SettingSources): Settings {
  const file = sources.configFile;
  const config = readConfig(file);
  const variables = new Set<string | null>();
  const unused = new Set(config.keys());
  const values: LayeredValues = new Map();
  const read: Read = (kind, key, variable, editor) => {
    unused.delete(key);
    variables.add(variable);
    const layers: [Layer, unknown, string][] = [
      ["editor", editor && sources.editor?.(editor), `The setting crossReview.${editor}`],
      ["variable", variable && sources.env[`CROSS_REVIEW_${variable}`]?.trim(), `CROSS_REVIEW_${variable}`],
      ["config", config.get(key), `"${key}" in ${file}`],
    ];
    const given = layers
      .filter(([, value]) => value !== undefined && value !== null && value !== "")
      .map(([layer, value, source]) => [layer, readValue(kind, value, source)] as const);
    const saved = given.find(([layer]) => layer === "config")?.[1];
    const counted = given.filter(
      ([layer, value]) =>
        layer !== "variable" || !sources.isAgentsEnv || saved === undefined || mayReplace(key, saved, value),
    );
    values.set(key, Object.fromEntries(counted));
    return counted[0]?.[1] ?? null;
  };
  const settings = readAll(read, sources);
  settings.endpointsHome = LAYERS.find((layer) => values.get("endpoints")?.[layer]) ?? "config";
  if (settings.endpointsHome === "variable") settings.endpoints = settings.endpoints.map(withoutKeyCommand);
  settings.panelHome = LAYERS.find((layer) => values.get("peers")?.[layer]) ?? "config";
  for (const key of config.keys()) if (isRateOfModel(key)) read(DOLLARS, key, null);
  settings.peerRates = peerRatesIn(values, dataDirOf(sources.env));
  for (const peer of PEER_IDS) settings.peers[peer].rates = ratesByModel(peer, values, settings.peerRates);
  if (sources.isAgentsEnv) holdToSaved(settings, values);
  const stub = sources.env.CROSS_REVIEW_STUB?.trim() || config.get("stub");
  settings.sessions.expectsStubs = ON_OFF.schema.safeParse(stub).data === true;
  settings.ignored = [...unused, ...unreadVariables(sources.env, variables)];
  const unknown = [...unused].find((key) => !isForeignKey(key));
  if (unknown !== undefined)
    throw new UserError(
      `${file} has the unknown key "${unknown}". Correct or remove it; docs/settings.md lists the keys.`,
    );
  return settings;
}

/** A saved ceiling also stands for the day's that follows from it, and for the prices by which it is reached. */
function holdToSaved(settings: Settings, values: LayeredValues): void {
  settings.savedForAgent = new Set([...values].flatMap(([key, { config }]) => (config === undefined ? [] : key)));
  const saved = (key: string): number | null => (values.get(key)?.config as number | undefined) ?? null;
  const day = savedDayUsd({ maxCostUsd: saved(CEILING_KEYS.review), maxDailyCostUsd: saved(CEILING_KEYS.day) });
  if (day === null) return;
  if (settings.maxDailyCostUsd !== null) settings.maxDailyCostUsd = Math.min(settings.maxDailyCostUsd, day);
  const savedRates = settings.peerRates.filter(({ layer }) => layer !== "variable");
  for (const peer of PEER_IDS) settings.peers[peer].savedRates = ratesByModel(peer, values, savedRates);
}

/** Every setting's names. */
export function settingNames(): SettingNames[] {
  const names: SettingNames[] = [];
  const note: Read = (_kind, config, variable, editor) => {
    names.push({ config, variable, editor });
    return null;
  };
  readAll(note, { env: {} });
  return names;
}

function readAll(read: Read, { env, keys = {} }: Pick<SettingSources, "env" | "keys">): Settings {
  const keysOf = (peer: ApiPeerId): string[] =>
    [keys[peer], ...PEERS[peer].keyVariables.map((name) => env[name])].flatMap((key) => key?.trim() || []);
  const maxOutputTokens = read(TOKENS, "max_output_tokens", "MAX_OUTPUT_TOKENS", "maxOutputTokens") ?? 32_000;
  const peers = PEER_IDS.map((peer) => [peer, readPeer(read, peer, keysOf(peer)[0] ?? null, maxOutputTokens)]);
  const maxRounds = read(ROUNDS, "budget.default_max_rounds", "DEFAULT_MAX_ROUNDS", "maxRounds");
  const endpoints = read(ENDPOINTS, "endpoints", "ENDPOINTS", "endpoints") ?? [];
  const otherKeys = [
    ...OTHER_KEY_VARIABLES.map((name) => env[name]),
    ...Object.values(keys),
    ...endpoints.flatMap((endpoint) => secretsOf(endpoint, env)),
  ].flatMap((key) => key?.trim() || []);
  return {
    clis: Object.fromEntries(CLI_IDS.map((cli) => [cli, readCli(read, cli)])) as Record<CliId, CliSettings>,
    openRouter: {
      key: keys[OPENROUTER.id]?.trim() || env[OPENROUTER.keyVariable]?.trim() || null,
      baseUrl:
        read(BASE_URL, "base_urls.openrouter", "OPENROUTER_BASE_URL", "baseUrls.openrouter") ?? OPENROUTER.baseUrl,
      effort:
        read(EFFORT, "reasoning_effort.openrouter", "OPENROUTER_REASONING_EFFORT", "reasoningEffort.openrouter") ??
        "medium",
      listFile: join(dataDirOf(env), "openrouter-models.json"),
    },
    endpoints,
    storedKeys: keys,
    endpointsHome: "config",
    peerRates: [],
    maxOutputTokens,
    maxCalls: {
      review: read(CALLS, CEILING_KEYS.reviewCalls, "MAX_SESSION_CALLS", "maxCalls") ?? 20,
      day: read(CALLS, CEILING_KEYS.dayCalls, "MAX_DAILY_CALLS", "maxDailyCalls") ?? 100,
    },
    peers: Object.fromEntries(peers) as Record<ApiPeerId, PeerSettings>,
    panel: read(PEER_LIST, "peers", "PEERS", "peers"),
    panelHome: "config",
    author: read(AUTHOR, "author", "AUTHOR") ?? "none",
    maxCostUsd: read(DOLLARS, CEILING_KEYS.review, "MAX_SESSION_COST_USD", "maxCostUsd"),
    maxDailyCostUsd: read(DOLLARS, CEILING_KEYS.day, "MAX_DAILY_COST_USD", "maxDailyCostUsd"),
    maxRoundUsd: read(DOLLARS, "budget.preflight_max_round_cost_usd", "PREFLIGHT_MAX_ROUND_COST_USD"),
    untilStoppedUsd: read(DOLLARS, "budget.until_stopped_max_cost_usd", "UNTIL_STOPPED_MAX_COST_USD"),
    maxRotations: read(ROUNDS, "budget.circular_max_rotations", "CIRCULAR_MAX_ROTATIONS") ?? 3,
    sessions: {
      maxRounds: maxRounds ?? 8,
      expectsStubs: false,
      tokensFile: read(FILE, "sessions.tokens_file", "TOKENS_FILE"),
      requireToken: read(ON_OFF, "sessions.require_token", "REQUIRE_TOKEN") ?? false,
      evidencePreflight: read(ON_OFF, "sessions.evidence_preflight", "EVIDENCE_PREFLIGHT") ?? true,
      truthfulnessPreflight: read(ON_OFF, "sessions.truthfulness_preflight", "TRUTHFULNESS_PREFLIGHT") ?? true,
      staleHours: read(wholeNumber(1, 100_000), "sessions.stale_hours", "STALE_HOURS") ?? 24,
    },
    ignored: [],
    maxRounds: maxRounds ?? 5,
    blockingSeverity: read(SEVERITY, "blocking_severity", "BLOCKING_SEVERITY", "blockingSeverity") ?? "high",
    independentVendors: read(VENDOR_COUNT, "independent_vendors", "INDEPENDENT_VENDORS", "independentVendors") ?? 1,
    encoding: read(ENCODING, "encoding", "ENCODING", "encoding"),
    timeoutMs: read(MILLISECONDS, "retry.timeout_ms", "TIMEOUT_MS", "timeoutMs") ?? 900_000,
    checks: read(CHECKS, "checks", null, "checks") ?? [],
    checkTimeoutMs: read(MILLISECONDS, "check_timeout_ms", "CHECK_TIMEOUT_MS", "checkTimeoutMs") ?? 600_000,
    // Clients commonly give up after 60 seconds.
    agentWaitMs: read(MILLISECONDS, "mcp.wait_ms", "MCP_WAIT_MS") ?? 40_000,
    retentionDays: read(wholeNumber(0, 36_500), "retention_days", "RETENTION_DAYS", "retentionDays") ?? 0,
    retry: {
      attempts: read(wholeNumber(1, 10), "retry.max_attempts", "RETRY_ATTEMPTS") ?? 3,
      baseDelayMs: read(MILLISECONDS, "retry.base_delay_ms", "RETRY_BASE_MS") ?? 500,
      maxDelayMs: read(MILLISECONDS, "retry.max_delay_ms", "RETRY_MAX_MS") ?? 60_000,
    },
    allKeys: longestFirst([...PEER_IDS.flatMap(keysOf), ...otherKeys]),
  };
}

/** One key may hold another, which must not be masked first. */
export function longestFirst(keys: readonly string[]): string[] {
  return [...new Set(keys)].sort((a, b) => b.length - a.length);
}

function readPeer(read: Read, peer: ApiPeerId, key: string | null, maxOutputTokens: number): PeerSettings {
  const { variablePart: part, defaultModel, baseUrl } = PEERS[peer];
  // Which model these belong to is worked out once all are read.
  for (const kind of RATE_KINDS)
    read(
      DOLLARS,
      peerRateKey(peer, kind),
      `${part}_${kind.toUpperCase()}_USD_PER_MILLION`,
      `${kind}UsdPerMillion.${peer}`,
    );
  return {
    key,
    enabled: read(ON_OFF, `peer_enabled.${peer}`, `PEER_${peer.toUpperCase()}`) ?? true,
    model: read(NAME, `models.${peer}`, `${part}_MODEL`, `models.${peer}`) ?? defaultModel,
    // The top efforts can use up the output limit before the reply begins.
    effort: read(EFFORT, `reasoning_effort.${peer}`, `${part}_REASONING_EFFORT`, `reasoningEffort.${peer}`) ?? "medium",
    fallbackModels: read(NAMES, `fallback_models.${peer}`, `${part}_FALLBACK_MODELS`, `fallbackModels.${peer}`) ?? [],
    baseUrl: read(BASE_URL, `base_urls.${peer}`, `${part}_BASE_URL`, `baseUrls.${peer}`) ?? baseUrl,
    rates: new Map(),
    maxOutputTokens: read(TOKENS, `max_output_tokens_by_peer.${peer}`, `${part}_MAX_OUTPUT_TOKENS`) ?? maxOutputTokens,
    contextTokens: read(TOKENS, `context_tokens.${peer}`, `${part}_CONTEXT_TOKENS`),
    vendorMayStore: read(ON_OFF, `vendor_may_store.${peer}`, `${part}_VENDOR_MAY_STORE`) ?? false,
    webSearch: peer === "perplexity" && (read(ON_OFF, "perplexity.web_search", "PERPLEXITY_WEB_SEARCH") ?? false),
    workspace: peer === "claude" ? read(WORKSPACE, WORKSPACE_KEY, "ANTHROPIC_WORKSPACE_ID") : null,
  };
}

function readCli(read: Read, cli: CliId): CliSettings {
  const part = cli.toUpperCase().replace("-", "_");
  return {
    model: read(NAME, `models.${cli}`, `${part}_MODEL`, `models.${cli}`) ?? CLIS[cli].defaultModel,
    effort: read(EFFORT, `reasoning_effort.${cli}`, `${part}_REASONING_EFFORT`, `reasoningEffort.${cli}`) ?? "medium",
    command: read(PROGRAM, `commands.${cli}`, `${part}_COMMAND`, `commands.${cli}`),
  };
}
