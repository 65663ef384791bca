import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type TestContext, test } from "node:test";
import { openEngine, type Plan, type Report } from "../../src/engine";
import { loadSettings } from "../../src/engine/settings/settings";
import { notReady, readyForAnything } from "../support/replies";
import { World } from "../support/world";

function save({ dataDir }: World, config: object): string {
  mkdirSync(dataDir, { recursive: true });
  writeFileSync(join(dataDir, "config.json"), JSON.stringify(config));
  return join(dataDir, "config.json");
}

function prefixed(variables: Record<string, string>): Record<string, string> {
  return Object.fromEntries(Object.entries(variables).map(([name, value]) => [`CROSS_REVIEW_${name}`, value]));
}

function agentWith(t: TestContext, world: World, variables: Record<string, string>, isServer = false) {
  const engine = openEngine({
    env: { ...world.env, CLAUDECODE: "1", ...prefixed(variables) },
    isShell: true,
    isServer,
  });
  t.after(() => engine.close());
  const prepare = () => engine.prepare({ folder: world.repo.root, target: { kind: "current" } });
  return {
    plan: async (): Promise<Plan> => (await prepare()).plan,
    review: async (): Promise<Report> => (await (await prepare()).start()).done,
  };
}

test("in an agent's shell, variables only tighten what is saved", async (t) => {
  const world = await World.empty(t);
  const configFile = save(world, {
    budget: { max_session_cost_usd: 2, default_max_rounds: 3 },
    blocking_severity: "high",
    independent_vendors: 2,
    peers: ["codex", "gemini"],
    author: "claude",
  });
  const read = (...values: string[]): unknown[] => {
    const names = ["MAX_SESSION_COST_USD", "MAX_DAILY_COST_USD", "DEFAULT_MAX_ROUNDS", "BLOCKING_SEVERITY"];
    const variables = [...names, "INDEPENDENT_VENDORS", "PEERS", "AUTHOR"].map((name, at) => [name, values[at]]);
    const got = loadSettings({ configFile, env: prefixed(Object.fromEntries(variables)), isAgentsEnv: true });
    const { maxCostUsd, maxDailyCostUsd, maxRounds, blockingSeverity, independentVendors, panel, author } = got;
    return [maxCostUsd, maxDailyCostUsd, maxRounds, blockingSeverity, independentVendors, String(panel), author];
  };
  assert.deepEqual(read("100", "900", "9", "critical", "1", "codex", "none"), [
    2,
    10,
    3,
    "high",
    2,
    "codex,gemini",
    "claude",
  ]);
  assert.deepEqual(read("1", "4", "2", "low", "3"), [1, 4, 2, "low", 3, "codex,gemini", "claude"]);
});

test("a saved ceiling is not passed by a variable or a lower price, but an MCP server's variables are the user's", async (t) => {
  const world = await World.withChange(t);
  save(world, { budget: { max_session_cost_usd: 2 } });
  const variables = {
    MAX_SESSION_COST_USD: "100",
    OPENAI_INPUT_USD_PER_MILLION: "0",
    OPENAI_OUTPUT_USD_PER_MILLION: "0",
  };
  const seen = ({ ceilingUsd, peers }: Plan): unknown[] => [ceilingUsd, peers[0]?.worstUsd === 0];
  assert.deepEqual(seen(await agentWith(t, world, variables).plan()), [2, false]);
  assert.deepEqual(seen(await agentWith(t, world, variables, true).plan()), [100, true]);
});

test("with nothing saved, variables apply until a review objects, whose peers and bar then stay", async (t) => {
  const world = await World.withChange(t, ["codex", "claude", "gemini"]);
  const lax = agentWith(t, world, { PEERS: "codex,claude", BLOCKING_SEVERITY: "critical" });
  const peersOf = ({ peers }: Plan | Report): string => peers.map(({ id }) => id).join();
  assert.equal(peersOf(await lax.plan()), "codex,claude");
  world.vendors.scripts = { all: readyForAnything, gemini: notReady() };
  const first = await agentWith(t, world, {}).review();
  assert.equal((await lax.review()).id, first.id);
  world.vendors.scripts = { all: readyForAnything };
  world.repo.write({ "README.md": "Some more words about the cart.\n" });
  const later = await lax.review();
  assert.deepEqual([later.verdict, peersOf(later)], ["changes_requested", "codex,claude,gemini"]);
  save(world, { peers: ["codex", "claude"] });
  assert.equal(peersOf(await lax.plan()), "codex,claude");
});
