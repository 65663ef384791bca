// Export and import, between two stores and two clones that share nothing but the vendors.
import assert from "node:assert/strict";
import { existsSync, readFileSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type TestContext, test } from "node:test";
import type { Report } from "../../src/engine";
import { sha256 } from "../../src/engine/base/bytes";
import { LIMITS } from "../../src/engine/subject/limits";
import { RIGHT_TEXT, refine, TEXT_PATH, textOnDisk, worldWithText } from "../support/drafts";
import { CHANGED_LINE, cartSource, FILE, finding, notReady, ready, SOUND_LINE, vote } from "../support/replies";
import { Repository } from "../support/repository";
import {
  FAULTY_SPEC,
  outcome,
  parts,
  pipelineScript,
  REJECTION,
  reviewSpec,
  SOUND_SPEC,
  SPEC_PATH,
  settles,
  specOnDisk,
  worldWithSpec,
} from "../support/specs";
import { keyOf } from "../support/vendors";
import type { Json } from "../support/wires";
import { findingsIn, World } from "../support/world";

const OTHER_LINE = "for (let i = 1; i <= items.length; i++) {";
const ON_COMMIT = { target: { kind: "commit", ref: "HEAD" } } as const;

/** Another machine, with the same commits and uncommitted edits. */
async function cloneOf(t: TestContext, origin: World): Promise<World> {
  const clone = await World.empty(t, []);
  Object.assign(clone.env, origin.env, { CROSS_REVIEW_DATA_DIR: clone.dataDir });
  clone.repo.git("pull", origin.repo.root, "main");
  for (const path of origin.repo.git("diff", "--name-only").split("\n").filter(Boolean))
    clone.repo.write({ [path]: readFileSync(origin.repo.path(path)) });
  return clone;
}

function importInto(world: World, bundle: string | Uint8Array): Promise<string> {
  return world.engine.importReview(world.repo.root, typeof bundle === "string" ? Buffer.from(bundle) : bundle);
}

/** Through the command line, and with a look at what the file must not hold. */
async function carry(from: World, id: string, to: World): Promise<string> {
  const { stdout: bundle, stderr } = await from.cli("export", id);
  const leaks = [keyOf("codex"), keyOf("claude"), from.folder, JSON.stringify(from.folder).slice(1, -1)];
  assert.deepEqual([stderr, leaks.filter((leak) => bundle.includes(leak))], ["", []]);
  assert.deepEqual(await to.spawnCli(["import", "-"], bundle).exit, { code: 0, stdout: `${id}\n`, stderr: "" });
  const shown = ({ engine }: World): object => ({ ...engine.report(id), repository: "", target: "", imported: true });
  assert.deepEqual(shown(to), shown(from));
  return bundle;
}

/** With a checksum that fits, as anyone could make it. */
function altered(bundle: string, alter: (start: Json, whole: Json) => void): string {
  const whole = JSON.parse(bundle);
  alter(whole.events[0], whole);
  return JSON.stringify({ ...whole, sha256: sha256(JSON.stringify(whole.events)) });
}

async function objectedTo(t: TestContext): Promise<{ origin: World; clone: World; id: string }> {
  const origin = await World.withChange(t);
  origin.vendors.scripts.all = notReady();
  const { id } = await origin.review();
  origin.vendors.scripts.all = ready();
  return { origin, clone: await cloneOf(t, origin), id };
}

test("an imported objection costs nothing, stands against a fresh draw, and ends with a fix", async (t) => {
  const { origin, clone, id } = await objectedTo(t);
  const { vendors } = origin;
  const bundle = await carry(origin, id, clone);
  const again = await clone.review();
  assert.deepEqual([again.id, again.verdict, vendors.calls.length], [id, "changes_requested", 2]);
  assert.equal(clone.engine.budget().spentTodayUsd, 0);
  assert.equal((await clone.review({ fresh: true })).verdict, "changes_requested");

  clone.repo.write({ [FILE]: cartSource(OTHER_LINE) });
  vendors.scripts.all = ready(OTHER_LINE, FILE, { votes: [vote("F1", "fixed", OTHER_LINE)] });
  const fixed = await clone.review();
  await importInto(clone, bundle);
  assert.deepEqual([fixed.verdict, (await clone.review()).id], ["approved", fixed.id]);
});

test("an imported approval holds for its own content alone, and closes no objection", async (t) => {
  const origin = await World.withChange(t);
  const { vendors } = origin;
  vendors.scripts.all = ready();
  const { id } = await origin.review();
  const [clone, objector] = [await cloneOf(t, origin), await cloneOf(t, origin)];
  const bundle = await carry(origin, id, clone);
  assert.deepEqual([(await clone.cli("diff")).code, vendors.calls.length], [0, 2]);

  clone.repo.write({ [FILE]: cartSource(OTHER_LINE) });
  vendors.scripts.all = { status: 401 };
  assert.deepEqual([(await clone.cli("show", id)).code, (await clone.cli("resume", id)).code], [2, 2]);
  assert.equal((await clone.review()).verdict, "undecided");

  vendors.scripts.all = notReady();
  await objector.review();
  await importInto(objector, bundle);
  vendors.scripts.all = ready();
  assert.equal((await objector.review()).verdict, "changes_requested");
});

