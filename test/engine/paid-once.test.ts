import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { chmodSync, copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type TestContext, test } from "node:test";
import { promisify } from "node:util";
import type { ChangeRequest } from "../../src/engine";
import { FILE, finding, notReady, readyForAnything } from "../support/replies";
import { CLI, PROJECT, World } from "../support/world";

const PUSH = { target: { kind: "range", base: "main", head: "refs/heads/feature" } } as const;

/** The working tree is approved, and then committed. */
async function approved(t: TestContext, request: Partial<ChangeRequest> = {}): Promise<World> {
  const world = await World.withChange(t, ["codex", "claude", "gemini"]);
  world.repo.git("switch", "-c", "feature");
  world.vendors.scripts = { all: readyForAnything };
  assert.equal((await world.review(request)).verdict, "approved");
  world.repo.commit({});
  return world;
}

const isFree = async (world: World, request: Partial<ChangeRequest> = {}): Promise<boolean> =>
  (await world.plan({ ...PUSH, ...request })).storedAnswer !== null;

test("an approval serves a question that adds nothing, and no other", async (t) => {
  const attachments = [{ name: "log", bytes: Buffer.from("All went well.") }];
  const world = await approved(t, { task: "Sum the cart.", author: "claude", maxRounds: 2 });
  const questions: [Partial<ChangeRequest>, boolean][] = [
    [{}, true],
    [{ task: "Sum the cart.", peers: "codex,gemini" }, true],
    [{ task: "Multiply the cart." }, false],
    [{ focus: "Overflow" }, false],
    [{ checks: ["git status"] }, false],
    [{ attachments }, false],
  ];
  for (const [request, free] of questions) assert.equal(await isFree(world, request), free, JSON.stringify(request));
  for (const [name, value] of [
    ["CROSS_REVIEW_BLOCKING_SEVERITY", "medium"],
    ["CROSS_REVIEW_INDEPENDENT_VENDORS", "3"],
    ["CROSS_REVIEW_OPENAI_REASONING_EFFORT", "low"],
  ] as const) {
    world.env[name] = value;
    assert.equal(await isFree(world), false, name);
    delete world.env[name];
  }
});

test("an approval with a focus or without a seated peer serves nothing, and hides no earlier one", async (t) => {
  assert.equal(await isFree(await approved(t, { focus: "Names" })), false);
  assert.equal(await isFree(await approved(t, { peers: "codex,claude" })), false);
  const world = await approved(t, { task: "Sum the cart." });
  await world.review({ focus: "Names" });
  const report = await world.review(PUSH);
  assert.deepEqual([report.verdict, report.reused, report.focus, report.continuedBy], ["approved", true, null, null]);
});

test("an objection after the approval, or a secret in a commit between, ends it", async (t) => {
  const objected = await approved(t, { task: "Sum the cart." });
  objected.vendors.scripts.claude = notReady(finding({ severity: "low" }));
  await objected.review({ focus: "Names" });
  assert.equal(await isFree(objected), false);

  const leaked = await approved(t, { task: "Sum the cart." });
  leaked.repo.commit({ "run.sh": `${["DB_PASSWORD", "q7Xv2LmZ9tRw4KpB"].join("=")}\n` });
  leaked.repo.git("rm", "run.sh");
  leaked.repo.commit({});
  assert.equal((await leaked.review(PUSH)).verdict, "changes_requested");
});

test("an approval that meets a stricter policy is served under it, and is not stale", async (t) => {
  const world = await approved(t, { task: "Sum the cart." });
  world.repo.git("switch", "main");
  world.repo.commit({ ".cross-review.json": JSON.stringify({ independentVendors: 3, requiredPeers: ["gemini"] }) });
  world.repo.git("switch", "feature");
  const { id, verdict, reused } = await world.review(PUSH);
  assert.deepEqual([verdict, reused, await world.engine.isStale(id)], ["approved", true, false]);
  assert.equal(await isFree(world, { author: "claude" }), false);
});

test("an approval of the index with a check serves the commit, and the check runs again", async (t) => {
  const world = await World.withChange(t);
  const checks = ["git status"];
  world.repo.git("switch", "-c", "feature");
  world.repo.git("add", "--all");
  world.vendors.scripts = { all: readyForAnything };
  await world.review({ target: { kind: "staged" }, task: "Sum the cart.", checks });
  world.repo.commit({});
  const { verdict, reused, stale } = await world.review({ ...PUSH, checks });
  assert.deepEqual([verdict, reused, stale], ["approved", true, false]);
});

test("reviewing, committing and pushing pays once", { skip: process.platform === "win32" }, async (t) => {
  const world = await World.withChange(t);
  const { repo, folder, vendors } = world;
  repo.git("init", "--bare", join(folder, "remote"));
  repo.git("remote", "add", "origin", join(folder, "remote"));
  repo.git("push", "origin", "main");
  mkdirSync(join(folder, "bin"));
  writeFileSync(join(folder, "bin", "cross-review"), `#!/bin/sh\nexec "${process.execPath}" "${CLI}" "$@"\n`, {
    mode: 0o755,
  });
  copyFileSync(join(PROJECT, "examples", "pre-push"), repo.path(".git/hooks/pre-push"));
  chmodSync(repo.path(".git/hooks/pre-push"), 0o755);
  mkdirSync(world.dataDir, { recursive: true });
  writeFileSync(
    join(world.dataDir, "config.json"),
    JSON.stringify({ checks: [{ command: `git diff --check -- ${FILE}`, repository: repo.root }] }),
  );
  vendors.scripts = { all: readyForAnything };
  repo.write({ "src/new.ts": "export const untracked = true;\n" });

  assert.equal((await world.review({ task: "Sum the cart.", author: "claude" })).verdict, "approved");
  const { length: paid } = vendors.calls;
  repo.git("switch", "-c", "feature");
  repo.commit({});
  const env = { ...world.env, PATH: `${join(folder, "bin")}${delimiter}${process.env.PATH}` };
  const { stdout } = await promisify(execFile)("git", ["push", "origin", "feature"], { cwd: repo.root, env });
  assert.match(stdout, /stored verdict, at no cost/);
  assert.equal(vendors.calls.length, paid);
});
