// What an agent is told to do next, and that doing it works. All replies are scripted.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { type TestContext, test } from "node:test";
import type { Host, UserActionNeeded } from "../../src/engine";
import { AS_OUTSIDER, McpAgent, startListener } from "../support/mcp";
import { asking, CHANGED_LINE, FILE, finding, notReady, ready, readyForAnything, vote } from "../support/replies";
import { numberedLines } from "../support/repository";
import { FAULTY_LINE, FAULTY_SPEC, MENDED_LINE, SOUND_SPEC, SPEC_PATH, worldWithSpec } from "../support/specs";
import { keyOf } from "../support/vendors";
import { World } from "../support/world";

async function agentIn(t: TestContext, world: World, host?: Partial<Host>): Promise<McpAgent> {
  return McpAgent.onHttp(t, await startListener(t, world, host));
}

test("nothing is sent without a ceiling, or in an editor without consent, and the person is told", async (t) => {
  const world = await World.withChange(t);
  world.vendors.scripts.all = ready();
  world.env.CROSS_REVIEW_MAX_SESSION_COST_USD = undefined;
  const told: UserActionNeeded[] = [];
  const agent = await agentIn(t, world, { tellPerson: (needed) => told.push(needed) });
  await assert.rejects(agent.review(), /No cost ceiling is set.*Do not retry/);
  world.engine.saveCeiling("review", 20);
  await assert.rejects(agent.review(), /not yet agreed in the editor to send code to OpenAI.*Do not retry/);
  const [, consent] = told;
  assert.ok(consent?.kind === "questions" && world.vendors.calls.length === 0);
  (await consent.prepare()).confirmRecipients();
  assert.equal((await agent.review()).verdict, "approved");
});

test("a refused key needs a person at once, and a failing peer after one more try", async (t) => {
  const world = await World.withChange(t);
  const agent = await agentIn(t, world);
  const body = { error: { message: `Bad key ${keyOf("claude")}` } };
  world.vendors.scripts = { codex: ready(), claude: { status: 401, body } };
  const refused = await agent.review();
  assert.deepEqual([refused.verdict, refused.needsPerson], ["undecided", true]);
  assert.ok(!JSON.stringify([refused, await agent.call("status")]).includes(keyOf("claude")));

  world.repo.write({ "notes.md": "More.\n" });
  world.vendors.scripts.claude = { reply: "Not JSON." };
  const failed = await agent.review();
  assert.deepEqual([failed.needsPerson, /with this id alone/.test(failed.next)], [false, true]);
  const again = await agent.call("answer", { id: failed.id });
  assert.deepEqual([again.verdict, again.needsPerson], ["undecided", true]);
});

test("an ask is answered with evidence, and a rebuttal can convince", async (t) => {
  const world = await World.withChange(t);
  const agent = await agentIn(t, world);
  world.vendors.scripts = { codex: ready(), claude: [asking(["other", "the test log"]), notReady()] };
  const { id, summary, next } = await agent.review();
  assert.match(`${summary} ${next}`, /the test log \(A1\)[\s\S]*ask's id and evidence/);
  assert.equal((await agent.call("answer", { id, ask: "A1", evidence: "3 passed" })).verdict, "changes_requested");
  assert.match(world.vendors.callsOf("claude")[1]?.prompt ?? "", /3 passed/);

  world.vendors.scripts.claude = ready(CHANGED_LINE, FILE, { votes: [vote("F1", "reject")] });
  const rebuttals = [{ finding: "F1", text: "The caller pads the list." }];
  assert.equal((await agent.call("answer", { id, rebuttals })).verdict, "approved");
  const { reviews } = await agent.call<{ reviews: { id: string }[] }>("status");
  assert.equal(reviews[0]?.id, id);
});

test("many long findings come in pages, and an empty diff or a silent peer says so", async (t) => {
  const world = await World.empty(t);
  world.repo.commit({});
  const agent = await agentIn(t, world);
  for (const tool of ["review_diff", "second_opinion"])
    assert.match((await agent.call(tool, AS_OUTSIDER)).next, /nothing to review/);

  const lines = numberedLines(12);
  world.repo.write({ [FILE]: lines.join("\n\n\n\n\n\n\n\n\n\n") });
  const findings = lines.map((quote, n) => finding({ quote, title: `Fault ${n}`, detail: `word${n} `.repeat(900) }));
  world.vendors.scripts = { codex: notReady(...findings), claude: readyForAnything };
  const first = await agent.review();
  const rest = await agent.call("get_review", { id: first.id, skip: 10 });
  assert.deepEqual([first.findings.length, first.more, rest.findings.length, rest.more], [10, 2, 2, 0]);
  assert.ok(JSON.stringify(first).length < 11_000);

  world.vendors.scripts.codex = { ...ready(), ending: "refusal" };
  assert.doesNotMatch((await agent.call("second_opinion", AS_OUTSIDER)).next, /This is advice/);
});

test("the agent settles its spec's findings, another vendor verifies them, and the file changes only when asked", async (t) => {
  const world = await worldWithSpec(t);
  const agent = await agentIn(t, world);
  const spec = (): string => readFileSync(world.repo.path(SPEC_PATH), "utf8");
  const { id, findings, next } = await agent.call("review_spec", { file: SPEC_PATH, model: "claude-fable-5" });
  assert.deepEqual([findings.map(({ quote }) => quote), /with settle/.test(next)], [[FAULTY_LINE], true]);
  const paid = world.vendors.calls.length;
  const posing = await agent.call("review_spec", { file: SPEC_PATH, model: "grok-4.5" });
  assert.deepEqual([posing.id, world.vendors.calls.length], [id, paid]);

  const settle = [{ finding: "F1", verdict: "accept", edits: [{ quote: FAULTY_LINE, replacement: MENDED_LINE }] }];
  const verified = await agent.call("answer", { id, settle });
  assert.deepEqual(
    [verified.verdict, /write: true/.test(verified.next), spec()],
    ["changes_requested", true, FAULTY_SPEC],
  );
  assert.deepEqual([(await agent.call("answer", { id, write: true })).verdict, spec()], ["approved", SOUND_SPEC]);
  assert.equal(world.vendors.callsOf("claude").length, 0);

  world.repo.write({ [SPEC_PATH]: `${SOUND_SPEC}\nUploads are kept for a year.\n` });
  const stale = await agent.call("get_review", { id });
  assert.deepEqual([stale.verdict, /fixed: true/.test(stale.next)], ["undecided", true]);
  const before = world.vendors.calls.length;
  assert.equal((await agent.call("answer", { id, fixed: true })).verdict, "approved");
  assert.match(world.vendors.calls[before]?.prompt ?? "", /kept for a year/);
});

test("a blocker that the agent rejects goes to the auditor, once, and stands", async (t) => {
  const world = await worldWithSpec(t);
  const agent = await agentIn(t, world);
  const call = { file: SPEC_PATH, model: "claude-fable-5" };
  const { id } = await agent.call("review_spec", call);
  const settle = [{ finding: "F1", verdict: "reject", reason: "Both sizes are meant." }];
  const { verdict, next } = await agent.call("answer", { id, settle });
  assert.deepEqual([verdict, /stands by a blocker/.test(next)], ["changes_requested", true]);
  const paid = world.vendors.calls.length;
  await assert.rejects(agent.call("answer", { id, settle }), /F1 is upheld already/);
  for (const args of [{}, { mode: "fast" }, { profile: "patch" }]) {
    const again = await agent.call("review_spec", { ...call, ...args });
    assert.deepEqual([again.verdict, world.vendors.calls.length], ["changes_requested", paid]);
  }
});