test("a review that continues ours closes only what it knew of", async (t) => {
  const origin = await World.withChange(t);
  const { vendors } = origin;
  vendors.scripts = { codex: ready(), claude: { reply: "No.", ending: "refusal" } };
  const { id } = await origin.review();
  const clone = await cloneOf(t, origin);
  await carry(origin, id, clone);
  vendors.scripts = { all: ready() };
  const approved = await clone.review({ fresh: true });
  vendors.scripts.claude = notReady();
  assert.deepEqual([approved.verdict, (await origin.resume(id)).verdict], ["approved", "changes_requested"]);
  await carry(clone, approved.id, origin);
  vendors.scripts = { all: ready() };
  assert.equal((await origin.review()).verdict, "changes_requested");
});

test("importing again changes nothing, takes a later state, and refuses another course", async (t) => {
  const { origin, clone, id } = await objectedTo(t);
  const first = await carry(origin, id, clone);
  const third = await cloneOf(t, origin);
  for (const saved of [
    first,
    `\uFEFF${JSON.stringify(JSON.parse(first), null, 2).replaceAll("\n", "\r\n")}`,
    Buffer.from(`\uFEFF${first}`, "utf16le"),
  ])
    await Promise.all([origin, clone, third].map((world) => importInto(world, saved)));
  assert.deepEqual([clone.engine.recent(9).length, origin.engine.report(id).imported], [1, false]);
  assert.equal(JSON.parse(clone.engine.exportReview(id)).events.length, JSON.parse(first).events.length);

  await origin.engine.override(id, { kind: "dismiss", finding: "F1", reason: "The list ends in a zero." });
  const later = await carry(origin, id, clone);
  await importInto(clone, first);
  assert.deepEqual(
    findingsIn(clone.engine.report(id)).map((line) => line.split(" ")[1]),
    ["dismissed"],
  );
  await third.engine.mark(id, "F1", "real");
  await assert.rejects(importInto(third, later), /has gone on with review .* in another way/);
});

test("a spec's review goes on where it stopped, and its edits go into the other clone's file", async (t) => {
  const origin = await worldWithSpec(t, FAULTY_SPEC, parts({ verify: () => ({ status: 401 }) }));
  const { vendors } = origin;
  const { id } = await reviewSpec(origin);
  const clone = await cloneOf(t, origin);
  await carry(origin, id, clone);
  const before = vendors.calls.length;
  vendors.scripts.all = pipelineScript();
  const report: Report = JSON.parse((await clone.cli("spec", SPEC_PATH, "--write", "--format", "json")).stdout);
  // Five verifications, a self-review and five final audits are left.
  assert.deepEqual(
    [report.id, outcome(report), vendors.calls.length - before, specOnDisk(clone), specOnDisk(origin)],
    [id, "approved ready_for_implementation", 11, SOUND_SPEC, FAULTY_SPEC],
  );
  clone.repo.write({ [SPEC_PATH]: `${SOUND_SPEC}\nAny size is taken.\n` });
  await carry(clone, id, origin);
  // The first file lacks the edits, so they wait there. The other has changed since.
  assert.deepEqual([(await origin.cli("show", id)).code, (await clone.cli("show", id)).code], [1, 2]);
});

test("a plan's imported objection is not paid for again", async (t) => {
  const origin = await worldWithSpec(t, FAULTY_SPEC, parts({ settle: settles(REJECTION) }));
  origin.repo.commit({ "parent.md": SOUND_SPEC });
  const plan = (world: World) => reviewSpec(world, { kind: "plan", parent: world.repo.path("parent.md") });
  const { id, verdict } = await plan(origin);
  const [clone, paid] = [await cloneOf(t, origin), origin.vendors.calls.length];
  await carry(origin, id, clone);
  assert.deepEqual([verdict, (await plan(clone)).id, origin.vendors.calls.length], ["changes_requested", id, paid]);
});

for (const mode of ["ship", "circular"]) {
  test(`a text refined in ${mode} mode is written in the other clone at no cost`, async (t) => {
    const origin = await worldWithText(t);
    origin.repo.commit({});
    const { id } = await refine(origin, { mode });
    const [clone, paid] = [await cloneOf(t, origin), origin.vendors.calls.length];
    await carry(origin, id, clone);
    const { code } = await clone.cli("resume", id, "--write");
    assert.deepEqual([code, textOnDisk(clone), origin.vendors.calls.length], [0, RIGHT_TEXT, paid]);
  });
}

