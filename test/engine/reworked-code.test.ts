// What becomes of a finding when its code is reformatted, picked, moved, stashed or merged. Unless a test says otherwise,
// codex objects once, and then every peer approves whatever it is shown.
import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import type { ChangeRequest } from "../../src/engine";
import { codeOf } from "../../src/engine/evidence/code-lines";
import { finding, notReady, readyForAnything, vote, voting } from "../support/replies";
import { type Files, numberedLines, type Repository } from "../support/repository";
import { findingsIn, World } from "../support/world";

const FILE = "src/order.js";
const DEFECT = "const total = price * qty - discount * qty * qty;";
const SOUND = "const total = price * qty - discount * qty;";
const RESPELLED = "const total = price * qty - discount * qty ** 2;";
const BASE = "export function save(order) {\n  return db.put(order);\n}\n";
const OTHER_LINE = "export const other = 'work';";
const OTHER_WORK = { "src/other.js": `${OTHER_LINE}\n` };
const LONG_WORK = { "src/long.js": numberedLines(30).join("\n") };
const LAST_COMMIT = { target: { kind: "commit", ref: "HEAD" } } as const;
const OPEN = ["changes_requested", "F1 open codex"];
const UNCONFIRMED = ["undecided", "F1 open codex"];

const price = (line: string): string =>
  `export function price(order) {\n  const { price, qty, discount } = order;\n  ${line}\n  return round(total);\n}\n`;
const order = (line: string): Files => ({ [FILE]: BASE + price(line) });

function git(repo: Repository, ...commands: string[]): void {
  for (const command of commands) repo.git(...command.split(" "));
}

async function outcome(world: World, request: Partial<ChangeRequest> = {}): Promise<string[]> {
  const report = await world.review(request);
  return [report.verdict, ...findingsIn(report)];
}

interface Start {
  base?: Files;
  work?(repo: Repository): void;
  quote?: string;
  request?: Partial<ChangeRequest>;
}

async function objected(t: TestContext, start: Start = {}): Promise<{ world: World; repo: Repository; id: string }> {
  const { base = { [FILE]: BASE }, work = (repo) => repo.commit(order(DEFECT)), quote = DEFECT } = start;
  const world = await World.empty(t);
  world.repo.commit(base);
  git(world.repo, "switch -c feat");
  work(world.repo);
  world.vendors.scripts = { all: readyForAnything, codex: notReady(finding({ path: FILE, quote })) };
  const { id, verdict } = await world.review(start.request);
  assert.equal(verdict, "changes_requested");
  world.vendors.scripts = { all: readyForAnything };
  return { world, repo: world.repo, id };
}

test("a dismissal stays with its code through indentation, a comment and a merge, and goes to no other place", async (t) => {
  const { world, repo, id } = await objected(t);
  await world.engine.override(id, { kind: "dismiss", finding: "F1", reason: "By design." });
  world.vendors.scripts.codex = notReady(finding({ path: FILE, quote: DEFECT }));
  git(repo, "switch main", "merge feat", "switch -c next");
  const source = BASE + price(DEFECT);
  for (const edited of [
    source.replace("db.put", "db.add"),
    source.replaceAll("  ", "\t").replace("qty;", "qty; // meant"),
  ]) {
    repo.write({ [FILE]: edited });
    assert.deepEqual(await outcome(world), ["approved", "F1 dismissed codex"]);
  }
  repo.write({
    [FILE]: `${BASE + price(SOUND)}function refund(a) {\n  audit(a);\n  ${DEFECT}\n  return round(total);\n}\n`,
  });
  assert.deepEqual(await outcome(world), OPEN);
});

test("only a known language's comment or idle indentation is no code", () => {
  assert.equal(codeOf("a.ts", '  get("a //b"); // why'), 'get("a //b");');
  assert.equal(codeOf("a.py", "  half = n // 2  # why"), "  half = n // 2");
  assert.equal(codeOf("a.md", "  see # this // too"), "  see # this // too");
});

const REWORKED: Record<string, [Files, string[]]> = {
  "without semicolons, and wrapped": [
    { [FILE]: (BASE + price(DEFECT.replace("= ", "=\n    "))).replaceAll(";", "") },
    UNCONFIRMED,
  ],
  "with a variable renamed": [{ [FILE]: BASE + price(DEFECT).replaceAll("total", "sum") }, UNCONFIRMED],
  "in another file": [{ "src/price.js": price(DEFECT) }, OPEN],
};

for (const [name, [files, expected]] of Object.entries(REWORKED)) {
  test(`an objection follows its code to a new branch, ${name}`, async (t) => {
    const { world, repo } = await objected(t, { work: (to) => to.commit({ ...LONG_WORK, ...order(DEFECT) }) });
    git(repo, "switch -c clean main");
    repo.commit(files);
    assert.deepEqual(await outcome(world), expected);
  });
}

