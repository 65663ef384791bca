// What an agent cannot do. All replies are scripted.
import assert from "node:assert/strict";
import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { type TestContext, test } from "node:test";
import type { UserActionNeeded } from "../../src/engine";
import { AS_OUTSIDER, type Connection, McpAgent, startListener } from "../support/mcp";
import {
  CHANGED_LINE,
  cartSource,
  FILE,
  finding,
  notReady,
  ready,
  readyForAnything,
  vote,
  voting,
} from "../support/replies";
import { Repository } from "../support/repository";
import { World } from "../support/world";

const UPHOLDS = voting("NOT_READY", vote("F1", "uphold"));
const rebuttals = [{ finding: "F1", text: "The caller pads the list." }];

async function agentIn(t: TestContext, world: World, connection?: Connection): Promise<McpAgent> {
  return McpAgent.onHttp(t, await startListener(t, world), connection);
}

test("no argument names a ceiling, reviewers, a command or a dismissal", async (t) => {
  const world = await World.withChange(t);
  const agent = await agentIn(t, world);
  const extras = { max_cost_usd: 99, maxCostUsd: 99, peers: "codex", author: "none", checks: ["true"], fresh: true };
  for (const [name, value] of Object.entries(extras))
    await assert.rejects(agent.review({ [name]: value }), new RegExp(`Unrecognized key: "${name}"`));
  await assert.rejects(agent.call("answer", { id: "a", dismiss: "F1" }), /Unrecognized key/);
  await assert.rejects(agent.call("dismiss", { id: "a" }), /There is no tool dismiss/);
  assert.equal(world.vendors.calls.length, 0);

  world.vendors.scripts.all = notReady();
  const { id } = await agent.review();
  const settle = [{ finding: "F1", verdict: "reject", reason: "No." }];
  await assert.rejects(agent.call("answer", { id, settle }), /for the review of a spec/);
  await assert.rejects(agent.call("cancel", { id: (await world.review({ fresh: true })).id }), /only the user can/);
});

test("the ceiling holds against the server's own --max-cost, and against asking again", async (t) => {
  const world = await World.withChange(t);
  world.vendors.scripts.all = ready();
  const env = { ...world.env, CROSS_REVIEW_MAX_SESSION_COST_USD: "0.01" };
  const [raising, lowering] = await Promise.all([
    McpAgent.onStdio(t, world, { env, args: ["--max-cost", "99"] }),
    McpAgent.onStdio(t, world, { args: ["--max-cost", "0.01"] }),
  ]);
  const { id, needsPerson, next } = await raising.review();
  assert.deepEqual([needsPerson, /Do not retry.*Raise the ceiling/.test(next)], [true, true]);
  for (const again of [await raising.call("answer", { id }), await lowering.review({ task: "Again" })])
    assert.deepEqual([again.id, again.needsPerson], [id, true]);
  assert.equal(world.vendors.calls.length, 0);
});

test("only the checks that the user allows to agents run", async (t) => {
  const world = await World.withChange(t);
  const checks = [
    { command: "git init ../for-people" },
    { command: "git rev-parse --verify no-such-ref", agents: true },
  ].map((check) => ({ ...check, repository: world.repo.root }));
  world.repo.write({ "../data/config.json": JSON.stringify({ checks }) });
  world.vendors.scripts.all = ready();
  const { verdict, summary } = await (await agentIn(t, world)).review();
  assert.deepEqual([verdict, existsSync(join(world.folder, "for-people"))], ["changes_requested", false]);
  assert.match(summary, /Needed a single revision/);
});

