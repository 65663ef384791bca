import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import type { EvaluationResult } from "../../src/engine/app/evaluation/evaluation";
import { blamedIn } from "../../src/engine/app/evaluation/history/wording";
import { folderOf } from "../support/cases";
import { asking, CHANGED_LINE, cartSource, FILE, finding, notReady, ready, SOUND_LINE } from "../support/replies";
import { type Files, numberedLines } from "../support/repository";
import { findingsIn, World } from "../support/world";

function commit({ repo }: World, files: Files, message: string): string {
  repo.commit(files, message);
  return repo.git("rev-parse", "HEAD").trim();
}

/** The label of each case that history gives, by its name. */
async function built(world: World, limit = 99): Promise<Record<string, { defects: { places: object[] }[] }>> {
  const folder = join(world.folder, `cases${limit}`);
  await world.engine.buildCases(world.repo.root, folder, limit);
  const labels = readdirSync(folder).filter((file) => file.endsWith(".json"));
  return Object.fromEntries(
    labels.map((file) => [file.slice(0, -5), JSON.parse(readFileSync(join(folder, file), "utf8"))]),
  );
}

const nameOf = (hash: string, kind: string): string => `${hash.slice(0, 10)}-${kind}`;
const text = (lines: string[]): string => `${lines.join("\n")}\n`;

