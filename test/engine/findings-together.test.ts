// Where older defects, duplicates, new ratings, rules, exclusions and memory meet.
import assert from "node:assert/strict";
import { join } from "node:path";
import { type TestContext, test } from "node:test";
import {
  asking,
  CHANGED_LINE,
  cartSource,
  FILE,
  finding,
  idOf,
  notReady,
  ready,
  readyForAnything,
  vote,
} from "../support/replies";
import type { Behaviour, Received } from "../support/vendors";
import { findingsIn, World } from "../support/world";

const OLD_LINE = "sum += items[i];";
const HOLE = { severity: "critical", title: "Sum overflows", quote: OLD_LINE, older: true };
const MIGRATION = "migrations/1.sql";
const DROP = "ALTER TABLE carts DROP COLUMN total;";
const NO_WAY_BACK = { severity: "medium", title: "No way back", detail: "Data goes.", path: MIGRATION, quote: DROP };

const noting = (...findings: object[]): Behaviour => ready(CHANGED_LINE, FILE, { findings: findings.map(finding) });
const withVotes = (status: string, ...votes: object[]): Behaviour => ready(CHANGED_LINE, FILE, { status, votes });

/** Files are committed beneath the change. */
async function changeOn(t: TestContext, files: Record<string, string>): Promise<World> {
  const world = await World.withChange(t);
  world.repo.git("stash");
  world.repo.commit(files);
  world.repo.git("stash", "pop");
  return world;
}

async function withStrictMigration(t: TestContext): Promise<World> {
  const rules = [{ paths: ["migrations"], text: "A migration can be rolled back.", blockingSeverity: "medium" }];
  const world = await changeOn(t, { ".cross-review.json": JSON.stringify({ rules }) });
  world.repo.write({ [MIGRATION]: `${DROP}\n` });
  return world;
}

test("a grave defect is not older if another raiser, who rates it lower, blames the change", async (t) => {
  const world = await World.withChange(t);
  world.vendors.scripts = { codex: noting({ ...HOLE, severity: "medium", older: false }), claude: noting(HOLE) };
  const { verdict, findings } = await world.review();
  assert.deepEqual([verdict, findings.map(({ severity }) => severity)], ["changes_requested", ["critical"]]);
});

test("an older defect blocks once its raiser blames a later edit, even at a lower rating", async (t) => {
  const world = await World.withChange(t);
  world.vendors.scripts = { all: noting(HOLE) };
  await world.review();
  world.repo.write({ [FILE]: `${cartSource(CHANGED_LINE)}// more\n` });
  world.vendors.scripts = { codex: ready(), claude: noting({ ...HOLE, severity: "high", older: false }) };
  const { verdict, findings } = await world.review();
  assert.deepEqual([verdict, findings[0]?.older], ["changes_requested", false]);
});

test("a requirement that the change leaves out is not older, even if a vote mends its quote", async (t) => {
  const requirement = "The total includes the tax of the region.";
  const world = await changeOn(t, { "spec.md": `# Cart\n\n${requirement}\n` });
  const unmet = { title: "No tax", path: "spec.md", quote: "Words that are not there.", older: true };
  world.vendors.scripts = {
    codex: ready(),
    claude: [noting(unmet), withVotes("READY", vote("F1", "uphold", requirement, "spec.md"))],
  };
  const { verdict, findings } = await world.review({ spec: join(world.repo.root, "spec.md") });
  assert.deepEqual([verdict, findings[0]?.older], ["changes_requested", false]);
});

test("a report that blocks by a rule still does after it joins its raiser's report in another file", async (t) => {
  const world = await withStrictMigration(t);
  const rebutting = (request: Received): Behaviour =>
    request.nth === 0 ? ready() : withVotes("READY", vote(idOf(request, NO_WAY_BACK.title), "reject"));
  world.vendors.scripts = {
    codex: rebutting,
    claude: [
      notReady(finding({ severity: "medium" }), finding(NO_WAY_BACK)),
      withVotes("READY", { ...vote("F2", "duplicate"), of: "F1" }),
    ],
  };
  const report = await world.review();
  assert.deepEqual([report.verdict, ...findingsIn(report)], ["changes_requested", "F1 open claude"]);
});

