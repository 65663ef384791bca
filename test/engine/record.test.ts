import assert from "node:assert/strict";
import { mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { type TestContext, test } from "node:test";
import { renderStats } from "../../src/engine";
import { finding, notReady, ready } from "../support/replies";
import type { Script } from "../support/vendors";
import { World } from "../support/world";

const LEDGER = "docs/specs/cross-review/receipts.md";
const HEAD = "| Date | Seat | Target | Files | Findings | Disposition |\n|---|---|---|---|---|---|\n";
const OLD_ROW = "| 2026-01-02 | codex | staged changes | 1 sent / 0 omitted | 1 (findings) | real, and fixed |\n";
const SECOND = finding({ title: "Sum starts as a float", detail: "Cents get rounded.", quote: "let sum = 0;" });

const ledgerOf = (world: World): string => readFileSync(world.repo.path(LEDGER), "utf8");

/** Exports, and returns the cells of each row. */
async function exported(world: World): Promise<string[][]> {
  await world.engine.exportLedger(world.repo.root);
  const rows = ledgerOf(world).match(/^\| \d.*/gm) ?? [];
  return rows.map((row) => (row.match(/(?:\\.|[^|\\])+/g) ?? []).map((cell) => cell.trim()));
}

async function opinion(world: World, script: Script): Promise<string> {
  world.vendors.scripts.all = script;
  return (await world.review({ protocol: "opinion" as const, author: "claude", paths: ["src"] })).id;
}

async function withOpinion(t: TestContext, script: Script): Promise<{ world: World; id: string }> {
  const world = await World.withChange(t);
  return { world, id: await opinion(world, script) };
}

test("a mark changes no verdict, and nothing but ledger writes into the repository", async (t) => {
  const world = await World.withChange(t);
  world.vendors.scripts.all = notReady();
  const status = (): string => world.repo.git("status", "--porcelain", "--ignored", "--untracked-files=all");
  const before = status();
  const { id } = await world.review();
  assert.equal((await world.cli("mark", id, "f1", "noise", "--reason", "A sentinel.")).stdout, "F1 is marked.\n");
  assert.equal(world.engine.report(id).verdict, "changes_requested");
  await assert.rejects(world.engine.mark(id, "F1", "maybe"), /must be real, noise or wont-fix/);
  await assert.rejects(world.engine.mark(id, "F9", "real"), /no finding F9/);
  assert.match((await world.cli("stats")).stdout, /codex +gpt-6\.2-sol +1 +1 +0% \(0 of 1\)/);
  assert.equal(status(), before);

  assert.match((await world.cli("ledger")).stdout, /receipts\.md: 2 rows added, 0 updated/);
  assert.equal(status(), `${before}?? ${LEDGER}\n`);
  assert.match(ledgerOf(world), /\| claude \|.*claude_auth=api .* rejected — claim: .* — reason: A sentinel\. \|/);
});

test("stats gives each peer's counts, and a finding that is carried along counts once", async (t) => {
  const world = await World.withChange(t, ["codex", "claude", "gemini"]);
  const invented = finding({ title: "Discount is applied twice", detail: "See it.", quote: "applyDiscount(order);" });
  world.vendors.scripts = { codex: notReady(finding(), SECOND), claude: notReady(), gemini: { status: 401 } };
  const first = await world.review({ maxRounds: 1 });
  const idOf = (title: string): string => first.findings.find((found) => found.title.startsWith(title))?.id ?? "";
  await world.engine.mark(first.id, idOf("Loop"), "noise");
  await world.engine.mark(first.id, idOf("Sum"), "noise");
  const again = await world.review({ maxRounds: 1, fresh: true });
  const loop = again.findings.find(({ title }) => title.startsWith("Loop"))?.id ?? "";
  await world.engine.mark(again.id, loop, "Won't fix");
  world.vendors.scripts.claude = notReady(invented);
  await world.review({ protocol: "opinion" as const, peers: "claude" });

  const stats = await world.engine.stats();
  assert.deepEqual(
    stats.map((of) => [of.peer, of.reviews, of.findings, of.marked, of.real, of.compared, of.alone, of.unverified]),
    [
      ["claude", 3, 2, 1, 1, 1, 0, 1],
      ["codex", 2, 2, 2, 1, 2, 1, 0],
      ["gemini", 2, 0, 0, 0, 0, 0, 0],
    ],
  );
  const paid = [first, again].reduce((sum, { peers }) => sum + (peers[0]?.costUsd ?? 0), 0);
  assert.equal(stats[1]?.costUsd?.toFixed(6), paid.toFixed(6));
  const text = renderStats(stats, "text");
  assert.match(text, /codex .* 50% \(1 of 2\) +50% \(1 of 2\) +0% \(0 of 2\) .*\$[\d.]+ \(1 finding\)/);
  assert.match(text, /gemini .* 100% \(2 of 2\)/);
});

test("stats and the ledger of one repository leave out another's reviews", async (t) => {
  const { world } = await withOpinion(t, ready());
  const other = (await World.withChange(t)).repo;
  assert.deepEqual([(await world.engine.stats()).length, await world.engine.stats(other.root)], [1, []]);
  assert.equal((await world.engine.exportLedger(other.root)).added, 0);
  assert.deepEqual(readdirSync(other.root).sort(), [".git", "src"]);
});

test("each run gets one row, and only a clean one is called clean", async (t) => {
  const { world, id } = await withOpinion(t, ready());
  const [[date, seat, target] = []] = await exported(world);
  assert.deepEqual([date, seat], [world.engine.report(id).createdAt.slice(0, 10), "codex"]);
  assert.match(target ?? "", /; host=claude, self_review=false, claude_auth=n\/a$/);
  world.repo.git("add", LEDGER);
  world.repo.git("commit", "--message", "Keep receipts");
  for (const script of [notReady(), { status: 401 }, { reply: "Fine." }]) await opinion(world, script);
  world.repo.write({ "src/logo.png": Buffer.from([0x89, 0, 1, 2]) });
  await opinion(world, ready());
  assert.deepEqual(
    (await exported(world)).map((cells) => cells.slice(3)),
    [
      ["1 sent / 0 omitted", "0 (clean)", "clean (complete manifest)"],
      ["1 sent / 0 omitted", "1 (findings)", "not-triaged"],
      ["1 sent / 0 omitted", "0 (absent)", "not-triaged"],
      ["1 sent / 0 omitted", "0 (format_noncompliant)", "not-triaged"],
      ["1 sent / 1 omitted", "0 (clean)", "clean (clean-on-partial)"],
    ],
  );
  const { added, updated } = await world.engine.exportLedger(world.repo.root);
  assert.deepEqual([added, updated], [0, 0]);
});

test("a row's disposition follows the marks", async (t) => {
  const { world, id } = await withOpinion(t, notReady(finding({ title: "Loop (for) overruns" }), SECOND));
  const after = async (name: string, mark: string, reason = ""): Promise<unknown> => {
    await world.engine.mark(id, name, mark, reason);
    return (await exported(world)).map((cells) => cells[5]).join("\n");
  };
  const { findings } = world.engine.report(id);
  const rejected = (...reasons: string[]): string =>
    ["F1", "F2"]
      .map((name, index) => {
        const title = findings.find((found) => found.id === name)?.title;
        return `rejected — claim: "${title}" — reason: ${reasons[index]}`;
      })
      .join("; ");
  assert.equal(await after("F1", "real"), "not-triaged");
  assert.equal(await after("F2", "wont-fix"), "both real");
  assert.equal(await after("F1", "noise"), "1 real");
  assert.equal(await after("F2", "noise", "Whole cents only"), rejected("marked as noise", "Whole cents only"));
  assert.equal(await after("F2", "noise", "Whole cents"), rejected("marked as noise", "Whole cents"));
  assert.equal(await after("F1", "noise", "A sentinel"), rejected("A sentinel", "Whole cents"));
});

test("the row of a review that was resumed says how it ended", async (t) => {
  for (const [script, cells] of [
    [ready(), ["0 (clean)", "clean (complete manifest)"]],
    [notReady(), ["1 (findings)", "not-triaged"]],
  ] as const) {
    const { world, id } = await withOpinion(t, { status: 401 });
    await exported(world);
    world.vendors.scripts.all = script;
    await world.resume(id);
    assert.deepEqual(
      (await exported(world)).map((row) => row.slice(4)),
      [cells],
    );
  }
});

test("a row that was clean is no longer called so once its peer has found something", async (t) => {
  const world = await World.withChange(t);
  world.vendors.scripts.all = ready();
  const { id } = await world.review({ paths: ["src"] });
  await exported(world);
  world.vendors.scripts.all = notReady();
  await world.resume(id, { attachments: [{ name: "run.log", bytes: Buffer.from("total is NaN\n") }] });
  assert.deepEqual((await exported(world))[0]?.slice(4), ["1 (findings)", "not-triaged"]);
});

test("a person's triage stays, in a table that a formatter has padded too", async (t) => {
  const { world, id } = await withOpinion(t, notReady());
  await exported(world);
  const edited = ledgerOf(world).replace("not-triaged", "real, fixed in a1b2c3").replaceAll(" |", "   |");
  world.repo.write({ [LEDGER]: edited });
  await exported(world);
  assert.equal(ledgerOf(world), edited);
  await world.engine.mark(id, "F1", "real");
  await exported(world);
  assert.equal(ledgerOf(world), edited);
});

test("rows go into the ledger's table, and all other text stays, whatever the line endings or the BOM", async (t) => {
  const { world, id } = await withOpinion(t, notReady());
  const notes = "\n## Notes\n\n| Date | Note |\n|---|---|\n| 2026-02-03 | Café talk |\n\nNo line break here";
  const forms = [
    (text: string) => text,
    (text: string) => text.replaceAll("\n", "\r\n"),
    (text: string) => `\uFEFF${text}`,
    (text: string) => `\uFEFF${text.replaceAll("\n", "\r\n")}`,
  ];
  await exported(world);
  const row = /^\| \d.*\n/m.exec(ledgerOf(world))?.[0] ?? "no row";
  const turns = async (before: string, after: string): Promise<void> => {
    for (const form of forms) {
      world.repo.write({ [LEDGER]: form(before) });
      await exported(world);
      assert.equal(ledgerOf(world), form(after));
    }
  };
  await turns(HEAD + OLD_ROW + notes, HEAD + OLD_ROW + row + notes);
  await turns(HEAD + notes, HEAD + row + notes);
  await turns(HEAD + OLD_ROW.trimEnd(), HEAD + OLD_ROW + row);
  await turns(notes, `${notes}\n\n${HEAD}${row}`);
  await turns(`Ours.\n`, `Ours.\n\n${HEAD}${row}`);
  await world.engine.mark(id, "F1", "real");
  await turns(HEAD + row + notes, HEAD + row.replace("not-triaged", "real") + notes);
});

test("a model's words and the user's stay in their cell", async (t) => {
  const { world, id } = await withOpinion(t, notReady(finding({ title: "a || b\n| 2026-01-01 | x \\| <b>" })));
  await world.engine.mark(id, "F1", "noise", "one | two\r\nthree\\");
  const expected = String.raw`rejected — claim: "a \|\| b \| 2026-01-01 \| x \\\| &lt;b&gt;" — reason: one \| two three\\`;
  assert.deepEqual(
    (await exported(world)).map((cells) => cells.slice(5)),
    [[expected]],
  );
  await world.engine.mark(id, "F1", "real");
  assert.deepEqual((await exported(world))[0]?.slice(5), ["real"]);
});

test("a ledger behind a link is written only if it is named, and one that is not UTF-8 never", async (t) => {
  const { world } = await withOpinion(t, ready());
  const elsewhere = join(world.folder, "elsewhere");
  mkdirSync(elsewhere);
  symlinkSync(elsewhere, world.repo.path("docs"), "junction");
  await assert.rejects(exported(world), /is behind a link/);
  assert.deepEqual(readdirSync(elsewhere), []);
  assert.match((await world.cli("ledger", "--file", "docs/ours.md")).stdout, /1 row added/);
  assert.deepEqual(readdirSync(elsewhere), ["ours.md"]);

  const wide = Buffer.from(`\uFEFF${HEAD}`, "utf16le");
  world.repo.write({ "wide.md": wide });
  await assert.rejects(world.engine.exportLedger(world.repo.root, world.repo.path("wide.md")), /not UTF-8/);
  assert.deepEqual(readFileSync(world.repo.path("wide.md")), wide);
});