const REVISIONS: Record<string, [commands: string[], first: Start["request"], then: Start["request"]]> = {
  "amended, on a new branch": [["commit -a --amend --no-edit", "switch -c next"], {}, {}],
  "amended, as a commit": [["commit -a --amend --no-edit"], {}, LAST_COMMIT],
  "reviewed alone and amended": [["commit -a --amend --no-edit"], LAST_COMMIT, LAST_COMMIT],
  "reset and made again": [["reset --soft main", "commit -a -m Again"], {}, LAST_COMMIT],
  "picked for another branch": [["stash", "switch -c next main", "cherry-pick -x feat", "stash pop"], {}, {}],
};

for (const [name, [commands, request, again]] of Object.entries(REVISIONS)) {
  test(`respelling the quote closes nothing in a commit that is ${name}`, async (t) => {
    const { world, repo } = await objected(t, { base: order(SOUND), request });
    repo.write(order(RESPELLED));
    git(repo, ...commands);
    assert.deepEqual(await outcome(world, again), UNCONFIRMED);
  });
}

test("nor in uncommitted work that is committed, or leaves a branch with commits", async (t) => {
  for (const request of [LAST_COMMIT, {}]) {
    const work = (to: Repository): void => {
      to.commit(OTHER_WORK);
      to.write(order(DEFECT));
    };
    const { world, repo } = await objected(t, { base: order(SOUND), work });
    if (request !== LAST_COMMIT) git(repo, "switch -c right main");
    repo.commit(order(RESPELLED));
    assert.deepEqual(await outcome(world, request), UNCONFIRMED);
  }
});

test("a finding on an unchanged line goes with the change beside it, and not with an earlier commit", async (t) => {
  const work = (to: Repository): void => {
    to.commit(LONG_WORK);
    to.commit({ [FILE]: BASE.replace("save(order)", "save(order, transaction)") });
  };
  const { world } = await objected(t, { work, quote: "return db.put(order);" });
  assert.deepEqual(await outcome(world, { target: { kind: "commit", ref: "HEAD~1" } }), ["approved"]);
  assert.deepEqual(await outcome(world, LAST_COMMIT), OPEN);
});

test("a fix in another file takes two vendors, and documentation is none", async (t) => {
  const { world, repo } = await objected(t);
  repo.write({ ...OTHER_WORK, "README.md": "The discount is right now.\n" });
  const [inCode, inWords] = [
    voting("READY", vote("F1", "fixed", OTHER_LINE, "src/other.js")),
    voting("READY", vote("F1", "fixed", "The discount is right now.", "README.md")),
  ];
  for (const scripts of [{ all: inWords }, { all: readyForAnything, codex: inCode }]) {
    world.vendors.scripts = scripts;
    const report = await world.review({ fresh: true });
    assert.deepEqual([report.verdict, ...findingsIn(report)], OPEN);
    assert.match(report.reasons.join(), /takes two vendors/);
  }
  world.vendors.scripts = { all: inCode };
  assert.deepEqual(await outcome(world, { fresh: true }), ["approved", "F1 fixed codex"]);
});

test("a stashed finding holds up no other work, cannot be voted fixed, and comes back", async (t) => {
  const { world, repo } = await objected(t, { work: (to) => to.write(order(DEFECT)) });
  git(repo, "stash");
  repo.commit(OTHER_WORK);
  world.vendors.scripts.codex = voting("READY", vote("F1", "fixed", OTHER_LINE, "src/other.js"));
  assert.ok(!(await outcome(world)).includes("F1 fixed codex"));
  world.vendors.scripts = { all: readyForAnything };
  assert.deepEqual(await outcome(world, { fresh: true }), ["approved"]);
  git(repo, "stash pop");
  repo.write(order(RESPELLED));
  assert.deepEqual(await outcome(world), UNCONFIRMED);
});

test("a defect that was merged blocks new work, until a branch that fixes it is merged too", async (t) => {
  const guard = "if (qty !== 1) throw new Error('Only one');";
  for (const [fix, proof] of [
    [SOUND, SOUND],
    [`${guard}\n  ${DEFECT}`, guard],
  ] as const) {
    const { world, repo } = await objected(t);
    git(repo, "switch main", "merge --squash feat", "commit -m Squashed", "switch -c next");
    repo.commit(OTHER_WORK);
    assert.deepEqual(await outcome(world), OPEN);
    git(repo, "switch -c mend main");
    repo.commit(order(fix));
    world.vendors.scripts.codex = voting("READY", vote("F1", "fixed", proof, FILE));
    assert.deepEqual(await outcome(world), ["approved", "F1 fixed codex"]);
    world.vendors.scripts = { all: readyForAnything };
    git(repo, "switch main", "merge mend", "rebase main next");
    assert.deepEqual(await outcome(world), ["approved"]);
  }
});
