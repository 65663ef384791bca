import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { QuoteChecker } from "../../src/engine/evidence/quotes";
import type { FileDiff } from "../../src/engine/model/subject";
import { sideText } from "../../src/engine/subject/file-diff";
import { diffRows } from "../../src/engine/subject/line-diff";
import { splitIntoShards } from "../../src/engine/subject/shards";

function file(lines: string[], rest: Partial<FileDiff> = {}): FileDiff {
  return {
    path: "src/a.ts",
    oldPath: null,
    change: "modified",
    header: [],
    hunks: [{ oldStart: 1, newStart: 1, lines }],
    ...rest,
  };
}

const checker = new QuoteChecker([
  file([
    " const repeated = twice();",
    "-const removed = before(1);",
    "+  const added = after(1);",
    "+",
    "+  x++;",
    "+const repeated = twice();",
    " const untouched = 0;",
    "-const lastLine = gone();",
  ]),
  file([], {
    path: "new name.ts",
    oldPath: "old name.ts",
    change: "renamed",
    header: ["rename from old name.ts", "rename to new name.ts"],
    hunks: [],
  }),
]);

const PLACES: [why: string, quote: string, place: string | null, path?: string][] = [
  ["an added line", "const added = after(1);", "new 2-2"],
  ["other indentation and line endings", "\tconst added = after(1);\r\n\r\nx++;\r\n", "new 2-4"],
  ["diff markers", "+  const added = after(1);\n+\n+  x++;", "new 2-4"],
  ["removed and added lines together", "-const removed = before(1);\n+  const added = after(1);", "new 2-2"],
  ["a quote that stands twice, once on a changed line", "const repeated = twice();", "new 5-5"],
  ["a removed line", "const removed = before(1);", "old 2-2"],
  ["a removed last line", "const lastLine = gone();", "old 6-6"],
  ["an unchanged line", "const untouched = 0;", "new 6-6 outside"],
  ["a short whole line", "x++;", "new 4-4"],
  ["twelve characters", "dded = after", "new 2-2"],
  ["eleven characters", "ded = after", null],
  ["other spacing inside a line", "const added  = after(1);", "new 2-2"],
  ["other letter case", "const Added = after(1);", null],
  ["lines that are not neighbours", "const added = after(1);\nconst untouched = 0;", null],
  ["nothing", " \n+\n", null],
  ["the header of an ordinary edit", "diff --git a/src/a.ts b/src/a.ts", null],
  ["the header of a rename", "rename from old name.ts", "header 1-1", "old name.ts"],
  ["a path with git's prefix", "const added = after(1);", "new 2-2", "b/src/a.ts"],
  ["a Windows path with a line number", "const added = after(1);", "new 2-2", ".\\src\\a.ts:99"],
  ["a real quote under a path that does not exist", "const added = after(1);", null, "src/b.ts"],
  ["a real quote under another file's path", "const added = after(1);", null, "new name.ts"],
];

for (const [why, quote, place, path = "src/a.ts"] of PLACES) {
  test(`quote check: ${why}`, () => {
    const { anchor } = checker.check(path, quote);
    assert.equal(
      anchor && `${anchor.side} ${anchor.line}-${anchor.endLine}${anchor.inChange ? "" : " outside"}`,
      place,
    );
  });
}

const lines = fc.array(
  fc.oneof(
    fc.constantFrom("a", "b", "}", "+x"),
    fc.string({ unit: "grapheme", minLength: 1, maxLength: 600, size: "max" }),
  ),
  { maxLength: 40 },
);

test("a diff's two sides are the texts that it was made from", () => {
  fc.assert(
    fc.property(lines, lines, (before, after) => {
      const diff = file(diffRows(before, after));
      assert.deepEqual([sideText(diff, "old"), sideText(diff, "new")], [before.join("\n"), after.join("\n")]);
    }),
    { seed: 2 },
  );
});

test("shards keep to their limit, and hold every added character in order", async () => {
  await fc.assert(
    fc.asyncProperty(
      fc.array(lines, { minLength: 1, maxLength: 4 }),
      fc.integer({ min: 600, max: 5000 }),
      async (contents, limit) => {
        const files = contents.map((added, index) =>
          file(
            added.map((line) => `+${line}`),
            { path: `f${index}.ts` },
          ),
        );
        const shards = await splitIntoShards(files, limit);
        for (const { text } of shards) assert.ok(Buffer.byteLength(text) <= limit);
        const added = shards
          .flatMap(({ text }) => text.split("\n"))
          .filter((line) => line.startsWith("+") && !line.startsWith("+++ b/f"));
        assert.equal(added.map((line) => line.slice(1)).join(""), contents.flat().join(""));
      },
    ),
    { seed: 3 },
  );
});
