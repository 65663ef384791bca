import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import fc from "fast-check";
import { RE2JS } from "re2js";
import { requiredLiterals } from "../../src/engine/evidence/patterns";
import { symbolName } from "../../src/engine/evidence/symbols";
import { outlineOf, unitAt } from "../../src/engine/evidence/syntax/outline";
import { BARE_ENV, Repository, removeFolder, scratchFolder } from "../support/repository";

/** Each definition as "owner.name first-last", where first is the line of its doc comment. */
const SAMPLES: Record<string, [text: string, definitions: string]> = {
  "a.ts": [
    "/** Größe 🙂 */\nexport const size = (a) => {\n  const local = 1;\n};\nclass Cart {\n  items = [];\n  @memo()\n  total() {}\n}\nenum Tax { Low, High = 2 }",
    "size 1-4, Cart 5-9, Cart.items 6-6, Cart.total 7-8, Tax 10-10, Tax.Low 10-10, Tax.High 10-10",
  ],
  "a.jsx": ["function View() {\n  return <b>{'}'}</b>;\n}\nexports.run = function () {};", "View 1-3, run 4-4"],
  "a.vue": ["<p>{{ a }}</p>\n<script>\nfunction open() {\n}\n</script>", "open 3-4"],
  "a.py": [
    "RATE = 1\nclass Cart:\n    def __init__(self):\n        self.items = []\n    @property\n    def total(self):\n        x = 1",
    "RATE 1-1, Cart 2-7, Cart.__init__ 3-4, Cart.items 4-4, Cart.total 5-7",
  ],
  "a.go": [
    "package a\ntype Cart struct {\n\tItems int\n}\n// Total adds.\nfunc (c *Cart[T]) Total() {\n}\nconst Rate = 1\n",
    "Cart 2-4, Cart.Items 3-3, Cart.Total 5-7, Rate 8-8",
  ],
  "a.rs": [
    "#[derive(Debug)]\nenum Tax { Low }\nimpl<T> Sum for Cart<T> {\n    /// Adds.\n    fn total(&self) {}\n}\nmacro_rules! add { () => {} }",
    "Tax 1-2, Tax.Low 2-2, Cart 3-6, Cart.total 4-5, add 7-7",
  ],
  "A.java": [
    "class Cart {\n  static final int RATE = 1;\n  @Override\n  int total() {\n    int x = 1;\n  }\n}",
    "Cart 1-7, Cart.RATE 2-2, Cart.total 3-6",
  ],
  "a.c": [
    "#define RATE 1\ntypedef struct {\n  int *items;\n} cart_t;\nint total(struct cart *c);\nstatic char *name(void)\n{\n#if A\n  if (a) {\n#else\n  if (b) {\n#endif\n  }\n}",
    "RATE 1-1, cart_t 2-4, cart_t.items 3-3, total 5-5, name 6-14",
  ],
  "a.cpp": ["template <class T>\nint Cart<T>::total() {\n}", "Cart.total 1-3"],
  "A.cs": [
    "class Cart {\n  int Count { get; set; }\n  /// <summary/>\n  [Pure]\n  int Total() => 1;\n}",
    "Cart 1-6, Cart.Count 2-2, Cart.Total 3-5",
  ],
  "a.php": [
    "<?php\nclass Cart {\n  const RATE = 1;\n  public $items;\n  function total() {}\n}",
    "Cart 2-6, Cart.RATE 3-3, Cart.items 4-4, Cart.total 5-5",
  ],
  "a.rb": [
    "class Shop::Cart\n  RATE = 1\n  # Adds.\n  def empty?\n  end\nend",
    "Cart 1-6, Cart.RATE 2-2, Cart.empty? 3-5",
  ],
  "a.lua": ["-- Adds.\nlocal function total(a)\n  return a\nend\n", "total 1-4"],
};

for (const [path, [text, expected]] of Object.entries(SAMPLES)) {
  test(`the outline of ${path}`, async () => {
    const { definitions } = await outlineOf(path, text.split("\n"));
    const found = definitions.map(
      ({ owner, name, start, end }) => `${owner && `${owner}.`}${name} ${start + 1}-${end + 1}`,
    );
    assert.equal(found.join(", "), expected);
  });
}

test("a file that takes several slices to parse is outlined to its end", async () => {
  const lines = Array.from({ length: 3000 }, (_, n) => `function f${n}(a) { return [a, "${n}"].map((b) => b + 1); }`);
  const { definitions } = await outlineOf("a.ts", lines);
  assert.deepEqual([definitions.length, definitions.at(-1)?.name, definitions.at(-1)?.line], [3000, "f2999", 2999]);
});

test("without a grammar, a line's function is the one that git shows", async (t) => {
  const folder = scratchFolder();
  t.after(() => removeFolder(folder));
  const block = (name: string): string[] => [`-- ${name}`, `${name} x =`, ...Array(9).fill("  step"), "", ""];
  const lines = [...block("first"), ...block("second"), ...block("third")];
  new Repository(folder).write({ a: `${lines.join("\n")}\n`, b: `${lines.with(19, "  other").join("\n")}\n` });
  const [, start, length] =
    /@@ -(\d+),(\d+)/.exec(
      execFileSync("git", ["-c", "alias.d=!git diff --no-index -W -U0 a b; true", "d"], {
        cwd: folder,
        env: BARE_ENV,
      }).toString(),
    ) ?? [];
  const unit = unitAt(await outlineOf("a.hs", lines), 19, 100);
  assert.deepEqual([unit?.start, unit?.end], [Number(start) - 1, Number(start) + Number(length) - 2]);
});

test("a name is read as peers write it", () => {
  const read = (target: string): string => Object.values(symbolName(target)).join("|");
  assert.deepEqual(
    [
      "total()",
      "`Cart.total(items)`",
      "shop::Cart<T>::total",
      "(*Cart).Total",
      "struct cart",
      "Cart#empty?",
      "$this->total in src/a.php",
    ].map(read),
    ["total||", "total|Cart|", "total|Cart|", "Total|Cart|", "cart||", "empty?|Cart|", "total||src/a.php"],
  );
  assert.ok("declined" in symbolName("()"));
});

test("the texts that git is asked for never lose a match of the pattern", () => {
  const piece = fc.constantFrom(
    ..."abc abc bca a ( ) (?: (?i) | ? * + {0,2} {2} . \\. \\b \\w [ab] [)|] ^ \\x61".split(" "),
  );
  const text = fc.array(fc.constantFrom("abc", "bca", "a", "ab", ".", "ABC"), { maxLength: 5 });
  let narrowed = 0;
  const check = (pieces: string[], texts: string[][]): void => {
    let pattern: RE2JS;
    try {
      pattern = RE2JS.compile(pieces.join(""));
    } catch {
      return;
    }
    const literals = requiredLiterals(pieces.join(""));
    for (const line of literals ? texts.map((parts) => parts.join("")).filter((line) => pattern.test(line)) : []) {
      assert.ok(literals?.some((literal) => line.toLowerCase().includes(literal)));
      narrowed++;
    }
  };
  fc.assert(fc.property(fc.array(piece, { maxLength: 6 }), fc.array(text, { minLength: 8 }), check), {
    seed: 1,
    numRuns: 1500,
  });
  assert.ok(narrowed > 50);
  assert.deepEqual(requiredLiterals("\\b(open|close)\\w*\\("), ["open", "close"]);
});
