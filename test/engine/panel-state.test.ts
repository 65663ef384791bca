// A saved panel, while keys, endpoints and the author change around it.

import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import { type ApiPeerId, formatPreset, openEngine, renderDiagnosis } from "../../src/engine";
import { ready } from "../support/replies";
import { Repository } from "../support/repository";
import { keyOf } from "../support/vendors";
import { statuses, World } from "../support/world";

async function worldWithPanel(t: TestContext, keys: ApiPeerId[], peers: string[]): Promise<World> {
  const world = await World.withChange(t, keys);
  world.vendors.scripts.all = ready();
  new Repository(world.dataDir).write({ "config.json": JSON.stringify({ peers }) });
  return world;
}

const troubles = async ({ engine }: World): Promise<string[]> =>
  (await engine.panel()).flatMap(({ peer, mend }) => (mend ? `${peer}: ${mend.action}` : []));

test("a seated key or endpoint that is gone is left out, with a notice", async (t) => {
  const world = await worldWithPanel(t, ["codex", "claude"], ["codex", "house", "claude", "gemini"]);
  const { warnings } = await world.plan();
  assert.match(warnings.join("\n"), /^house is not among your endpoints, so it is left off.*\ngemini has no key, so/);
  assert.deepEqual(statuses(await world.review()), { codex: "READY", claude: "READY" });
  const diagnosis = await world.engine.doctor();
  assert.equal(diagnosis.ok, true);
  assert.match(renderDiagnosis(diagnosis, "text"), /house is not among/);
  assert.deepEqual(await troubles(world), ["house: unseat", "gemini: key"]);
});

test("a panel that a variable names, or that an agent runs, loses nobody", async (t) => {
  const world = await worldWithPanel(t, ["codex", "claude"], ["codex", "claude", "gemini"]);
  const asAgent = await world.agentsEngine.prepare({ folder: world.repo.root, target: { kind: "current" } });
  assert.match(asAgent.plan.cannotStart ?? "", /gemini has no API key/);
  world.env.CROSS_REVIEW_PEERS = "codex,grok";
  assert.match((await world.plan()).cannotStart ?? "", /grok has no API key/);
});

test("when all of a panel is gone, nobody else gets the code", async (t) => {
  const world = await worldWithPanel(t, ["codex", "claude"], ["house"]);
  await assert.rejects(world.review(), /house/);
  assert.deepEqual([(await world.engine.doctor()).ok, await troubles(world)], [false, ["house: unseat"]]);
  assert.deepEqual(world.vendors.calls, []);
});

test("a key that came after the panel is said to be off it, and can be seated", async (t) => {
  const world = await worldWithPanel(t, ["codex", "claude", "gemini"], ["codex", "claude:claude-haiku-5-5"]);
  assert.deepEqual(
    (await world.engine.spare()).map(({ peer, mend }) => [peer, mend?.action]),
    [["gemini", "seat"]],
  );
  assert.match(renderDiagnosis(await world.engine.doctor(), "text"), /does not include gemini/);
});

test("the states tell of the last check, in the editor's words, until the key or a call outdates it", async (t) => {
  const world = await worldWithPanel(t, ["codex", "claude"], ["codex", "claude"]);
  world.vendors.lookUpAnswers = { codex: { status: 401 }, claude: { status: 401 } };
  world.env.CROSS_REVIEW_MAX_SESSION_COST_USD = undefined;
  const report = renderDiagnosis(await world.engine.checkPanel(), "text");
  assert.match(report, /refused for its key/);
  assert.doesNotMatch(report, /[A-Z]+_[A-Z]+| --[a-z]/);
  assert.deepEqual(await troubles(world), ["codex: key", "claude: key"]);

  world.env.OPENAI_API_KEY = `${keyOf("codex")}-2`;
  assert.deepEqual(await troubles(world), ["claude: key"]);
  world.env.OPENAI_API_KEY = keyOf("codex");
  world.vendors.scripts.codex = { status: 401 };
  await world.review({ maxCostUsd: 5 });
  assert.deepEqual(await troubles(world), ["codex: key"]);
  world.vendors.lookUpAnswers = {};
  await world.engine.checkPanel();
  assert.deepEqual(await troubles(world), []);
});

test("the cheap panel can approve, whoever the editor names as the author", async (t) => {
  const cheapPanel = async (keys: ApiPeerId[], independent: number): Promise<string> => {
    const { env } = await World.empty(t, keys);
    const engine = openEngine({
      env: { ...env, CROSS_REVIEW_INDEPENDENT_VENDORS: `${independent}` },
      author: () => "gemini",
    });
    const [cheap] = (await engine.reviewers()).presets;
    assert.ok(cheap);
    const names = cheap.reviewers.map(({ peer }) => peer).sort();
    return [...names, ...(/too few vendors/.exec(formatPreset(cheap)) ?? [])].join();
  };
  assert.equal(await cheapPanel(["codex", "gemini"], 1), "codex,gemini");
  assert.equal(await cheapPanel(["codex", "claude", "gemini"], 2), "claude,codex");
  assert.equal(await cheapPanel(["codex", "claude", "gemini", "grok"], 3), "claude,codex,grok");
  assert.equal(await cheapPanel(["codex", "gemini"], 2), "codex,gemini,too few vendors");
});