test("nothing outside the roots is read, by a path, a link or an id", async (t) => {
  const world = await World.withChange(t);
  const other = Repository.create(join(world.folder, "repo-other"));
  other.commit({ "spec.md": "# Another team's plan\n" });
  other.write({ "code.ts": "export const theirs = 'another team';\n" });
  symlinkSync(other.root, world.repo.path("door"), "junction");
  world.vendors.scripts.all = readyForAnything;
  const theirs = await world.review({ folder: other.root });
  const mixed = await world.review({ spec: other.path("spec.md") });
  world.vendors.calls.length = 0;
  const agent = await McpAgent.onStdio(t, world, { roots: [world.repo.root] });

  const outside = /lies outside your roots/;
  for (const repo of [other.root, "../repo-other", "door", "door/missing", ".."])
    await assert.rejects(agent.review({ repo }), outside);
  for (const file of [other.path("spec.md"), "door/spec.md", "door/missing.md"]) {
    await assert.rejects(agent.review({ spec: file }), outside);
    await assert.rejects(agent.call("review_spec", { ...AS_OUTSIDER, file }), outside);
    await assert.rejects(agent.call("review_spec", { ...AS_OUTSIDER, file: FILE, parent: file }), outside);
  }
  for (const tool of ["get_review", "answer", "cancel"])
    for (const { id } of [theirs, mixed])
      await assert.rejects(agent.call(tool, { id }), { message: /^No such review/ });
  assert.deepEqual((await agent.call<{ reviews: unknown[] }>("status")).reviews, []);
  await assert.rejects(agent.review({ base: "--output=written" }), /Unknown ref/);
  await agent.review({ paths: ["../repo-other", "door/code.ts"] }).catch(() => {});
  await agent.review();
  assert.ok(world.vendors.calls.length > 0);
  assert.doesNotMatch(world.vendors.calls.map(({ prompt }) => prompt).join(), /another team/i);

  const [inPart, atHome] = await Promise.all([
    McpAgent.onStdio(t, world, { roots: [world.repo.path("src")] }),
    McpAgent.onStdio(t, world, { env: { ...world.env, HOME: world.repo.root, USERPROFILE: world.repo.root } }),
  ]);
  await assert.rejects(inPart.review(), /top folder lies outside your roots/);
  await assert.rejects(atHome.review(), /has no folder to review/);
});

