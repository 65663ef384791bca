import assert from "node:assert/strict";
import { join } from "node:path";
import { type TestContext, test } from "node:test";
import { type ChangeRequest, gitTargetOf } from "../../src/engine";
import { readyForAnything } from "../support/replies";
import { World } from "../support/world";

const source = (name: string) => ({ [`${name}.ts`]: `export const ${name} = compute("${name}");\n` });
const BOTH = ["child.ts", "parent.ts"];

/** main, then parent, then child, which is checked out. */
async function stack(t: TestContext, onMain = {}, onParent = {}): Promise<World> {
  const world = await World.empty(t);
  const { repo } = world;
  repo.commit({ ...source("main"), ...onMain });
  repo.git("switch", "-c", "parent");
  repo.commit({ ...source("parent"), ...onParent });
  repo.git("switch", "-c", "child", "--track", "parent");
  repo.commit(source("child"));
  world.vendors.scripts = { all: readyForAnything };
  return world;
}

async function sent(world: World, request: Partial<ChangeRequest> = {}): Promise<string[]> {
  return (await world.plan(request)).files.filter((file) => file.sent).map(({ path }) => path);
}

test("a stacked branch is reviewed against its parent, under the trunk's rules and policy", async (t) => {
  const world = await stack(
    t,
    { "REVIEW.md": "Trunk's rule.", ".cross-review.json": '{ "blockingSeverity": "low" }' },
    {
      "REVIEW.md": "Parent's rule.",
      ".cross-review.json": '{ "exclude": ["hidden.ts"], "rules": [{ "text": "Parent\'s rule." }] }',
    },
  );
  world.repo.commit(source("hidden"));
  for (const refs of [{}, { base: "parent" }, { head: "child" }, { base: "parent..child" }]) {
    const plan = await world.plan({ target: gitTargetOf(refs) });
    assert.match(plan.scope, /against its parent parent \(\w+\), under the rules of main$/);
    assert.deepEqual(
      plan.files.map(({ path, unread }) => [path, unread]),
      [
        ["child.ts", false],
        ["hidden.ts", true],
      ],
    );
    assert.deepEqual(plan.sent.match(/\w+'s rule\./g), ["Trunk's rule."]);
    assert.match(plan.prompts[0]?.system ?? "", /critical or high or medium or low/);
    assert.match(plan.notes.join(), /commits of parent are not part of this review/);
  }
});

test("its approval does not answer for the push, and is stale once the parent has moved or gone", async (t) => {
  const world = await stack(t);
  const { repo, engine } = world;
  const { id, verdict } = await world.review();
  assert.deepEqual([verdict, await engine.isStale(id)], ["approved", false]);
  const push = { target: gitTargetOf({ base: "main", head: "refs/heads/child" }) };
  assert.deepEqual([await sent(world, push), (await world.plan(push)).storedAnswer], [BOTH, null]);

  repo.git("switch", "parent");
  repo.commit(source("later"));
  repo.git("rebase", "parent", "child");
  assert.deepEqual([await sent(world), await engine.isStale(id)], [["child.ts"], true]);
  repo.git("branch", "-D", "parent");
  assert.deepEqual(await sent(world), ["child.ts", "later.ts", "parent.ts"]);
});

test("what a parent has dropped is read, and a merged parent is none", async (t) => {
  const world = await stack(t);
  const { repo } = world;
  const old = repo.git("rev-parse", "parent").trim();
  repo.git("switch", "-C", "parent", "main");
  repo.commit(source("rewritten"));
  repo.git("switch", "child");
  assert.deepEqual(await sent(world), BOTH);
  for (const branch of ["parent", "main"]) repo.git("branch", "-f", branch, old);
  assert.match((await world.plan()).scope, /child against main/);
});

test("a branch's own remote copy is no parent, under any name, and a remote parent is one", async (t) => {
  const world = await stack(t);
  const { repo } = world;
  repo.git("init", "--bare", join(world.folder, "remote"));
  repo.git("remote", "add", "origin", join(world.folder, "remote"));
  repo.git("push", "origin", "main", "parent");
  repo.git("branch", "-u", "origin/parent");
  assert.deepEqual(await sent(world), ["child.ts"]);
  for (const name of ["child", "ticket-7"]) {
    repo.git("push", "-u", "origin", `child:${name}`);
    assert.deepEqual(await sent(world), BOTH);
  }
  repo.git("branch", "-m", "renamed");
  repo.git("branch", "-u", "origin/child");
  assert.deepEqual(await sent(world), BOTH);
});

test("an agent's review leaves out only a parent that is approved", async (t) => {
  const world = await stack(t);
  const { repo } = world;
  const byAgent = { byAgent: true };
  assert.deepEqual(await sent(world, byAgent), BOTH);
  assert.match((await world.plan(byAgent)).notes.join(), /parent has no approval/);

  await world.review();
  repo.git("switch", "-c", "top", "--track", "child");
  repo.commit(source("top"));
  assert.deepEqual(await sent(world, byAgent), [...BOTH, "top.ts"]);
  await world.review({ target: gitTargetOf({ head: "parent" }) });
  assert.deepEqual(await sent(world, byAgent), ["top.ts"]);

  repo.git("branch", "hiding");
  repo.git("branch", "-u", "hiding");
  assert.deepEqual(await sent(world, byAgent), [...BOTH, "top.ts"]);
});

test("ranges are written as in git", () => {
  for (const [written, base, head] of [
    ["v1.2..v1.3", "v1.2", "v1.3"],
    ["origin/main...topic", "origin/main", "topic"],
    ["HEAD~3..", "HEAD~3", "HEAD"],
    ["...topic", "HEAD", "topic"],
    ["@{u}..@", "@{u}", "@"],
  ])
    for (const option of ["base", "commit"])
      assert.deepEqual(gitTargetOf({ [option]: written }), { kind: "range", base, head });
  assert.deepEqual(gitTargetOf({ commit: "HEAD^{/wait...}" }), { kind: "commit", ref: "HEAD^{/wait...}" });
  assert.throws(() => gitTargetOf({ base: "a..b", head: "c" }, "--"), /Leave --head out/);
  assert.throws(() => gitTargetOf({ head: "c", staged: true }, "--"), /--head and --staged/);
});

test("a path with ! leaves files out", async (t) => {
  const world = await World.empty(t);
  world.repo.commit({});
  world.repo.write({ "a.md": "a\n", "src/b.md": "b\n", "src/c.ts": "c\n", "!d.ts": "d\n" });
  for (const glob of ["!*.md", ":!*.md", ":(exclude)*.md"])
    assert.deepEqual(await sent(world, { paths: [glob] }), ["!d.ts", "src/c.ts"]);
  assert.deepEqual(await sent(world, { paths: ["./!d.ts"] }), ["!d.ts"]);
  assert.deepEqual(await sent(world, { folder: world.repo.path("src"), paths: [".", "!c.ts"] }), ["src/b.md"]);
  assert.match((await world.plan({ paths: ["!*.md", "src"] })).scope, /, only src, without \*\.md$/);
  await assert.rejects(world.plan({ paths: ["!"] }), /--path is empty/);
});
