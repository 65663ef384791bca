import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { parse } from "yaml";
import { type Event, FAILURE, Forge, PENDING, pushed, SUCCESS } from "../support/github";
import { CHANGED_LINE, cartSource, FILE, notReady, ready, readyForAnything } from "../support/replies";
import { PROJECT, World } from "../support/world";

const FORK = "stranger/shop";
const TARGET = pushed(1, "pull_request_target");

test("a fork is paid for only at the commit that a maintainer saw, and is never checked out", async (t) => {
  const forge = await Forge.withPull(t);
  const { api, world } = forge;
  const { repo, vendors } = world;
  repo.commit({
    "package.json": '{ "scripts": { "preinstall": "exit 1" } }',
    ".gitattributes": "*.ts -diff filter=git-crypt\n",
  });
  forge.push(1, "main", FORK);
  vendors.scripts.all = ready();
  const keyless = await forge.run();
  assert.deepEqual([keyless.code, keyless.paid, api.statuses], [2, 0, []]);
  const unasked = await forge.run(TARGET);
  assert.deepEqual([unasked.code, unasked.paid, forge.status], [2, 0, PENDING]);
  const own = await forge.run(forge.comment("stranger", "/cross-review"));
  assert.deepEqual([own.code, own.paid, own.writes], [3, 0, 0]);

  const overtaken = forge.comment("maintainer", "/cross-review");
  repo.commit({ "late.ts": "export const late = 1;\n" });
  const { sha } = forge.push(1, "main", FORK).head;
  const late = await forge.run(overtaken);
  assert.deepEqual([late.code, late.paid, forge.status], [3, 0, PENDING]);
  assert.ok(forge.said("comment")[0]?.includes(`\`/cross-review ${sha}\``));
  assert.equal((await forge.run(overtaken)).paid, 0);
  assert.equal((await forge.run(forge.comment("maintainer", "/cross-review 0123456"))).paid, 0);

  const named = forge.comment("maintainer", `/cross-review ${sha}`);
  forge.push(1, "main", FORK);
  const asked = await forge.run(named);
  assert.deepEqual([asked.code, asked.paid, forge.status], [0, 2, SUCCESS]);
  assert.deepEqual(
    [existsSync(asked.workspace.path("package.json")), asked.workspace.git("status", "--short")],
    [false, ""],
  );
  forge.push(1, "main", FORK).title = "Another title";
  assert.deepEqual([(await forge.run(TARGET)).paid, forge.status], [0, SUCCESS]);

  repo.commit({ "late.ts": "export const late = 2;\n" });
  forge.push(1, "main", FORK);
  assert.deepEqual([(await forge.run(named)).paid, forge.status], [0, PENDING]);
  assert.deepEqual([(await forge.run(TARGET, { INPUT_REVIEW_FORKS: "true" })).paid, forge.status], [2, SUCCESS]);
});

test("any run of a fork makes its commit pending, and undoes no verdict", async (t) => {
  const forge = await Forge.withPull(t);
  const { api, world } = forge;
  world.repo.git("branch", "release", "main");
  const head_sha = forge.push().head.sha;
  const run: Event = { name: "workflow_run", payload: { workflow_run: { head_sha } } };
  await forge.run(run);
  assert.equal(api.statuses.length, 0);

  forge.push(1, "release", FORK);
  const held = await forge.run(run, { INPUT_MAX_COST: "0", GITHUB_WORKSPACE: world.folder });
  assert.deepEqual(
    [held.code, held.paid, api.statuses.map(({ commit, context, state }) => [commit, context, state])],
    [0, 0, ["cross-review", "cross-review (release)"].map((context) => [head_sha, context, "pending"])],
  );
  world.vendors.scripts.all = ready();
  await forge.run(forge.comment("maintainer", "/cross-review"));
  await forge.run(run);
  assert.equal(forge.status, "cross-review (release): success");
});

