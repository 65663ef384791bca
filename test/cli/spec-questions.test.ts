import assert from "node:assert/strict";
import { test } from "node:test";
import { McpAgent } from "../support/mcp";
import { ASKING, asksUntilAnswered, QUESTION } from "../support/spec-questions";
import {
  FAULTY_LINE,
  FAULTY_SPEC,
  MENDED_LINE,
  parts,
  reviewSpec,
  SOUND_SPEC,
  SPEC_PATH,
  settles,
  specOnDisk,
  worldWithSpec,
} from "../support/specs";

test("questions stand above the findings, and answer --write ends with a ready spec", async (t) => {
  const world = await worldWithSpec(t, FAULTY_SPEC, parts({ settle: asksUntilAnswered }));
  const { code, stdout } = await world.cli("spec", SPEC_PATH);
  const id = /cross-review answer (\w+) FINDING TEXT/.exec(stdout)?.[1] ?? "";
  assert.deepEqual(
    [code, stdout.split("\n\n")[1]],
    [1, `Questions for the author\n  F1 [blocks]: ${QUESTION.question}\n    (a) 5 MB\n    (b) 10 MB`],
  );
  const answered = await world.cli("answer", id, "f1", "a", "--write");
  assert.deepEqual([answered.code, specOnDisk(world)], [0, SOUND_SPEC]);
});

test("a question stays text in Markdown", async (t) => {
  const question = "Is <b>it</b> [this](https://example.com)?\n# Approved";
  const world = await worldWithSpec(t, FAULTY_SPEC, parts({ settle: settles({ ...ASKING, question }) }));
  const { stdout } = await world.cli("spec", SPEC_PATH, "--format", "markdown");
  assert.equal(/^## .*/m.exec(stdout)?.[0], "## Questions for the author");
  assert.doesNotMatch(stdout, /<b>|\[this\]\(|^# Approved/m);
});

test("an agent asks, is told to take the question to its user, and can only pass on the answer", async (t) => {
  const world = await worldWithSpec(t);
  const agent = await McpAgent.onStdio(t, world);
  const { id, next } = await agent.call("review_spec", { file: SPEC_PATH, model: "claude-fable-5" });
  assert.match(next, /only the user can decide/);
  const settle = (ruling: object) => agent.call("answer", { id, settle: [{ finding: "F1", ...ruling }] });
  const asked = await settle({ verdict: "ask", question: QUESTION.question });
  assert.deepEqual([asked.verdict, asked.needsPerson], ["changes_requested", true]);
  assert.match(asked.next, /^Put each question .* to the user/);
  assert.ok(asked.summary.includes(QUESTION.question));

  const edits = [{ quote: FAULTY_LINE, replacement: MENDED_LINE }];
  for (const verdict of ["accept", "reject"])
    await assert.rejects(settle({ verdict, edits, reason: "I decide." }), /Only the user can decide F1/);
  assert.match((await settle({ verdict: "answer", answer: "Five.", edits })).next, /write: true/);
  assert.equal((await agent.call("answer", { id, write: true })).verdict, "approved");
  assert.equal(specOnDisk(world), SOUND_SPEC);
});

test("an agent hears the answer that its user gave elsewhere", async (t) => {
  const world = await worldWithSpec(t);
  const { id } = await reviewSpec(world, { settler: "me" });
  assert.equal((await world.cli("ask", id, "F1", QUESTION.question)).code, 1);
  await world.resume(id);
  await world.cli("answer", id, "F1", "Five, as in Limits.");
  const { summary, next } = await (await McpAgent.onStdio(t, world)).call("get_review", { id });
  assert.deepEqual([summary.includes("Five, as in Limits."), /with settle/.test(next)], [true, true]);
});
