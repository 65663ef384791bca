// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the strings are source code
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { renderReport } from "../../src/engine";
import { withFix } from "../../src/engine/findings/fix";
import { editOfFix } from "../../src/engine/findings/fix-overlap";
import { offeredFix } from "../../src/engine/findings/offered-fix";
import { CHANGED_LINE, cartSource, FILE, finding, notReady, SOUND_LINE } from "../support/replies";
import { World } from "../support/world";

type Case = [path: string, quote: string, ...fixes: string[]];

const offered = (path: string, quote: string, fix: string) => offeredFix({ fix, citation: { path, quote } });
const PROSE = "Uploads are limited to a reasonable size.";

const LOOP = "for (let i = 0; i <= items.length; i++) {";
const SOUND_LOOP = LOOP.replace("<=", "<");
const SUM = "sum += items[i];";

const NOT_OFFERED: Case[] = [
  ["a.js", LOOP, `3: ${SOUND_LOOP}`, `"${SOUND_LOOP}"`, LOOP.replace("<=", "&lt;"), `${SOUND_LOOP}\\n    check(i);`],
  [
    "a.js",
    LOOP,
    "<= → <",
    "<= -> <",
    "Cambiar <= por <",
    "将 <= 改为 <",
    `// Before\n${LOOP}\n// After\n${SOUND_LOOP}`,
  ],
  ["a.js", SUM, `${SUM} (or fix the loop bound)`, `${SUM} (oder die Grenze ändern)`, "items[i] ?? 0"],
  ["a.js", SUM, ...["OR", "or", "// or:"].map((word) => `sum += items[i] ?? 0;\n${word}\nif (i in items) ${SUM}`)],
  ["A.java", "int n = parse(text);", "Usar parseInt(text) en su lugar", "parse(text.trim())"],
  ["a.py", "data = open(path).read()", "data = open(path, encoding=<your encoding>).read()", 'open(path, "rb").read()'],
  ["a.py", "if i <= len(items):", "i < len(items)", "if i < len(items):\\n    check(i)"],
  [
    "a.ts",
    CHANGED_LINE,
    "",
    " \n",
    "N/A",
    "n/a.",
    "`N/A`",
    "N/A - needs a redesign",
    "None",
    "null",
    "-",
    "TODO",
    "...",
  ],
  ["a.ts", CHANGED_LINE, "No fix needed", "See above.", "(remove)", "Delete this line", "<your code here>", "```\n```"],
  [
    "a.ts",
    CHANGED_LINE,
    "Use < instead of <=",
    "Replace `<=` with `<`.",
    "change <= to <",
    "Use parameterized queries",
  ],
  ["a.ts", CHANGED_LINE, "The loop should stop at items.length - 1", "add a bounds check before reading items[i]"],
  ["a.ts", CHANGED_LINE, "Off by one, so iterate one less.", `Change to: ${SOUND_LINE}`, "- Validate input first"],
  ["a.ts", CHANGED_LINE, `${SOUND_LINE}\n\nThis keeps the index in range.`, `Like so:\n\`\`\`\n${SOUND_LINE}\n\`\`\``],
  [
    "a.ts",
    CHANGED_LINE,
    "// TODO: mend the bound",
    "// ... rest unchanged",
    "for (...) {",
    `${SOUND_LINE} ... }`.replace("{ ", "{"),
  ],
  ...[
    ...[
      "// ... rest unchanged",
      "// ...existing code...",
      "/* … */",
      "// rest of the function remains the same",
      "...",
    ],
    ...[
      "// existing logic here",
      "... rest of loop",
      "// (unchanged)",
      "// checks omitted for brevity",
      "[rest of code]",
    ],
    ...["{/* ... */}", "// rest of computeTotal unchanged", "work(); // ... and the rest", "// more code ..."],
  ].map((gap): Case => ["a.ts", CHANGED_LINE, `${SOUND_LINE}\n  ${gap}\n}`]),
  [
    "a.py",
    "def f(a):\n    return a + 1",
    "def f(a, b):\n    ...",
    "def f(a, b): ...",
    "def f(a, b):\n    # ... as before",
  ],
  ["a.py", "total = sum(xs)", "...", "check(xs)\n...\ntotal = 0", "Return early when xs is empty"],
  ["a.sql", "SELECT * FROM users", "SELECT id\n-- ... other columns\nFROM users", "Add a WHERE clause to the query"],
  [
    "a.ts",
    CHANGED_LINE,
    "Iterate only up to items.length - 1",
    "Bounds check needed",
    "`i` must stay below `n`.",
    "循环应提前停止。",
  ],
  ["a.py", "return total / count", "guard against count being zero", "raise a ValueError if count is zero"],
  ["a.go", "defer f.Close()", "f.Close()\n// keep existing validation logic", "close it later on"],
  ["a.md", PROSE, "Add a concrete size limit."],
  ["a.ipynb", "total = sum(xs)", 'total = sum(xs["a"])'],
  ["a.c", "* Copy a file on the disk.", "Update the comment"],
  ["a.html", '<div class="a">', '<div class="b">\n<!-- existing content -->'],
  ["a.ts", "// the total is in cents", "Update the comment to say dollars"],
  [
    "a.md",
    PROSE,
    "N/A",
    "",
    "TBD",
    "Specify the maximum size.",
    "Remove this sentence.",
    "The spec should name a limit.",
  ],
  [
    "a.md",
    PROSE,
    "Uploads are limited to 5 MB. ... rest unchanged",
    "Uploads are limited…",
    'Replace "reasonable" with "5 MB".',
  ],
];