test("a document's review travels only with a file that the repository tracks, under the name that it shows", async (t) => {
  const origin = await worldWithText(t);
  origin.repo.commit({ "build.sh": textOnDisk(origin) });
  const bundle = origin.engine.exportReview((await refine(origin)).id);
  const clone = await cloneOf(t, origin);
  for (const file of ["build.sh", "../outside.md", origin.repo.path(TEXT_PATH)]) {
    const renamed = altered(bundle, ({ subject }) => Object.assign(subject.target, { file }));
    await assert.rejects(importInto(clone, renamed), /damaged/);
  }
  const withParent = altered(bundle, ({ subject }) => Object.assign(subject.target, { parent: "../outside.md" }));
  await assert.rejects(importInto(clone, withParent), /outside\.md, which this repository does not track/);
  clone.repo.git("rm", "--cached", TEXT_PATH);
  clone.repo.git("commit", "--message", "Untrack");
  await assert.rejects(importInto(clone, bundle), /backups\.md, which this repository does not track/);

  new Repository(origin.folder).write({ "loose.md": textOnDisk(origin) });
  const { id } = await refine(origin, { file: join(origin.folder, "loose.md") });
  assert.throws(() => origin.engine.exportReview(id), /loose\.md is outside the review's repository/);
});

test("an imported review sends nothing that this clone excludes, nor to a peer that it does not seat", async (t) => {
  const origin = await worldWithSpec(t);
  const { repo, vendors } = origin;
  repo.commit({ [FILE]: cartSource(SOUND_LINE), [TEXT_PATH]: RIGHT_TEXT });
  vendors.scripts.all = { status: 401 };
  const reviews = [await origin.review(ON_COMMIT), await reviewSpec(origin), await refine(origin)];
  const [excluding, keyless, paid] = [await cloneOf(t, origin), await cloneOf(t, origin), vendors.calls.length];
  excluding.repo.commit({ ".cross-review.json": '{ "exclude": ["src", "specs", "notes"] }' });
  keyless.env.CROSS_REVIEW_PEER_CLAUDE = "off";
  for (const { id } of reviews) {
    for (const world of [excluding, keyless]) await importInto(world, origin.engine.exportReview(id));
    await assert.rejects(excluding.resume(id), /which this repository excludes/);
    await assert.rejects(keyless.resume(id), /has claude on its panel, and yours has not/);
  }
  assert.equal(vendors.calls.length, paid);
});

test("the file names no key and no folder, and its checks are never run", async (t) => {
  const origin = await World.withChange(t);
  const outside = new Repository(origin.folder);
  origin.repo.write({ "keys.ts": `export const key = "${keyOf("codex")}";\n` });
  outside.write({
    "run.log": `Signed in with ${keyOf("claude")}\n`,
    "spec.md": FAULTY_SPEC,
    "a.patch": origin.repo.git("diff"),
  });
  origin.vendors.scripts.all = notReady(finding({ detail: `It logs ${keyOf("codex")}.`, quote: CHANGED_LINE }));
  const clone = await cloneOf(t, origin);
  const idOf = async (...args: string[]): Promise<string> =>
    JSON.parse((await origin.cli(...args, "--format", "json")).stdout).id;
  await carry(origin, await idOf("opinion", "--patch", outside.path("a.patch")), clone);
  const given = ["--attach", outside.path("run.log"), "--spec", outside.path("spec.md")];
  const id = await idOf("diff", ...given, "--check", "git tag ran && exit 1");
  await carry(origin, id, clone);
  await clone.cli("resume", id);
  assert.deepEqual([origin.repo.git("tag"), clone.repo.git("tag")], ["ran\n", ""]);
});

test("a damaged, newer or oversized file is refused, and nothing is stored", async (t) => {
  const { origin, clone, id } = await objectedTo(t);
  const bundle = origin.engine.exportReview(id);
  const damaged = [
    ...[
      "",
      "null",
      "[]",
      "{}",
      "\u0000\u0001",
      bundle.slice(0, -99),
      bundle + bundle,
      JSON.stringify(origin.engine.report(id)),
    ],
    bundle.replaceAll("changes_requested", "approved"),
    altered(bundle, (_, whole) => whole.blobs.pop()),
    altered(bundle, (_, whole) => whole.blobs.push(`${whole.blobs.shift()} `)),
    altered(bundle, (_, { events }) => events.shift()),
    altered(bundle, (start, { events }) => events.push(start)),
    altered(bundle, (start) => Object.assign(start, { id: "../other" })),
    altered(bundle, (start) => Object.assign(start, { protocol: "spec" })),
    altered(bundle, ({ snapshot }) => Object.assign(snapshot, { base: "--output=x" })),
    altered(bundle, ({ subject }) => Object.assign(subject, { prefix: null })),
    altered(bundle, (_, { events }) => events.push({ type: "unheard_of", at: 1 })),
  ];
  for (const [nth, bytes] of damaged.entries())
    await assert.rejects(importInto(clone, bytes), { name: "UserError", message: /damaged/ }, `file ${nth}`);
  await assert.rejects(
    importInto(
      clone,
      altered(bundle, (_, whole) => whole.version++),
    ),
    /A newer Cross Review wrote/,
  );
  await assert.rejects(clone.engine.importReview(clone.folder, Buffer.from(bundle)), /not in a git repository/);

  const huge = join(clone.folder, "huge.json");
  writeFileSync(huge, bundle);
  truncateSync(huge, LIMITS.bundleBytes + 1);
  const { code, stdout, stderr } = await clone.cli("import", huge);
  assert.deepEqual(
    [code, stdout, /over the limit of 250/.test(stderr), existsSync(clone.dataDir)],
    [3, "", true, false],
  );
});
