import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { findsDefectIn, writeLargeChange } from "../support/large-change";
import { finding, idOf, isFirstLook, notReady, readyForAnything, vote, voting } from "../support/replies";
import { numberedLines } from "../support/repository";
import { findingsIn, statuses, until, World } from "../support/world";

const SMALL_WINDOW = { CROSS_REVIEW_OPENAI_CONTEXT_TOKENS: "16000" };
const RATE_LIMITED = { status: 429, headers: { "retry-after": "0" } };

const pathsIn = (text: string): string[] => [...text.matchAll(/^\+\+\+ b\/(.*)$/gm)].map(([, path]) => path as string);

/** Each file fills a shard. */
async function worldOfShards(t: Parameters<typeof World.empty>[0], shards: number): Promise<World> {
  const world = await World.empty(t);
  Object.assign(world.env, SMALL_WINDOW);
  for (let n = 0; n < shards; n++) world.repo.write({ [`part${n}.ts`]: numberedLines(250, `p${n}_`).join("\n") });
  world.vendors.scripts.all = readyForAnything;
  return world;
}

test("a file shares its shard with its tests, its header and what it imports, wherever those lie", async (t) => {
  const world = await World.empty(t);
  Object.assign(world.env, SMALL_WINDOW);
  const pairs = {
    "app/cart.ts": "test/cart.test.ts",
    "app/invoice.py": "tests/test_invoice.py",
    "app/Ledger.java": "test/LedgerTest.java",
    "app/parse.c": "vendor/include/parse.h",
    "app/page.ts": "web/tax-rates.ts",
  };
  const others = Array.from({ length: 18 }, (_, n) => `lib/other${n}.ts`);
  for (const path of [...Object.entries(pairs).flat(), ...others]) {
    const imports = path === "app/page.ts" ? ['import { rate } from "../web/tax-rates";'] : [];
    world.repo.write({ [path]: [...imports, ...numberedLines(40, "value")].join("\n") });
  }
  const shards = (await world.plan()).prompts.map(({ messages }) => pathsIn(messages[0]?.text ?? ""));
  assert.ok(shards.length >= 4);
  for (const [file, relative] of Object.entries(pairs))
    assert.ok(shards.find((paths) => paths.includes(file))?.includes(relative), `${file} and ${relative}`);
  assert.deepEqual(shards.flat().sort(), [...Object.entries(pairs).flat(), ...others].sort());
});

test("every shard names all changed files, and a defect in the last one is found", async (t) => {
  const world = await World.empty(t);
  Object.assign(world.env, SMALL_WINDOW);
  const last = writeLargeChange(world.repo, 40_000, 120);
  world.vendors.scripts.all = findsDefectIn(last);
  const { verdict, findings, shards, files } = await world.review();
  assert.deepEqual([verdict, findings.map(({ path }) => path)], ["changes_requested", [last]]);
  assert.ok(shards > 5);
  for (const { prompt } of world.vendors.calls) {
    const list = /<<<BEGIN FILES \w+>>>\n(.*?)\n<<<END/s.exec(prompt)?.[1] ?? "";
    const named = list.split(/\n(?! )/).flatMap((block) => {
      const [heading = "", ...names] = block.split("\n ");
      return names.map((name) => heading.replace(" (modified)", name));
    });
    assert.deepEqual(
      named,
      files.map(({ path }) => path),
    );
  }
});

test("a vendor that takes one call at a time reads all shards", async (t) => {
  const world = await worldOfShards(t, 12);
  let [isBusy, refused] = [false, 0];
  world.vendors.scripts.claude = async (call) => {
    if (isBusy) {
      refused++;
      return RATE_LIMITED;
    }
    isBusy = true;
    await until(() => refused >= 4);
    await setTimeout(20);
    isBusy = false;
    return readyForAnything(call);
  };
  const report = await world.review();
  assert.deepEqual([report.verdict, report.shards], ["approved", 12]);
});

test("a rate limit uses up no attempts while other shards are answered", async (t) => {
  const world = await worldOfShards(t, 40);
  world.env.CROSS_REVIEW_RETRY_ATTEMPTS = "2";
  let refused = 0;
  world.vendors.scripts.claude = (call) =>
    call.prompt === world.vendors.callsOf("claude")[0]?.prompt && refused++ < 2 ? RATE_LIMITED : readyForAnything(call);
  assert.deepEqual([(await world.review()).verdict, refused], ["approved", 3]);
});

test("a vendor that refuses everything is given up on once, and not again for each shard", async (t) => {
  const world = await worldOfShards(t, 12);
  world.vendors.scripts.claude = RATE_LIMITED;
  const report = await world.review();
  assert.deepEqual([report.verdict, statuses(report)], ["undecided", { codex: "READY", claude: "ABSENT" }]);
  assert.ok(world.vendors.callsOf("claude").length < 2 * 12);
});

test("a vote in one shard neither joins nor withdraws the peer's finding in another", async (t) => {
  const world = await worldOfShards(t, 2);
  const lineOf = (path: string): string => `const p${path[4]}_1 = compute(1);`;
  world.vendors.scripts.claude = (request) => {
    const [path = ""] = pathsIn(request.texts[1] ?? "");
    const [own, other] = [idOf(request, path), idOf(request, path) === "F1" ? "F2" : "F1"];
    const votes = [
      { ...vote(own, "duplicate", lineOf(path), path), of: other },
      vote(other, "reject", lineOf(path), path),
    ];
    if (!isFirstLook(request)) return voting("NOT_READY", ...votes.slice(0, path === "part0.ts" ? 1 : 2));
    return notReady(finding({ title: path, detail: "", path, quote: lineOf(path) }));
  };
  const { id } = await world.review();
  const replies = ["F1", "F2"].map((finding) => ({ finding, text: "Is this one defect?" }));
  const { findings } = await world.resume(id, { replies });
  assert.deepEqual(findingsIn({ findings }).sort(), ["F1 open claude", "F2 open claude"]);
  for (const finding of findings)
    await world.engine.override(id, { kind: "dismiss", finding: finding.id, reason: "No." });
  assert.equal(world.engine.report(id).verdict, "approved");
});
