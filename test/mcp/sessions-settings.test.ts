import assert from "node:assert/strict";
import { test } from "node:test";
import { approve, careful, endOf, FLAWED, Office, SOUND, TASK } from "../support/sessions";
import type { Json } from "../support/wires";

const office = new Office();
const NO_CEILING = { CROSS_REVIEW_MAX_SESSION_COST_USD: "" };

test("the original's config.json and variables work, and doctor names those without a meaning", async (t) => {
  office.configure({
    ...{ version: 1, log_level: "info", stub: false, dashboard_port: 4588, cache: { enabled: true } },
    budget: { max_session_cost_usd: 9, preflight_max_round_cost_usd: 8, until_stopped_max_cost_usd: 7 },
    models: { codex: "house-1", gemini: "from-the-file" },
    cost_rates: {
      codex: { input_per_million: 9, output_per_million: 9, cache_read_per_million: 1 },
      perplexity: { request_fee_low_per_1000: 5 },
    },
    model_cost_rates: { codex: { "house-1": { input_per_million: 2, output_per_million: 9 } } },
    ...{ reasoning_effort: { codex: "ultra" }, fallback_models: { codex: [] }, peer_enabled: { deepseek: false } },
    ...{
      max_output_tokens: 20_000,
      max_output_tokens_by_peer: { codex: 1234 },
      retry: { timeout_ms: 1_800_000, max_attempts: 1 },
    },
    ...{
      evidence_judge_autowire: { mode: "shadow" },
      token_streaming: { enabled: true },
      perplexity: { probe_mode: "live" },
    },
  });
  const env = {
    CROSS_REVIEW_GEMINI_MODEL: "gemini-3.1-pro-preview",
    CROSS_REVIEW_OPENAI_OUTPUT_USD_PER_MILLION: "3",
    CROSS_REVIEW_MAX_DRAFT_CHARS: "10",
  };
  const host = await office.host("claude", { env });
  office.script({ codex: { ...approve(), tokens: { input: 1000, output: 100 } } });
  const { converged, round } = await host.ask();
  const codex = office.calls.find(({ peer }) => peer === "codex");
  assert.deepEqual(
    [converged, round.peers.map(({ model }: Json) => model)],
    [true, ["house-1", env.CROSS_REVIEW_GEMINI_MODEL]],
  );
  assert.deepEqual([round.peers[0].cost.total_cost, codex?.body.max_output_tokens], [0.0023, 1234]);
  const { budget } = await host.call("server_info");
  assert.deepEqual(
    [budget.max_session_cost_usd, budget.preflight_max_round_cost_usd, budget.until_stopped_max_cost_usd],
    [50, 8, 7],
  );

  Object.assign(office.world.env, env);
  t.after(() => {
    for (const name of Object.keys(env)) delete office.world.env[name];
  });
  const { stdout } = await office.world.cli("doctor");
  assert.deepEqual(/no meaning here: (.*?)\.$/ms.exec(stdout)?.[1]?.split(/,\s+/), [
    ...["version", "log_level", "stub", "dashboard_port", "cache.enabled", "cost_rates.codex.cache_read_per_million"],
    ...["cost_rates.perplexity.request_fee_low_per_1000", "evidence_judge_autowire.mode", "token_streaming.enabled"],
    ...["perplexity.probe_mode", "CROSS_REVIEW_MAX_DRAFT_CHARS"],
  ]);
});

test("reasoning_effort_overrides hold for one call", async () => {
  const effortIn = async (rest: object) => {
    office.script({});
    await office.claude.ask(rest);
    return office.calls.find(({ peer }) => peer === "codex")?.body.reasoning.effort;
  };
  assert.deepEqual(
    [await effortIn({ reasoning_effort_overrides: { codex: "low" } }), await effortIn({})],
    ["low", "medium"],
  );
});

test("nothing is paid for with an unknown key, or while the user expects stubs", async () => {
  office.configure({ budget: { max_cost: 1 } });
  await assert.rejects(office.claude.ask(), /request_refused: .*unknown key "budget.max_cost"/);
  office.configure({ stub: true });
  assert.equal(endOf((await office.claude.ask()).session), "max-rounds financial_controls_missing");
  assert.equal((await office.claude.call("server_info")).financial_controls.paid_calls_ready, false);
  assert.deepEqual(office.calls, []);
});

test("a round whose worst case passes the ceiling for one round is not begun", async () => {
  office.configure({ budget: { preflight_max_round_cost_usd: 0.01 } });
  const { session, round } = await office.claude.ask();
  assert.deepEqual(
    [endOf(session), round.rejected[0].failure_class],
    ["max-rounds budget_preflight", "budget_preflight"],
  );
  for (const rest of [{ initial_draft: undefined }, { mode: "circular" }])
    assert.equal(endOf((await office.claude.loop(rest)).session), "max-rounds generation_budget_preflight");
  assert.deepEqual(office.calls, []);
});

test("until_stopped needs its own ceiling, and runs past max_rounds until that is reached", async () => {
  const loop = () => office.claude.loop({ until_stopped: true, max_rounds: 1 });
  assert.equal(endOf((await loop()).session), "max-rounds financial_controls_missing");
  office.configure({ budget: { until_stopped_max_cost_usd: 0.001 } });
  assert.deepEqual([endOf((await loop()).session), office.calls], ["max-rounds budget_preflight", []]);
  office.configure({ budget: { until_stopped_max_cost_usd: 20 } });
  assert.equal((await loop()).converged, true);
});

test("max_cost_usd lowers the user's ceiling, and neither raises nor replaces it", async () => {
  assert.equal(endOf((await office.claude.loop({ max_cost_usd: 0.001 })).session), "max-rounds budget_preflight");
  const host = await office.host("claude", { env: NO_CEILING });
  assert.deepEqual((await host.call("server_info")).financial_controls, {
    paid_calls_ready: false,
    missing_variables: ["CROSS_REVIEW_MAX_SESSION_COST_USD"],
  });
  assert.equal(endOf((await host.loop({ max_cost_usd: 100 })).session), "max-rounds financial_controls_missing");
  office.configure({ budget: { max_session_cost_usd: 0.001 } });
  const { session, notices } = await host.loop({ max_cost_usd: 100 });
  assert.deepEqual([endOf(session), office.calls], ["max-rounds budget_preflight", []]);
  assert.match(notices.join(), /cannot raise/);
});

test("a session's ceiling holds over all of its rounds", async () => {
  office.script({ all: (request) => ({ ...careful(request), tokens: { input: 100, output: 8000 } }) });
  const { session, converged } = await office.operator.loop({ initial_draft: FLAWED, max_cost_usd: 0.4 });
  assert.deepEqual([converged, session.outcome, session.rounds.length > 0], [false, "max-rounds", true]);
  assert.match(session.outcome_reason, /budget/);
  assert.ok(session.totals.cost.total_cost <= 0.4);
});

test("the server's own --peers and --max-cost hold", async () => {
  const host = await office.host("claude", { args: ["--peers", "gemini,deepseek", "--max-cost", "2"] });
  assert.deepEqual(
    [(await host.ask({ task: TASK, draft: SOUND })).converged, office.called],
    [true, ["deepseek", "gemini"]],
  );
  office.configure({ budget: { until_stopped_max_cost_usd: 20 } });
  for (const until_stopped of [false, true])
    assert.match(
      (await host.loop({ initial_draft: SOUND, max_cost_usd: 9, until_stopped })).notices.join(),
      /ceiling of \$2\./,
    );
});
