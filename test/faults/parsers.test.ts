// Properties of what we read ourselves. Those of edits and fixes are beside their examples, in test/engine.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import fc from "fast-check";
import { QuoteChecker } from "../../src/engine/evidence/quotes";
import type { Subject } from "../../src/engine/model/subject";
import { parseJudgment, parseRevision } from "../../src/engine/protocols/refine/prompts";
import { parseReply } from "../../src/engine/protocols/shared/prompts/reply";
import { parseSettling } from "../../src/engine/protocols/spec/settle-prompt";
import { capturePatch } from "../../src/engine/subject/capture-patch";
import { rowsOf } from "../../src/engine/subject/file-diff";
import { Repository, removeFolder, scratchFolder } from "../support/repository";
import { SEED, share } from "./chance";

const runs = (quick: number) => ({ seed: SEED, numRuns: share(quick, quick * 10) });

const words = fc.oneof(fc.string({ unit: "binary" }), fc.constantFrom("```", "</think>", '{"status":"READY"}', "\n"));
const cited = { path: words, quote: words };
const reply = fc.record({
  status: fc.constantFrom("READY", "NOT_READY", "NEEDS_EVIDENCE"),
  summary: words,
  overview: words,
  findings: fc.array(
    fc.record({
      ...{ severity: fc.constantFrom("critical", "high", "medium", "low"), title: words, detail: words, ...cited },
      ...{ fix: fc.option(words), outsideFocus: fc.boolean(), older: fc.boolean(), rule: fc.option(words) },
    }),
    { maxLength: 2 },
  ),
  evidence: fc.array(fc.record(cited), { maxLength: 2 }),
  asks: fc.array(fc.record({ kind: fc.constantFrom("file", "other"), target: words, reason: words }), { maxLength: 2 }),
  votes: fc.array(
    fc.record({
      ...{ finding: words, vote: fc.constantFrom("uphold", "reject", "duplicate"), reason: words, ...cited },
      ...{ of: fc.option(words), severity: fc.constantFrom("high", "low", null) },
    }),
    {
      maxLength: 2,
    },
  ),
});
const WRAPPINGS = [
  ["", ""],
  ["\uFEFF \r\n", "\n"],
  ["```json\n", "\n```"],
  ['<think>Is it {"status":"READY"}?</think>\n```\n', "\n```"],
] as const;

test("a reply reads the same in every wrapping, and not at all when cut short or inside prose", () => {
  fc.assert(
    fc.property(reply, fc.constantFrom(...WRAPPINGS), fc.nat(2), fc.nat(), (value, [open, close], indent, cut) => {
      const json = JSON.stringify(value, null, indent);
      assert.deepEqual(parseReply(open + json + close), { reply: JSON.parse(json) });
      for (const spoiled of [(open + json).slice(0, cut % (open + json).length), `Sure: ${json}`, json + json])
        assert.ok("unreadable" in parseReply(spoiled), spoiled);
    }),
    runs(300),
  );
});

test("no value in any field makes a reader throw, and only the word is read as READY", () => {
  const odd = fc.oneof(
    fc.jsonValue({ maxDepth: 2 }),
    fc.constantFrom<unknown>("ready ", ["READY"], { toString: 1 }, [{ toString: null }], { length: 1e9 }),
  );
  const fields = (...names: string[]) => Object.fromEntries(names.map((name) => [name, odd]));
  const entry = fields("severity", "kind", "vote", "verdict", "finding", "quote", "replacement", "edits");
  const list = fc.oneof(odd, fc.array(fc.record(entry, { requiredKeys: [] }), { maxLength: 2 }));
  const lists = { findings: list, asks: list, votes: list, edits: list, dispositions: list };
  const value = fc.record({ ...fields("status", "confidence", "text"), ...lists }, { requiredKeys: [] });
  fc.assert(
    fc.property(value, (sent: Record<string, unknown>) => {
      const raw = JSON.stringify(sent);
      for (const parse of [parseRevision, parseJudgment, parseSettling]) parse(raw);
      const parsed = parseReply(raw);
      if ("reply" in parsed) assert.deepEqual([parsed.reply.status, sent.status], ["READY", "ready "]);
    }),
    { ...runs(500), examples: [[{ status: ["READY"] }], [{ status: { toString: 1 } }]] },
  );
});

