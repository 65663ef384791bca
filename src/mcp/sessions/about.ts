// The tools that tell of the server itself.
import { existsSync } from "node:fs";
import { PEERS, type Problem, VERSION } from "../../engine";
import { TOOL_NAMES } from "./catalog";
import type { Context } from "./context";
import { SIX_PEERS } from "./schemas";

const CAPABILITIES = {
  durable_sessions: true,
  async_jobs: true,
  cancellation: true,
  restart_recovery: true,
  token_streaming: false,
};

export function capabilities() {
  return { name: "cross-review", version: VERSION, tools: TOOL_NAMES, capabilities: CAPABILITIES };
}

/** Those that would let a barred peer be called. */
function variablesFor(name: string, problem: Problem | null): string[] {
  const peer = SIX_PEERS.find((known) => known === name);
  if (peer === undefined || problem === null) return [];
  const { keyVariables, variablePart } = PEERS[peer];
  const rates = ["INPUT", "OUTPUT"].map((kind) => `CROSS_REVIEW_${variablePart}_${kind}_USD_PER_MILLION`);
  return problem.kind === "price" ? rates : keyVariables.slice(0, 1);
}

export async function serverInfo({ engine, caller }: Context) {
  const { texts, dataDir } = engine;
  const [settings, panel] = [texts.settings(caller.terms), await texts.panel(caller.terms)];
  const missing = [
    ...(settings.maxCostUsd === null ? ["CROSS_REVIEW_MAX_SESSION_COST_USD"] : []),
    ...(panel.length === 0 ? SIX_PEERS.map((peer) => PEERS[peer].keyVariables[0]) : []),
    ...panel.flatMap(({ peer, problem }) => variablesFor(peer, problem)),
  ];
  const isReady =
    settings.maxCostUsd !== null && !settings.sessions.expectsStubs && panel.some(({ problem }) => problem === null);
  return {
    ...capabilities(),
    data_dir: dataDir,
    models: { ...settings.models, ...Object.fromEntries(panel.map(({ peer, model }) => [peer, model])) },
    budget: {
      ...{ max_session_cost_usd: settings.maxCostUsd, max_daily_cost_usd: engine.budget().dayCeilingUsd },
      ...{ preflight_max_round_cost_usd: settings.maxRoundUsd, until_stopped_max_cost_usd: settings.untilStoppedUsd },
      ...{ default_max_rounds: settings.sessions.maxRounds, circular_max_rotations: settings.maxRotations },
    },
    peer_enabled: Object.fromEntries(SIX_PEERS.map((peer) => [peer, panel.some((seated) => seated.peer === peer)])),
    // Settings are read for each call.
    config_load: { reload_required: false, ignored: settings.ignored },
    financial_controls: { paid_calls_ready: isReady, missing_variables: missing },
    caller_tokens: {
      ...{
        loaded: existsSync(texts.tokens.file),
        file_path: texts.tokens.file,
        hard_enforce: settings.sessions.requireToken,
      },
      presented_identity: caller.token ? texts.tokens.identityOf(caller.token) : null,
    },
  };
}

export async function probe({ engine }: Context) {
  return (await engine.doctor()).peers.map(({ id, vendor, model, state, problems, message, ms, hasKey }) => ({
    ...{ peer: id, provider: vendor?.toLowerCase() ?? "unknown", model, available: state === "ok" },
    ...{ auth_present: hasKey, latency_ms: ms, message: problems.length > 0 || state !== "ok" ? message : undefined },
  }));
}
