import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "node:test";
import type { CapturedFile } from "../../src/engine/model/subject";
import { capture, type Environment, stagedDifferences } from "../../src/engine/subject/capture";
import { Tally } from "../faults/chance";
import { BARE_ENV, Repository, removeFolder, scratchFolder } from "../support/repository";
import { daySeeds, WorkingDay } from "../support/working-days";

const STEPS_A_DAY = 14;

/** The tree that git would commit: of the index as it is, or after git add --all. */
function treeOf(repo: Repository, scratch: string, all: boolean): string {
  const env = { ...BARE_ENV, GIT_INDEX_FILE: join(scratch, "index") };
  copyFileSync(resolve(repo.root, repo.git("rev-parse", "--git-path", "index").trim()), env.GIT_INDEX_FILE);
  const git = (...args: string[]): string => execFileSync("git", args, { cwd: repo.root, env, encoding: "utf8" });
  if (all) {
    // A copy is newer than its files, so git would trust their times.
    git("read-tree", "--empty");
    git("add", "--all");
  }
  return git("write-tree").trim();
}

/** Each line that a side of git's diff has, by its sign and path. */
function byGit(repo: Repository, from: string, to: string): Record<string, string[]> {
  const patch = repo.git("-c", "core.quotePath=false", "diff", "--no-renames", "--unified=9999", from, to);
  const sides: Record<string, string[]> = {};
  for (const file of patch.split(/^diff --git .*\n/m).slice(1)) {
    const [header = "", body = ""] = file.split(/^@@.*\n/m);
    for (const [, sign, path] of header.matchAll(/^([-+]){3} [ab]\/(.*?)\t?$/gm))
      sides[`${sign}${path}`] = side(body.split("\n"), sign);
  }
  return sides;
}

function byEngine(files: CapturedFile[]): Record<string, string[]> {
  const sides: Record<string, string[]> = {};
  for (const { path, oldPath, change, diff } of files) {
    const lines = diff?.hunks.flatMap((hunk) => hunk.lines) ?? [];
    if (change !== "added") sides[`-${oldPath ?? path}`] = side(lines, "-");
    if (change !== "deleted") sides[`+${path}`] = side(lines, "+");
  }
  return sides;
}

function side(lines: string[], sign: string | undefined): string[] {
  return lines.filter((line) => line[0] === " " || line[0] === sign).map((line) => line.slice(1));
}

function assertSameChange(files: CapturedFile[], repo: Repository, from: string, to: string, story: string): void {
  const expected = byGit(repo, from, to);
  const renames = [
    ...repo.git("diff", "-M", "--diff-filter=R", "--name-status", "-z", from, to).matchAll(/R(\d+)\0(.+?)\0(.+?)\0/g),
  ];
  const actual = byEngine(files);
  // A file that only moved has no lines to show.
  for (const { path, oldPath, diff } of files) {
    if (oldPath === null || diff?.hunks.length !== 0) continue;
    actual[`-${oldPath}`] = expected[`+${path}`] ?? [];
    actual[`+${path}`] = expected[`-${oldPath}`] ?? [];
  }
  assert.deepEqual(actual, expected, story);
  assert.deepEqual(
    files.flatMap(({ path, oldPath }) => (oldPath === null ? [] : `${oldPath} ${path}`)).sort(),
    renames.map(([, , oldPath, path]) => `${oldPath} ${path}`).sort(),
    story,
  );
}

test("after each step of a working day, the change that is read is the change that git gives", async (t) => {
  const tally = new Tally();
  for (const seed of daySeeds(2)) {
    const folder = scratchFolder();
    t.after(() => removeFolder(folder));
    const around: Environment = {
      git: { path: "git", env: BARE_ENV },
      dataDir: join(folder, "data"),
      encoding: () => null,
      openText: () => undefined,
    };
    const day = new WorkingDay(Repository.create(join(folder, "repo")), seed);
    WorkingDay.furnish(day.repo);
    for (let count = 0; count < STEPS_A_DAY; count++) {
      tally.add(day.step());
      const { repo, story } = day;
      const [current, staged] = await Promise.all([
        capture(around, repo.root, { kind: "current" }, []),
        capture(around, repo.root, { kind: "staged" }, []),
      ]);
      const differences = await stagedDifferences(around, current.subject);
      const [index, disk] = [treeOf(repo, folder, false), treeOf(repo, folder, true)];
      assertSameChange(current.files, repo, repo.git("merge-base", "main", "HEAD").trim(), disk, story);
      assertSameChange(staged.files, repo, "HEAD", index, `staged, ${story}`);
      const [fromHead = [], fromDisk = []] = ["HEAD", disk].map((other) =>
        repo.git("diff", "--no-renames", "--name-only", "-z", other, index).split("\0").slice(0, -1),
      );
      assert.deepEqual(differences, fromHead.filter((path) => fromDisk.includes(path)).sort(), `index, ${story}`);
      tally.add("files compared", current.files.length + staged.files.length);
    }
    removeFolder(folder);
  }
  t.diagnostic(String(tally));
  assert.ok(tally.of("files compared") > 0);
});
