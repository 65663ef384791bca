import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { readyForAnything } from "../support/replies";
import { World } from "../support/world";

test("one key seats two models, which are called and priced apart and count as one vendor", async (t) => {
  const world = await World.withChange(t);
  world.vendors.scripts = { all: readyForAnything };
  const alone = await world.review({ peers: "codex,OpenAI:gpt-5.6-luna,codex:gpt-6.2-sol" });
  assert.deepEqual(
    alone.peers.map(({ id, model, vendor }) => [id, model, vendor]),
    [
      ["codex", "gpt-6.2-sol", "OpenAI"],
      ["codex:gpt-5.6-luna", "gpt-5.6-luna", "OpenAI"],
    ],
  );
  assert.deepEqual(world.vendors.calls.map(({ model }) => model).sort(), ["gpt-5.6-luna", "gpt-6.2-sol"]);
  const [large = 0, small = 0] = alone.peers.map(({ costUsd }) => costUsd ?? 0);
  assert.ok(small > 0 && small < large);
  assert.equal(alone.verdict, "undecided");
  assert.equal((await world.review({ peers: "codex,codex:gpt-5.6-luna,claude" })).verdict, "approved");
});

test("a second model needs its key and a price", async (t) => {
  const world = await World.withChange(t);
  assert.match((await world.plan({ peers: "claude,grok:grok-4.5" })).cannotStart ?? "", /^grok has no API key/);
  assert.match((await world.plan({ peers: "codex:house-7b" })).cannotStart ?? "", /no known price.*model_cost_rates/);
});

test("two models of one key can be chosen, and both stay seated", async (t) => {
  const world = await World.withChange(t);
  const choices = [
    { peer: "codex", model: "gpt-6.2-sol" },
    { peer: "codex", model: "house-7b", rates: { input: 1, output: 2 } },
  ];
  await world.engine.saveReviewers(choices);
  assert.deepEqual(JSON.parse(readFileSync(join(world.dataDir, "config.json"), "utf8")).peers, [
    "codex",
    "codex:house-7b",
  ]);
  assert.deepEqual(
    (await world.engine.panel()).map(({ model, problem }) => [model, problem]),
    [
      ["gpt-6.2-sol", null],
      ["house-7b", null],
    ],
  );
});
