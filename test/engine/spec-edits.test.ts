// Settling by hand, and what reaches the user's file.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import type { Ruling } from "../../src/engine";
import {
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
  specRequest,
  worldWithSpec,
} from "../support/specs";

const FAST = { mode: "fast", profile: "patch" };
const SECRET = `a1${createHash("sha256").update("spec").digest("hex").slice(0, 18)}`;
const WITH_SECRET = `${FAULTY_SPEC}\nConnect with ${"password"} = "${SECRET}" for now.\n`;
const accepting = (quote: string, replacement: string, finding = "F1"): Ruling[] => [
  { finding, verdict: "accept", edits: [{ quote, replacement }] },
];

test("an edit that cannot be trusted is refused, and changes nothing", async (t) => {
  const world = await worldWithSpec(t, `${WITH_SECRET}Done 🎉\n`);
  const { id } = await reviewSpec(world, { settler: "me" });
  for (const [quote, replacement, why] of [
    ["A file over 11 MB", "A file", /not in the document/],
    ["is refused with", "gets", /more than once/],
    ["", "A file", /needs a quote/],
    [FAULTY_LINE, FAULTY_LINE, /changes nothing/],
    ["10 MB", "10 MB is refused", /has that edit already/],
    ["10 MB", "TBD", /placeholder/],
    ["10 MB", "<limit>", /placeholder/],
    [FAULTY_LINE, "[rest of the section unchanged]", /placeholder/],
    [FAULTY_LINE, "A file.\n...", /placeholder/],
    ["10 MB", "5\u001b[2J MB", /control character/],
    ["Done \ud83c", "Done ", /half a character/],
    ['ked]" for now', "forever", /masked secret/],
    ["10 MB", "[masked]", /masked secret/],
    ["10 MB", `5 MB, ask ${SECRET}`, /holds a secret/],
    ["10 MB", "big ".repeat(80_000), /too large/],
  ] as const)
    await assert.rejects(world.engine.settle(id, accepting(quote, replacement)), why, quote);
  assert.deepEqual(findingStatusesIn(world.engine.report(id)), ["F1 unsettled"]);
});

test("an edit may keep a placeholder that the text has, and may not add another", async (t) => {
  const world = await worldWithSpec(t, `${FAULTY_SPEC}Owner: TBD.\n`);
  const { id } = await reviewSpec(world, { settler: "me" });
  await assert.rejects(world.engine.settle(id, accepting("Owner: TBD", "Owner: TBD or TBD")), /placeholder/);
  assert.deepEqual(findingStatusesIn(await world.engine.settle(id, accepting("Owner: TBD", "Team: TBD"))), [
    "F1 edited",
  ]);
});

test("a settler is told why its edit was refused, and may mend it once", async (t) => {
  const edits = [{ quote: "10 MB", replacement: "TODO" }];
  const world = await worldWithSpec(
    t,
    FAULTY_SPEC,
    parts({ settle: (task) => settled(task, task.replies ? {} : { edits }) }),
  );
  assert.deepEqual(findingStatusesIn(await reviewSpec(world, FAST)), ["F1 resolved"]);
  assert.match(callsFor(world, "settle")[1]?.call.texts.at(-1) ?? "", /placeholder "TODO"/);
});

test("a secret in a spec is never sent or stored, and stays in the file", async (t) => {
  const world = await worldWithSpec(t, WITH_SECRET);
  const { id } = await reviewSpec(world, { settler: "me", task: `It uses ${SECRET}.` });
  await world.engine.settle(id, [{ finding: "F1", verdict: "accept", edits: "suggested", reason: `Ask ${SECRET}.` }]);
  await world.resume(id);
  const report = await world.engine.acceptEdits(id);
  assert.deepEqual([report.verdict, report.stale], ["approved", false]);
  assert.equal(specOnDisk(world), WITH_SECRET.replace(FAULTY_LINE, MENDED_LINE));
  assert.ok(![...world.vendors.calls.map(({ prompt }) => prompt), world.storedBytes()].join().includes(SECRET));
});

