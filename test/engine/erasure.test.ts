import assert from "node:assert/strict";
import { test } from "node:test";
import { Database } from "../../src/engine/store/database";
import { asking, CHANGED_LINE, cartSource, FILE, notReady, ready, readyForAnything } from "../support/replies";
import { numberedLines } from "../support/repository";
import { gate, until, World } from "../support/world";

const DAY_MS = 86_400_000;

function inStore<T>(world: World, work: (database: Database) => T): T {
  world.engine.close();
  const database = new Database(world.dataDir);
  try {
    return work(database);
  } finally {
    database.close();
  }
}

const ids = (world: World): string[] => world.engine.recent(99).map(({ id }) => id);

/** A review of a patch of its own, with `word` in its code, its attachment and its replies. */
async function reviewOf(world: World, word: string): Promise<string> {
  const lines = numberedLines(300, word).map((line) => `+${line}\n`);
  const bytes = Buffer.from(`--- /dev/null\n+++ b/a.ts\n@@ -0,0 +1,300 @@\n${lines.join("")}`);
  world.vendors.scripts.all = readyForAnything;
  const attachments = [{ name: "run.log", bytes: Buffer.from(`${word} ran\n`) }];
  return (await world.review({ target: { kind: "patch", name: "a.patch", bytes }, attachments })).id;
}

test("a deleted review is gone from the files' bytes, and its spend and other reviews stay", async (t) => {
  const world = await World.empty(t);
  const [doomed, kept] = [await reviewOf(world, "walrus"), await reviewOf(world, "heron")];
  inStore(world, (database) => database.run("INSERT INTO blobs VALUES ('left by a killed run', 'walrus')"));
  const [spending, report] = [world.engine.spending(), world.engine.report(kept)];
  world.engine.deleteReview(doomed.slice(0, 8));
  assert.deepEqual([ids(world), world.engine.spending(), world.engine.report(kept)], [[kept], spending, report]);
  assert.throws(() => world.engine.report(doomed), /No such review/);
  assert.deepEqual([/walrus/.test(world.storedBytes()), /heron/.test(world.storedBytes())], [false, true]);
});

test("what reviews share survives, and the one before a deleted review is the newest again", async (t) => {
  const world = await World.withChange(t);
  world.vendors.scripts.all = notReady();
  const again = async (): Promise<string> => (await world.review({ fresh: true })).id;
  const [first, second, third] = [await again(), await again(), await again()];
  world.engine.deleteReview(second);
  assert.equal(world.engine.report(first).continuedBy, third);
  world.engine.deleteReview(third);
  assert.equal(world.engine.reviewedText(first, FILE, "new"), cartSource(CHANGED_LINE).trimEnd());
  assert.equal((await world.resume(first)).verdict, "changes_requested");
  assert.equal(
    (await world.engine.override(first, { kind: "dismiss", finding: "F1", reason: "Meant." })).verdict,
    "approved",
  );
});

test("nothing is deleted under a running review, though another review can be", async (t) => {
  const world = await World.withChange(t);
  const other = await reviewOf(world, "walrus");
  const slow = gate();
  world.vendors.scripts.all = { ...ready(), pause: slow.opened };
  const { id, done } = await world.start();
  await until(() => world.vendors.calls.length === 4);
  assert.throws(() => world.engine.deleteReview(id), /is still running/);
  assert.throws(() => world.engine.deleteAll(), /is still running/);
  world.engine.deleteReview(other);
  slow.open();
  assert.deepEqual([(await done).verdict, ids(world), /walrus/.test(world.storedBytes())], ["approved", [id], false]);
});

test("deleting all leaves today's spend alone", async (t) => {
  const world = await World.withChange(t);
  await reviewOf(world, "walrus");
  inStore(world, (database) => database.run("UPDATE charges SET day = date(day, '-1 day') WHERE peer = 'codex'"));
  const prepare = () => world.engine.prepare({ folder: world.repo.root, target: { kind: "current" } });
  (await prepare()).confirmRecipients();
  const { spentTodayUsd } = world.engine.budget();
  world.engine.deleteAll();
  assert.deepEqual(
    [ids(world), world.engine.spending().peers.map(({ peer, costUsd }) => [peer, costUsd])],
    [[], [["claude", spentTodayUsd]]],
  );
  assert.equal((await prepare()).unconfirmedRecipients().length, 2);
  const bytes = world.storedBytes();
  assert.deepEqual([bytes.includes("walrus"), bytes.includes(world.repo.root)], [false, false]);
});

test("retention is off by default; set, it deletes what nobody has touched for that long", async (t) => {
  const world = await World.empty(t);
  const [old, touched] = [await reviewOf(world, "walrus"), await reviewOf(world, "heron")];
  const then = Date.now() - 31 * DAY_MS;
  inStore(world, (database) => {
    database.run("UPDATE reviews SET created_at = ?", then);
    database.run("UPDATE reviews SET summary = json_set(summary, '$.updatedAt', ?) WHERE id = ?", then, old);
  });
  for (const days of [undefined, "32"]) {
    world.env.CROSS_REVIEW_RETENTION_DAYS = days;
    world.engine.prune();
    assert.deepEqual(ids(world), [touched, old]);
  }
  world.env.CROSS_REVIEW_RETENTION_DAYS = "30";
  const newest = await reviewOf(world, "otter");
  assert.deepEqual([ids(world), /walrus/.test(world.storedBytes())], [[newest, touched], false]);
});

test("a store of format 1 learns which review uses which blob, and loses old copies too", async (t) => {
  const world = await World.withChange(t);
  const doomed = await reviewOf(world, "walrus");
  world.vendors.scripts.all = ({ nth }) => (nth === 1 ? asking(["search", "total"]) : ready());
  const kept = await world.review();
  const uses = (database: Database) => database.all<object>("SELECT * FROM blob_uses ORDER BY 1, 2");
  const before = inStore(world, (database) => {
    assert.deepEqual(database.all("SELECT hash FROM blobs WHERE hash NOT IN (SELECT hash FROM blob_uses)"), []);
    const rows = uses(database);
    database.all("PRAGMA secure_delete = OFF");
    for (const sql of [
      `INSERT INTO blobs VALUES ('freed', '${"walrus ".repeat(20_000)}')`,
      "DROP TABLE blob_uses",
      "DROP TABLE day_offset",
      "DROP TABLE memories",
      "DROP TABLE undone",
      "DROP INDEX reviews_by_successor",
      "ALTER TABLE charges DROP COLUMN saved",
      "DELETE FROM blobs WHERE hash = 'freed'",
      "INSERT INTO events VALUES ('damaged', 1, '{')",
      "PRAGMA user_version = 1",
    ])
      database.run(sql);
    return rows;
  });
  assert.deepEqual(inStore(world, uses), before);
  world.engine.deleteReview(doomed);
  assert.deepEqual([await world.engine.show(kept.id), /walrus/.test(world.storedBytes())], [kept, false]);
});
