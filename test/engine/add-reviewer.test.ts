import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type TestContext, test } from "node:test";
import { type Engine, openEngine } from "../../src/engine";
import { type CloudWorld, cloudWorld } from "../support/cloud-world";
import { AZURE_DEPLOYMENT, CLOUD_KEY, CLOUD_TOKEN, VERTEX_PROJECT } from "../support/clouds";

interface InEditor extends CloudWorld {
  engine: Engine;
  secrets: Record<string, string>;
  settings: Record<string, unknown>;
}

async function inEditor(t: TestContext): Promise<InEditor> {
  const all = await cloudWorld(t);
  const [secrets, settings]: [InEditor["secrets"], InEditor["settings"]] = [{}, {}];
  const engine = openEngine({
    env: all.world.env,
    editorSetting: (name) => settings[name],
    saveEditorSetting: async (name, value) => void Object.assign(settings, { [name]: value }),
    storedKeys: async (names) => Object.fromEntries(names.map((name) => [name, secrets[name]])),
    storeKey: async (name, key) => void Object.assign(secrets, { [name]: key }),
  });
  return { ...all, engine, secrets, settings };
}

/** As a user who types these, and takes every other proposal. */
async function answer(engine: Engine, route: string, typed: Record<string, string>): Promise<Record<string, string>> {
  const answers: Record<string, string> = {};
  for (;;) {
    const question = await engine.nextQuestion(route, answers);
    if (question === null) return answers;
    answers[question.id] = typed[question.id] ?? question.proposal ?? "";
  }
}

test("each route asks for just what it needs, is checked at no cost, and can then be called", async (t) => {
  const { world, clouds, engine, secrets, command } = await inEditor(t);
  const [key, project] = [` ${CLOUD_KEY}\n`, VERTEX_PROJECT];
  const key_command = command(`console.log("${CLOUD_TOKEN}")`);
  const azure = { base_url: clouds.url("azure"), model: AZURE_DEPLOYMENT, served_model: "gpt-6.2-sol", key };
  const routes: [string, Record<string, string>, string][] = [
    ["azure", azure, "base_url model served_model sign_in key name"],
    ["azure", azure, "base_url model served_model sign_in key name"],
    ["bedrock", { region: clouds.url("bedrock"), key }, "region model sign_in key name"],
    [
      "vertex-claude",
      { project, region: clouds.url("vertex"), key_command },
      "project region model sign_in key_command name",
    ],
    [
      "vertex-gemini",
      { project, region: clouds.url("vertex"), sign_in: "key", key },
      "project region model sign_in key name",
    ],
    [
      "endpoint",
      {
        base_url: clouds.url("gateway"),
        sign_in: "key",
        key,
        model: "house",
        served_model: "gpt-5.4",
        context_tokens: "64000",
      },
      "base_url sign_in key model served_model context_tokens input_per_million output_per_million name",
    ],
  ];
  for (const [route, typed, asked] of routes) {
    const answers = await answer(engine, route, typed);
    assert.equal(Object.keys(answers).join(" "), asked);
    const result = await engine.addReviewer(route, answers);
    assert.ok(result.saved && result.panel === null, result.message);
  }
  assert.deepEqual([clouds.calls, Object.keys(secrets).length], [[], 5]);
  assert.ok(!readFileSync(join(world.dataDir, "config.json"), "utf8").includes(CLOUD_KEY));

  const report = await (await (await engine.prepare({ folder: world.repo.root, target: { kind: "current" } })).start())
    .done;
  engine.close();
  assert.deepEqual(
    report.peers.map(({ id, status }) => `${id} ${status}`),
    ["azure", "azure-2", "bedrock", "vertex-claude", "vertex-gemini", "local"].map((id) => `${id} READY`),
  );
});

