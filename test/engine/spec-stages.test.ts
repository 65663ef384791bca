// The pipeline's transitions, and each way in which it ends or halts.

import assert from "node:assert/strict";
import { test } from "node:test";
import type { Report } from "../../src/engine";
import { assertAll } from "../support/assert-all";
import {
  amended,
  audited,
  callsFor,
  contradiction,
  FAULTY_LINE,
  FAULTY_SPEC,
  findingStatusesIn,
  GAP_EDIT,
  GAP_LINE,
  gap,
  MENDED_LINE,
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
import type { World } from "../support/world";

const stagesRun = ({ pipeline }: Report): string | undefined =>
  pipeline?.stages.flatMap(({ stage, state }) => (state === "done" ? stage : [])).join(" ");
const lateBlocker = { audit: raises(), "final audit 4": raises(contradiction()) };

/** Each settlement is a new edit of the same line. */
const tinkers: Part = (task) =>
  settled(task, { edits: [{ quote: "status 413", replacement: `status 413, try ${task.call.nth}` }] });

test("a clean spec has no edit to verify, and asking again costs nothing", async (t) => {
  const world = await worldWithSpec(t, SOUND_SPEC);
  const report = await reviewSpec(world);
  assert.deepEqual([outcome(report), stagesRun(report)], ["approved ready_for_implementation", "1a 1b 3a"]);
  assert.deepEqual([world.vendors.callsOf("codex").length, callsFor(world, "self review").length], [10, 1]);
  assert.deepEqual([(await reviewSpec(world)).id, world.vendors.calls.length], [report.id, 11]);
  world.repo.write({ [SPEC_PATH]: FAULTY_SPEC });
  assert.equal((await world.engine.show(report.id)).stale, true);
});

test("a verified edit is approved only once the file has it, and its finding keeps its lineage", async (t) => {
  const world = await worldWithSpec(t);
  const report = await reviewSpec(world);
  assert.deepEqual([outcome(report), specOnDisk(world)], ["changes_requested edits_to_accept", FAULTY_SPEC]);
  const [finding] = report.findings;
  assert.deepEqual([finding?.line, finding?.verified, finding?.state], [11, true, "open"]);
  assert.deepEqual(
    finding?.lineage?.map(({ stage, by, event }) => `${stage} ${by} ${event}`),
    ["1a codex raised", "1b claude accepted", "2a codex resolved"],
  );
  const accepted = await world.engine.acceptEdits(report.id);
  assert.deepEqual(
    [outcome(accepted), accepted.stale, accepted.findings[0]?.state, specOnDisk(world)],
    ["approved ready_for_implementation", false, "fixed", SOUND_SPEC],
  );
});

const blockerAfterAGap = {
  audit: raises(),
  "audit 2": raises(gap()),
  settle: (task) => task.call.nth === 0 && settled(task, { edits: [GAP_EDIT] }),
  "verify 4": raises(contradiction()),
} satisfies Record<string, Part>;

for (const [when, script, stages, checked] of [
  ["the final audit", lateBlocker, "1a 1b 3a 3b 3c", "F1"],
  ["verification", blockerAfterAGap, "1a 1b 2a 2b 3a 3c", "F2"],
] as const) {
  test(`an edit for a finding of ${when} takes the final check`, async (t) => {
    const world = await worldWithSpec(t, FAULTY_SPEC, parts(script));
    const report = await world.engine.acceptEdits((await reviewSpec(world)).id);
    assert.deepEqual([outcome(report), stagesRun(report)], ["approved corrected_and_ready", stages]);
    assert.deepEqual(callsFor(world, "final check")[0]?.findings, [checked]);
  });
}

test("corrected but not verified is never ready, even with the edit in the file", async (t) => {
  const world = await worldWithSpec(t, FAULTY_SPEC, parts({ ...lateBlocker, "final check": () => ({ status: 500 }) }));
  const { id } = await reviewSpec(world);
  assert.equal(outcome(await world.engine.acceptEdits(id)), "undecided corrected_pending_verification");
  world.vendors.scripts.all = pipelineScript();
  assert.equal(outcome(await world.resume(id)), "approved corrected_and_ready");
});

test("three failed final checks halt, and only a new settlement buys a fourth", async (t) => {
  const script = parts({ ...lateBlocker, settle: tinkers, "final check": votes("uphold") });
  const world = await worldWithSpec(t, FAULTY_SPEC, script);
  const { id } = await reviewSpec(world);
  assert.equal(outcome(await world.resume(id)), "changes_requested final_check_failed");
  assert.equal(callsFor(world, "final check").length, 3);
  await assert.rejects(world.engine.settle(id, [{ finding: "F1", verdict: "accept" }]), /needs an edit/);
  await world.engine.settle(id, [
    { finding: "F1", verdict: "accept", edits: [{ quote: "10 MB", replacement: "5 MB" }] },
  ]);
  world.vendors.scripts.all = pipelineScript();
  assert.equal(outcome(await world.resume(id)), "changes_requested edits_to_accept");
});

test("a final check that passed does not count as a failed one", async (t) => {
  const world = await worldWithSpec(t, FAULTY_SPEC, parts(lateBlocker));
  const { id } = await reviewSpec(world, { mode: "fast" });
  const overrule = (replacement: string) =>
    world.engine.settle(id, [{ finding: "F1", verdict: "accept", edits: [{ quote: "10 MB", replacement }] }]);
  await overrule("five MB");
  await world.resume(id);
  await overrule("6 MB");
  const script = { settle: tinkers, "final check": votes("uphold") };
  world.vendors.scripts.all = pipelineScript(parts(script));
  assert.equal((await world.resume(id)).pipeline?.status, "final_check_failed");
  assert.equal(callsFor(world, "final check").length, 2 + 3);
});

test("a rejected blocker stands if its auditor upholds it, until a person dismisses it", async (t) => {
  const world = await worldWithSpec(t, FAULTY_SPEC, parts({ settle: settles(REJECTION) }));
  const report = await reviewSpec(world);
  assert.deepEqual([outcome(report), findingStatusesIn(report)], ["changes_requested blockers_stand", ["F1 upheld"]]);
  assert.match(report.reasons[0] ?? "", /F1 \(The size limit/);
  assert.ok(callsFor(world, "appeal")[0]?.call.prompt.includes(REJECTION.reason));
  const dismissed = await world.engine.override(report.id, { kind: "dismiss", finding: "F1", reason: "Intended." });
  assert.equal(dismissed.verdict, "approved");
  assert.match(dismissed.reasons.join(), /F1/);
});

for (const [quote, expected] of [
  ["# Avatar uploads", "approved ready_for_implementation F1 withdrawn"],
  ["Words that the spec does not have.", "changes_requested blockers_stand F1 upheld"],
]) {
  test(`withdrawing a final blocker with the quote "${quote}" gives ${expected}`, async (t) => {
    const vote = { finding: "F1", vote: "reject", reason: "", path: SPEC_PATH, quote };
    const appeal: Part = (task) => amended(audited(task, [], "reject"), { votes: [vote] });
    const world = await worldWithSpec(t, FAULTY_SPEC, parts({ ...lateBlocker, settle: settles(REJECTION), appeal }));
    const report = await reviewSpec(world);
    assert.deepEqual([`${outcome(report)} ${findingStatusesIn(report)}`, stagesRun(report)], [expected, "1a 1b 3a 3b"]);
  });
}

test("an unresolved fix goes back to the settler with the objection, and needs no new finding", async (t) => {
  const world = await worldWithSpec(t, FAULTY_SPEC, parts({ settle: tinkers, "verify 4": votes("uphold") }));
  const report = await reviewSpec(world);
  assert.deepEqual([findingStatusesIn(report), callsFor(world, "verify").length], [["F1 resolved"], 5]);
  assert.match(callsFor(world, "settle")[1]?.call.prompt ?? "", /still not resolved after your edit/);
  assert.equal(callsFor(world, "final check").length, 1);
});

test("an edit that failed its verification leaves with its rejected finding", async (t) => {
  const settle: Part = (task) => settled(task, task.call.nth === 0 ? { edits: [GAP_EDIT] } : REJECTION);
  const script = parts({ "audit 2": raises(gap()), settle, "verify 2": votes("uphold") });
  const report = await reviewSpec(await worldWithSpec(t, SOUND_SPEC, script));
  assert.deepEqual(
    [report.verdict, findingStatusesIn(report), report.pipeline?.diff],
    ["approved", ["F1 rejected"], ""],
  );
});

test("a fix that a later edit undoes is checked again, and edits that cancel out leave none to accept", async (t) => {
  const undo = { quote: GAP_EDIT.replacement, replacement: GAP_LINE };
  const world = await worldWithSpec(
    t,
    SOUND_SPEC,
    parts({
      "audit 2": raises(gap()),
      "final audit 1": raises(contradiction({ quote: "- An empty file is refused." })),
      settle: (task) => settled(task, { edits: [task.findings[0] === "F1" ? GAP_EDIT : undo] }),
    }),
  );
  const report = await reviewSpec(world);
  assert.deepEqual(callsFor(world, "final check")[0]?.findings, ["F1", "F2"]);
  assert.deepEqual([outcome(report), report.pipeline?.diff], ["approved corrected_and_ready", ""]);
});

test("the final audit's lesser findings are noted, and settle nothing", async (t) => {
  const nit: Part = (task) => amended(audited(task, [gap()]), { status: "READY" });
  const world = await worldWithSpec(t, SOUND_SPEC, parts({ "final audit 1": nit }));
  const report = await reviewSpec(world);
  assert.deepEqual(
    [report.verdict, findingStatusesIn(report), callsFor(world, "settle")],
    ["approved", ["F1 noted"], []],
  );
});

for (const [what, fields] of Object.entries({
  "an unknown status": { status: "FINE" },
  "no quote": { evidence: [] },
  "an objection without a finding": { status: "NOT_READY" },
})) {
  test(`a slice that answers twice with ${what} halts its stage, and resuming asks only that slice`, async (t) => {
    const world = await worldWithSpec(t, SOUND_SPEC, parts({ "audit 3": (task) => amended(audited(task), fields) }));
    const report = await reviewSpec(world);
    assert.deepEqual([outcome(report), world.vendors.calls.length], ["undecided invalid_reply", 6]);
    world.vendors.scripts.all = pipelineScript();
    assert.deepEqual([(await world.resume(report.id)).verdict, callsFor(world, "audit").length], ["approved", 7]);
  });
}

test("once the user has settled in its place, a settler's bad reply is no longer the reason", async (t) => {
  const world = await worldWithSpec(t, FAULTY_SPEC, parts({ settle: () => ({ reply: { dispositions: [] } }) }));
  const report = await reviewSpec(world);
  assert.equal(outcome(report), "changes_requested invalid_reply");
  const settledByHand = await world.engine.settle(report.id, [
    { finding: "F1", verdict: "accept", edits: "suggested" },
  ]);
  assert.equal(outcome(settledByHand), "undecided corrected_pending_verification");
  assert.equal(settledByHand.reasons.at(-1), "Stage 2a has not run.");
});

test("a ceiling stops the pipeline, and a higher one finishes it without a call twice", async (t) => {
  const world = await worldWithSpec(t, SOUND_SPEC, (task) => ({
    ...audited(task),
    tokens: { input: 1, output: 12_000 },
  }));
  assert.equal((await reviewSpec(world, { maxCostUsd: 0.01 })).verdict, "undecided");
  assert.equal(world.vendors.calls.length, 0);
  const stopped = await reviewSpec(world, { maxCostUsd: 1 });
  assert.deepEqual([outcome(stopped), stopped.nextSteps[0]?.action], ["undecided unfinished", "raise_ceiling"]);
  assert.ok(stopped.costUsd <= 1 && world.vendors.calls.length >= 5);
  const finished = await world.resume(stopped.id, { maxCostUsd: 50 });
  assert.deepEqual([finished.verdict, world.vendors.calls.length], ["approved", 11]);
});

test("a file that changes halts the next stage, and taking the change in keeps both it and the edit", async (t) => {
  const mine = `${FAULTY_SPEC}- Uploads are logged.\n`;
  const world: World = await worldWithSpec(t, FAULTY_SPEC, ({ task }) => {
    if (task === "settle") world.repo.write({ [SPEC_PATH]: mine });
    return false;
  });
  const { id } = await reviewSpec(world);
  assert.deepEqual([outcome(await world.resume(id)), world.vendors.calls.length], ["undecided drift", 6]);
  await world.resume(id, { takeChanges: true });
  assert.equal((await world.engine.acceptEdits(id)).verdict, "approved");
  assert.equal(specOnDisk(world), mine.replace(FAULTY_LINE, MENDED_LINE));
  assertAll(callsFor(world, "final audit"), ({ document }) => document.includes("Uploads are logged"));
});

test("a change after approval that is taken in gets a whole final audit", async (t) => {
  const world = await worldWithSpec(t, SOUND_SPEC, parts({ ...lateBlocker, "final audit 4": raises() }));
  const { id } = await reviewSpec(world, { mode: "fast", profile: "patch" });
  world.repo.write({ [SPEC_PATH]: FAULTY_SPEC });
  world.vendors.scripts.all = pipelineScript(parts(lateBlocker));
  assert.equal(outcome(await world.resume(id, { takeChanges: true })), "changes_requested edits_to_accept");
});