test("a quote of shown lines is found at lines that hold it, and with one letter changed it is not", () => {
  const code = fc.string({ unit: fc.constantFrom(..."ab +-{é😀\t"), maxLength: 16 });
  const rows = fc.array(fc.tuple(fc.constantFrom("+", "-", " "), code), { minLength: 1, maxLength: 12 });
  const style = fc.record({ margin: fc.constantFrom("", "\t", "  "), ending: fc.constantFrom("\n", "\r\n") });
  const bare = (lines: string[]): string =>
    lines
      .map((line) => line.trim())
      .filter(Boolean)
      .join("\n");
  fc.assert(
    fc.property(rows, fc.nat(), fc.nat(3), fc.nat(), style, (marked, from, more, at, { margin, ending }) => {
      const shown = marked.filter(([marker]) => marker !== "-").map(([, text]) => text);
      const quoted = shown.slice(from % shown.length).slice(0, more + 1);
      fc.pre(bare(quoted) !== "");
      const hunks = [{ oldStart: 7, newStart: 10, lines: marked.map((row) => row.join("")) }];
      const checker = new QuoteChecker([{ path: "a", oldPath: null, change: "modified", header: [], hunks }]);
      const quote = quoted.map((line) => margin + line).join(ending);
      const { anchor } = checker.check("a", quote);
      assert.ok(anchor);
      // Where removed lines hold the same words, the quote may be placed on those.
      if (!marked.some(([marker, text]) => marker === "-" && quoted.some((line) => text.includes(line.trim()))))
        assert.ok(bare(shown.slice(anchor.line - 10, anchor.endLine - 9)).includes(bare(quoted)));
      const place = at % quote.length;
      assert.equal(checker.check("a", `${quote.slice(0, place)}z${quote.slice(place + 1)}`).anchor, null);
    }),
    runs(500),
  );
});

/** Lines of a file that read like a patch's or an e-mail's own. */
const LOOKALIKES = [
  ...["", " ", "\t", "-", "- ", "-- ", "-- a/x", "++ b/x", "@@ -1 +1 @@", "@@ ", "diff --git a/x b/x", "2.39.5"],
  ...["\\ No newline at end of file", "Binary files a and b differ", "GIT binary patch", "Only in a: b", "Index: x"],
  ...["From 1a2b Mon Sep 17 00:00:00 2001", "Subject: x", "=3D", "größe 😀", "\u001b[31mred\u001b[0m", "a\fb"],
  ...["a\u2028GIT binary patch", "a\u2028Only in a: b", "a\u2029diff --cc x", "a\rSubmodule x contains y"],
  ...["a\rFrom 1a2b Mon Sep 17 00:00:00 2001", "a\rBinary files a and b differ", "a\u2028diff --git x x"],
];
const NAMES = ["a.ts", "b/a.ts", "two words.ts", "größe.ts", "a b/c b/d.ts"];
const PATCH_SUBJECT = { paths: [], prefix: "", root: null, target: { kind: "patch", name: "p" } } as Subject;

test("a patch that git wrote gives each file's lines at their numbers; cut short, it is refused or gives no other", async (t) => {
  const folder = scratchFolder();
  t.after(() => removeFolder(folder));
  const repo = Repository.create(join(folder, "repo"));
  const content = fc.array(fc.constantFrom(...LOOKALIKES), { maxLength: 12, size: "max" });
  const files = fc.array(fc.tuple(content, content), { minLength: NAMES.length, maxLength: NAMES.length });
  const command = fc.constantFrom(["show"], ["show", "--no-prefix", "--format="], ["format-patch", "--stdout", "-1"]);
  const read = async (patch: string) =>
    (await capturePatch("p", Buffer.from(patch), PATCH_SUBJECT, { exclude: [] })).files;
  await fc.assert(
    fc.asyncProperty(files, command, fc.nat(3), fc.boolean(), fc.nat(), async (pairs, args, context, isEnded, cut) => {
      const sides = NAMES.map((_, nth) => pairs[nth]?.map((lines, side) => [`version ${side}`, ...lines, "end"]) ?? []);
      for (const side of [0, 1])
        repo.commit(
          Object.fromEntries(NAMES.map((name, nth) => [name, sides[nth]?.[side]?.join("\n") + (isEnded ? "\n" : "")])),
        );
      const patch = repo.git(...args, `-U${context}`);
      const captured = await read(patch);
      assert.deepEqual(captured.map(({ path }) => path).sort(), NAMES.toSorted());
      for (const { path, diff } of captured) {
        const [before = [], after = []] = sides[NAMES.indexOf(path)] ?? [];
        const rows = diff?.hunks.flatMap(rowsOf) ?? [];
        const count = (marker: string): number => rows.filter((row) => row.marker === marker).length;
        assert.ok(count("+") > 0 && count("+") - count("-") === after.length - before.length, path);
        for (const { marker, text, oldLine, newLine } of rows) {
          const line = (marker === "-" ? before[oldLine - 1] : after[newLine - 1]) as string;
          // Editors and mail programs trim blank lines, so the blanks of unchanged ones are not kept.
          if (marker !== " " || (text + line).trim() !== "") assert.equal(text, line);
        }
      }
      const start = patch.slice(0, patch.lastIndexOf("\n", cut % patch.length) + 1);
      const part = await read(start).catch((error: Error) => (error.name === "UserError" ? [] : Promise.reject(error)));
      for (const [nth, { diff }] of part.entries())
        assert.deepEqual(diff?.hunks ?? [], captured[nth]?.diff?.hunks.slice(0, diff?.hunks.length ?? 0));
    }),
    { ...runs(20), endOnFailure: true },
  );
});