test("a failed check names the answer to change, and saves nothing", async (t) => {
  const { world, clouds, engine, secrets } = await inEditor(t);
  const azure = { base_url: clouds.url("azure"), model: AZURE_DEPLOYMENT, served_model: "gpt-6.2-sol", key: CLOUD_KEY };
  const vertex = { project: "another", region: clouds.url("vertex"), sign_in: "key", key: CLOUD_KEY };
  const cases: [string, Record<string, string>, string][] = [
    ["azure", { ...azure, key: "wrong-credential" }, "key"],
    ["azure", { ...azure, model: "typo" }, "model"],
    ["azure", { ...azure, sign_in: "variable" }, "key_variable"],
    ["bedrock", { region: clouds.url("bedrock"), model: "anthropic.claude-opus-5-5", key: CLOUD_KEY }, "model"],
    ["vertex-gemini", vertex, "project"],
    ["openrouter", { key: "wrong-credential" }, "key"],
  ];
  for (const [route, typed, wrong] of cases) {
    const result = await engine.addReviewer(route, await answer(engine, route, typed));
    assert.equal(!result.saved && result.question, wrong, result.message);
  }
  assert.deepEqual([secrets, existsSync(join(world.dataDir, "config.json"))], [{}, false]);
  await assert.rejects(answer(engine, "azure", { ...azure, name: "My Azure" }), /up to 40 of a-z/);
  await assert.rejects(world.agentsEngine.nextQuestion("azure", {}), /An agent cannot add a reviewer/);
  assert.ok(
    (await engine.addReviewer("azure", await answer(engine, "azure", { ...azure, model: "typo" }), { unchecked: true }))
      .saved,
  );
});

test("an endpoint joins the editor's list where that is in use, and its key stays with its host", async (t) => {
  const { clouds, engine, entries, settings } = await inEditor(t);
  Object.assign(settings, { endpoints: [entries.gateway], peers: ["gateway"] });
  const result = await engine.addReviewer(
    "bedrock",
    await answer(engine, "bedrock", { region: clouds.url("bedrock"), key: CLOUD_KEY }),
  );
  assert.deepEqual(result.saved && result.panel, ["gateway", "bedrock"]);
  const sources = async (): Promise<unknown[]> => (await engine.keySlots()).slice(-2).map(({ source }) => source);
  assert.deepEqual(await sources(), ["variable", "stored"]);
  Object.assign((settings.endpoints as object[])[1] ?? {}, {
    base_url: clouds.url("bedrock").replace("127.0.0.1", "localhost"),
  });
  assert.deepEqual(await sources(), ["variable", null]);
});

test("a typed OpenRouter key is stored, and gives a panel of three", async (t) => {
  const { engine, secrets } = await inEditor(t);
  const result = await engine.addReviewer("openrouter", { key: CLOUD_KEY });
  assert.deepEqual([result.saved && result.panel?.length, secrets], [3, { openrouter: CLOUD_KEY }]);
});

test("a script adds a reviewer with --set, keeps the file's comments, and is told what is missing", async (t) => {
  const { world, clouds, list } = await cloudWorld(t, ["claude"]);
  const config = join(world.dataDir, "config.json");
  list();
  writeFileSync(config, '{\n  // mine\n  "peers": ["claude"]\n}');
  const given = [`base_url=${clouds.url("azure")}`, `model=${AZURE_DEPLOYMENT}`, "key_variable=CLOUD_KEY"].flatMap(
    (one) => ["--set", one],
  );
  const lacking = await world.cli("add-reviewer", "azure", ...given);
  assert.equal(lacking.code, 3);
  assert.match(lacking.stderr, /It needs --set served_model=/);
  const added = await world.cli("add-reviewer", "azure", ...given, "--set", "served_model=gpt-6.2-sol");
  assert.match(added.stdout, /\$2.40 in, \$12.00 out.*\nThe panel is now claude .*, azure \(gpt-6.2-sol\)/);
  assert.match(readFileSync(config, "utf8"), /\/\/ mine/);
});
