// What an approval rests on beside the change itself.
import assert from "node:assert/strict";
import { test } from "node:test";
import type { SpecRequest } from "../../src/engine";
import { asking, CHANGED_LINE, cartSource, FILE, ready, readyForAnything, SOUND_LINE } from "../support/replies";
import { numberedLines } from "../support/repository";
import { reviewSpec, SOUND_SPEC, worldWithSpec } from "../support/specs";
import { World } from "../support/world";

test("an approval is stale after a rebase that changes the rules or what a peer looked up, and only then", async (t) => {
  for (const [files, isStale] of [
    [{ "AGENTS.md": "No index loops.\n" }, true],
    [{ "src/caller.ts": "export const caller = 2;\n" }, true],
    [{ "src/late.ts": "Sum(total);\n" }, true],
    [{ "docs/AGENTS.md": "Short sentences.\n", "src/apart.ts": "export {};\n" }, false],
  ] as const) {
    const world = await World.empty(t);
    const { repo } = world;
    repo.commit({ [FILE]: cartSource(SOUND_LINE), "src/caller.ts": "export const caller = 1;\n" });
    repo.git("switch", "--create", "cart");
    repo.commit({ [FILE]: cartSource(CHANGED_LINE) });
    world.vendors.scripts = {
      all: ready(),
      claude: [asking(["file", "src/caller.ts"], ["search", "sum(total"]), ready()],
    };
    const { id, verdict } = await world.review();
    repo.git("switch", "main");
    repo.commit(files);
    repo.git("rebase", "main", "cart");
    const [listed] = await world.engine.list({ limit: 1 });
    assert.deepEqual(
      [verdict, (await world.engine.show(id)).stale, listed?.stale],
      ["approved", isStale, isStale],
      Object.keys(files)[0],
    );
    assert.equal((await world.plan()).storedAnswer, null);
  }
});

test("a spec's approval is not reused under new review rules", async (t) => {
  const world = await worldWithSpec(t, SOUND_SPEC);
  const { id } = await reviewSpec(world);
  world.repo.commit({ "AGENTS.md": "Every spec names its owner.\n" });
  assert.deepEqual([(await world.engine.show(id)).stale, (await reviewSpec(world)).reused], [true, false]);
});

test("asking again runs the checks again and no peer; an ignored input that changes makes the approval stale", async (t) => {
  const world = await World.withChange(t);
  world.repo.write({ ".git/info/exclude": "*.flag\n*.log\n", "ok.flag": "0" });
  world.vendors.scripts.all = ready();
  const checks = [`"${process.execPath}" -e "process.exit(Number(fs.readFileSync('ok.flag')))"`];
  const { id } = await world.review({ checks });
  world.repo.write({ "server.log": "A request." });
  assert.equal((await world.engine.show(id)).stale, false);
  const same = await world.review({ checks });
  assert.deepEqual([same.id, same.verdict, same.reused, same.costUsd], [id, "approved", true, 0]);
  world.repo.write({ "ok.flag": "17" });
  assert.equal((await world.engine.show(id)).stale, true);
  assert.equal((await world.review({ checks })).verdict, "changes_requested");
  world.repo.write({ "ok.flag": "0" });
  assert.deepEqual([(await world.review({ checks })).verdict, world.vendors.calls.length], ["approved", 2]);
});

test("the verdict says when the index holds what was not reviewed", async (t) => {
  const world = await World.withChange(t);
  world.repo.git("add", FILE);
  world.repo.write({ [FILE]: cartSource(SOUND_LINE), "other.ts": "export const other = 1;\n" });
  world.vendors.scripts.all = readyForAnything;
  const report = await world.review();
  assert.match(report.reasons.join(), /The index differs from what was reviewed in src\/cart\.ts/);
  world.repo.git("add", FILE);
  assert.doesNotMatch((await world.engine.show(report.id)).reasons.join(), /index/);
});

test("the verdict says when the change was read in parts", async (t) => {
  const world = await World.empty(t);
  world.env.CROSS_REVIEW_OPENAI_CONTEXT_TOKENS = "20000";
  world.repo.write({ "a.ts": numberedLines(350, "a").join("\n"), "b.ts": numberedLines(350, "b").join("\n") });
  world.vendors.scripts.all = readyForAnything;
  const { verdict, shards, reasons } = await world.review();
  assert.deepEqual(
    [verdict, shards, reasons[0]?.split(" and said")[0]],
    ["approved", 2, "codex and claude read the change in 2 separate parts"],
  );
});

