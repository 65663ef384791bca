import assert from "node:assert/strict";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { BaseTree } from "../../src/engine/evidence/base-tree";
import { Codebase } from "../../src/engine/evidence/codebase";
import { renderEvidence } from "../../src/engine/evidence/items";
import { LookUps } from "../../src/engine/evidence/look-ups";
import { Masker } from "../../src/engine/subject/secrets/masker";
import { BARE_ENV, numberedLines, Repository, removeFolder, scratchFolder } from "../support/repository";

const SECRET = ["hunter", "2", "hunter", "2"].join("");
const folder = scratchFolder();
const body = numberedLines(30).join("\n");
let lookUps: LookUps;

// As for a spec, whose snapshot has no files.
before(async () => {
  const repo = Repository.create(join(folder, "repo"));
  repo.commit({
    "src/cart.ts": "export class Cart {\r\n  /** Adds up. */\r\n  total() {\r\n    return 1;\r\n  }\r\n}\r\n",
    "src/bill.ts": "export class Bill {\n  total() {\n    return 2;\n  }\n  subtotal = 0;\n}\n",
    "src/pay.ts": `function pay(cart) {\n${body}\n  send(cart.total());\n}\n`,
    "src/long.ts": Array.from({ length: 30 }, (_, n) => `function step${n}(a) {\n${body}\n}\n`).join(""),
    "private/cart.ts": "function total() { return 'private'; }\n",
    "deploy.sh": `DB_PASSWORD=${SECRET}\n${"a".repeat(400)}!\n`,
  });
  const git = { path: "git", env: BARE_ENV };
  lookUps = new LookUps(
    new Codebase({
      ...{ snapshot: { files: [], manifest: [] }, hasWholeFiles: true, exclude: ["private"] },
      masker: await Masker.create([], []),
      openBase: () => BaseTree.open(git, repo.root, repo.git("rev-parse", "HEAD").trim()),
    }),
  );
});
after(() => removeFolder(folder));

async function ask(kind: "file" | "definition" | "uses" | "search" | "pattern", target: string): Promise<string> {
  const found = await lookUps[kind](target);
  return "declined" in found ? `declined: ${found.declined}` : `${found.note}\n${renderEvidence(found, found.text)}`;
}

test("a definition comes whole with its comment, and a type or a path picks among namesakes", async () => {
  const both = await ask("definition", "total()");
  assert.match(both, /^2 definitions[\s\S]*return 2;[\s\S]*Adds up[\s\S]*return 1;\n {2}\}$/);
  assert.doesNotMatch(both, /private/);
  for (const target of ["Cart.total", "Cart::total", "total in src/cart.ts", "total in cart"])
    assert.match(await ask("definition", target), /^1 definition.*\n== src\/cart\.ts, from line 2\n/, target);
  assert.match(await ask("definition", "Other.total"), /None is known to belong to Other/);
  assert.match(await ask("definition", "subtotal"), /subtotal = 0/);
  assert.match(await ask("definition", "send"), /^No definition was recognised[\s\S]*send\(cart/);
});

test("uses are whole words, each with its function's signature", async () => {
  const told = await ask("uses", "total");
  assert.match(told, /^3 matching lines in 3 files/);
  assert.match(told, /== src\/pay\.ts, from line 1\nfunction pay\(cart\) \{\n== from line 29\n/);
  assert.doesNotMatch(told, /subtotal/);
});

test("an answer is small and says what it left out; no match says what was searched", async () => {
  const many = await ask("search", "compute(");
  assert.ok(many.length < 8000);
  assert.match(many, /^930 matching lines in 2 files.*Not shown: src\/long\.ts:\d+ \(\+\d+\)/);
  assert.match(
    await ask("search", "total.*("),
    /^0 matching lines for exactly that text.*not as a pattern.*no dependency/,
  );
});

test("a pattern is matched on masked text in bounded time, and a bad one is declined", async () => {
  assert.match(await ask("pattern", "(send|mail)\\(\\w+\\.total"), /^1 matching line[\s\S]*send\(cart/);
  assert.match(await ask("pattern", "/CLASS (cart|bill)/i"), /^2 matching lines/);
  assert.match(await ask("pattern", "PASSWORD=h.nter"), /^0 matching lines/);
  assert.match(await ask("pattern", "^(a+)+$"), /^0 matching lines/);
  for (const bad of ["total(", "(?<=a)b", "(a)\\1"]) assert.match(await ask("pattern", bad), /^declined: .*RE2/, bad);
});

test("a long file gives its outline, and a line its function", async () => {
  assert.match(
    await ask("file", "long.ts"),
    /^the file has 960 lines.*\n1-32 function step0\(a\)\n33-64 function step1/,
  );
  assert.match(await ask("file", "src/long.ts:40"), /^lines 33 to 64 of 960\n/);
  assert.match(await ask("file", "src/long.ts:961"), /^declined: the file has 960 lines/);
});
