import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { cartSource, FILE, notReady, ready, vote } from "../support/replies";
import { Repository } from "../support/repository";
import { PROJECT, World } from "../support/world";

const FIXED_LINE = "for (let i = 0; i !== items.length; i++) {";

test("the pre-push recipe stops a real push until the panel approves", {
  skip: process.platform === "win32",
}, async (t) => {
  const world = await World.withChange(t);
  const { repo, vendors } = world;
  repo.git("switch", "--create", "topic");
  repo.commit({});
  const remote = new Repository(join(world.folder, "remote.git"));
  repo.git("init", "--bare", "--initial-branch=main", remote.root);
  repo.git("push", remote.root, "main", "topic");
  repo.git("remote", "add", "origin", remote.root);
  repo.git("fetch", "origin");
  // As in a clone of a colleague's checkout.
  repo.git("remote", "set-head", "origin", "topic");
  writeFileSync(repo.path(".git/hooks/pre-push"), readFileSync(join(PROJECT, "examples", "pre-push")), { mode: 0o755 });
  const program = `#!/bin/sh\nexec "${process.execPath}" "${join(PROJECT, "dist", "cli.js")}" "$@"\n`;
  writeFileSync(join(world.folder, "cross-review"), program, { mode: 0o755 });
  const push = (refspec: string): Promise<boolean> =>
    new Promise((done) => {
      const env = { ...world.env, PATH: `${world.folder}:${world.env.PATH}` };
      execFile("git", ["push", "origin", refspec], { cwd: repo.root, env }, (error) => done(error === null));
    });

  vendors.scripts.all = notReady();
  repo.git("commit", "--allow-empty", "--message", "More");
  assert.deepEqual([await push("topic"), vendors.calls.length], [false, 2]);
  repo.git("remote", "set-head", "origin", "--delete");
  assert.deepEqual([await push("HEAD:refs/heads/new"), vendors.calls.length], [false, 2]);
  assert.deepEqual([await push("main:refs/heads/copy"), await push(":copy"), vendors.calls.length], [true, true, 2]);
  repo.commit({ [FILE]: cartSource(FIXED_LINE) });
  vendors.scripts.all = ready(FIXED_LINE, FILE, { votes: [vote("F1", "fixed", FIXED_LINE)] });
  assert.deepEqual([await push("topic:new"), vendors.calls.length], [true, 4]);
  assert.equal(remote.git("rev-parse", "new"), repo.git("rev-parse", "topic"));
});
