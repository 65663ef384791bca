import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type TestContext, test } from "node:test";
import { type CloudWorld, cloudWorld } from "../support/cloud-world";
import { CLOUD_KEY, routerHost } from "../support/clouds";
import { asking, FILE, ready } from "../support/replies";
import { statuses } from "../support/world";

const [GPT, OPUS, SONNET, GEMINI, DEEPSEEK] = [
  "openai/gpt-6.2-sol",
  "anthropic/claude-opus-5.5",
  "anthropic/claude-sonnet-5.5",
  "google/gemini-3.8-flash",
  "deepseek/deepseek-v4-pro",
] as const;
const peers = (...models: string[]): { peers: string } => ({
  peers: models.map((model) => `openrouter:${model}`).join(),
});

async function withKey(t: TestContext): Promise<CloudWorld & { offered(): Promise<string[] | undefined> }> {
  const all = await cloudWorld(t);
  all.world.env.OPENROUTER_API_KEY = CLOUD_KEY;
  const offered = async (): Promise<string[] | undefined> =>
    (await all.world.engine.reviewers()).presets
      .find(({ name }) => name === "openrouter")
      ?.reviewers.map(({ model }) => model);
  return { ...all, offered };
}

test("one key and $1 take three vendors through 300 new lines, with look-ups", async (t) => {
  const { world, clouds } = await withKey(t);
  world.repo.write({
    "src/new.ts": Array.from(
      { length: 300 },
      (_, n) => `export const total${n} = price(${n}) * quantity(${n});\n`,
    ).join(""),
  });
  const steps = [asking(["file", FILE]), asking(["search", "total"])];
  clouds.script = ({ nth, prompt }) => ({
    ...(steps[nth] ?? ready()),
    tokens: { input: prompt.length >> 2, output: 2000 },
  });
  await assert.rejects(world.review(), /reviewers --choose openrouter/);
  assert.match(
    (await world.cli("reviewers", "--choose", "openrouter")).stdout,
    /gpt-6.2-sol.*claude-opus-5.5.*gemini-3.8-flash/,
  );

  const report = await world.review({ maxCostUsd: 1 });
  assert.deepEqual(
    [report.verdict, report.peers.map(({ vendor }) => vendor)],
    ["approved", ["OpenAI", "Anthropic", "Google"]],
  );
  assert.ok(clouds.calls.length >= 9 && (report.costUsd ?? 1) < 1);
  assert.ok(clouds.requests.every(({ status }) => status === 200));
  assert.ok(!world.storedBytes().includes(CLOUD_KEY));
});

test("a request allows only hosts that keep no data, at the reserved price, and is charged as reported", async (t) => {
  const { world, clouds } = await withKey(t);
  clouds.hosts.push(routerHost(OPUS, 24, 120), routerHost(OPUS, 1, 5, { tag: "host/flex" }));
  const reported = [
    { cost: 0.011 },
    { cost: 0.001, is_byok: true, cost_details: { upstream_inference_cost: 0.02 } },
    { cost: 0 },
    {},
  ];
  const models = [GPT, OPUS, GEMINI, DEEPSEEK];
  clouds.script = ({ body }) => ({
    ...ready(),
    tokens: { input: 10_000, output: 1000 },
    extraUsage: reported[models.indexOf(body.model)],
  });
  const report = await world.review(peers(...models));
  assert.deepEqual(
    report.peers.map(({ costUsd }) => costUsd),
    [0.011, 0.021, 0, 0.0156],
  );

  const [gpt, opus, gemini, deepseek] = models.map(
    (model) => clouds.calls.find(({ body }) => body.model === model)?.body,
  );
  assert.deepEqual(opus.provider, {
    zdr: true,
    data_collection: "deny",
    require_parameters: true,
    max_price: { prompt: 4.4, completion: 22, request: 0 },
  });
  assert.deepEqual(
    [gpt, opus, gemini, deepseek].map(({ reasoning }) => reasoning.effort),
    ["medium", "medium", "medium", "high"],
  );
  assert.deepEqual([gpt.max_completion_tokens, opus.max_tokens, deepseek.response_format], [32_000, 32_000, undefined]);
  assert.ok(gpt.messages[1].content[0].prompt_cache_breakpoint && opus.messages[1].content[0].cache_control);
});

test("the panel steps down until it fits, and leaves out the author's vendor", async (t) => {
  const { world, clouds, offered } = await withKey(t);
  clouds.hosts = [...clouds.hosts.filter(({ model_id }) => model_id !== OPUS), routerHost(OPUS, 15, 75)];
  assert.deepEqual(await offered(), [GPT, SONNET, GEMINI]);
  world.env.CROSS_REVIEW_AUTHOR = "claude";
  assert.deepEqual(await offered(), [GPT, GEMINI, DEEPSEEK]);
  clouds.hosts = ["openai/gpt-oss-120b", "openai/gpt-5.4", "qwen/qwen3-coder", "google/gemini-2.5-pro"].map((model) =>
    routerHost(model, 1, 5),
  );
  clouds.hosts.push(routerHost("openrouter/auto", -1, -1));
  clouds.passesOnlyOpenAiPaths = true;
  assert.deepEqual(await offered(), ["openai/gpt-5.4", "google/gemini-2.5-pro", "qwen/qwen3-coder"]);
});

test("a host that has grown dearer is not called until the list is renewed", async (t) => {
  const { world, clouds } = await withKey(t);
  const before = await world.plan(peers(GEMINI));
  clouds.hosts = [routerHost(GEMINI, 15, 75)];
  assert.deepEqual([Object.values(statuses(await world.review(peers(GEMINI)))), clouds.calls], [["ABSENT"], []]);
  const file = join(world.dataDir, "openrouter-models.json");
  writeFileSync(file, JSON.stringify({ ...JSON.parse(readFileSync(file, "utf8")), fetchedAt: 0 }));
  assert.ok((await world.plan({ ...peers(GEMINI), fresh: true })).usualUsd > 9 * before.usualUsd);
});

test("a long prompt reserves the long prompt's price", async (t) => {
  const { world, clouds } = await withKey(t);
  const host = routerHost(GEMINI, 1, 5);
  host.pricing.overrides = [
    { min_prompt_tokens: 100, prompt: "0.000002" },
    { min_prompt_tokens: 200_000, prompt: "0.000009" },
    { utc_start: 100, completion: "0.000007" },
  ];
  clouds.hosts = [host];
  await world.review(peers(GEMINI));
  assert.deepEqual(clouds.calls[0]?.body.provider.max_price, { prompt: 2, completion: 7, request: 0 });
});

test("a wrong key, an unlisted model and an error inside a 200 are named", async (t) => {
  const { world, clouds, offered } = await withKey(t);
  await assert.rejects(world.review(peers("anthropic/claude-fable-5")), /with a host that keeps no data/);
  const error = { code: 402, message: "Out of funds", metadata: { error_type: "payment_required" } };
  clouds.script = { frames: `: OPENROUTER PROCESSING\n\ndata: ${JSON.stringify({ error, choices: [] })}\n\n` };
  const report = await world.review(peers(GPT));
  assert.deepEqual([report.costUsd, clouds.calls.length], [0, 1]);
  assert.match(JSON.stringify(report), /out of credit/);

  world.env.OPENROUTER_API_KEY = "another-credential";
  assert.equal(await offered(), undefined);
  assert.match((await world.engine.reviewers()).problems.join(), /^openrouter was refused for its key/);
});