test("peers look into the repository as it was, and see nothing later, on a resumed run too", async (t) => {
  const world = await World.empty(t);
  const first = {
    [FILE]: cartSource(SOUND_LINE),
    "AGENTS.md": "The old rule.\n",
    "pay.ts": "payThen(total(basket));\n",
  };
  commit(world, { ...first, "private.ts": "hidden(total(basket));\n" }, "Begin");
  const cause = commit(world, { [FILE]: cartSource(CHANGED_LINE) }, "Count one more");
  const later = { "AGENTS.md": "A LATER rule.\n", "pay.ts": "payLATER(total(basket));\n", "new.ts": "total(LATER);\n" };
  const policy = { ".cross-review.json": '{ "exclude": ["private.ts"] }' };
  commit(world, { ...later, ...policy, [FILE]: cartSource(`${SOUND_LINE} // LATER`) }, `Fix LATER\n\nFixes: ${cause}`);
  world.repo.write({ "pay.ts": "onDiskLATER(total(basket));\n" });
  const defects = [{ places: [{ path: FILE, line: 3 }], note: "LATER" }];
  const cases = folderOf(world, "cases", {
    "LATER.JSON": `\uFEFF${JSON.stringify({ commit: cause.slice(0, 9).toUpperCase(), defects })}\r\n`,
    "result.json": '{ "cases": [{ "defects": 1 }] }',
  });
  const checks = [{ repository: world.repo.root, command: "echo LATER" }];
  folderOf(world, "data", { "config.json": JSON.stringify({ checks }) });
  world.vendors.scripts.all = ({ texts }) =>
    texts.some((said) => said.includes('"NEEDS_EVIDENCE","summary"'))
      ? notReady()
      : asking(["file", "pay.ts"], ["file", "new.ts"], ["file", "private.ts"], ["search", "total("]);
  world.vendors.scripts.claude = { status: 401 };
  const stopped = await world.cli("eval", cases);
  assert.equal(stopped.code, 2, stopped.stderr);
  delete world.vendors.scripts.claude;

  const { code, stdout } = await world.cli("eval", cases, "--format", "json");
  const { scores } = JSON.parse(stdout) as EvaluationResult;
  assert.deepEqual([code, scores.at(-1)?.recall.count], [0, 1]);
  const sent = world.vendors.calls.map(({ prompt }) => prompt).join();
  assert.doesNotMatch(sent, /LATER|hidden\(/);
  for (const known of ["payThen(", "The old rule.", "Count one more"])
    assert.ok(world.vendors.calls.findLast(({ peer }) => peer === "claude")?.prompt.includes(known), known);
});

test("a case and the user's review of the same commit share no finding and no verdict", async (t) => {
  const world = await World.withChange(t);
  const hash = commit(world, {}, "Count one more");
  const target = { kind: "commit", ref: hash } as const;
  const cases = folderOf(world, "cases", { "a.json": JSON.stringify({ commit: hash, defects: [] }) });
  const evaluate = async (fresh: boolean): Promise<EvaluationResult> =>
    (await world.engine.prepareEvaluation(cases, { folder: world.repo.root, fresh })).run({
      answeredUsd: null,
      signal: new AbortController().signal,
      onCase() {},
    });
  world.vendors.scripts.all = notReady(finding({ title: "Seen in the case" }));
  await evaluate(false);
  world.vendors.scripts.all = ready();
  const own = await world.review({ target });
  assert.deepEqual([own.verdict, findingsIn(own), world.engine.recent(9).length], ["approved", [], 1]);

  world.vendors.scripts.all = notReady(finding({ title: "Seen by the user" }));
  const objection = await world.review({ target, fresh: true });
  world.vendors.scripts.all = ready();
  world.vendors.calls.length = 0;
  assert.equal((await evaluate(true)).cases[0]?.outcomes["cross-examined"]?.approved, true);
  assert.doesNotMatch(world.vendors.calls.map(({ prompt }) => prompt).join(), /Seen by|Seen in/);
  assert.equal((await world.review({ target })).id, objection.id);
});

test("a commit's case is checked before any call", async (t) => {
  const world = await World.withChange(t);
  const hash = commit(world, {}, "Count one more");
  const at = (path: string, line: number) => ({ commit: hash, defects: [{ places: [{ path, line }] }] });
  const refusals: [label: object | string, message: RegExp, beside?: Files][] = [
    [{ commit: "main", defects: [] }, /a\.json.*a hash/],
    [{ commit: hash }, /a\.json/],
    [`{ "commit": "${hash}"`, /a\.json is not valid JSON/],
    [{ commit: "abcdef0123", defects: [] }, /names the commit abcdef0123, which .* lacks/],
    [{ commit: hash, base: "abcdef0123", defects: [] }, /names the commit abcdef0123/],
    [{ commit: hash, base: hash, defects: [] }, /commit of a holds nothing to review/],
    [at(FILE, 9), /names src\/cart\.ts:9, which its commit does not have/],
    [at(`./${FILE}`, 1), /which its commit does not have/],
    [at("src", 1), /which its commit does not have/],
    [at(FILE, 3), /has a patch too/, { "a.patch": "" }],
  ];
  for (const [index, [label, message, beside]] of refusals.entries()) {
    const files = { "a.json": typeof label === "string" ? label : JSON.stringify(label), ...beside };
    const cases = folderOf(world, `cases${index}`, files);
    await assert.rejects(world.engine.prepareEvaluation(cases, { folder: world.repo.root }), message);
  }
});

test("the ways in which projects name a cause", () => {
  const hash = "9d2da2567c";
  const messages: [message: string, blamed: string][] = [
    [`x: keep it\n\nFixes: ${hash} ("x: drop it")`, `cause ${hash}`],
    [`x: keep it\n\nFixes: commit ${hash.toUpperCase()}`, `cause ${hash}`],
    ["Keep it\n\nThis fixes a regression from\nhttps://example.com/a/b/pull/12.", "cause #12"],
    [`Keep it\n\nIt was broken on https://example.com/a/b/commit/${hash}#diff`, `cause ${hash}`],
    ["Keep it\n\nRegressed in !12 and !13", "cause !12,cause !13"],
    ["Keep it\n\n#12 accidentally broke the cache", "cause #12"],
    ["Fix a leak\n\nIntroduced by PR #12.", "cause #12"],
    [`Fix a leak\n\nFollow-up to ${hash} #12`, `hint ${hash}`],
    [`Revert "Drop it"\n\nThis reverts commit ${hash}.`, `hint ${hash}`],
    ["Extend the pattern that was introduced in #12", ""],
    [`Use it everywhere\n\nFollow-up to ${hash}`, ""],
    ["Keep it\n\nWith a regression test from #12", ""],
    [`Fix a typo\n\nFixes: ${hash}`, ""],
  ];
  for (const [message, blamed] of messages) {
    const found = new Set(blamedIn(message).map(({ blame, name }) => `${blame} ${name}`));
    assert.equal([...found].join(), blamed, message);
  }
});

test("named causes come before newer fixes, with each fix's lines as the cause had them, and a control of like size", async (t) => {
  const world = await World.empty(t);
  const lines = numberedLines(40);
  commit(world, { "a.ts": text(lines), "z.ts": "wrong();\n" }, "Begin");
  const control = commit(world, { "b.ts": text(numberedLines(3, "b")) }, "Add b");
  commit(world, { "c.ts": text(numberedLines(30, "c")) }, "Add c");
  const named = commit(world, { "d.ts": text(numberedLines(3, "d")) }, "Add d");
  const faulty = lines.with(9, "overrun();").toSpliced(29, 1);
  const cause = commit(world, { "a.ts": text(faulty) }, "Speed up (#12)");
  const moved = ["first();", "second();", ...faulty];
  world.repo.git("mv", "a.ts", "moved.ts");
  commit(world, { "moved.ts": text(moved) }, `Move a, as ${named} did`);
  const mended = moved.with(11, "stop();").with(21, "unrelated();");
  const fixes = [
    commit(world, { "moved.ts": text(mended), "a.test.ts": "a();\n" }, "Stop in time\n\nA regression from #12."),
    commit(world, { "moved.ts": text(mended.toSpliced(31, 0, "guard();")) }, `Guard\n\nFixes: ${cause.slice(0, 7)}`),
  ];
  const reversed = commit(world, { "z.ts": "right();\n" }, "Fix a crash");

  assert.deepEqual(await built(world, 1), {
    [nameOf(cause, "faulty")]: {
      commit: cause,
      source: fixes.toReversed().join(" "),
      defects: [
        { note: "Guard", places: [{ path: "a.ts", line: 29, endLine: 30 }] },
        { note: "Stop in time", places: [{ path: "a.ts", line: 10, endLine: 10 }] },
      ],
    },
    [nameOf(control, "clean")]: { commit: control, defects: [] },
  });
  const { stdout } = await world.cli("eval", join(world.folder, "all"), "--from-history");
  assert.match(stdout, /^4 cases are in .*: 1 commit that a later fix names, 1 reversed fix and 2 clean\./);
  assert.ok(readdirSync(join(world.folder, "all")).includes(`${nameOf(reversed, "reversed")}.patch`));
  assert.match((await world.cli("eval", join(world.folder, "all"), "--dry-run")).stdout, /^4 cases, 2 with a defect/);
});

test("a merged pull request is one case, and a revert counts unless it is of data or was undone", async (t) => {
  const world = await World.empty(t);
  const { repo } = world;
  const base = commit(world, { "a.ts": "a();\n", "b.ts": "b();\n", "c.ts": "c();\n", "v.json": "1\n" }, "Begin");
  repo.git("checkout", "-b", "topic");
  commit(world, { "a.ts": "wrong();\n" }, "One step");
  commit(world, { "new.ts": "fine();\n" }, "Another step");
  repo.git("checkout", "main");
  repo.git("merge", "--no-ff", "topic", "-m", "Merge pull request #7 from topic");
  const merge = repo.git("rev-parse", "HEAD").trim();
  const fix = commit(world, { "a.ts": "right();\n" }, "Mend it\n\nBroken by #7");
  const [reverted = ""] = ["b.ts", "v.json", "c.ts"].map((path) => {
    const hash = commit(world, { [path]: "2\n" }, `Change ${path}`);
    repo.git("revert", "--no-edit", hash);
    return hash;
  });
  repo.git("revert", "--no-edit", "HEAD");

  const labels = await built(world);
  const faulty = Object.keys(labels).filter((name) => name.endsWith("faulty"));
  assert.deepEqual(faulty, [nameOf(merge, "faulty"), nameOf(reverted, "faulty")].sort());
  const defects = [{ note: "Mend it", places: [{ path: "a.ts", line: 1, endLine: 1 }] }];
  assert.deepEqual(labels[nameOf(merge, "faulty")], { commit: merge, base, source: fix, defects });
  assert.deepEqual(labels[nameOf(fix, "clean")], { commit: fix, defects: [] });
});