const OFFERED_AS_GIVEN: Case[] = [
  ["a.js", SUM, 'log("a → b &lt; c\\n");', "parts = text.split(/;\\n/);", "add(items[i])", "return sum"],
  ["a.tsx", "const a = <b>x < y</b>;", "const a = <b>x &lt; y</b>;", "const a = <T,>(x: T) => x;"],
  ["a.py", "unused = save(a)", "save(a)", "saved = (\n    save(a)\n    or load(a)\n)"],
  ["a.py", '404: "gone",', '410: "gone",'],
  ["a.sh", "$dir/a", '"$dir/a"'],
  ["a.sql", "WHERE a = 1;", "WHERE a = 1\nOR\nb = 2;"],
  ["a.ts", "const b = copy(a);", "const b = { ...a, ...rest };", "const b = [\n  ...existing,\n  ...rest\n];"],
  [
    "a.ts",
    "call(a, b);",
    "call(...args);",
    'log("Loading...");',
    'log("// ... rest unchanged");',
    "remove();",
    "delete this.a;",
  ],
  [
    "a.ts",
    "call(a, b);",
    "// The rest of the buffer is unchanged.\ncall(a);",
    "// Wait for it...\ncall(a);",
    "// call(a, b);",
  ],
  [
    "a.ts",
    "call(a, b);",
    "if (a === b) return; // unchanged",
    "// Keep existing sessions alive.\ncall(a);",
    "return a ?? null;",
  ],
  [
    "a.ts",
    "call(a, b);",
    "/**\n * Use the first one.\n *\n * It should be there.\n */\ncall(a);",
    "// ...args are passed on\ncall(a);",
  ],
  ["a.ts", '"Hello, ${name}"', "`Hello, ${name}`"],
  ["a.ts", 'greeting + ", " + name', "`${greeting}, ${name}`"],
  ["a.ts", "// the total is in cents", "// the total is in dollars"],
  ["a.ts", "Returns the total in cents", "Returns the total in dollars.", "Use the total, which is in dollars."],
  ["a.py", "def read(self):\n    pass", "def read(self) -> bytes:\n    ...", "def read(self) -> bytes: ..."],
  ["a.py", "raise NotImplementedError", "...", "return a if a is not None else b", "from a import b, c"],
  ["a.py", "first = grid[0]", "first = grid[..., 0]", "first: tuple[int, ...] = Field(...)", "first = total // count"],
  ["a.py", "def f(a):\n    return a", "@overload\ndef f(a: int) -> int: ...\ndef f(a):\n    return a"],
  ["a.py", "def f(a):", 'def f(a):\n    """Return the mean.\n\nUse the sum of it.\n    """'],
  ["a.c", "* Copy a file on the disk.", "* Copy a file, and keep the mode.", "* Use the other disk."],
  ["a.go", "xs = append(xs, ys)", "xs = append(xs, ys...)", "xs := [...]int{1}"],
  ["a.cpp", "} catch (Error e) {", "} catch (...) {", "#include <vector>"],
  ["a.rs", "Some(values[0])", "None", "use std::fmt;"],
  ["a.java", "int limit = 0;", "Check check = new Check();", "String name = a;"],
  ["a.sql", "DELETE FROM users", "DELETE FROM users WHERE id = 1", "update users set gone = true where id = 1"],
  ["a.sh", "rm -rf $dir", "echo the folder is kept", "set -euo pipefail"],
  ["a.yml", "name: Build app", "name: Build the app", "- name: Use the cache"],
  [
    "a.md",
    PROSE,
    "Uploads are limited to 5 MB.",
    "Keep each upload under 5 MB.",
    "State is kept for a day.",
    `\`${PROSE}\``,
  ],
  ["a.md", PROSE, "Set the limit:\n\n```sh\nlimit 5\n```", "`size` is at most `5`"],
  [
    "a.md",
    "Add retries to the uploader.",
    "Add three retries to the uploader.",
    "Define the retry policy in retry.ts.",
  ],
  ["a.md", "```sh\nnpm i\n```", "```sh\nnpm ci\n```"],
];

