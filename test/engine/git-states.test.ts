import assert from "node:assert/strict";
import { renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { type TestContext, test } from "node:test";
import { numberedLines, Repository } from "../support/repository";
import { fileOutcomes, World } from "../support/world";

const SOURCE = `${numberedLines(12).join("\n")}\n`;

/** One commit on `trunk`, and one more on the branch "feature", which is checked out. */
async function onFeature(t: TestContext, trunk = "main"): Promise<World> {
  const world = await World.empty(t);
  world.repo.git("switch", "--create", trunk);
  world.repo.commit({ "a.js": SOURCE, "far/b.js": "far\n" });
  world.repo.git("switch", "--create", "feature");
  world.repo.commit({ "feature.js": "feature\n" });
  return world;
}

function cloneOf(world: World, ...flags: string[]): Repository {
  const clone = new Repository(join(world.folder, `clone${flags.join("")}`));
  world.repo.git("clone", ...flags, world.repo.root, clone.root);
  return clone;
}

async function changed(world: World, folder = world.repo.root): Promise<string[]> {
  return Object.keys(fileOutcomes(await world.plan({ folder })));
}

test("a file that was renamed and then edited is one rename with its edit, in another letter case too", async (t) => {
  const world = await onFeature(t);
  const { repo } = world;
  repo.git("mv", "a.js", "b.js");
  repo.write({ "b.js": `${SOURCE}edited();\n` });
  const { files } = await world.plan();
  assert.deepEqual([files[0]?.oldPath, files[0]?.path, files[0]?.added, files[0]?.removed], ["a.js", "b.js", 1, 0]);

  repo.git("reset", "--hard");
  repo.git("config", "core.ignoreCase", "true");
  renameSync(repo.path("a.js"), repo.path("A.js"));
  repo.write({ "A.js": `${SOURCE}edited();\n` });
  assert.match((await world.plan()).sent, /^\+edited\(\);$/m);
});

test("a sparse checkout deletes nothing, and an edit that git overlooks is named and not sent", async (t) => {
  const world = await onFeature(t);
  const { repo } = world;
  for (const flag of ["assume-unchanged", "skip-worktree"]) {
    repo.git("update-index", `--${flag}`, "a.js");
    assert.doesNotMatch((await world.plan()).scope, /overlook/);
    repo.write({ "a.js": "private\n" });
    const plan = await world.plan();
    assert.deepEqual(fileOutcomes(plan), { "feature.js": "sent" });
    assert.match(plan.scope, /told to overlook in a\.js/);
    repo.write({ "a.js": SOURCE });
    repo.git("update-index", `--no-${flag}`, "a.js");
  }
  repo.commit({ "far/c.js": "committed far away\n" });
  repo.git("sparse-checkout", "set", "--cone", "--sparse-index", "near");
  rmSync(repo.path("a.js"));
  repo.write({ "near/new.js": "new\n" });
  const plan = await world.plan();
  assert.deepEqual(Object.keys(fileOutcomes(plan)), ["a.js", "far/c.js", "feature.js", "near/new.js"]);
  assert.match(plan.sent, /^\+committed far away$/m);
});

for (const [operation, ...start] of [
  ["rebase", "main"],
  ["cherry-pick", "main"],
  ["merge", "main"],
] as const) {
  test(`a ${operation} under way is named, and reviewed once its conflict is resolved`, async (t) => {
    const world = await onFeature(t);
    const { repo } = world;
    repo.git("switch", "main");
    repo.commit({ "theirs.js": "theirs\n" });
    repo.commit({ "feature.js": "another\n" });
    repo.git("switch", "feature");
    assert.throws(() => repo.git(operation, ...start), { status: 1 });
    await assert.rejects(world.plan(), new RegExp(`A ${operation} is in conflict in feature.js`));
    repo.write({ "feature.js": "both\n" });
    repo.git("add", "feature.js");
    const plan = await world.plan();
    assert.deepEqual(fileOutcomes(plan), { "feature.js": "sent" });
    assert.match(plan.scope, new RegExp(`of feature against main .* a ${operation} under way`));
  });
}

test("the trunk is found by its name, and is never the branch's own remote copy", async (t) => {
  const world = await onFeature(t, "develop");
  assert.deepEqual(await changed(world), ["feature.js"]);
  const clone = cloneOf(world);
  assert.equal(clone.git("symbolic-ref", "refs/remotes/origin/HEAD").trim(), "refs/remotes/origin/feature");
  assert.deepEqual(await changed(world, clone.root), ["feature.js"]);
  clone.git("switch", "--detach");
  assert.deepEqual(await changed(world, clone.root), ["feature.js"]);
  clone.git("switch", "develop");
  clone.commit({ "unpushed.js": "unpushed\n" });
  assert.deepEqual(await changed(world, clone.root), ["unpushed.js"]);
});

test("where commits could be missed, the user is asked for a base", async (t) => {
  const world = await onFeature(t, "production");
  const { repo } = world;
  for (const { root } of [repo, cloneOf(world), cloneOf(world, "--single-branch")])
    await assert.rejects(changed(world, root), /No default branch was found.*--base/);
  assert.deepEqual(fileOutcomes(await world.plan({ target: { kind: "current", base: "production" } })), {
    "feature.js": "sent",
  });
  repo.git("config", "init.defaultBranch", "production");
  assert.deepEqual(await changed(world), ["feature.js"]);
  repo.git("switch", "--orphan", "pages");
  repo.commit({ "index.html": "page\n" });
  await assert.rejects(world.plan(), /production and HEAD share no commit/);
});

test("a single branch of any name is the trunk, and so is the one that a server names", async (t) => {
  const world = await onFeature(t, "production");
  const { repo } = world;
  repo.git("switch", "production");
  const [server, clone] = [cloneOf(world, "--bare"), new Repository(join(world.folder, "work"))];
  repo.git("clone", server.root, clone.root);
  clone.commit({ "unpushed.js": "unpushed\n" });
  assert.deepEqual(await changed(world, clone.root), ["unpushed.js"]);
  repo.git("branch", "--delete", "--force", "feature");
  repo.write({ "a.js": "edited\n" });
  assert.deepEqual(await changed(world), ["a.js"]);
});

test("another system's workspace inside a checkout is refused by name, and a colocated one works", async (t) => {
  const world = await onFeature(t);
  const { repo } = world;
  repo.write({ ".git/info/exclude": "spaces\n.jj\n", ".jj/repo": "" });
  for (const [trace, system] of Object.entries({ ".jj": "Jujutsu", ".sl": "Sapling", ".hg": "Mercurial" })) {
    repo.write({ [`spaces/${system}/${trace}/repo`]: "", [`spaces/${system}/src/a.js`]: "inner\n" });
    await assert.rejects(changed(world, repo.path(`spaces/${system}/src`)), new RegExp(`is a ${system} workspace`));
  }
  assert.deepEqual(await changed(world, repo.path("far")), ["feature.js"]);
});
