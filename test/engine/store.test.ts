import assert from "node:assert/strict";
import { mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Database } from "../../src/engine/store/database";
import { CHANGED_LINE, FILE, notReady, ready } from "../support/replies";
import { reviewSpec, SOUND_SPEC, worldWithSpec } from "../support/specs";
import { findingsIn, PROJECT, statuses, World } from "../support/world";

function tamper(world: World, sql: string): void {
  world.engine.close();
  const database = new Database(world.dataDir);
  database.run(sql);
  database.close();
}

test("only its user can read the store", { skip: process.platform === "win32" }, async (t) => {
  const world = await World.withChange(t);
  world.vendors.scripts.all = ready();
  await world.review();
  const modes = [".", ...readdirSync(world.dataDir).sort()].map(
    (name) => `${name} ${(statSync(join(world.dataDir, name)).mode & 0o777).toString(8)}`,
  );
  assert.deepEqual(modes, [". 700", "store.db 600", "store.db-shm 600", "store.db-wal 600"]);
});

test("a review reads back as it ended, by a start of its id too", async (t) => {
  const world = await World.withChange(t);
  world.vendors.scripts.all = notReady();
  const report = await world.review();
  world.engine.close();
  assert.deepEqual(await world.engine.show(report.id.slice(0, 5).toUpperCase()), report);
  await assert.rejects(world.engine.show("../zzz"), /^UserError: No such review\. List/);
});

test("resuming an approved review calls nobody", async (t) => {
  const world = await World.withChange(t, ["codex", "claude", "gemini"]);
  world.vendors.scripts = { all: ready(), gemini: { status: 401 } };
  const report = await world.review();
  assert.deepEqual([await world.resume(report.id), world.vendors.calls.length], [report, 3]);
});

test("a store of format 1 opens whole, and takes a spec's review", async (t) => {
  const world = await worldWithSpec(t, SOUND_SPEC);
  mkdirSync(world.dataDir);
  const { DatabaseSync } = process.getBuiltinModule("node:sqlite") ?? require("@photostructure/sqlite");
  const old = new DatabaseSync(join(world.dataDir, "store.db"));
  old.exec(readFileSync(join(PROJECT, "test", "fixtures", "store-format-1.sql"), "utf8"));
  old.close();

  // As that version itself reported them.
  const reports = await Promise.all((await world.engine.list({ limit: 9 })).map(({ id }) => world.engine.show(id)));
  assert.deepEqual(
    reports.map((report) => [report.verdict, report.costUsd, findingsIn(report), statuses(report), report.continuedBy]),
    [
      ["undecided", 0.00486, ["F1 open codex"], { codex: "NOT_READY" }, null],
      ["undecided", 0.0047, ["F1 dismissed codex+claude"], { codex: "READY", claude: "ABSENT" }, null],
      ["approved", 0.016156, ["F1 dismissed codex+claude"], { codex: "READY", claude: "READY" }, "514ec5f8f3e0"],
    ],
  );
  assert.deepEqual(
    (await world.engine.stats()).map(({ peer, marked, costUsd }) => [peer, marked, costUsd]),
    [
      ["claude", 1, 0.01154],
      ["codex", 1, 0.014176],
    ],
  );
  assert.ok(world.engine.reviewedText("37ae2b2625e8", FILE, "new")?.includes(CHANGED_LINE));
  assert.equal((await reviewSpec(world)).verdict, "approved");
  const database = new Database(world.dataDir);
  t.after(() => database.close());
  assert.equal(database.one<{ user_version: number }>("PRAGMA user_version")?.user_version, 4);
});

test("an altered blob is noticed, and one bad record does not break the list", async (t) => {
  const world = await World.withChange(t);
  world.vendors.scripts.all = { status: 500 };
  const [first, second] = [await world.review(), await world.review()];
  tamper(world, "UPDATE blobs SET content = replace(content, '<=', '<')");
  await assert.rejects(world.resume(second.id), /missing or altered/);
  tamper(world, `UPDATE reviews SET summary = '{' WHERE id = '${second.id}'`);
  assert.deepEqual(
    (await world.engine.list({ limit: 9 })).map(({ id }) => id),
    [first.id],
  );
});

test("a lease expires though its process id lives on, and its old owner can write no more", async (t) => {
  const world = await World.withChange(t, ["codex"]);
  world.vendors.scripts.all = ready();
  const { id, done } = await world.start();
  const other = new Database(world.dataDir);
  t.after(() => other.close());
  other.run("UPDATE leases SET expires_at = 0, owner = 'someone else'");
  await assert.rejects(done, /Another process has taken over/);
  assert.equal(world.engine.report(id).state, "interrupted");
  assert.equal((await world.resume(id)).peers[0]?.status, "READY");
});

test("a review that is read again shows what other processes have added, or put in its place", async (t) => {
  const world = await World.withChange(t);
  world.vendors.scripts.all = notReady();
  const { id } = await world.review();
  const before = (await world.cli("export", id)).stdout;
  const markNow = (): unknown => world.engine.report(id).findings[0]?.mark;
  assert.equal(markNow(), null);
  await world.cli("mark", id, "F1", "real");
  assert.equal(markNow(), "real");
  await world.cli("delete", id);
  await world.spawnCli(["import", "-"], before).exit;
  await world.cli("mark", id, "F1", "noise");
  assert.equal(markNow(), "noise");
});