const crlf = (text: string): string => text.replaceAll("\n", "\r\n");
for (const [form, save] of Object.entries<(text: string) => Buffer>({
  CRLF: (text) => Buffer.from(crlf(text)),
  "mixed line endings": (text) => Buffer.from(text.replaceAll("\n\n", "\r\n\n")),
  "a BOM": (text) => Buffer.from(`\uFEFF${text}`),
  "UTF-16": (text) => Buffer.from(`\uFEFF${crlf(text)}`, "utf16le"),
  "big-endian UTF-16": (text) => Buffer.from(`\uFEFF${text}`, "utf16le").swap16(),
})) {
  test(`a file with ${form} keeps every other byte`, async (t) => {
    const quote = `## Errors\n\n${FAULTY_LINE}`;
    const edits = [{ quote, replacement: quote.replace("10", "5") }, GAP_EDIT];
    const world = await worldWithSpec(t, save(`${FAULTY_SPEC}Café\n`), parts({ settle: settles({ edits }) }));
    const report = await world.engine.acceptEdits((await reviewSpec(world, FAST)).id);
    assert.deepEqual([report.verdict, report.stale, report.findings[0]?.line], ["approved", false, 11]);
    const expected = `${SOUND_SPEC.replace(GAP_LINE, GAP_EDIT.replacement)}Café\n`;
    assert.deepEqual(readFileSync(world.repo.path(SPEC_PATH)), save(expected));
  });
}

test("a Latin-1 file is reviewed with a warning, and never rewritten", async (t) => {
  const bytes = Buffer.from(`${FAULTY_SPEC}Café\n`, "latin1");
  const world = await worldWithSpec(t, bytes);
  assert.match((await world.engine.prepare(specRequest(world))).plan.warnings.join(), /Line 18 of .* UTF-8/);
  const { id } = await reviewSpec(world, FAST);
  await assert.rejects(world.engine.acceptEdits(id), /Save it as UTF-8/);
  assert.deepEqual(readFileSync(world.repo.path(SPEC_PATH)), bytes);
});

test("what the user wrote in the meantime stays, and is not called approved", async (t) => {
  const world = await worldWithSpec(t);
  const { id } = await reviewSpec(world, FAST);
  const clashing = FAULTY_SPEC.replace("10 MB", "12 MB");
  world.repo.write({ [SPEC_PATH]: clashing });
  await assert.rejects(world.engine.acceptEdits(id), /You have changed the text that the edits for F1 replace/);
  assert.equal(specOnDisk(world), clashing);
  world.repo.write({ [SPEC_PATH]: `Draft.\n${FAULTY_SPEC}` });
  assert.deepEqual([(await world.engine.acceptEdits(id)).stale, specOnDisk(world)], [true, `Draft.\n${SOUND_SPEC}`]);
});

test("an addition that the user has made by hand is not made twice", async (t) => {
  const world = await worldWithSpec(
    t,
    SOUND_SPEC,
    parts({ "audit 2": raises(gap()), settle: settles({ edits: [GAP_EDIT] }) }),
  );
  const { id } = await reviewSpec(world, FAST);
  const byHand = `Draft.\n${SOUND_SPEC.replace(GAP_LINE, GAP_EDIT.replacement)}`;
  world.repo.write({ [SPEC_PATH]: byHand });
  await assert.rejects(world.engine.acceptEdits(id), /nothing was written/);
  world.vendors.scripts.all = pipelineScript(parts({ settle: settles({ edits: [] }) }));
  const report = await world.resume(id, { takeChanges: true });
  assert.deepEqual([report.verdict, report.findings[0]?.state, specOnDisk(world)], ["approved", "fixed", byHand]);
});

test("a file that was given the working copy by hand is approved at no cost", async (t) => {
  const world = await worldWithSpec(t);
  const { id } = await reviewSpec(world);
  const calls = world.vendors.calls.length;
  world.repo.write({ [SPEC_PATH]: SOUND_SPEC });
  const report = await reviewSpec(world);
  assert.deepEqual([report.id, report.verdict, world.vendors.calls.length], [id, "approved", calls]);
});