test("a finding that blocks by a rule still does when its file is out of scope", async (t) => {
  const world = await withStrictMigration(t);
  world.repo.git("add", FILE);
  world.vendors.scripts = { codex: ready(), claude: notReady(finding(NO_WAY_BACK)) };
  await world.review();
  world.vendors.scripts = { all: ready() };
  for (const request of [{ paths: ["src"] }, { target: { kind: "staged" as const } }])
    assert.equal((await world.review(request)).verdict, "changes_requested");
  world.repo.git("clean", "-fd");
  assert.equal((await world.review()).verdict, "approved");
});

test("a duplicate vote takes no blocking finding under a dismissal by way of a third report", async (t) => {
  const world = await World.withChange(t);
  const nit = { severity: "low", title: "Odd name", detail: "Call it amount.", quote: OLD_LINE };
  world.vendors.scripts = { codex: noting(nit), claude: ready() };
  await world.engine.override((await world.review()).id, { kind: "dismiss", finding: "F1", reason: "It is fine." });
  world.vendors.scripts.codex = ready();
  const mended = { findings: [finding()], votes: [{ ...vote("F3", "duplicate"), of: "F2" }] };
  const before = world.vendors.callsOf("claude").length;
  world.vendors.scripts.claude = ({ nth }) =>
    nth === before
      ? noting(nit, { quote: "Words that are not there." })
      : ready(CHANGED_LINE, FILE, { status: "NOT_READY", ...mended });
  assert.equal((await world.review({ fresh: true })).verdict, "changes_requested");
});

test("a finding that is rated higher on another branch ends the approval of its code", async (t) => {
  const world = await World.withChange(t);
  world.repo.git("switch", "-c", "first");
  world.repo.commit({ [FILE]: cartSource(CHANGED_LINE) });
  world.vendors.scripts = { codex: ready(), claude: noting({ severity: "medium" }) };
  const { id } = await world.review();
  world.repo.git("switch", "-c", "second");
  world.repo.commit({ "notes.txt": "Something else altogether.\n" });
  world.vendors.scripts.claude = withVotes("NOT_READY", { ...vote("F1", "uphold"), severity: "critical" });
  assert.equal((await world.review()).verdict, "changes_requested");
  world.repo.git("switch", "first");
  world.vendors.scripts = { all: ready() };
  const { stale } = await world.engine.show(id);
  assert.deepEqual([stale, (await world.review()).verdict], [true, "changes_requested"]);
});

test("a finding in a file outside the change is not sent once the repository excludes that file", async (t) => {
  const [path, line] = ["private/rates.ts", "export const marginOfPartner = 0.37;"];
  const world = await changeOn(t, { [path]: `${line}\n` });
  world.vendors.scripts = { all: [asking(["file", path]), noting({ ...HOLE, path, quote: line })] };
  assert.equal((await world.review()).findings[0]?.older, true);
  world.repo.git("stash");
  world.repo.commit({ ".cross-review.json": JSON.stringify({ exclude: ["private/**"] }) });
  world.repo.git("stash", "pop");
  world.vendors.scripts = { all: readyForAnything };
  const before = world.vendors.calls.length;
  const { verdict } = await world.review({ fresh: true });
  const leaks = world.vendors.calls.slice(before).map(({ prompt }) => prompt.includes(line));
  assert.deepEqual([verdict, leaks], ["approved", [false, false]]);
});

test("a finding that is raised again and withdrawn after an agent's reply is not remembered", async (t) => {
  const world = await World.withChange(t);
  const withdrawing = withVotes("READY", vote("F1", "reject"));
  world.vendors.scripts = { codex: ready(), claude: notReady() };
  const { id } = await world.review();
  const replies = [{ finding: "F1", text: "The array has a sentinel." }];
  world.vendors.scripts.claude = withdrawing;
  await world.resume(id, { maxRounds: 9, replies });
  world.vendors.scripts.claude = notReady(finding({ severity: "critical" }));
  const raised = await world.resume(id, {
    maxRounds: 9,
    attachments: [{ name: "log.txt", bytes: Buffer.from("The sentinel is missing.") }],
  });
  assert.deepEqual(findingsIn(raised), ["F1 open claude"]);
  world.vendors.scripts.claude = withdrawing;
  const byAgent = await (await (await world.agentsEngine.prepareResume(id, { replies })).start()).done;
  assert.deepEqual(findingsIn(byAgent), ["F1 withdrawn claude"]);
  world.vendors.scripts.claude = notReady();
  assert.equal((await world.review({ fresh: true })).verdict, "changes_requested");
});
