import assert from "node:assert/strict";
import { readFileSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { type TestContext, test } from "node:test";
import fc from "fast-check";
import { type ChangeRequest, openEngine } from "../../src/engine";
import { withFix } from "../../src/engine/findings/fix";
import { asking, CHANGED_LINE, cartSource, FILE, finding, notReady, SOUND_LINE } from "../support/replies";
import { type Files, Repository } from "../support/repository";
import { keyOf } from "../support/vendors";
import { World } from "../support/world";

const CART = cartSource(CHANGED_LINE);
const FIXED = finding({ fix: SOUND_LINE });

async function reviewed(world: World, findings: object[], request?: Partial<ChangeRequest>): Promise<string> {
  world.vendors.scripts.all = notReady(...findings);
  return (await world.review(request)).id;
}

async function worldWith(t: TestContext, files: Files): Promise<World> {
  const world = await World.empty(t, ["codex"]);
  world.repo.write(files);
  return world;
}

/** Each finding as "path:first-last", after these files are written. */
async function places(world: World, id: string, files: Files = {}): Promise<string[]> {
  world.repo.write(files);
  return (await world.engine.place(id)).map(
    ({ finding, file, line, endLine, gone }) =>
      `${file ? finding.path : "none"}:${line}-${endLine}${gone ? " gone" : ""}`,
  );
}

function patchOf(path: string, start: number, lines: string[]): Partial<ChangeRequest> {
  const size = (other: string): number => lines.filter((line) => !line.startsWith(other)).length;
  const text = `--- a/${path}\n+++ b/${path}\n@@ -${start},${size("+")} +${start},${size("-")} @@\n${lines.join("\n")}\n`;
  return { target: { kind: "patch", name: "change.patch", bytes: Buffer.from(text) } };
}

test("a finding follows its code, and says when that is gone", async (t) => {
  const world = await World.withChange(t, ["codex"]);
  const id = await reviewed(world, [finding({ quote: `${CHANGED_LINE}\nsum += items[i];` })]);
  const loop = `  ${CHANGED_LINE}\n    sum += items[i];\n`;
  const cases: Record<string, [string, string]> = {
    untouched: [CART, "3-4"],
    "lines above": [`// a\n// b\n${CART}`, "5-6"],
    "a blank line within, and CRLF": [CART.replace("i++) {\n", "i++) {\n\n").replaceAll("\n", "\r\n"), "3-5"],
    indented: [CART.replace(/^ /gm, "\t "), "3-4"],
    moved: [CART.replace(loop, "") + loop, "6-7"],
    "copied above": [loop + CART, "5-6"],
    "copied below": [CART + loop, "3-4"],
    edited: [`// a\n${cartSource(SOUND_LINE)}`, "4-4 gone"],
    deleted: [CART.replace(loop, ""), "3-3 gone"],
    emptied: ["", "1-1 gone"],
  };
  for (const [name, [text, place]] of Object.entries(cases))
    assert.deepEqual(await places(world, id, { [FILE]: text }), [`${FILE}:${place}`], name);
  rmSync(world.repo.path(FILE));
  assert.deepEqual(await places(world, id), ["none:3-4 gone"]);
});

test("an unsaved document counts in place of the disk, and a writer takes the fix", async (t) => {
  const world = await World.withChange(t, ["codex"]);
  const id = await reviewed(world, [FIXED]);
  const editor = openEngine({ env: world.env, openText: () => `\n${CART}` });
  t.after(() => editor.close());
  const written: string[] = [];
  await editor.applyFix(id, "f1", async ({ after }) => void written.push(after));
  assert.deepEqual(
    [(await editor.place(id))[0]?.line, written, readFileSync(world.repo.path(FILE), "utf8")],
    [4, [`\n${cartSource(SOUND_LINE)}`], CART],
  );
});

test("another copy of the code does not inherit a finding or its fix", async (t) => {
  const other = `function other() {\n  ${CHANGED_LINE}\n    work();\n  }\n}\n`;
  const world = await World.empty(t, ["codex"]);
  world.repo.commit({ [FILE]: other + cartSource(SOUND_LINE) });
  world.repo.write({ [FILE]: other + CART });
  const hunk = ["   let sum = 0;", `-  ${SOUND_LINE}`, `+  ${CHANGED_LINE}`, "     sum += items[i];"];
  // The patch shows one copy, so only there is it known what the fix would have made.
  const reviews: [string, RegExp][] = [
    [await reviewed(world, [FIXED]), /has changed or is gone/],
    [await reviewed(world, [FIXED], patchOf(FILE, 7, hunk)), /the file has it already/],
  ];
  for (const [id, onceFixed] of reviews) {
    assert.deepEqual(await places(world, id, { [FILE]: `\n\n${other}${CART}` }), [`${FILE}:10-10`]);
    await assert.rejects(world.engine.applyFix(id, "F1"), /stands in more than one place/);
    assert.deepEqual(await places(world, id, { [FILE]: other + cartSource(SOUND_LINE) }), [`${FILE}:8-8 gone`]);
    await assert.rejects(world.engine.applyFix(id, "F1"), onceFixed);
    world.repo.write({ [FILE]: CART });
    assert.equal((await world.engine.applyFix(id, "F1")).after, cartSource(SOUND_LINE));
  }
});

test("removed lines and deleted files have a place and no fix; an unverified finding has neither", async (t) => {
  const world = await World.empty(t, ["codex"]);
  world.repo.commit({ "old.ts": "export const limit = 10;\n", [FILE]: CART });
  rmSync(world.repo.path("old.ts"));
  const shorter = CART.replace("  return sum;\n", "");
  world.repo.write({ [FILE]: shorter });
  const id = await reviewed(world, [
    finding({ quote: "return sum;", title: "Nothing is returned", fix: "return 0;" }),
    finding({ path: "old.ts", quote: "export const limit = 10;", title: "Callers lose their limit", fix: "[delete]" }),
    finding({ quote: "never written anywhere", title: "Invented", detail: "No such code.", fix: "x" }),
  ]);
  assert.deepEqual(await places(world, id, { [FILE]: `// a\n${shorter}` }), [`${FILE}:7-7`, "none:1-1"]);
  for (const name of ["F1", "F2", "F3"]) await assert.rejects(world.engine.applyFix(id, name), /has no fix/);
  await assert.rejects(world.engine.applyFix(id, "F9"), /has no finding F9/);
});

test("a finding in a file that was looked up is followed and fixed", async (t) => {
  const world = await World.empty(t, ["codex"]);
  world.repo.commit({ [FILE]: CART });
  world.repo.write({ "use.ts": "console.log(total([1]));\n" });
  world.vendors.scripts.all = [asking(["file", FILE]), notReady(FIXED)];
  const { id } = await world.review();
  assert.deepEqual(await places(world, id, { [FILE]: `// a\n${CART}` }), [`${FILE}:4-4`]);
  assert.equal((await world.engine.fixRevision(id, "F1")).after, `// a\n${cartSource(SOUND_LINE)}`);
  // The next review takes it over, though the file is no part of its change.
  world.repo.write({ [FILE]: CART, "use.ts": "console.log(total([2]));\n" });
  const next = await reviewed(world, [FIXED]);
  assert.deepEqual(await places(world, next, { [FILE]: `// a\n// b\n${CART}` }), [`${FILE}:5-5`]);
});

test("a masked quote is followed, and its fix is refused", async (t) => {
  const line = `connect("${keyOf("codex")}", { retries: 0 });\n`;
  const world = await worldWith(t, { "a.ts": `open();\n${line}` });
  const quote = 'connect("[masked]", { retries: 0 });';
  const id = await reviewed(world, [finding({ path: "a.ts", quote, fix: quote.replace("0", "3") })]);
  const name = world.engine.report(id).findings.find(({ fix }) => fix !== null)?.id ?? "";
  assert.deepEqual(await places(world, id, { "a.ts": `open();\nwait();\n${line}` }), ["a.ts:3-3", "a.ts:3-3"]);
  await assert.rejects(world.engine.applyFix(id, name), /touches a masked secret/);
  const mended = { "a.ts": "open();\nconnect(key, { retries: 0 });\n" };
  assert.deepEqual(await places(world, id, mended), ["a.ts:2-2 gone", "a.ts:2-2 gone"]);
});

test("a fix keeps the file's encoding and line endings, and applies once", async (t) => {
  const forms: Record<string, (text: string) => Buffer> = {
    "crlf.py": (text) => Buffer.from(text.replaceAll("\n", "\r\n")),
    "bom.py": (text) => Buffer.from(`\uFEFF${text}`),
    "le.py": (text) => Buffer.from(`\uFEFF${text}`, "utf16le"),
    "be.py": (text) => Buffer.from(`\uFEFF${text}`, "utf16le").swap16(),
    "unended.py": (text) => Buffer.from(text.trimEnd()),
  };
  const world = await worldWith(t, {});
  for (const [path, form] of Object.entries(forms)) world.repo.write({ [path]: form("def é(x):\n    return 1 / x\n") });
  const fix = "assert x\nreturn 1 / x";
  const id = await reviewed(
    world,
    Object.keys(forms).map((path) => finding({ path, title: path, detail: path, quote: "return 1 / x", fix })),
  );
  const { findings } = world.engine.report(id);
  assert.equal(findings.length, 5);
  for (const { id: name, path } of findings) {
    await world.engine.applyFix(id, name);
    await assert.rejects(world.engine.applyFix(id, name), /the file has it already/);
    assert.deepEqual(readFileSync(world.repo.path(path)), forms[path]?.("def é(x):\n    assert x\n    return 1 / x\n"));
  }
});

test("a file in another encoding is left as it is", async (t) => {
  const world = await World.withChange(t, ["codex"]);
  const id = await reviewed(world, [FIXED]);
  const bytes = Buffer.from(`// é\n${CART}`, "latin1");
  world.repo.write({ [FILE]: bytes });
  await assert.rejects(world.engine.applyFix(id, "F1"), /is not UTF-8 or UTF-16/);
  assert.deepEqual(readFileSync(world.repo.path(FILE)), bytes);
});

test("no fix goes through a link, out of the repository or into .git", {
  skip: process.platform === "win32",
}, async (t) => {
  const world = await World.withChange(t, ["codex"]);
  const id = await reviewed(world, [FIXED]);
  const outside = new Repository(join(world.folder, "outside"));
  outside.write({ "cart.ts": CART });
  world.repo.write({ "twin.ts": CART, ".git/cart.ts": CART });
  const refused = (review: string) => assert.rejects(world.engine.applyFix(review, "F1"), /not an ordinary file/);
  for (const target of [outside.path("cart.ts"), world.repo.path("twin.ts")]) {
    rmSync(world.repo.path(FILE));
    symlinkSync(target, world.repo.path(FILE));
    await refused(id);
  }
  renameSync(world.repo.path("src"), world.repo.path("was"));
  symlinkSync(outside.root, world.repo.path("src"));
  await refused(id);
  for (const path of ["../outside/cart.ts", ".git/cart.ts"])
    await refused(
      await reviewed(world, [finding({ path, fix: SOUND_LINE })], patchOf(path, 3, [`+  ${CHANGED_LINE}`])),
    );
  for (const file of [outside.path("cart.ts"), world.repo.path("twin.ts"), world.repo.path(".git/cart.ts")])
    assert.equal(readFileSync(file, "utf8"), CART);
});

const PYTHON = "def mean(xs):\n    for x in xs:\n        total += x\n        count += 1\n    return total / count\n";
const [RETURN, LAST] = ["return total / count", "    return total / count\n"];
const GUARDED = `    if not count:\n        return 0\n${LAST}`;
const IF_COUNT = `    if count:\n    ${LAST}`;

/** The quote and the fix, then a part of PYTHON and what it becomes, or the refusal. */
const FIXES: Record<string, [string, string, ...([string, string] | [RegExp])]> = {
  "from the first letter": [RETURN, `if not count:\n    return 0\n${RETURN}`, LAST, GUARDED],
  "a literal replacement": [RETURN, GUARDED.trim(), LAST, GUARDED],
  "both indented": [LAST, GUARDED, LAST, GUARDED],
  "only the fix indented": [RETURN, GUARDED, LAST, GUARDED],
  "only the quote indented": [LAST, `if not count:\n    return 0\n${RETURN}`, LAST, GUARDED],
  "a new block as deep as the margin": [RETURN, `if count:\n    ${RETURN}`, LAST, IF_COUNT],
  "a new block with a comment": [RETURN, `if count:  # x\n    ${RETURN}`, LAST, IF_COUNT.replace(":", ":  # x")],
  "a comment that ends in a colon": [RETURN, `# mean:\n    ${RETURN}`, LAST, `    # mean:\n${LAST}`],
  "markers in both": [`+${LAST}`, GUARDED.replace(/^ /gm, "+ "), LAST, GUARDED],
  "markers in the quote": [`+${LAST}`, GUARDED, LAST, GUARDED],
  "a context marker": [
    "         count += 1\n+    return total / count",
    "         count += 1\n+    return 0",
    LAST,
    "    return 0\n",
  ],
  "an outdent": ["        count += 1", "    count += 1", "        count", "    count"],
  "an indent": [LAST, `    ${LAST}`, LAST, `    ${LAST}`],
  "within a line": ["total / count", "total / max(count, 1)", "/ count", "/ max(count, 1)"],
  "a pattern of replace": ["total / count", '"$& $1"', "total / count", '"$& $1"'],
  "a deleted line": ["count += 1", "", "        count += 1\n", ""],
  "a deleted end of a line": ["total / count", "", " total / count", ""],
  "an indentation that could mean two things": ["count += 1", "    count += 1", /how it is to be indented/],
  "a flattened quote": ["for x in xs:\ntotal += x", "for x in xs:\ntotal -= x", /how it is to be indented/],
  "tabs for spaces": [`\t${RETURN}`, `\tif count:\n\t\t${RETURN}`, /how it is to be indented/],
  "a diff": [RETURN, `-${LAST}+    return 0`, /as a diff/],
  "a marked fix of a plain quote": [RETURN, "+    return 0", /as a diff/],
  "the whole line for a part": ["total / count", "return total // count", "/ count", "// count"],
  "a part of a word": ["return total / co", "return 0", /changed or is gone/],
  "no change": [RETURN, RETURN, /has it already/],
  "a mask": [RETURN, 'return "[masked]"', /masked secret/],
  "an escape sequence": [RETURN, "return \u001b[2J", /control character/],
};

for (const [name, [quote, fix, part, becomes = ""]] of Object.entries(FIXES)) {
  test(`a fix: ${name}`, () => {
    const fixed = withFix(PYTHON, PYTHON, { quote, fix });
    if (part instanceof RegExp) return assert.match("refused" in fixed ? fixed.refused : "applied", part);
    const text = PYTHON.replace(part, () => becomes);
    assert.deepEqual(fixed, { text });
    assert.ok("refused" in withFix(text, PYTHON, { quote, fix }), "it applies twice");
  });
}

test("a short quote is a whole line, and mixed line endings stay", () => {
  const text = "use(next)\r\nnext\nend\r\nlast";
  const fixed = (quote: string, fix: string) => withFix(text, text, { quote, fix });
  assert.deepEqual(fixed("next", "a\nb"), { text: "use(next)\r\na\nb\nend\r\nlast" });
  assert.deepEqual(fixed("last", ""), { text: "use(next)\r\nnext\nend" });
});

test("however a peer writes a quote and its fix, the file becomes what it meant, once", () => {
  /** Statements and blocks at this depth or below, as a Python program has them. */
  const block = fc.array(fc.record({ opens: fc.boolean(), closes: fc.nat(2) }), { minLength: 1, maxLength: 4 });
  const styles = {
    exact: (lines: string[]) => lines.join("\n"),
    fromFirstLetter: (lines: string[]) => lines.join("\n").trimStart(),
    dedented: (lines: string[], margin: string) => lines.map((line) => line.slice(margin.length)).join("\n"),
    marked: (lines: string[]) => lines.map((line) => `+${line}`).join("\n"),
  };
  const cases = fc.record({
    old: block,
    fresh: fc.option(block, { nil: [] }),
    keepsOld: fc.boolean(),
    depth: fc.nat(3),
    step: fc.constantFrom("  ", "    ", "\t"),
    ending: fc.constantFrom("\n", "\r\n"),
    below: fc.constantFrom([], [""], ["end()", ""]),
    style: fc.constantFrom(...Object.values(styles)),
  });
  fc.assert(
    fc.property(cases, ({ old, fresh, keepsOld, depth, step, ending, below, style }) => {
      const margin = step.repeat(depth);
      const linesOf = (shapes: typeof old, word: string): string[] => {
        let level = 0;
        return shapes.map(({ opens, closes }, index) => {
          const line = margin + step.repeat(level) + (opens ? `if ${word}${index}:` : `${word}${index}()`);
          level = opens ? level + 1 : Math.max(0, level - closes);
          return line;
        });
      };
      const quoted = linesOf(old, "old");
      const meant = [...linesOf(fresh, "new"), ...(keepsOld && fresh.length > 0 ? quoted : [])];
      const fileOf = (lines: string[]): string => ["begin()", ...lines, ...below].join(ending);
      const edit = { quote: style(quoted, margin), fix: style(meant, margin) };
      // An empty block is no Python, and its indentation tells nothing.
      fc.pre(!(keepsOld && fresh.at(-1)?.opens));
      assert.deepEqual(withFix(fileOf(quoted), fileOf(quoted), edit), { text: fileOf(meant) });
      assert.ok("refused" in withFix(fileOf(meant), fileOf(quoted), edit));
    }),
    { seed: 7, numRuns: 2000 },
  );
});

test("all fixes go together or not at all, are known again, and can be taken back", async (t) => {
  const lines = ["a = first(1)", "b = second(2)", "debug(b, 'now')", "c = third(3)", "d = fourth(4)", "e = fifth(5)"];
  const text = (all: string[]): string => `${all.join("\r\n")}\r\n`;
  const world = await worldWith(t, { "a.py": text(lines), "z.py": "z = last(26)" });
  const fixes: [title: string, quote: string, fix: string, rest?: object][] = [
    ["Lesser rival", "b = second(2)", "b = rival(2)", { severity: "low" }],
    ["Graver pair", "a = first(1)\nb = second(2)", "a = first(0)\nb = second(2)"],
    ["Stray output", "debug(b, 'now')", "[delete]"],
    ["Missing check", "c = third(3)", "c = third(3)\ncheck(c)"],
    ["Wrong count", "d = fourth(4)", "d = fourth(40)"],
    ["Mere noise", "e = fifth(5)", "e = fifth(50)"],
    ["No ending", "z = last(26)", "z = last(25)", { path: "z.py" }],
  ];
  const id = await reviewed(
    world,
    fixes.map(([title, quote, fix, rest]) => finding({ path: "a.py", title, detail: title, quote, fix, ...rest })),
  );
  const { engine, repo } = world;
  const [rival, pair, , , count, noise] = fixes.map(
    ([title]) => engine.report(id).findings.find((found) => found.title === title)?.id ?? "",
  );
  const onDisk = (): string[] => ["a.py", "z.py"].map((name) => readFileSync(repo.path(name), "utf8"));
  const states = async (): Promise<string[]> => {
    const placed = await engine.place(id);
    return fixes.map(([title]) => `${placed.find(({ finding }) => finding.title === title)?.fix}`);
  };
  await engine.mark(id, noise ?? "", "noise");
  const edited = text(lines.with(4, "d = fourth(44)"));
  repo.write({ "a.py": edited, "z.py": Buffer.from("z = last(26)\n# \xe9", "latin1") });
  await assert.rejects(engine.applyAllFixes(id), /z.py is not UTF-8/);
  assert.equal(onDisk()[0], edited);

  repo.write({ "z.py": "z = last(26)" });
  const { revisions, leftOut } = await engine.applyAllFixes(id);
  assert.deepEqual(Object.fromEntries(leftOut.map(({ finding, why }) => [finding, why])), {
    [`${rival}`]: `it overlaps the fix for ${pair}`,
    [`${count}`]: "the code that it replaces has changed or is gone",
    [`${noise}`]: "it is marked noise",
  });
  const fixed = text(["a = first(0)", "b = second(2)", "c = third(3)", "check(c)", "d = fourth(44)", "e = fifth(5)"]);
  assert.deepEqual(onDisk(), [fixed, "z = last(25)"]);
  assert.deepEqual(await states(), ["applies", "applied", "applied", "applied", "refused", "applies", "applied"]);

  const back = (now: string) => revisions[0] && engine.reverted(revisions[0], now);
  assert.equal(back(`# mine\r\n${fixed}`), `# mine\n${edited.replaceAll("\r", "")}`);
  assert.equal(back(fixed.replace("check(c)", "check(c, d)")), null);
});

test("the rows that show a fix hold no key from the rest of its line", async (t) => {
  const world = await worldWith(t, { "a.py": `client = connect(retries=100000, key="${keyOf("codex")}")\n` });
  const id = await reviewed(world, [
    finding({ path: "a.py", quote: "connect(retries=100000", fix: "connect(retries=3" }),
  ]);
  const placed = (await world.engine.place(id)).find(({ fix }) => fix === "applies");
  assert.equal(placed?.fixRows.at(-1), '+client = connect(retries=3, key="[masked]")');
});
