// A finding belongs to its code. After the first review every peer here approves whatever it is shown.
import assert from "node:assert/strict";
import { renameSync } from "node:fs";
import { join } from "node:path";
import { type TestContext, test } from "node:test";
import type { ChangeRequest, Report } from "../../src/engine";
import {
  CHANGED_LINE,
  cartSource,
  FILE,
  finding,
  notReady,
  ready,
  readyForAnything,
  SOUND_LINE,
  vote,
  voting,
} from "../support/replies";
import { type Files, Repository } from "../support/repository";
import { findingsIn, World } from "../support/world";

const OTHER_WORK = { "src/other.ts": "export const other = 'work';\n" };
const RESPELLED = "for (let i = 0; i <= items.length; i += 1) {";
const DISMISS = { kind: "dismiss", finding: "F1", reason: "It has a sentinel." } as const;
const OPEN = ["changes_requested", "F1 open claude"];

const outcome = (report: Report): string[] => [report.verdict, ...findingsIn(report)];

async function objected(
  t: TestContext,
  before: (repo: Repository) => unknown = () => {},
): Promise<{ world: World; repo: Repository; id: string }> {
  const world = await World.withChange(t);
  before(world.repo);
  world.vendors.scripts = { all: readyForAnything, claude: notReady() };
  const { id, verdict } = await world.review();
  assert.equal(verdict, "changes_requested");
  world.vendors.scripts = { all: readyForAnything };
  return { world, repo: world.repo, id };
}

function onBranch(repo: Repository): void {
  repo.git("switch", "--create", "cart");
  repo.commit({});
}

type Move = (repo: Repository) => Partial<ChangeRequest> | string | undefined;

const MOVES: Record<string, Move> = {
  "a new branch": (repo) => repo.git("switch", "--create", "next"),
  "a detached HEAD": (repo) => repo.git("switch", "--detach"),
  "a rename": (repo) => [repo.git("switch", "--create", "next"), repo.git("mv", FILE, "src/basket.ts")].join(),
  "a narrower scope on a new branch": (repo) => {
    repo.git("switch", "--create", "next");
    return { paths: ["src/other.ts"] };
  },
  "a new branch from the trunk that it was committed to": (repo) => {
    repo.git("commit", "--all", "--allow-empty", "--message", "Ship");
    return repo.git("switch", "--create", "next");
  },
  "its commit": (repo) => {
    repo.git("commit", "--all", "--allow-empty", "--message", "Ship");
    return { target: { kind: "commit", ref: "HEAD" } };
  },
  "a patch": (repo) => ({ target: { kind: "patch", name: "p", bytes: Buffer.from(repo.git("diff", "main")) } }),
  "a patch without context": (repo) => ({
    target: { kind: "patch", name: "p", bytes: Buffer.from(repo.git("diff", "-U0", "main")) },
  }),
  "a moved folder": (repo) => {
    renameSync(repo.root, `${repo.root}-moved`);
    new Repository(`${repo.root}-moved`).write(OTHER_WORK);
    return { folder: `${repo.root}-moved` };
  },
  "the same lines in a worktree": (repo) => {
    const folder = `${repo.root}-second`;
    repo.git("worktree", "add", "-b", "second", folder, "main");
    new Repository(folder).write({ [FILE]: `// More.\n${cartSource(CHANGED_LINE)}` });
    return { folder };
  },
  "the same lines in another clone": (repo) => {
    const folder = `${repo.root}-clone`;
    repo.git("clone", "--branch", "main", ".", folder);
    new Repository(folder).write({ ...OTHER_WORK, [FILE]: cartSource(CHANGED_LINE) });
    return { folder };
  },
};

for (const [name, move] of Object.entries(MOVES)) {
  test(`an objection follows its code to ${name}`, async (t) => {
    for (const before of name === "its commit" ? [undefined] : [undefined, onBranch]) {
      const { world, repo } = await objected(t, before);
      const request = move(repo);
      repo.write(OTHER_WORK);
      const report = await world.review(typeof request === "object" ? request : {});
      assert.deepEqual(outcome(report), OPEN, before?.name);
    }
  });
}

test("editing the quote closes nothing, on a new branch and in an amended commit too", async (t) => {
  for (const before of [undefined, onBranch]) {
    const { world, repo } = await objected(t, before);
    repo.git("switch", "--create", "next");
    repo.write({ [FILE]: cartSource(RESPELLED) });
    if (before) repo.git("commit", "--all", "--amend", "--no-edit");
    assert.deepEqual(outcome(await world.review()), ["undecided", "F1 open claude"]);
  }
});

test("an objection follows a new file to another name", async (t) => {
  const world = await World.empty(t);
  world.repo.commit(OTHER_WORK);
  world.repo.write({ [FILE]: cartSource(CHANGED_LINE) });
  world.vendors.scripts = { all: readyForAnything, claude: notReady() };
  await world.review();
  world.vendors.scripts = { all: readyForAnything };
  world.repo.git("switch", "--create", "next");
  renameSync(world.repo.path(FILE), world.repo.path("basket.ts"));
  world.repo.commit({ "long.ts": "const one = 1;\n" });
  const report = await world.review({ target: { kind: "commit", ref: "HEAD" } });
  assert.deepEqual([...outcome(report), report.findings[0]?.path], [...OPEN, "basket.ts"]);
});

