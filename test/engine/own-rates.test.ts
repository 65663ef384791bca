import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { type TestContext, test } from "node:test";
import { openEngine } from "../../src/engine";
import { Services } from "../../src/engine/app/host";
import { Repository } from "../support/repository";
import { World } from "../support/world";

const [CHEAP, DEAR] = ["gpt-5.6-luna", "gpt-6.2-sol"];
const [OWN, LISTED] = [0.04, 2];
const IN_FILE = { input_per_million: OWN, output_per_million: 0.2 };
const VARIABLES = {
  CROSS_REVIEW_OPENAI_INPUT_USD_PER_MILLION: "0.04",
  CROSS_REVIEW_OPENAI_OUTPUT_USD_PER_MILLION: "0.2",
};
const ENDPOINT = { name: "house", base_url: "http://127.0.0.1:1/v1", model: "house-7b", context_tokens: 32_000 };

async function setUp(t: TestContext) {
  const world = await World.empty(t, ["codex"]);
  const editor: Record<string, unknown> = {};
  const host = { env: world.env, editorSetting: (name: string) => editor[name] };
  const file = join(world.dataDir, "config.json");
  return {
    env: world.env,
    editor,
    engine: openEngine(host),
    configure: (config: object | string) =>
      new Repository(world.dataDir).write({
        "config.json": typeof config === "string" ? config : JSON.stringify(config),
      }),
    config: () => (existsSync(file) ? readFileSync(file, "utf8") : ""),
    /** The input rate of each model that the peer would call. */
    async rates(peer = "codex") {
      const { models } = (await new Services(host).directory()).find(peer);
      return Object.fromEntries(models.map(({ name, tariff }) => [name, tariff.rates(0, new Date()).input]));
    },
  };
}

test("rates stay with their model when another is chosen, wherever they were set", async (t) => {
  for (const place of ["config", "variables", "editor"]) {
    const { env, editor, engine, configure, rates } = await setUp(t);
    configure({ models: { codex: CHEAP }, ...(place === "config" && { cost_rates: { codex: IN_FILE } }) });
    if (place === "variables") Object.assign(env, VARIABLES);
    if (place === "editor") editor["inputUsdPerMillion.codex"] = OWN;
    await engine.saveReviewers([{ peer: "codex", model: DEAR }]);
    assert.deepEqual(await rates(), { [DEAR]: LISTED }, place);
    await engine.saveReviewers([{ peer: "codex", model: CHEAP }]);
    assert.deepEqual(await rates(), { [CHEAP]: OWN }, place);
  }
});

test("saved rates do not follow a model that is changed by a variable, in the editor or by hand", async (t) => {
  const { env, editor, engine, configure, rates } = await setUp(t);
  configure({ models: { codex: "house-7b" }, cost_rates: { codex: IN_FILE } });
  env.CROSS_REVIEW_OPENAI_MODEL = DEAR;
  assert.deepEqual(await rates(), { [DEAR]: LISTED });
  env.CROSS_REVIEW_OPENAI_MODEL = undefined;
  assert.deepEqual(await rates(), { "house-7b": OWN });
  editor["models.codex"] = "house-70b";
  assert.deepEqual(await rates(), {});
  editor["models.codex"] = undefined;
  configure({ models: { codex: DEAR }, cost_rates: { codex: IN_FILE } });
  assert.deepEqual(await rates(), { [DEAR]: LISTED });
  assert.match((await engine.doctor()).peers[0]?.message ?? "", /rates were set with house-7b/);
  configure({ models: { codex: DEAR }, cost_rates: { codex: { input_per_million: 3 } } });
  assert.deepEqual(await rates(), { [DEAR]: 3 });
});

test("variables price the model that is set with them, and a fallback has only its own rates", async (t) => {
  const { env, configure, rates } = await setUp(t);
  Object.assign(env, VARIABLES, { CROSS_REVIEW_OPENAI_FALLBACK_MODELS: `${DEAR},unpriced,House-1.5` });
  configure({ model_cost_rates: { codex: { "House-1.5": { input_per_million: 7, output_per_million: 9 } } } });
  for (const model of [CHEAP, "house-7b"]) {
    env.CROSS_REVIEW_OPENAI_MODEL = model;
    assert.deepEqual(await rates(), { [model]: OWN, [DEAR]: LISTED, "House-1.5": 7 });
  }
});

test("an endpoint's price is saved only where the endpoint is", async (t) => {
  const { env, editor, engine, configure, config, rates } = await setUp(t);
  const choose = () => engine.saveReviewers([{ peer: "house", rates: { input: 1, output: 2 } }]);
  const written = `{ "endpoints": [\n// mine\n${JSON.stringify({ ...ENDPOINT, name: "other" })},\n${JSON.stringify(ENDPOINT)}] }`;
  configure(written);
  editor.endpoints = [ENDPOINT];
  await choose();
  editor.endpoints = undefined;
  env.CROSS_REVIEW_ENDPOINTS = JSON.stringify([ENDPOINT]);
  await assert.rejects(choose(), /listed in CROSS_REVIEW_ENDPOINTS, so its price belongs there/);
  assert.equal(config(), written);

  env.CROSS_REVIEW_ENDPOINTS = undefined;
  await choose();
  assert.deepEqual([await rates("house"), await rates("other")], [{ "house-7b": 1 }, {}]);
  assert.match(config(), /\/\/ mine/);
});
