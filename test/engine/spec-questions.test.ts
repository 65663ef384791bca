import assert from "node:assert/strict";
import { test } from "node:test";
import type { Report, Ruling } from "../../src/engine";
import { ASKING, asksUntilAnswered, QUESTION } from "../support/spec-questions";
import {
  audited,
  callsFor,
  contradiction,
  FAULTY_LINE,
  FAULTY_SPEC,
  findingStatusesIn,
  GAP_EDIT,
  gap,
  outcome,
  type Part,
  parts,
  pipelineScript,
  REJECTION,
  raises,
  reviewSpec,
  SOUND_SPEC,
  SPEC_PATH,
  settled,
  settles,
  specOnDisk,
  votes,
  worldWithSpec,
} from "../support/specs";
import { keyOf } from "../support/vendors";
import type { World } from "../support/world";

const answer = ({ engine }: World, id: string, words: string, finding = "F1"): Promise<Report> =>
  engine.settle(id, [{ finding, verdict: "answer", answer: words }]);

test("a question on a blocker keeps the spec from being ready, until its answer is a verified edit", async (t) => {
  const world = await worldWithSpec(t, FAULTY_SPEC, parts({ settle: asksUntilAnswered }));
  const asked = await reviewSpec(world);
  assert.deepEqual([outcome(asked), asked.pipeline?.diff], ["changes_requested questions_open", ""]);
  assert.deepEqual(asked.pipeline?.questions, [
    { finding: "F1", alsoFor: [], blocking: true, askedBy: "claude", answer: null, ...QUESTION },
  ]);
  assert.ok(callsFor(world, "final audit").every(({ call }) => call.prompt.includes(QUESTION.question)));

  const paid = world.vendors.calls.length;
  assert.equal(outcome(await reviewSpec(world)), "changes_requested questions_open");
  assert.equal(outcome(await world.resume(asked.id)), "changes_requested questions_open");
  assert.equal(outcome(await answer(world, asked.id, " (A) ")), "changes_requested unfinished");
  assert.equal(outcome(await world.resume(asked.id)), "changes_requested edits_to_accept");
  assert.deepEqual(
    world.vendors.calls.slice(paid).map(({ peer, prompt }) => `${peer} ${prompt.includes('answer: "5 MB"')}`),
    ["claude true", "codex true"],
  );
  const ready = await world.engine.acceptEdits(asked.id);
  assert.deepEqual([outcome(ready), specOnDisk(world)], ["approved corrected_and_ready", SOUND_SPEC]);
  assert.deepEqual(
    ready.findings[0]?.lineage?.map(({ event }) => event),
    ["raised", "asked", "answered", "accepted", "resolved"],
  );
});

test("a question on a lesser finding leaves the spec approved, and answering it reopens the review", async (t) => {
  const world = await worldWithSpec(t, SOUND_SPEC, parts({ "audit 2": raises(gap()), settle: settles(ASKING) }));
  const report = await reviewSpec(world);
  assert.deepEqual([report.verdict, report.nextSteps.map(({ action }) => action)], ["approved", ["answer"]]);
  assert.equal((await answer(world, report.id, "Refuse it.")).verdict, "undecided");
});

test("an answer is not rejected by the settler, nor taken for fixed without its auditor", async (t) => {
  const world = await worldWithSpec(t, FAULTY_SPEC, parts({ settle: settles(ASKING) }));
  const { id } = await reviewSpec(world);
  await answer(world, id, "5 MB");
  world.vendors.scripts.all = pipelineScript(parts({ settle: settles(REJECTION) }));
  assert.equal(outcome(await world.resume(id)), "changes_requested invalid_reply");
  assert.match(world.vendors.calls.at(-1)?.texts.at(-1) ?? "", /the author has answered it/);

  // The edit that failed its check goes when the settler asks anew.
  const asksAgain: Part = (task) => settled(task, task.document.includes(FAULTY_LINE) ? {} : ASKING);
  world.vendors.scripts.all = pipelineScript(parts({ settle: asksAgain, "final check": votes("uphold") }));
  const report = await world.resume(id);
  assert.deepEqual([outcome(report), report.pipeline?.diff], ["changes_requested questions_open", ""]);
});