test("the user's own edit replaces the settler's, and is verified too", async (t) => {
  const world = await worldWithSpec(t);
  const { id } = await reviewSpec(world, FAST);
  const overruled = await world.engine.settle(id, accepting("at most 5 MB", "at most 10 MB"));
  assert.equal(outcome(overruled), "undecided corrected_pending_verification");
  await world.resume(id);
  assert.equal(outcome(await world.engine.acceptEdits(id)), "approved corrected_and_ready");
  assert.equal(specOnDisk(world), FAULTY_SPEC.replace("at most 5 MB", "at most 10 MB"));
});

test("dismissing a finding takes its edit back, and reopens one that leant on it", async (t) => {
  const world = await worldWithSpec(t, FAULTY_SPEC, parts({ "audit 4": raises(contradiction(), gap()) }));
  const dismissal: Ruling = { finding: "F1", verdict: "reject", reason: "Intended." };
  const first = await reviewSpec(world, FAST);
  assert.deepEqual(findingStatusesIn(first), ["F1 resolved", "F2 resolved"]);
  const report = await world.engine.settle(first.id, [dismissal]);
  assert.deepEqual([findingStatusesIn(report), report.pipeline?.diff], [["F1 dismissed", "F2 unsettled"], ""]);

  await world.engine.settle(first.id, [...accepting("10 MB", "5 MB"), { finding: "F2", verdict: "accept" }]);
  const both = await world.engine.settle(first.id, [dismissal, ...accepting(GAP_LINE, GAP_EDIT.replacement, "F2")]);
  assert.deepEqual(findingStatusesIn(both), ["F1 dismissed", "F2 edited"]);
});

test("an agent's rejection goes to the auditor, and an agent overrules nobody", async (t) => {
  const world = await worldWithSpec(t);
  const { id } = await reviewSpec(world, { ...FAST, settler: "me" });
  const reject = () => world.agentsEngine.settle(id, [{ finding: "F1", verdict: "reject", reason: "No." }]);
  assert.deepEqual(findingStatusesIn(await reject()), ["F1 disputed"]);
  assert.equal(outcome(await world.resume(id)), "changes_requested blockers_stand");
  await assert.rejects(reject(), /F1 is upheld already/);
});

test("open blockers and dismissals follow the file, and not its namesake", async (t) => {
  const world = await worldWithSpec(t, FAULTY_SPEC, parts({ settle: settles(REJECTION) }));
  await reviewSpec(world, FAST);
  world.vendors.scripts.all = pipelineScript(parts({ audit: raises(), settle: settles(REJECTION) }));
  world.repo.write({ [SPEC_PATH]: `Draft.\n${FAULTY_SPEC}`, "rfcs/uploads.md": FAULTY_SPEC });
  assert.equal((await reviewSpec(world, { ...FAST, file: world.repo.path("rfcs/uploads.md") })).verdict, "approved");
  const second = await reviewSpec(world, FAST);
  assert.deepEqual([outcome(second), second.findings[0]?.line], ["changes_requested blockers_stand", 12]);

  await world.engine.override(second.id, { kind: "dismiss", finding: "F1", reason: "Intended." });
  world.vendors.scripts.all = pipelineScript();
  const third = await reviewSpec(world, { ...FAST, fresh: true });
  assert.deepEqual([third.verdict, findingStatusesIn(third)], ["approved", ["F1 dismissed"]]);
});

test("undoing an accepted fix brings its blocker back", async (t) => {
  const world = await worldWithSpec(t);
  await world.engine.acceptEdits((await reviewSpec(world, FAST)).id);
  world.repo.write({ [SPEC_PATH]: FAULTY_SPEC });
  world.vendors.scripts.all = pipelineScript(parts({ audit: raises() }));
  assert.equal(outcome(await reviewSpec(world, { settler: "me" })), "changes_requested awaiting_settlement");
});
