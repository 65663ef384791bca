import assert from "node:assert/strict";
import { test } from "node:test";
import { renderDryRun } from "../../src/engine";
import { finding, notReady, ready } from "../support/replies";
import { type Files, numberedLines } from "../support/repository";
import { World } from "../support/world";

const filler = (count: number, word: string): string => numberedLines(count, word).join("\n");
const CALL = "  return applyRate(sum, 2);";
const CALLER = "  const due = cartTotal(order.items) * 100;";
const cart = (last: string): string =>
  `import { applyRate } from "./rates";\n${filler(30, "above")}\nexport function cartTotal(items) {\n  let sum = 0;\n${filler(25, "inside")}\n${last}\n}\n${filler(30, "below")}\n`;
const checkout = (line: string): string =>
  `import { cartTotal } from "./cart";\nexport function charge(order) {\n${filler(20, "far")}\n${line}\n}\n`;
const SHOP: Files = {
  "src/cart.ts": cart("  return sum;"),
  "src/rates.ts": "/** In percent. */\nexport function applyRate(sum, rate) {\n  return sum * rate;\n}\n",
  "legacy/old.ts": "export function applyRate() {\n  return 'namesake';\n}\n",
  "src/checkout.ts": checkout(CALLER),
  "test/cart.test.ts": 'import { cartTotal } from "../src/cart";\nassert.equal(cartTotal([]), 0);\n',
};

async function shop(t: Parameters<typeof World.empty>[0], files: Files = {}): Promise<World> {
  const world = await World.empty(t);
  world.repo.commit({ ...SHOP, ...files });
  world.repo.write({ "src/cart.ts": cart(CALL) });
  return world;
}

