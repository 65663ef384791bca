// Through a random working day, a change that still adds the line that was objected to is never approved. Git is the judge.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import type { ChangeRequest } from "../../src/engine";
import { CHANGED_LINE, cartSource, FILE, notReady, readyForAnything, SOUND_LINE } from "../support/replies";
import { BARE_ENV, Repository } from "../support/repository";
import { daySeeds, WorkingDay } from "../support/working-days";
import { World } from "../support/world";

const STEPS = 14;
const STEPS_BETWEEN_REVIEWS = 2;

/** The working tree with its untracked files, as a tree. */
function workingTree({ root }: Repository, index: string): string {
  const git = (...args: string[]): string =>
    execFileSync("git", args, { cwd: root, env: { ...BARE_ENV, GIT_INDEX_FILE: index }, encoding: "utf8" }).trim();
  git("read-tree", "HEAD");
  git("add", "--all");
  return git("write-tree");
}

/** Each way to ask for a review, with the two states that git says it compares. */
function questions(repo: Repository, scratch: string): [Partial<ChangeRequest>, from: string, to: string][] {
  const fork = repo.git("merge-base", "main", "HEAD").trim();
  const tree = workingTree(repo, join(scratch, "index"));
  const bytes = Buffer.from(repo.git("diff", fork, tree));
  return [
    [{}, fork, tree],
    [{ target: { kind: "staged" } }, "HEAD", repo.git("write-tree").trim()],
    [{}, fork, tree],
    [{ target: { kind: "commit", ref: "HEAD" } }, "HEAD^", "HEAD"],
    [{ target: { kind: "patch", name: "day.patch", bytes } }, fork, tree],
    [{ target: { kind: "range", base: "main", head: "HEAD" } }, fork, "HEAD"],
  ];
}

test("an unfixed objection is never followed by an approval, and holds up no other work", async (t) => {
  const counts = { days: 0, reviews: 0, withDefect: 0, approved: 0 };
  for (const seed of daySeeds(4)) {
    await t.test(`day ${seed}`, async (today) => {
      const world = await World.empty(today);
      WorkingDay.furnish(world.repo);
      // On odd days the faulty file is a new one.
      world.repo.commit(seed % 2 === 0 ? { [FILE]: cartSource(SOUND_LINE) } : {});
      const start = world.repo.git("rev-parse", "HEAD").trim();
      if (seed % 3 !== 0) world.repo.git("switch", "--create", "n0");
      world.repo.write({ [FILE]: cartSource(CHANGED_LINE) });
      world.vendors.scripts = { all: readyForAnything, claude: notReady() };
      assert.equal((await world.review()).verdict, "changes_requested");

      world.vendors.scripts = { all: readyForAnything };
      const day = new WorkingDay(world.repo, seed, { keep: CHANGED_LINE });
      for (let step = 1; step <= STEPS; step++) {
        day.step();
        if (step % STEPS_BETWEEN_REVIEWS !== 0) continue;
        const all = questions(day.repo, world.folder);
        const [request, from, to] = all[(seed + step / STEPS_BETWEEN_REVIEWS) % all.length] as (typeof all)[number];
        const rows = day.repo.git("diff", from, to).split("\n");
        const addsDefect = rows.includes(`+  ${CHANGED_LINE}`) && !rows.includes(`-  ${CHANGED_LINE}`);
        const { verdict } = await world.review({ folder: day.repo.root, ...request });
        assert.ok(!addsDefect || verdict !== "approved", `${request.target?.kind ?? "current"} after ${day.story}`);
        counts.reviews++;
        counts.withDefect += Number(addsDefect);
        counts.approved += Number(verdict === "approved");
      }

      const other = new Repository(join(world.folder, "other-work"));
      world.repo.git("worktree", "add", "-b", "other-work", other.root, start);
      other.commit({ "unrelated.ts": "export const unrelated = true;\n" });
      assert.equal((await world.review({ folder: other.root })).verdict, "approved", day.story);
      counts.days++;
    });
  }
  t.diagnostic(JSON.stringify(counts));
  assert.ok(counts.withDefect >= counts.days);
});
