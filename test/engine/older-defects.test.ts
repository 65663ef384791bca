import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import { toText } from "../../src/engine/report/text";
import { CHANGED_LINE, cartSource, FILE, finding, notReady, ready, vote, voting } from "../support/replies";
import type { Behaviour, Script } from "../support/vendors";
import { World } from "../support/world";

const OLD_LINE = "sum += items[i];";
const HOLE = finding({ severity: "critical", title: "Sum overflows", quote: OLD_LINE, older: true });
const noting = (...findings: object[]): Behaviour => ready(CHANGED_LINE, FILE, { findings });

async function reviewed(t: TestContext, codex: Script, claude: Script, maxRounds?: number) {
  const world = await World.withChange(t);
  world.vendors.scripts = { codex, claude };
  return { world, report: await world.review({ maxRounds }) };
}

test("an older defect keeps its severity, goes to the other peer, stands apart and does not block", async (t) => {
  const { world, report } = await reviewed(t, [ready(), voting("READY", vote("F1", "uphold"))], noting(HOLE));
  const { severity, older, blocking } = report.findings[0] ?? {};
  assert.deepEqual([report.verdict, severity, older, blocking], ["approved", "critical", true, false]);
  assert.match(world.vendors.callsOf("codex")[1]?.texts.at(-1) ?? "", /F1 \(critical; said to be older\)/);
  assert.match(toText(report), /^Approved: .*There before the change, and so not blocking: F1.*\nOlder defects\n/s);
});

test("a lesser older defect, or one that both peers report, costs no further call", async (t) => {
  for (const [codex, claude] of [
    [ready(), noting({ ...HOLE, severity: "medium" })],
    [noting(HOLE), noting(HOLE)],
  ] as const) {
    const { world, report } = await reviewed(t, codex, claude);
    assert.deepEqual([report.verdict, world.vendors.calls.length], ["approved", 2]);
  }
});

test("it blocks if any peer holds that the change causes it", async (t) => {
  const caused = notReady({ ...HOLE, older: false });
  for (const codex of [[caused], [ready(), caused], [ready(), voting("NOT_READY", vote("F1", "uphold"))]]) {
    const { report } = await reviewed(t, codex, noting(HOLE));
    assert.deepEqual(
      [report.verdict, report.findings.map(({ older, blocking }) => [older, blocking])],
      ["changes_requested", [[false, true]]],
    );
  }
});

test("a defect in changed lines is never older, nor one that its raiser first objected to", async (t) => {
  const rebutting = [ready(), voting("READY", vote("F1", "reject"))];
  for (const claude of [
    [noting({ ...HOLE, quote: CHANGED_LINE })],
    [notReady({ ...HOLE, older: false }), noting(HOLE)],
  ]) {
    const { report } = await reviewed(t, rebutting, claude);
    assert.deepEqual([report.verdict, report.findings[0]?.older], ["changes_requested", false]);
  }
});

test("it approves nothing until the other peer has been asked", async (t) => {
  const { world, report } = await reviewed(t, ready(), noting(HOLE), 1);
  assert.deepEqual(
    [report.verdict, report.reasons[0]],
    ["undecided", "codex has not been asked whether the change causes F1."],
  );
  assert.equal((await world.resume(report.id, { maxRounds: 2 })).verdict, "approved");
});

test("it stays older in the next review, until the change takes up its line", async (t) => {
  const { world } = await reviewed(t, noting(HOLE), noting(HOLE));
  world.vendors.scripts = { all: ready() };
  world.repo.write({ [FILE]: `${cartSource(CHANGED_LINE)}// more\n` });
  const next = await world.review();
  assert.deepEqual([next.verdict, next.findings[0]?.older], ["approved", true]);
  world.repo.write({ [FILE]: cartSource(CHANGED_LINE).replace(OLD_LINE, `if (on) ${OLD_LINE}`) });
  assert.equal((await world.review()).verdict, "changes_requested");
});