test("findings that hang on one decision are one question, and a changed answer takes back the first's edit", async (t) => {
  const script = parts({ "audit 2": raises(gap()), settle: asksUntilAnswered });
  const world = await worldWithSpec(t, FAULTY_SPEC, script);
  const { id, pipeline } = await reviewSpec(world);
  const [{ finding = "", alsoFor = [], blocking = false } = {}, ...others] = pipeline?.questions ?? [];
  assert.deepEqual([alsoFor.length, blocking, others], [1, true, []]);
  assert.deepEqual(findingStatusesIn(await answer(world, id, "a", alsoFor[0])), ["F1 answered", "F2 answered"]);
  assert.equal(outcome(await world.resume(id)), "changes_requested edits_to_accept");
  const changed = await answer(world, id, "b", finding);
  assert.deepEqual([changed.pipeline?.diff, changed.pipeline?.questions.map((one) => one.answer)], ["", ["10 MB"]]);
});

test("the other edits can be written while a question is open, and the answer builds on them", async (t) => {
  const settle: Part = (task) => {
    const dispositions = task.findings.map((finding) => ({
      finding,
      ...(task.call.prompt.includes(`${finding} (high`) ? ASKING : { verdict: "accept", edits: [GAP_EDIT] }),
    }));
    return task.call.nth === 0 && { reply: { dispositions } };
  };
  const world = await worldWithSpec(t, FAULTY_SPEC, parts({ "audit 2": raises(gap()), settle }));
  const { id, pipeline } = await reviewSpec(world);
  assert.equal(outcome(await world.engine.acceptEdits(id)), "changes_requested questions_open");
  await answer(world, id, "a", pipeline?.questions[0]?.finding);
  await world.resume(id);
  assert.equal((await world.engine.acceptEdits(id)).verdict, "approved");
  assert.equal(specOnDisk(world), SOUND_SPEC.replace(GAP_EDIT.quote, GAP_EDIT.replacement));
});

test("a question that is answered in the file goes back to the settler, and a fresh run does not shake one off", async (t) => {
  const world = await worldWithSpec(t, FAULTY_SPEC, parts({ settle: settles(ASKING) }));
  await reviewSpec(world);
  world.vendors.scripts.all = pipelineScript(parts({ audit: raises(), settle: settles(ASKING) }));
  const fresh = await reviewSpec(world, { fresh: true });
  assert.equal(outcome(fresh), "changes_requested questions_open");

  world.repo.write({ [SPEC_PATH]: SOUND_SPEC });
  world.vendors.scripts.all = pipelineScript(parts({ settle: settles({ edits: [] }) }));
  const report = await world.resume(fresh.id, { takeChanges: true });
  assert.deepEqual([report.verdict, findingStatusesIn(report)], ["approved", ["F1 resolved"]]);
});

test("a later audit that finds the same defect graver makes its question block", async (t) => {
  const script = parts({
    "audit 4": (task) => audited(task, [contradiction({ severity: "medium" })]),
    "final audit 4": raises(contradiction()),
    settle: settles(ASKING),
  });
  const report = await reviewSpec(await worldWithSpec(t, FAULTY_SPEC, script));
  assert.deepEqual([outcome(report), findingStatusesIn(report)], ["changes_requested questions_open", ["F1 asked"]]);
});

test("bad answers change nothing, a secret in one is masked, and a dismissal closes the question", async (t) => {
  const world = await worldWithSpec(t, FAULTY_SPEC, parts({ settle: settles(ASKING) }));
  const { id } = await reviewSpec(world);
  await assert.rejects(answer(world, id, " \n"), /F1: the answer is empty/);
  await assert.rejects(answer(world, id, "x".repeat(2001)), /over the limit/);
  await answer(world, id, `Use ${keyOf("codex")}.`);
  assert.ok(!world.storedBytes().includes(keyOf("codex")));
  const dismissal: Ruling = { finding: "F1", verdict: "reject", reason: "Both sizes are meant." };
  const report = await world.engine.settle(id, [dismissal]);
  assert.deepEqual([report.verdict, report.pipeline?.questions], ["approved", []]);

  world.vendors.scripts.all = pipelineScript();
  world.repo.write({ [SPEC_PATH]: FAULTY_SPEC.replace(FAULTY_LINE, `${FAULTY_LINE} `) });
  await assert.rejects(answer(world, (await reviewSpec(world)).id, "a"), /F1 has no question to answer/);
});
