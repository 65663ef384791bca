import assert from "node:assert/strict";
import { test } from "node:test";
import { type ApiPeerId, PEER_IDS } from "../../src/engine";
import { proposedModels } from "../../src/engine/peers/other-model";
import { loadPricing } from "../../src/engine/peers/prices";
import { ready } from "../support/replies";
import type { Refused } from "../support/vendors";
import { World } from "../support/world";

const listing = (peer: ApiPeerId, ids: string[]): Refused => ({
  status: 200,
  body:
    peer === "gemini" ? { models: ids.map((id) => ({ name: `models/${id}` })) } : { data: ids.map((id) => ({ id })) },
});
const refusal = (status: number, message: string): Refused => ({ status, body: { error: { code: status, message } } });

test("every model that we propose has a price, and an unknown sibling has none", async () => {
  const pricing = await loadPricing();
  const rates = (peer: ApiPeerId, model: string) =>
    pricing.tariff(peer, model, { rates: new Map() })?.rates(0, new Date());
  for (const peer of PEER_IDS) for (const model of proposedModels(peer)) assert.ok(rates(peer, model), model);
  assert.deepEqual(rates("claude", "claude-opus-5-6-20261221"), {
    input: 4,
    cacheRead: 0.2,
    cacheWrite: 5,
    output: 20,
  });
  assert.deepEqual([rates("claude", "claude-opus-5-7"), rates("codex", "gpt-6.2-sol-pro")], [undefined, undefined]);
});

const LACKS: [ApiPeerId, string, Refused, string][] = [
  [
    "gemini",
    "gemini-3.1-pro-preview",
    refusal(429, "Quota exceeded for metric: generate_content_free_tier_requests, limit: 0, model: gemini-3.1-pro"),
    "gemini-3.8-flash",
  ],
  ["claude", "claude-fable-5", refusal(400, "Your organization must have data retention enabled."), "claude-opus-5-5"],
  ["codex", "gpt-6.2-sol", refusal(403, "Project `p` does not have access to model `gpt-6.2-sol`"), "gpt-6-luna"],
];

test("a key whose tier lacks the model is offered one that it has, and nothing is called in its place", async (t) => {
  for (const [peer, model, refused, other] of LACKS) {
    const world = await World.withChange(t, [peer]);
    world.engine.saveModel(peer, model);
    world.vendors.lookUpAnswers[peer] = listing(peer, [model, "house-7b", other]);
    world.vendors.scripts.all = (call) => (call.model === model ? refused : ready());
    const { id, peers, reasons, costUsd } = await world.review();
    assert.deepEqual([peers[0]?.problem?.kind, world.vendors.calls.length, costUsd], ["model", 1, 0]);
    assert.ok(reasons.join().includes(`the key has ${other}`), reasons.join());
    assert.equal((await world.engine.modelToOffer(peer))?.model, other);
    world.engine.saveModel(peer, other);
    assert.equal((await world.resume(id)).peers[0]?.status, "READY");
  }
});

test("the presets and the check of the set-up name models that the key lists", async (t) => {
  const world = await World.withChange(t, ["deepseek"]);
  world.vendors.lookUpAnswers.deepseek = listing("deepseek", ["deepseek-flash"]);
  const { presets } = await world.engine.reviewers();
  assert.deepEqual(
    presets.map(({ reviewers }) => reviewers[0]?.model),
    ["deepseek-flash", "deepseek-flash"],
  );
  const { peers } = await world.engine.doctor();
  assert.match(peers.find(({ id }) => id === "deepseek")?.message ?? "", /the key has deepseek-flash/);
});

test("an Anthropic key that spans workspaces is asked for one, which only Anthropic gets", async (t) => {
  const world = await World.withChange(t);
  const needed = refusal(400, "anthropic-workspace-id is required when authenticating with an identity-linked API key");
  world.vendors.scripts = {
    all: ready(),
    claude: ({ headers }) => (headers["anthropic-workspace-id"] ? ready() : needed),
  };
  const { id, nextSteps } = await world.review();
  assert.match(JSON.stringify(nextSteps), /CROSS_REVIEW_ANTHROPIC_WORKSPACE_ID/);
  assert.throws(() => world.engine.saveWorkspace("My workspace"), /starts with wrkspc_/);
  world.engine.saveWorkspace(" wrkspc_01Ab ");
  assert.equal((await world.resume(id)).verdict, "approved");
  await world.engine.doctor();
  const sent = world.vendors.lookUps.map(({ peer, headers }) => [peer, headers["anthropic-workspace-id"]]);
  assert.deepEqual(Object.fromEntries(sent), { codex: undefined, claude: "wrkspc_01Ab" });
});

test("a Claude that does not think by itself is asked to, and Haiku takes an effort", async (t) => {
  const world = await World.withChange(t, ["claude"]);
  world.vendors.scripts.all = ready();
  await world.review({ peers: "claude:claude-opus-4-8,claude:claude-haiku-5-5" });
  const sent = world.vendors.calls.map(({ model, body }) => [model, [body.thinking?.type, body.output_config.effort]]);
  assert.deepEqual(Object.fromEntries(sent), {
    "claude-opus-4-8": ["adaptive", "medium"],
    "claude-haiku-5-5": [undefined, "medium"],
  });
});