test("a draft and Dependabot's change wait unpaid, whoever comments", async (t) => {
  const forge = await Forge.withPull(t);
  const { repo, vendors } = forge.world;
  vendors.scripts.all = ready();
  forge.push().draft = true;
  const draft = await forge.run();
  await forge.run(forge.comment("reader", "/cross-review"));
  assert.deepEqual([draft.code, vendors.calls.length, forge.status, forge.api.writes], [0, 0, PENDING, 0]);
  forge.push();
  // By default, actions/checkout leaves the pull request's own files there.
  assert.deepEqual([(await forge.run(pushed(), {}, "topic")).paid, forge.status], [2, SUCCESS]);

  repo.commit({ "version.txt": "2.0.0\n" });
  forge.push().user.login = "dependabot[bot]";
  await forge.run(pushed(), { GITHUB_ACTOR: "dependabot[bot]" });
  await forge.run(forge.comment("reader", "/cross-review"));
  const early = forge.comment("maintainer", "/cross-review");
  early.post.createdAt = new Date(Date.now() - 3_600_000).toISOString();
  assert.match((await forge.run(early)).stdout, /a push since that comment/);
  assert.deepEqual([vendors.calls.length, forge.status], [2, PENDING]);
  assert.deepEqual([(await forge.run(forge.comment("maintainer", "/cross-review"))).paid, forge.status], [2, SUCCESS]);
});

test("a merge queue passes approved patches for free, and no group with another in it", async (t) => {
  const forge = await Forge.withPull(t);
  const { remote, world } = forge;
  const { repo, vendors } = world;
  vendors.scripts.all = readyForAnything;
  await forge.run();
  repo.git("switch", "--create", "second", "main");
  repo.commit({ "other.ts": "export const other = 1;\n" });
  repo.commit({ "logo.png": "\0one" });
  forge.push(2);
  await forge.run(pushed(2));
  repo.git("switch", "main");
  repo.commit({ [FILE]: `// The base has moved on.\n${repo.git("show", `main:${FILE}`)}` });
  repo.git("push", remote.root, "main");

  const enqueue = (number: number, ...merge: string[]): Event => {
    repo.git(...merge);
    const head_ref = `refs/heads/gh-readonly-queue/main/pr-${number}-0abc`;
    repo.git("push", "--force", remote.root, `HEAD:${head_ref}`);
    const head_sha = repo.git("rev-parse", "HEAD").trim();
    return { name: "merge_group", payload: { merge_group: { head_sha, head_ref, base_ref: "refs/heads/main" } } };
  };
  const outcome = async (event: Event): Promise<unknown[]> => {
    const { paid, writes } = await forge.run(event);
    assert.equal(forge.api.statuses.at(-1)?.commit, repo.git("rev-parse", "HEAD").trim());
    return [paid + writes, forge.status, /#\d/.exec(forge.api.statuses.at(-1)?.description ?? "")?.[0]];
  };
  repo.git("switch", "--detach");
  assert.deepEqual(await outcome(enqueue(1, "merge", "--no-ff", "topic")), [0, SUCCESS, undefined]);
  const both = enqueue(2, "cherry-pick", "main..second");
  assert.deepEqual(await outcome(both), [0, SUCCESS, undefined]);

  repo.write({ "logo.png": "\0two" });
  assert.deepEqual(await outcome(enqueue(2, "commit", "--all", "--amend", "--no-edit")), [0, FAILURE, "#2"]);
  const statuses = forge.api.statuses.length;
  assert.deepEqual([(await forge.run(both)).code, forge.api.statuses.length], [2, statuses]);

  // The first entry is now indented in another way than was approved.
  repo.git("switch", "--detach", "main");
  repo.write({ [FILE]: `// The base has moved on.\n${cartSource(` ${CHANGED_LINE}`)}` });
  enqueue(1, "commit", "--all", "--message", "Squashed");
  assert.deepEqual(await outcome(enqueue(2, "cherry-pick", "main..second")), [0, FAILURE, "#1"]);

  repo.git("switch", "topic");
  repo.commit({ "more.ts": "export const more = 1;\n" });
  forge.push();
  vendors.scripts.all = notReady();
  await forge.run();
  repo.git("switch", "--detach", "main");
  assert.deepEqual(await outcome(enqueue(1, "merge", "--no-ff", "topic")), [0, FAILURE, "#1"]);
});

test("the action builds itself behind a runner's proxy, and without the keys", async (t) => {
  const { folder, env } = await World.empty(t);
  const { run } = parse(readFileSync(join(PROJECT, "action.yml"), "utf8")).runs.steps[1];
  writeFileSync(join(folder, "npm"), "#!/bin/sh\nenv\n", { mode: 0o755 });
  const runner = { ...env, PATH: `${folder}:${env.PATH}`, https_proxy: "http://proxy.example", NO_PROXY: "a, b" };
  const seen = execFileSync("bash", ["--norc", "-eo", "pipefail", "-c", run], { env: runner, encoding: "utf8" });
  for (const kept of [/^https_proxy=http:..proxy.example$/m, /^NO_PROXY=a, b$/m]) assert.match(seen, kept);
  assert.doesNotMatch(seen, /API_KEY/);
});
