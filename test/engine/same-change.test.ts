import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import type { ChangeRequest, Report } from "../../src/engine";
import { COMMIT, onBranch } from "../support/on-branch";
import { CHANGED_LINE, cartSource, FILE, finding, notReady, SOUND_LINE } from "../support/replies";
import { Repository } from "../support/repository";
import type { World } from "../support/world";

async function byAgent({ agentsEngine, repo }: World, request: Partial<ChangeRequest> = {}): Promise<Report> {
  return (await (await agentsEngine.prepare({ folder: repo.root, target: { kind: "current" }, ...request })).start())
    .done;
}

test("a change is paid for once, however it is named, and each answer goes stale with its own target", async (t) => {
  const world = await onBranch(t);
  const { engine, repo } = world;
  const prepared = await Promise.all(
    [undefined, "main"].map((base) => engine.prepare({ folder: repo.root, target: { kind: "current", base } })),
  );
  const [one, two] = await Promise.all(prepared.map(async (each) => (await each.start()).done));
  const ofCommit = await world.review(COMMIT);
  assert.deepEqual(
    [two?.id, ofCommit.verdict, ofCommit.reused, world.vendors.calls.length],
    [one?.id, "approved", true, 2],
  );
  assert.deepEqual([(await world.review(COMMIT)).id, (await world.review()).id], [ofCommit.id, one?.id]);
  assert.deepEqual([engine.report(ofCommit.id).costUsd, (await engine.stats()).map(({ calls }) => calls)], [0, [1, 1]]);
  repo.write({ "README.md": "More words.\n" });
  assert.deepEqual([await engine.isStale(one?.id ?? ""), await engine.isStale(ofCommit.id)], [true, false]);
});

test("the answer in another worktree has its fix applied there", async (t) => {
  const world = await onBranch(t);
  world.vendors.scripts.all = notReady(finding({ quote: CHANGED_LINE, fix: SOUND_LINE }));
  await world.review();
  const [calls, folder] = [world.vendors.calls.length, join(world.folder, "tree")];
  world.repo.git("worktree", "add", "-b", "other", folder);
  const { id, verdict } = await world.review({ folder });
  await world.engine.applyFix(id, "F1");
  const changed = [world.repo, new Repository(folder)].map((repo) => repo.git("diff", "--name-only").trim());
  assert.deepEqual([verdict, world.vendors.calls.length, changed], ["changes_requested", calls, ["", FILE]]);
});

test("an agent gets no second draw on a minor objection by naming the commit", async (t) => {
  const world = await onBranch(t);
  world.vendors.scripts.codex = notReady(finding({ severity: "medium" }));
  await byAgent(world);
  const calls = world.vendors.calls.length;
  const again = await byAgent(world, { ...COMMIT, task: "Other words" });
  assert.deepEqual([again.verdict, world.vendors.calls.length], ["changes_requested", calls]);
});

test("a check that failed for a person bars an agent's reviews until a person reviews again", async (t) => {
  const world = await onBranch(t);
  assert.equal((await world.review({ checks: ["exit 1"] })).verdict, "changes_requested");
  assert.equal((await byAgent(world, COMMIT)).verdict, "changes_requested");
  for (const words of ["More words.\n", "Still more words.\n"]) {
    world.repo.write({ "README.md": words });
    const { verdict, reasons } = await byAgent(world);
    assert.deepEqual([verdict, /"exit 1" failed in an earlier review/.test(String(reasons))], ["undecided", true]);
  }
  assert.equal((await world.review({ checks: ["exit 0"] })).verdict, "approved");
  world.repo.write({ [FILE]: cartSource(`${CHANGED_LINE} // Checked.`) });
  assert.equal((await byAgent(world)).verdict, "approved");
});