test("an unread file bars approval until a person waives it, for as long as it stays the same", async (t) => {
  const world = await World.withChange(t);
  world.repo.write({ "src/run.js": "run();\0" });
  world.vendors.scripts.all = ready();
  const { id, verdict, nextSteps } = await world.review();
  assert.deepEqual([verdict, nextSteps.at(-1)?.action], ["undecided", "waive"]);
  assert.match((await world.cli("waive", id, FILE)).stderr, /no open ask or unread file src\/cart\.ts/);
  const waived = JSON.parse((await world.cli("waive", id, "./src/run.js", "--format", "json")).stdout);
  assert.deepEqual(
    [waived.verdict, waived.overrides],
    ["approved", ["Override: the unread file src/run.js was waived."]],
  );
  world.repo.write({ "other.ts": "export const other = 1;\n" });
  assert.equal((await world.review()).verdict, "approved");
  world.repo.write({ "src/run.js": "ruin();\0" });
  assert.equal((await world.review()).verdict, "undecided");
});

test("a review does not resume with a file or a vendor that the repository has ruled out since", async (t) => {
  for (const policy of [{ exclude: ["cart.ts"] }, { allowedVendors: ["OpenAI"] }]) {
    const world = await World.withChange(t);
    world.vendors.scripts = { codex: ready(), claude: { status: 401 } };
    const { id } = await world.review();
    world.repo.write({ ".cross-review.json": JSON.stringify(policy) });
    world.repo.git("add", ".cross-review.json");
    world.repo.git("commit", "--message", "Add a policy");
    world.vendors.scripts = { all: ready() };
    if (policy.exclude) await assert.rejects(world.resume(id), /holds src\/cart\.ts, which this repository excludes/);
    else assert.equal((await world.resume(id)).verdict, "undecided");
    assert.equal(world.vendors.calls.length, 2);
  }
});

test("a plan that is reviewed again finds a spec that was added since, unless the user has left it out", async (t) => {
  for (const parent of [undefined, null]) {
    const world = await worldWithSpec(t, SOUND_SPEC);
    world.repo.write({ "PLAN.md": "# Plan\n\n## Phase 1\n\nBuild the upload route.\n" });
    const { id } = await reviewSpec(world, { file: world.repo.path("PLAN.md"), parent, mode: "fast" });
    world.repo.write({ "SPEC.md": SOUND_SPEC });
    const again = await reviewSpec(world, world.engine.requestOf(id) as SpecRequest);
    assert.equal(again.pipeline?.parent, parent === null ? null : "SPEC.md");
  }
});

test("approval takes two vendors, one of them independent, and more where the user or the repository asks", async (t) => {
  const world = await World.withChange(t);
  world.vendors.scripts.all = ready();
  const pair = await world.review({ author: "claude" });
  assert.deepEqual(
    [pair.verdict, pair.reasons[1]],
    ["approved", "2 vendors approve, 1 of them independent of the author's (Anthropic)."],
  );
  const stricter = [
    "undecided",
    "Approval takes two vendors besides the author's (Anthropic), and only OpenAI said ready.",
  ];
  world.env.CROSS_REVIEW_INDEPENDENT_VENDORS = "2";
  const byUser = await world.review({ author: "claude" });
  world.env.CROSS_REVIEW_INDEPENDENT_VENDORS = "1";
  world.repo.write({ ".cross-review.json": '{ "independentVendors": 2 }' });
  world.repo.git("add", ".cross-review.json");
  world.repo.git("commit", "--message", "Add a policy");
  for (const { verdict, reasons } of [byUser, await world.review({ author: "claude" })])
    assert.deepEqual([verdict, ...reasons], stricter);
  assert.equal((await world.review({ author: "gemini" })).verdict, "approved");
});

test("an export is matched to its repository by its history", async (t) => {
  const [world, other] = [await World.withChange(t), await World.empty(t)];
  other.repo.commit({ "other.ts": "export {};\n" });
  world.vendors.scripts.all = ready();
  const bytes = Buffer.from(world.engine.exportReview((await world.review()).id));
  assert.deepEqual(await other.engine.repositoriesOf(bytes, [other.repo.root, world.repo.root, world.folder]), [
    world.repo.root,
  ]);
});