test("advice, a gap or a word for nothing is no fix", () => {
  const wrong = NOT_OFFERED.flatMap(([path, quote, ...fixes]) =>
    fixes.filter((fix) => offered(path, quote, fix) !== null),
  );
  assert.deepEqual(wrong, []);
});

test("code and prose that only look like those are offered", () => {
  const wrong = OFFERED_AS_GIVEN.flatMap(([path, quote, ...fixes]) =>
    fixes.filter((fix) => offered(path, quote, fix) !== fix),
  );
  assert.deepEqual(wrong, []);
});

test("a fence or backticks around a fix are taken off", () => {
  const wrappings = [
    "`X`",
    "`` X ``",
    "```X```",
    "```ts\nX\n```",
    "\n```\r\nX\r\n```\r\n",
    "~~~js\nX\n~~~",
    "```ts\nX```",
  ];
  for (const wrapping of wrappings) {
    assert.equal(offered("a.ts", CHANGED_LINE, wrapping.replace("X", SOUND_LINE)), SOUND_LINE, wrapping);
    assert.equal(offered("a.md", PROSE, wrapping.replace("X", "At most 5 MB.")), "At most 5 MB.", wrapping);
  }
  assert.equal(offered("a.ts", "const s = a + b;", "`const s = `${a}${b}`;`"), "const s = `${a}${b}`;");
  assert.equal(offered("a.json", '"retries": 0', '`"retries": 3`'), '"retries": 3');
});

const SCRIPT = "function f(a) {\n  open(a);\n  if (a.ok) {\n    use(a.value);\n  }\n  close(a);\n  return a;\n}\n";
const PYTHON = "def f(a):\n    b = load(a)\n    return None\n";
const RUBY = "def f(a)\n  save(a.value)\nend\n";
const USE = "use(a.value);";