test("the first prompt holds the function, the right definition and the uses, and the dry run lists them", async (t) => {
  const world = await shop(t);
  const plan = await world.plan();
  assert.match(plan.sent, /\n export function cartTotal\(items\) \{\n {3}let sum = 0;\n const inside1 /);
  assert.match(plan.sent, /== src\/rates\.ts, from line 1\n\/\*\* In percent\. \*\/\nexport function applyRate/);
  assert.match(plan.sent, /== src\/checkout\.ts, from line 2\nexport function charge\(order\) \{\n== from line 20\n/);
  assert.doesNotMatch(plan.sent, /namesake'|above20|below10|far5/);
  assert.deepEqual(plan.context.map(({ path }) => path).sort(), [
    "src/checkout.ts",
    "src/rates.ts",
    "test/cart.test.ts",
  ]);
  assert.match(renderDryRun(plan, "text", false), /Sent as context +Lines\n[\s\S]*src\/checkout\.ts +2, 20-24\n/);
  assert.ok((await world.plan({ protocol: "opinion" })).sent.includes(CALLER));
  const built = await world.cli("diff", "--dry-run", "--format", "json");
  assert.deepEqual(JSON.parse(built.stdout).context, plan.context);
});

/** A file with a function and a helper's call to put in it, the helper's file, and a caller's. */
const LANGUAGES: Record<string, [changed: string, helper: string, caller: string]> = {
  py: [
    "from b import add_tax\ndef cart_total(a):\n    return @\n",
    "def add_tax(a):\n    return 41\n",
    "from a import cart_total\nx = cart_total(42)\n",
  ],
  go: [
    "package p\nfunc cart_total(a int) int {\n\treturn @\n}\n",
    "package p\nfunc add_tax(a int) int { return 41 }\n",
    "package p\nfunc f() { cart_total(42) }\n",
  ],
  rs: [
    "use crate::b::add_tax;\npub fn cart_total(a: u8) -> u8 {\n    @\n}\n",
    "pub fn add_tax(a: u8) -> u8 { 41 }\n",
    "fn f() { a::cart_total(42); }\n",
  ],
  java: [
    "class A extends B {\n  int cart_total(int a) {\n    return @;\n  }\n}\n",
    "class B {\n  int add_tax(int a) { return 41; }\n}\n",
    "class C {\n  void f(A it) { it.cart_total(42); }\n}\n",
  ],
  cs: [
    "class A : B {\n  int cart_total(int a) {\n    return @;\n  }\n}\n",
    "class B {\n  int add_tax(int a) { return 41; }\n}\n",
    "class C {\n  void F(A it) { it.cart_total(42); }\n}\n",
  ],
  c: [
    "int cart_total(int a)\n{\n  return @;\n}\n",
    "int add_tax(int a) { return 41; }\n",
    "void f(void) { cart_total(42); }\n",
  ],
  php: [
    "<?php\nfunction cart_total($a) {\n  return @;\n}\n",
    "<?php\nfunction add_tax($a) { return 41; }\n",
    "<?php\ncart_total(42);\n",
  ],
  rb: ["def cart_total(a)\n  @\nend\n", "def add_tax(a)\n  41\nend\n", "puts cart_total 42\n"],
  kt: ["fun cart_total(a: Int): Int {\n  return @\n}\n", "fun add_tax(a: Int) = 41\n", "val x = cart_total(42)\n"],
};

test("each language gets definitions and uses, from its own files", async (t) => {
  const world = await World.empty(t);
  const filesWith = (value: string): Files =>
    Object.fromEntries(
      Object.entries(LANGUAGES).flatMap(([extension, [changed, helper, caller]]) => [
        [`a.${extension}`, changed.replace("@", value.replace("#", extension === "php" ? "$a" : `${extension}1`))],
        [`b.${extension}`, helper],
        [`c.${extension}`, caller],
      ]),
    );
  world.repo.commit(filesWith("0"));
  world.repo.write(filesWith("add_tax(#)"));
  const { context } = await world.plan();
  const expected = Object.keys(LANGUAGES).flatMap((extension) => [`b.${extension}`, `c.${extension}`]);
  assert.deepEqual(context.map(({ path }) => path).sort(), expected.sort());
});

test("what still uses a removed name, a changed constant or an enum's member is shown", async (t) => {
  const world = await World.empty(t);
  const limits = (name: string, most: number, member: string): string =>
    `export function ${name}() {}\nexport const MOST_ITEMS = ${most};\nexport enum Tax {\n  Low,\n  ${member},\n}\n`;
  const user = (code: string): string => `import * as limits from "./limits";\n${code}\n`;
  world.repo.commit({
    "limits.ts": limits("oldName", 1, "High"),
    ...{
      "a.ts": user("limits.oldName();"),
      "b.ts": user("f(limits.MOST_ITEMS);"),
      "c.ts": user("f(limits.Tax.High);"),
    },
    "d.ts": user("// oldName is only mentioned\nf('MOST_ITEMS');"),
  });
  world.repo.write({ "limits.ts": limits("newName", 2, "Top") });
  assert.deepEqual((await world.plan()).context.map(({ path }) => path).sort(), ["a.ts", "b.ts", "c.ts"]);
});

test("context is masked, keeps to exclusions and --path, and never comes from the disk", async (t) => {
  const secret = ["hunter", "2", "hunter", "2"].join("");
  const world = await shop(t, {
    ".cross-review.json": '{ "exclude": ["private"] }',
    "private/use.ts": checkout(CALLER),
    "src/checkout.ts": checkout(`const password = "${secret}";\n${CALLER}`),
  });
  world.repo.git("add", "-A");
  world.repo.write({ "src/rates.ts": "export function applyRate() { return 'on disk'; }\n" });
  const { sent } = await world.plan({ target: { kind: "staged" } });
  assert.match(sent, /password = "\[masked\]"/);
  assert.match(sent, /return sum \* rate/);
  assert.doesNotMatch(sent, new RegExp(`${secret}|private/|on disk`));
  const narrowed = await world.plan({ paths: ["src/cart.ts", "src/checkout.ts"] });
  assert.deepEqual(
    narrowed.context.map(({ path }) => path),
    ["src/checkout.ts"],
  );
});

test("what has no room is named", async (t) => {
  const callers = Array.from({ length: 30 }, (_, n) => [`src/user${n}.ts`, checkout(CALLER)]);
  const { sent, context } = await (await shop(t, Object.fromEntries(callers))).plan();
  assert.match(sent, /Not shown, or only in part: the uses of cartTotal\./);
  assert.ok(context.length < 10);
});

test("an edit that is repeated in many places stays near the size of its git diff", async (t) => {
  const world = await World.empty(t);
  const files = (name: string): Files =>
    Object.fromEntries(Array.from({ length: 18 }, (_, n) => [`src/f${n}.ts`, cart(`  return ${name}(sum, ${n});`)]));
  world.repo.commit(files("before"));
  world.repo.write(files("after"));
  const { peers } = await world.plan();
  assert.ok((peers[0]?.promptBytes ?? Number.NaN) <= 2.5 * world.repo.git("diff").length);
});

test("a finding can quote context and is carried on, but such a quote shows no reading of the change", async (t) => {
  const world = await shop(t);
  const quoted = { path: "src/checkout.ts", quote: CALLER.trim() };
  world.vendors.scripts = { codex: ready(quoted.quote, quoted.path), claude: notReady(finding(quoted)) };
  const { findings, evidence, peers } = await world.review({ maxRounds: 1 });
  assert.deepEqual([findings[0]?.verified, findings[0]?.line, findings[0]?.evidence], [true, 23, evidence[0]?.id]);
  assert.match(evidence[0]?.note ?? "", /src\/checkout\.ts/);
  assert.equal(peers[0]?.problem?.kind, "unsupported");
  for (const { prompt } of world.vendors.calls) assert.equal(prompt.split("In percent.").length, 2);
  world.repo.write({ "src/cart.ts": cart("  return applyRate(sum, 3);") });
  assert.equal((await world.plan()).carriedFindings, 1);
});

test("a re-review keeps its cached context, says what is out of date, and never resends an excluded file", async (t) => {
  const world = await shop(t);
  world.repo.write({ "big.ts": filler(900, "line") });
  world.vendors.scripts.all = ready(CALL.trim(), "src/cart.ts");
  const first = (await world.plan()).prompts[0]?.messages[0]?.text;
  await world.review();
  world.repo.write({ "src/checkout.ts": checkout("  const due = cartTotal(order.items);") });
  const { prompts, context } = await world.plan();
  assert.equal(prompts[0]?.messages[0]?.text, first);
  const update = prompts[0]?.messages.find(({ text }) => text.includes("UPDATE"))?.text ?? "";
  assert.match(update, /out of date.*\n.*\nsrc\/checkout\.ts:20\n/);
  assert.doesNotMatch(update, /In percent/);
  assert.ok(context.some(({ path }) => path === "src/rates.ts"));

  world.repo.write({ ".cross-review.json": '{ "exclude": ["src/rates.ts"] }' });
  assert.doesNotMatch((await world.plan()).sent, /In percent/);
});

test("a patch keeps its own lines, and gets definitions from the repository", async (t) => {
  const world = await shop(t);
  const bytes = Buffer.from(`${world.repo.git("diff")}\n`);
  const { sent } = await world.plan({ target: { kind: "patch", name: "a.patch", bytes } });
  assert.match(sent, /\+ {2}return applyRate[\s\S]*== src\/rates\.ts/);
  assert.doesNotMatch(sent, /inside5 /);
});

test("a merge commit's message is no intent", async (t) => {
  const world = await shop(t);
  const base = world.repo.git("rev-parse", "HEAD").trim();
  world.repo.git("checkout", "-qb", "topic");
  world.repo.git("commit", "-qam", "Apply the rate");
  world.repo.git("checkout", "-qb", "joined", base);
  world.repo.git("merge", "-q", "--no-ff", "-m", "Merge the topic", "topic");
  const { sent } = await world.plan({ target: { kind: "range", base, head: "HEAD" } });
  assert.deepEqual([sent.includes("Apply the rate"), sent.includes("Merge the topic")], [true, false]);
});
