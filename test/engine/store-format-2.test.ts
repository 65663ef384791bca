import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { draftScript, RIGHT_TEXT, TEXT_PATH } from "../support/drafts";
import { frozenFile, worldWithFrozenRepository, worldWithFrozenStore } from "../support/frozen-store";
import { notReady, readyForAnything } from "../support/replies";
import { careful } from "../support/sessions";
import { pipelineScript, SOUND_SPEC, specOnDisk } from "../support/specs";
import { findingsIn } from "../support/world";

/** `actual` without the fields that later releases have added, and with "peer" where that release's sentence had it. */
function asFarAs(frozen: unknown, actual: unknown): unknown {
  if (typeof frozen === "string" && frozen.replace(/\bpeer(?=s?\b)/g, "reviewer") === actual) return frozen;
  if (Array.isArray(frozen) && Array.isArray(actual)) return actual.map((item, index) => asFarAs(frozen[index], item));
  if (!(frozen instanceof Object && actual instanceof Object)) return actual;
  return Object.fromEntries(
    Object.entries(frozen).map(([key, value]) => [key, asFarAs(value, Reflect.get(actual, key))]),
  );
}

test("every review of a format 2 store reports what its release did", async (t) => {
  const { world, reports } = await worldWithFrozenStore(t);
  assert.equal((await world.engine.list({ limit: 99 })).length, 13);
  for (const [name, frozen] of Object.entries(reports))
    assert.deepEqual(asFarAs(frozen, JSON.parse(JSON.stringify(world.engine.report(frozen.id)))), frozen, name);
  const codex = (await world.engine.stats()).find(({ peer }) => peer === "codex");
  assert.equal(codex?.marked, 2);
});

test("its interrupted reviews resume, and pay for no reply twice", async (t) => {
  const { world, idOf } = await worldWithFrozenStore(t);
  const cases = [
    ["interrupted panel", "tax", readyForAnything, "Approved", ["claude", "gemini"]],
    ["interrupted opinion", "cart", notReady(), "Second opinion", ["claude"]],
    ["interrupted spec", "main", pipelineScript(), "verified edits to accept", ["claude", ...Array(10).fill("codex")]],
    ["interrupted refining", "main", draftScript(), "unanimous after 1 revision", ["claude", "codex", "gemini"]],
    ["interrupted session", "main", careful, "Approved", ["claude", "gemini"]],
  ] as const;
  for (const [name, branch, script, headline, called] of cases) {
    world.repo.git("switch", branch);
    world.vendors.calls.length = 0;
    world.vendors.scripts.all = script;
    const report = await world.resume(idOf(name));
    assert.match(report.headline, new RegExp(headline), name);
    assert.deepEqual([report.stale, world.vendors.calls.map(({ peer }) => peer).sort()], [false, called], name);
  }
});

test("its edits can still be accepted", async (t) => {
  const { world, idOf } = await worldWithFrozenStore(t);
  for (const name of ["spec", "refined text"])
    assert.equal((await world.engine.acceptEdits(idOf(name))).verdict, "approved");
  assert.deepEqual([specOnDisk(world), readFileSync(world.repo.path(TEXT_PATH), "utf8")], [SOUND_SPEC, RIGHT_TEXT]);
});

test("its objection and its dismissal hold in the next reviews of their code", async (t) => {
  const { world } = await worldWithFrozenStore(t);
  world.vendors.scripts.all = readyForAnything;
  const reviewOf = (branch: string) => {
    world.repo.git("switch", branch);
    world.repo.commit({ "src/more.ts": "export const MORE = 1;\n" });
    return world.review();
  };
  const [cart, limit] = [await reviewOf("cart"), await reviewOf("limit")];
  assert.deepEqual([cart.verdict, findingsIn(cart)], ["changes_requested", ["F1 open codex", "F2 open codex"]]);
  assert.deepEqual([limit.verdict, findingsIn(limit)], ["approved", ["F1 dismissed codex"]]);
});

test("an export of that release imports whole", async (t) => {
  const world = await worldWithFrozenRepository(t);
  const id = await world.engine.importReview(world.repo.root, Buffer.from(frozenFile("export.json")));
  const frozen = JSON.parse(frozenFile("reports.json"))["panel with an objection"];
  const expected = { ...frozen, imported: true, repository: world.repo.root };
  assert.deepEqual(asFarAs(frozen, JSON.parse(JSON.stringify(world.engine.report(id)))), expected);
});