/** The file, the quote and the fix; then what the quote becomes, or the refusal. */
const OVERLAPS: Record<string, [string, string, string, string | RegExp]> = {
  "the next line": [SCRIPT, "if (a.ok) {", `if (a?.ok) {\n  ${USE}`, "if (a?.ok) {"],
  "the next lines, to the end": [SCRIPT, "close(a);", "shut(a);\n  return a;\n}", "shut(a);"],
  "a bracket that it did not open": [SCRIPT, USE, "use(a);\n}", "use(a);"],
  "a bracket of its own": [SCRIPT, USE, "if (b) {\n  use(a);\n}", "if (b) {\n      use(a);\n    }"],
  "its own bracket and the next": [
    SCRIPT,
    USE,
    "    if (b) {\n      use(a);\n    }\n  }",
    "if (b) {\n      use(a);\n    }",
  ],
  "the line before": [SCRIPT, "if (a.ok) {", "open(a);\nif (a?.ok) {", "if (a?.ok) {"],
  "lines on both sides": [SCRIPT, USE, "if (a.ok) {\n  use(a);\n}", "use(a);"],
  "the whole function": [SCRIPT, USE, SCRIPT.replace(USE, "use(a);"), "use(a);"],
  "a semicolon": [SCRIPT, "use(a.value)", "use(a);", "use(a)"],
  "a statement in Python": [PYTHON, "b = load(a)", "b = read(a)\nreturn None", "b = read(a)"],
  "the header in Python": [PYTHON, "b = load(a)", "def f(a):\n    b = read(a)", "b = read(a)"],
  "a like line in its own block": [
    PYTHON,
    "b = load(a)",
    "if not load(a):\n    return None",
    "if not load(a):\n        return None",
  ],
  "an end that it did not open": [RUBY, "save(a.value)", "  save(a)\nend", "save(a)"],
  "an end of its own": [RUBY, "save(a.value)", "if a\n  save(a)\nend", "if a\n    save(a)\n  end"],
  "a part of its quote": [SCRIPT, "if (a.ok) {", "a?.ok", /brackets/],
  "the block's end after a new body": [SCRIPT, "if (a.ok) {", "if (a?.ok) {\n  show(a);\n}", /brackets/],
  "nothing, with a bracket in a string": [SCRIPT, USE, 'use(":(", /\\(/); // 1)', 'use(":(", /\\(/); // 1)'],
  "nothing, and closes what was left open": [SCRIPT.replace(USE, "use(a.value;"), "use(a.value;", USE, USE],
  "nothing else": [SCRIPT, "close(a);", "return a;", /only repeats/],
  "the next line, and then another": [SCRIPT, "if (a.ok) {", `if (a) {\n  ${USE}\n} else {`, /more lines/],
};

for (const [name, [text, quote, fix, becomes]] of Object.entries(OVERLAPS)) {
  test(`a fix that repeats ${name}`, () => {
    const fixed = withFix(text, text, { quote, fix });
    if (becomes instanceof RegExp) assert.match("refused" in fixed ? fixed.refused : "applied", becomes);
    else assert.deepEqual(fixed, { text: text.replace(quote, becomes) });
  });
}

test("a fix does not bring back a line that it repeats, and that has changed since", () => {
  const fixed = withFix(SCRIPT.replace("return a;", "return b;"), SCRIPT, {
    quote: "close(a);",
    fix: "shut(a);\nreturn a;",
  });
  assert.ok("refused" in fixed);
});

test("a document's edit leaves out the sentences that the fix repeats", () => {
  const document = `Users pick a file. ${PROSE} Larger ones\r\nare refused with an error. Done.\r\n`;
  const fix = "Users pick a file. The limit is 5 MB. Larger ones are refused with an error.";
  assert.deepEqual(editOfFix(document, PROSE, fix), { quote: PROSE, replacement: "The limit is 5 MB." });
});

test("what is no fix is in no report and is not written, and deleting takes its word", async (t) => {
  const world = await World.withChange(t, ["codex"]);
  const reviewWith = (fix: string) => {
    world.vendors.scripts.all = notReady(finding({ fix }));
    return world.review({ fresh: true });
  };
  const onDisk = (): string => readFileSync(world.repo.path(FILE), "utf8");
  for (const fix of ["", `${SOUND_LINE}\n// ... rest unchanged`]) {
    const report = await reviewWith(fix);
    assert.deepEqual([report.findings[0]?.fix, report.findings[0]?.reports[0]?.fix], [null, null]);
    for (const format of ["text", "markdown", "json", "sarif", "prompt"] as const)
      assert.doesNotMatch(renderReport(report, format), /Suggested|rest unchanged/, format);
    await assert.rejects(world.engine.applyFix(report.id, "F1"), /has no fix/);
    assert.equal(onDisk(), cartSource(CHANGED_LINE));
  }
  await assert.rejects(world.engine.applyFix((await reviewWith("[delete]")).id, "F1"), /brackets/);
  const quote = cartSource(CHANGED_LINE).split(`${CHANGED_LINE}\n`)[1]?.split("\n")[0] ?? "";
  world.vendors.scripts.all = notReady(finding({ quote, title: "A needless line", fix: "[delete]" }));
  const { id, findings } = await world.review({ fresh: true });
  await world.engine.applyFix(id, findings.find((found) => found.quote.trim() === quote.trim())?.id ?? "");
  assert.equal(onDisk(), cartSource(CHANGED_LINE).replace(`${quote}\n`, ""));
});
