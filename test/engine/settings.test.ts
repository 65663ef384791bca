import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { openEngine } from "../../src/engine";
import { Repository } from "../support/repository";
import { World } from "../support/world";

function writeConfig(world: World, content: string | Buffer): void {
  new Repository(world.dataDir).write({ "config.json": content });
  world.env.CROSS_REVIEW_MAX_SESSION_COST_USD = undefined;
}

test("the editor's setting beats the environment, which beats config.json", async (t) => {
  const world = await World.empty(t);
  writeConfig(world, '{ "budget": { "max_session_cost_usd": 1 } }');
  assert.equal(world.engine.budget().reviewCeilingUsd, 1);
  world.env.CROSS_REVIEW_MAX_SESSION_COST_USD = " $2.50 ";
  assert.equal(world.engine.budget().reviewCeilingUsd, 2.5);
  const inEditor = openEngine({ env: world.env, editorSetting: (name) => (name === "maxCostUsd" ? 3 : null) });
  assert.equal(inEditor.budget().reviewCeilingUsd, 3);
  inEditor.close();
});

test("config.json is read as people save it", async (t) => {
  const world = await World.empty(t);
  const clean = '{\n  "budget": { "max_session_cost_usd": 2 },\n  "peers": ["claude"]\n}\n';
  const saved = [
    `\uFEFF${clean}`,
    clean.replaceAll("\n", "\r\n\r\n"),
    Buffer.from(`\uFEFF${clean}`, "utf16le"),
    clean.toUpperCase(),
    `// mine\n${clean.replace("]", "],")}`,
  ];
  for (const content of [clean, ...saved]) {
    writeConfig(world, content);
    const { ceilingUsd, peers } = await world.plan();
    assert.deepEqual([ceilingUsd, peers.map(({ id }) => id)], [2, ["claude"]]);
  }
});

test("a wrong setting is named with its place", async (t) => {
  const world = await World.empty(t);
  const wrong: [string, RegExp][] = [
    ['{\n"peers": [', /config\.json is not valid JSON: .* on line 2/],
    ["[]", /must hold one JSON object/],
    ['{ "budget": { "max_cost": 1 } }', /unknown key "budget\.max_cost"/],
    [
      '{ "budget": { "max_session_cost_usd": "lots" } }',
      /"budget\.max_session_cost_usd" in .*config\.json is "lots"\. It must be a number/,
    ],
    ['{ "reasoning_effort": { "claude": "extreme" } }', /must be one of none, minimal/],
    ['{ "base_urls": { "codex": "ftp://x" } }', /must be an http or https URL/],
  ];
  for (const [content, message] of wrong) {
    writeConfig(world, content);
    await assert.rejects(world.plan(), message);
  }
  writeConfig(world, "");
  for (const ceiling of ["abc", "-1", "1,50", "NaN", "Infinity", "0x10", "", "5 dollars"]) {
    await assert.rejects(world.plan({ maxCostUsd: ceiling }), /--max-cost is .* It must be a number of US dollars/);
  }
});

test("a repository cannot say where code goes", async (t) => {
  const world = await World.empty(t);
  world.repo.commit({ ".cross-review.json": '{ "baseUrls": { "codex": "http://127.0.0.1:1" } }' });
  await assert.rejects(world.plan(), /\.cross-review\.json at the base has the unknown key "baseUrls"/);
});

test("saving the ceiling keeps the rest of config.json", async (t) => {
  const world = await World.empty(t);
  writeConfig(world, '{\n  // mine\n  "Budget": { "max_daily_cost_usd": 9 }\n}\n');
  world.engine.saveCeiling("review", 4);
  assert.deepEqual([world.engine.budget().reviewCeilingUsd, world.engine.budget().dayCeilingUsd], [4, 9]);
  assert.match(readFileSync(join(world.dataDir, "config.json"), "utf8"), /\/\/ mine/);
});

test("XAI_API_KEY seats grok, and a peer can be turned off", async (t) => {
  const world = await World.empty(t);
  Object.assign(world.env, { XAI_API_KEY: " spaced-out-credential\n", CROSS_REVIEW_PEER_CODEX: "off" });
  assert.deepEqual(
    (await world.plan()).peers.map(({ id, problem }) => [id, problem]),
    [
      ["claude", null],
      ["grok", null],
    ],
  );
});