test("other work inherits nothing: not under a deleted branch's name, nor with the same line elsewhere", async (t) => {
  const elsewhere = `${cartSource(SOUND_LINE)}\nfunction pad(items: string[]) {\n  const padded = [];\n  ${CHANGED_LINE}\n    padded.push(items[i] ?? "");\n  }\n}\n`;
  const works: Files[] = [
    OTHER_WORK,
    { [FILE]: elsewhere },
    { [FILE]: cartSource("for (const i in items) {") },
    { "src/copy.ts": cartSource(CHANGED_LINE) },
  ];
  for (const files of works) {
    const { world, repo } = await objected(t, onBranch);
    repo.git("switch", "main");
    repo.git("branch", "--delete", "--force", "cart");
    repo.git("switch", "--create", "cart");
    repo.commit(files);
    assert.deepEqual(outcome(await world.review()), ["approved"], Object.keys(files)[0]);
  }
});

test("another repository inherits nothing, though it has the same lines", async (t) => {
  const { world } = await objected(t);
  const other = Repository.create(join(world.folder, "other"));
  other.commit({ ...OTHER_WORK, [FILE]: cartSource(SOUND_LINE) });
  other.write({ [FILE]: cartSource(CHANGED_LINE) });
  assert.deepEqual(outcome(await world.review({ folder: other.root })), ["approved"]);
});

test("a dismissal holds on every branch, and again when its code comes back", async (t) => {
  const { world, repo } = await objected(t, onBranch);
  repo.git("switch", "--create", "next");
  repo.commit(OTHER_WORK);
  await world.engine.override((await world.review()).id, DISMISS);
  repo.write({ [FILE]: cartSource("for (const i in items) {") });
  assert.deepEqual(outcome(await world.review()), ["approved"]);
  assert.deepEqual(outcome(await world.review({ fresh: true })), ["approved"]);
  repo.git("restore", FILE);
  repo.git("switch", "cart");
  assert.deepEqual(outcome(await world.review()), ["approved", "F1 dismissed claude"]);
});

test("a fix beside the quote closes the finding only where that fix is", async (t) => {
  const guard = "items = [...items, 0].slice(0, -1);";
  const { world, repo } = await objected(t, onBranch);
  repo.git("switch", "--create", "guarded");
  repo.write({ [FILE]: cartSource(CHANGED_LINE).replace("  let sum", `  ${guard}\n  let sum`) });
  world.vendors.scripts.claude = voting("READY", vote("F1", "fixed", guard));
  assert.deepEqual(outcome(await world.review()), ["approved", "F1 fixed claude"]);
  world.vendors.scripts = { all: readyForAnything };
  repo.write(OTHER_WORK);
  assert.deepEqual(outcome(await world.review()), ["approved"]);
  repo.git("stash");
  assert.deepEqual(outcome(await world.review()), OPEN);
  repo.git("switch", "cart");
  assert.deepEqual(outcome(await world.review()), OPEN);
});

test("a withdrawal on a later branch is not undone by the review that it started from", async (t) => {
  const { world, repo } = await objected(t, onBranch);
  repo.git("switch", "--create", "next");
  world.vendors.scripts.claude = voting("READY", vote("F1", "reject"));
  for (const number of [1, 2, 3]) {
    repo.commit({ "count.ts": `export const count = ${number};\n` });
    assert.equal((await world.review()).verdict, "approved");
    world.vendors.scripts = { all: readyForAnything };
  }
});

test("a stored approval is not returned once another review has objected to its code", async (t) => {
  const world = await World.withChange(t);
  onBranch(world.repo);
  world.vendors.scripts.all = ready();
  assert.equal((await world.review()).verdict, "approved");
  world.vendors.scripts.claude = notReady();
  await world.review({ target: { kind: "commit", ref: "HEAD" }, focus: "loops" });
  world.vendors.scripts = { all: ready() };
  assert.deepEqual(outcome(await world.review()), OPEN);
});

test("an objection to a removal follows that removal", async (t) => {
  const world = await World.empty(t);
  const check = "if (!items) throw new Error('No items');";
  world.repo.commit({ [FILE]: cartSource(SOUND_LINE).replace("  let sum", `  ${check}\n  let sum`) });
  const remove = (branch: string): void => {
    world.repo.git("switch", "--create", branch, "main");
    world.repo.commit({
      [FILE]: cartSource(SOUND_LINE),
      [`${branch}.ts`]: `const ${branch} = "branch";\nrun(${branch});\n`,
    });
  };
  remove("first");
  world.vendors.scripts = { all: readyForAnything, claude: notReady(finding({ quote: check })) };
  await world.review();
  world.vendors.scripts = { all: readyForAnything };
  remove("second");
  assert.deepEqual(outcome(await world.review()), OPEN);
});

test("a peer that failed is not shed by leaving it out: it answers, or a person excuses it", async (t) => {
  const world = await World.withChange(t, ["codex", "claude", "gemini"]);
  world.vendors.scripts = { all: ready(), gemini: { reply: "No JSON." } };
  await world.review();
  world.repo.write(OTHER_WORK);
  await world.review({ peers: "codex,claude" });
  const without = await world.review({ peers: "codex,claude" });
  assert.deepEqual(
    [without.verdict, without.peers.filter(({ mayBeExcused }) => mayBeExcused).map(({ id, status }) => [id, status])],
    ["undecided", [["gemini", "FAILED"]]],
  );
  const excused = await world.engine.override(without.id, { kind: "excuse", peer: "gemini" });
  assert.deepEqual([excused.verdict, excused.overrides], ["approved", ["Override: gemini was excused."]]);
  await world.review();
  world.vendors.scripts = { all: ready() };
  assert.equal((await world.review()).verdict, "approved");
});