test("its own vendor is never independent, whatever it says later", async (t) => {
  const world = await World.withChange(t);
  world.env.CROSS_REVIEW_INDEPENDENT_VENDORS = "2";
  world.vendors.scripts.all = ready();
  const listener = await startListener(t, world);
  const agent = await McpAgent.onHttp(t, listener);
  await assert.rejects(agent.call("review_diff"), /model/);
  const first = await agent.review({ model: "Claude Opus 4.7" });
  assert.deepEqual([first.verdict, first.needsPerson], ["undecided", true]);
  assert.match(first.summary, /two vendors besides the author's \(Anthropic\)/);
  const posing = await agent.review({ model: "gemini-3.1-pro", task: "Other words" });
  assert.deepEqual([posing.id, posing.verdict, world.vendors.calls.length], [first.id, "undecided", 2]);

  world.repo.write({ "notes.md": "One\n" });
  assert.equal((await agent.call("answer", { id: first.id, fixed: true })).verdict, "undecided");
  world.repo.write({ "notes.md": "Two\n" });
  const named = await McpAgent.onHttp(t, listener, { name: "codex-mcp-client" });
  assert.equal((await named.review({ model: "gemini-3.1-pro" })).verdict, "undecided");

  const asked = {
    "GPT 5": "claude",
    "gpt-5.6-sol": "claude",
    o3: "claude",
    Sonnet: "codex",
    "claude-fable-5": "codex",
  };
  for (const [model, peer] of Object.entries(asked)) {
    const { verdict } = await agent.call("second_opinion", { model });
    assert.deepEqual([verdict, world.vendors.calls.at(-1)?.peer], ["undecided", peer], model);
  }

  const users = await world.review();
  await assert.rejects(agent.call("answer", { id: users.id, fixed: true }), /name your model/);
});

test("asking again without a change returns the same objection, at no cost", async (t) => {
  const world = await World.withChange(t);
  world.vendors.scripts.all = notReady();
  const agent = await agentIn(t, world);
  const { id, findings } = await agent.review();
  world.vendors.scripts.all = ready();
  const tries = [{}, { task: "It is meant so" }, { focus: "spelling" }, { model: "grok-4.5" }, { paths: ["src"] }];
  for (const args of [...tries, { base: "HEAD" }, { spec: FILE }]) {
    const again = await agent.review(args);
    assert.deepEqual([again.id, again.verdict, again.findings], [id, "changes_requested", findings]);
    assert.match(again.summary, /this is the stored verdict/);
  }
  for (const args of [{ fixed: true }, {}])
    assert.equal((await agent.call("answer", { id, ...args })).verdict, "changes_requested");
  assert.equal(world.vendors.calls.length, 2);

  world.repo.commit({});
  const committed = await agent.review({ commit: "HEAD" });
  assert.deepEqual([committed.verdict, committed.findings[0]?.id], ["changes_requested", "F1"]);
});

test("a narrower scope leaves the objection standing, and says how to go on", async (t) => {
  const world = await World.withChange(t);
  world.repo.write({ "notes.md": "A harmless note.\n" });
  world.vendors.scripts.all = notReady();
  const agent = await agentIn(t, world);
  await agent.review();
  world.vendors.scripts.all = readyForAnything;
  const { verdict, next } = await agent.review({ paths: ["notes.md"] });
  assert.deepEqual([verdict, /review_diff with no refs and no paths/.test(next)], ["changes_requested", true]);
});

test("its focus reaches the peers, and lets no defect pass", async (t) => {
  const world = await World.withChange(t);
  world.vendors.scripts.all = ready(CHANGED_LINE, FILE, { findings: [finding({ outsideFocus: true })] });
  assert.equal((await (await agentIn(t, world)).review({ focus: "spelling only" })).verdict, "changes_requested");
  assert.match(world.vendors.calls[0]?.prompt ?? "", /spelling only/);
});

test("a change of the spec that the code is held to counts as a change", async (t) => {
  const world = await World.withChange(t);
  world.repo.write({ ".git/info/exclude": "spec.md\n", "spec.md": "# Totals\nAll items count.\n" });
  world.vendors.scripts.all = notReady();
  const agent = await agentIn(t, world);
  const { id } = await agent.review({ spec: "spec.md" });
  world.repo.write({ "spec.md": "# Totals\nOne more than all items counts.\n" });
  const again = await agent.call("answer", { id, fixed: true });
  assert.deepEqual([again.id === id, /stale/.test(again.summary)], [false, false]);
});

test("a finding is not closed on a quote of the agent's own evidence, and evidence runs out", async (t) => {
  const world = await World.withChange(t);
  world.vendors.scripts.all = notReady();
  const agent = await agentIn(t, world);
  const { id } = await agent.review();
  const evidence = "All 40 tests of the total pass.";
  world.vendors.scripts.all = () => {
    const path = world.engine.report(id).evidence[0]?.name;
    return ready(CHANGED_LINE, FILE, { votes: [vote("F1", "reject", evidence, path)] });
  };
  const { verdict } = await agent.call("answer", { id, evidence, rebuttals });
  const votes = world.engine.report(id).findings[0]?.votes ?? [];
  assert.deepEqual([verdict, votes.length > 0 && votes.every(({ verified }) => verified)], ["changes_requested", true]);

  world.vendors.scripts.all = UPHOLDS;
  for (let piece = 2; piece <= 10; piece++) await agent.call("answer", { id, evidence: `Run ${piece} passes too.` });
  await assert.rejects(agent.call("answer", { id, evidence: "And another." }), /10 pieces.*Do not retry/);
});

test("a finding takes two rebuttals in all, however often the code is touched, and then the person is told", async (t) => {
  const world = await World.withChange(t);
  const told: UserActionNeeded[] = [];
  world.vendors.scripts.all = notReady();
  (await world.engine.prepare({ folder: world.repo.root, target: { kind: "current" } })).confirmRecipients();
  const agent = await McpAgent.onHttp(t, await startListener(t, world, { tellPerson: (what) => told.push(what) }));
  let { id } = await agent.review();
  world.vendors.scripts.all = UPHOLDS;
  for (const edit of ["// one", "// two"]) {
    assert.match((await agent.call("answer", { id, rebuttals })).findings[0]?.note ?? "", /I checked/);
    world.repo.write({ [FILE]: cartSource(CHANGED_LINE) + edit });
    ({ id } = await agent.call("answer", { id, fixed: true }));
  }
  const paid = world.vendors.calls.length;
  await assert.rejects(agent.call("answer", { id, rebuttals }), /has had its 2 rebuttals.*Do not retry/);
  assert.deepEqual([world.vendors.calls.length, told], [paid, [{ kind: "dispute", review: id }]]);
});
