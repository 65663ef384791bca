import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { CHANGED_LINE, cartSource, FILE, notReady, ready, SOUND_LINE } from "../support/replies";
import { type Files, numberedLines } from "../support/repository";
import { keyOf } from "../support/vendors";
import { World } from "../support/world";

/** Commits both states. Returns the fix's commit. */
function fix(world: World, subject: string, before: Files, after: Files): string {
  world.repo.commit(before, "Add code");
  world.repo.commit(after, subject);
  return world.repo.git("rev-parse", "HEAD").trim();
}

function labelOf(cases: string, commit: string, side: "reversed" | "fix") {
  return JSON.parse(readFileSync(join(cases, `${commit.slice(0, 10)}-${side}.json`), "utf8"));
}

test("a fix gives a faulty and a clean case, without its test or its message, and they can be run", async (t) => {
  const world = await World.empty(t, ["codex"]);
  const cases = join(world.folder, "new", "cases");
  const commit = fix(
    world,
    "Fix the overrun",
    { [FILE]: cartSource(CHANGED_LINE) },
    { [FILE]: cartSource(SOUND_LINE), "test/cart.test.ts": "overrun();\n", "CHANGELOG.md": "No more overrun.\n" },
  );
  const built = await world.cli("eval", cases, "--from-history");
  assert.deepEqual([built.code, built.stdout.startsWith("2 cases are in"), world.vendors.calls.length], [0, true, 0]);
  assert.deepEqual(
    [labelOf(cases, commit, "reversed"), labelOf(cases, commit, "fix")],
    [
      { source: commit, defects: [{ note: "Fix the overrun", places: [{ path: FILE, line: 3, endLine: 3 }] }] },
      { source: commit, defects: [] },
    ],
  );

  world.vendors.scripts.all = ({ prompt }) => (prompt.includes(`+  ${CHANGED_LINE}`) ? notReady() : ready(SOUND_LINE));
  const { stdout } = await world.cli("eval", cases, "--format", "markdown");
  assert.ok(
    stdout.includes("| union | 1/1 (21-100%) | 1/1 (21-100%) | 0/1 (0-79%) | 0/1 (0-79%) | 0/2 (0-66%) |"),
    stdout,
  );
  assert.doesNotMatch(world.vendors.calls.map(({ prompt }) => prompt).join(), /overrun|-reversed/);
});

test("each reversed fix applies, and its label names lines that it shows", async (t) => {
  const world = await World.empty(t);
  const cases = join(world.folder, "cases");
  const lines = numberedLines(9);
  const latin1 = (line: string): Buffer => Buffer.from(`größe();\n${line}\n`, "latin1");
  const fixes: [path: string, before: string | Buffer, after: string | Buffer, lines: number[][]][] = [
    ["guard.ts", lines.join("\n"), lines.toSpliced(4, 0, "guard();").join("\n"), [[5, 5]]],
    ["last.ts", "open();\n", "open();\nclose();\n", [[2, 2]]],
    [
      "two.ts",
      lines.join("\n"),
      lines.with(0, "a();").with(6, "b();").with(7, "c();").join("\n"),
      [
        [1, 1],
        [7, 8],
      ],
    ],
    ["crlf.ts", "a();\r\nb();\r\n", "a();\r\nc();\r\n", [[2, 2]]],
    ["latin.ts", latin1("a();"), latin1("b();"), [[2, 2]]],
    ["größe [1].ts", "\uFEFFa();\n", "\uFEFFb();\n", [[1, 1]]],
  ];
  const commits = fixes.map(([path, before, after]) =>
    fix(world, "Fixes a crash", { [path]: before }, { [path]: after }),
  );
  assert.equal((await world.engine.buildCases(world.repo.root, cases, 99)).fixes, fixes.length);
  for (const [nth, [path, before, , places]] of fixes.entries()) {
    const commit = commits[nth] as string;
    assert.deepEqual(
      labelOf(cases, commit, "reversed").defects[0].places,
      places.map(([line, endLine]) => ({ path, line, endLine })),
    );
    world.repo.git("apply", join(cases, `${commit.slice(0, 10)}-reversed.patch`));
    assert.deepEqual(readFileSync(world.repo.path(path)), Buffer.from(before));
  }
  assert.equal((await world.engine.prepareEvaluation(cases, { folder: world.repo.root })).plan.faulty, fixes.length);
});

test("a commit that is no small fix of source, or that tells its answer or a secret, makes no case", async (t) => {
  const world = await World.empty(t);
  const cases = join(world.folder, "cases");
  const refusal = async (): Promise<void> => {
    const { code, stderr } = await world.cli("eval", cases, "--from-history");
    assert.deepEqual([code, /No small commit/.test(stderr), existsSync(cases)], [3, true, false]);
  };
  await refusal();
  world.repo.commit({ ".cross-review.json": '{ "exclude": ["private"] }', "root.ts": "a();\n" }, "Fix the first bug");
  const edits: [subject: string, paths: string[], after: string | Buffer][] = [
    ["Add a prefix", ["a.ts"], "b();\n"],
    ["Fix a typo", ["b.ts"], "b();\n"],
    ["Fix indentation.", ["c.ts"], "  a();\n"],
    ["Fix it", ["guide.md", "src/a.test.ts", "private/a.ts"], "b();\n"],
    ["Fix it", ["d.ts", "e.ts", "f.ts", "g.ts"], "b();\n"],
    ["Fix it", ["h.ts"], numberedLines(60).join("\n")],
    ["Fix it", ["i.ts"], "b(); // a() lost the last item\n"],
    ["Fix it", ["j.ts"], `b("${keyOf("codex")}");\n`],
    ["Fix it", [".env"], "PASSWORD=b\n"],
    ["Fix it", ["k.ts"], Buffer.from("\uFEFFb();\n", "utf16le")],
  ];
  for (const [subject, paths, after] of edits) {
    const filled = (text: string | Buffer): Files => Object.fromEntries(paths.map((path) => [path, text]));
    fix(world, subject, filled("a();\n"), filled(after));
  }
  world.repo.commit({ "new.ts": "a();\n" }, "Fix it with a new file");
  await refusal();
  assert.match((await world.cli("eval", cases, "--from-history", "--repo", world.folder)).stderr, /git repository/);
});

test("the newest fixes come first, an edit that is repeated or undone counts once, and a corrected label is kept", async (t) => {
  const world = await World.empty(t);
  const cases = join(world.folder, "cases");
  fix(world, "Fix it, wrongly", { "a.ts": "b();\n" }, { "a.ts": "a();\n" });
  const [oldest = "", , repeated = ""] = ["a.ts", "b.ts", "b.ts"].map((path) =>
    fix(world, "Fix it", { [path]: "a();\n" }, { [path]: "b();\n" }),
  );
  const sources = (): string[] => [...new Set(readdirSync(cases).map((name) => name.slice(0, 10)))];
  await world.cli("eval", cases, "--from-history", "--limit", "1");
  assert.deepEqual(sources(), [repeated.slice(0, 10)]);
  writeFileSync(join(cases, `${repeated.slice(0, 10)}-reversed.json`), '{ "defects": [] }');
  assert.deepEqual(JSON.parse((await world.cli("eval", cases, "--from-history", "--format", "json")).stdout), {
    fixes: 2,
    commits: 0,
    cases: 4,
  });
  assert.deepEqual(sources().sort(), [oldest, repeated].map((commit) => commit.slice(0, 10)).sort());
  assert.deepEqual(labelOf(cases, repeated, "reversed"), { defects: [] });
  assert.match((await world.cli("eval", world.repo.path("a.ts"), "--from-history")).stderr, /cannot be written to/);
});
