import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import { type EditorModel, type Engine, openEngine, type Report, renderSpending } from "../../src/engine";
import { Database } from "../../src/engine/store/database";
import { CHANGED_LINE, cartSource, FILE, notReady, ready, SOUND_LINE } from "../support/replies";
import { keyOf } from "../support/vendors";
import { World } from "../support/world";

/** Every call's worst case is $0.30, and it costs $0.25. */
async function pricedWorld(t: TestContext, policy?: object): Promise<World> {
  const world = await World.empty(t);
  world.repo.commit({
    [FILE]: cartSource(SOUND_LINE),
    ...(policy && { ".cross-review.json": JSON.stringify(policy) }),
  });
  world.repo.write({ [FILE]: cartSource(CHANGED_LINE) });
  world.env.CROSS_REVIEW_MAX_OUTPUT_TOKENS = "7500";
  world.env.CROSS_REVIEW_MAX_SESSION_COST_USD = undefined;
  world.engine.saveCeiling("review", 5);
  for (const part of ["OPENAI", "ANTHROPIC"]) {
    world.env[`CROSS_REVIEW_${part}_INPUT_USD_PER_MILLION`] = "0";
    world.env[`CROSS_REVIEW_${part}_OUTPUT_USD_PER_MILLION`] = "40";
  }
  world.vendors.scripts.all = { ...ready(), tokens: { input: 1, output: 6250 } };
  return world;
}

/** As the editor's button does. */
async function raiseAndResume(engine: Engine, { id, raise }: Report): Promise<Report> {
  assert.ok(raise);
  const isOwn = raise.ceiling === "review" && raise.unit === "money";
  if (!isOwn) engine.saveCeiling(raise.unit === "calls" ? `${raise.ceiling}Calls` : raise.ceiling, raise.to);
  return (await (await engine.prepareResume(id, isOwn ? { maxCostUsd: raise.to } : {})).start()).done;
}

const subscribed = (id: string): EditorModel => ({
  provider: "copilot",
  id,
  family: id,
  maxInputTokens: 100_000,
  async *stream() {
    yield JSON.stringify(ready().reply);
  },
});

for (const [which, low, ceiling, unit] of [
  ["review", 0.05, "review", "money"],
  ["review", 0.35, "review", "money"],
  ["day", 0.05, "day", "money"],
  ["reviewCalls", 0, "review", "calls"],
  ["dayCalls", 1, "day", "calls"],
] as const) {
  test(`a review that ${which} = ${low} stopped goes on under the proposed ceiling`, async (t) => {
    const world = await pricedWorld(t);
    const models = ["gpt-5.6-sol", "claude-opus-5-5"];
    const engine = openEngine({ env: world.env, editorModels: async () => models.map(subscribed) });
    t.after(() => engine.close());
    const peers = unit === "calls" ? models.map((model) => `copilot/${model}`) : undefined;
    const request = { folder: world.repo.root, target: { kind: "current" } as const, peers, fresh: true };
    const review = async (): Promise<Report> => (await (await engine.prepare(request)).start()).done;
    // The day has then had far more than its new ceiling.
    if (ceiling === "day") for (let done = 0; done < 3; done++) await review();
    engine.saveCeiling("day", 50);
    engine.saveCeiling(which, low);
    const stopped = await review();
    assert.deepEqual([stopped.verdict, stopped.raise?.ceiling, stopped.raise?.unit], ["undecided", ceiling, unit]);
    const resumed = await raiseAndResume(engine, stopped);
    assert.deepEqual([resumed.verdict, resumed.raise], ["approved", null]);
  });
}

test("a proposal stays within the repository's policy, or there is none", async (t) => {
  for (const policy of [{ maxCostUsd: 0.1 }, { maxDailyCostUsd: 0.1 }]) {
    const report = await (await pricedWorld(t, policy)).review();
    assert.deepEqual([report.nextSteps[0]?.action, report.raise], ["raise_ceiling", null]);
  }
  const world = await pricedWorld(t, { maxCostUsd: 0.8 });
  const stopped = await world.review({ maxCostUsd: 0.35 });
  assert.deepEqual([stopped.raise?.to, (await raiseAndResume(world.engine, stopped)).verdict], [0.8, "approved"]);
});

test("spending is by day and peer, with what caching saved", async (t) => {
  const world = await World.withChange(t, ["codex", "claude", "gemini"]);
  assert.equal(renderSpending(world.engine.spending(), "text"), "Nothing was spent in the last 30 days.\n");
  for (const part of ["OPENAI", "ANTHROPIC"]) {
    world.env[`CROSS_REVIEW_${part}_INPUT_USD_PER_MILLION`] = "10";
    world.env[`CROSS_REVIEW_${part}_OUTPUT_USD_PER_MILLION`] = "0";
  }
  // Reading a cache costs a twentieth of the input rate, and writing Anthropic's a quarter more.
  world.vendors.scripts = {
    codex: { ...ready(), tokens: { input: 10_000, cacheRead: 10_000, output: 1 } },
    claude: { ...ready(), tokens: { input: 10_000, cacheWrite: 10_000, output: 1 } },
    gemini: { status: 401 },
  };
  const database = new Database(world.dataDir);
  t.after(() => database.close());
  for (const daysAgo of [30, 29, 0]) {
    const { id } = await world.review({ fresh: true });
    database.run("UPDATE charges SET day = date(day, ?) WHERE review_id = ?", `-${daysAgo} days`, id);
  }
  const spending = world.engine.spending();
  assert.deepEqual(
    spending.peers.map(({ peer, costUsd, savedUsd, costEstimated }) => [peer, costUsd, savedUsd, costEstimated]),
    [
      ["claude", 0.25, -0.05, false],
      ["codex", 0.01, 0.19, false],
    ],
  );
  assert.deepEqual(
    [spending.days.map(({ peers }) => peers.length), spending.budget.spentTodayUsd],
    [[2, ...Array(28).fill(0), 2], 0.13],
  );
  assert.match(renderSpending(spending, "text"), /^30 days +claude +\$0\.25 +-\$0\.05$/m);
});

test("a call with no usage report is spending at its worst case", async (t) => {
  const world = await pricedWorld(t);
  world.vendors.scripts.all = { ...ready(), tokens: null };
  await world.review({ peers: ["codex"] });
  assert.deepEqual(world.engine.spending().peers, [
    { peer: "codex", costUsd: 0.3, costEstimated: true, subscriptionCalls: 0, savedUsd: 0 },
  ]);
});

test("the log tells each step, and holds no key, path, code or model's text", async (t) => {
  const world = await pricedWorld(t);
  const lines: string[] = [];
  const engine = openEngine({ env: world.env, log: (line) => lines.push(line) });
  t.after(() => engine.close());
  world.env.CROSS_REVIEW_OPENAI_MODEL = `${world.folder}/local.gguf`;
  const message = `${keyOf("claude")} may not read ${FILE}: ${CHANGED_LINE}`;
  world.vendors.scripts = { codex: notReady(), claude: { status: 401, body: { error: { message } } } };
  const request = { folder: world.repo.root, target: { kind: "current" } as const, task: "Sum the basket" };
  await (await (await engine.prepare(request)).start()).done;
  const log = lines.join("\n");
  for (const step of [/started: panel/, /calling codex \(local\.gguf\)/, /claude failed/, /verdict: changes_requested/])
    assert.match(log, step);
  for (const text of [keyOf("codex"), keyOf("claude"), world.folder, "cart", "items", "basket", "Loop reads"])
    assert.ok(!log.includes(text), text);
});
