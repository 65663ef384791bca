import assert from "node:assert/strict";
import { test } from "node:test";
import { asking, finding, notReady, ready, vote, voting } from "../support/replies";
import { gate, statuses, World } from "../support/world";

test("dismissing the finding that peers held out for approves, names the override, and calls nobody", async (t) => {
  const world = await World.withChange(t);
  const lesser = finding({ severity: "low", title: "A poor name", quote: "let sum = 0;", detail: "" });
  world.vendors.scripts = {
    claude: notReady(finding(), lesser),
    codex: [ready(), voting("NOT_READY", vote("F1", "uphold"))],
  };
  const { id } = await world.review();
  const report = await world.engine.override(id, {
    kind: "dismiss",
    finding: "f1",
    reason: "The array has a sentinel.",
  });
  assert.deepEqual(
    [report.headline, statuses(report), world.vendors.calls.length],
    ["Approved: 1 finding, 1 file, 1 override", { codex: "READY", claude: "READY" }, 3],
  );
  assert.ok(report.reasons.includes("Override: F1 was dismissed (The array has a sentinel.)."));
  assert.equal((await world.engine.list({ limit: 1 }))[0]?.verdict, "approved");
});

test("one dismissal leaves the other objection standing", async (t) => {
  const world = await World.withChange(t);
  world.vendors.scripts.all = notReady(
    finding(),
    finding({ title: "Starts at zero", quote: "let sum = 0;", detail: "" }),
  );
  const { id } = await world.review();
  assert.equal(
    (await world.engine.override(id, { kind: "dismiss", finding: "F1", reason: "No." })).verdict,
    "changes_requested",
  );
});

test("waiving a peer's last ask makes it ready", async (t) => {
  const world = await World.withChange(t);
  world.vendors.scripts = { codex: ready(), claude: asking(["other", "a benchmark"], ["other", "a design"]) };
  const { id } = await world.review();
  assert.equal((await world.engine.override(id, { kind: "waive", ask: "A1" })).verdict, "undecided");
  const report = await world.engine.override(id, { kind: "waive", ask: "A2" });
  assert.deepEqual([report.verdict, report.overrides.length], ["approved", 2]);
});

test("an excused peer no longer bars approval, and two vendors must remain", async (t) => {
  for (const [peers, verdict] of [
    [["codex", "claude", "gemini"], "approved"],
    [["codex", "claude"], "undecided"],
  ] as const) {
    const world = await World.withChange(t, peers);
    world.vendors.scripts = { all: ready(), claude: { ...ready(), ending: "refusal" } };
    const { id } = await world.review();
    const report = await world.engine.override(id, { kind: "excuse", peer: "claude" });
    assert.deepEqual([report.verdict, report.overrides], [verdict, ["Override: claude was excused."]]);
    await world.resume(id);
    assert.equal(world.vendors.callsOf("claude").length, 1);
  }
});

test("excusing a peer that objected and then failed leaves its objection and its ask", async (t) => {
  const first = [notReady(finding({ quote: "not in the file at all" })), asking(["file", "src/cart.ts"])];
  for (const reply of first) {
    const world = await World.withChange(t, ["codex", "claude", "gemini"]);
    world.vendors.scripts = { all: ready(), claude: [reply, { ...ready(), ending: "refusal" }] };
    const { id } = await world.review();
    assert.equal((await world.engine.override(id, { kind: "excuse", peer: "claude" })).verdict, "undecided");
  }
});

test("an override that makes no sense is refused, and changes nothing", async (t) => {
  const world = await World.withChange(t);
  const slow = gate();
  world.vendors.scripts.all = { ...notReady(), pause: slow.opened };
  const { id, done } = await world.start();
  await assert.rejects(world.engine.override(id, { kind: "excuse", peer: "claude" }), /still running/);
  slow.open();
  const report = await done;
  await assert.rejects(world.engine.override(id, { kind: "excuse", peer: "claude" }), /has not failed/);
  await assert.rejects(world.engine.override(id, { kind: "dismiss", finding: "F1", reason: " " }), /needs a reason/);
  await assert.rejects(world.engine.override(id, { kind: "dismiss", finding: "F9", reason: "No." }), /no finding F9/);
  await assert.rejects(world.engine.override(id, { kind: "waive", ask: "A1" }), /no ask A1/);
  assert.deepEqual(await world.engine.show(id), report);

  const later = await world.review({ fresh: true });
  await assert.rejects(
    world.engine.override(id, { kind: "dismiss", finding: "F1", reason: "No." }),
    new RegExp(`continued by review ${later.id}`),
  );
});
