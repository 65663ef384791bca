import assert from "node:assert/strict";
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import type { Report } from "../../src/engine";
import { Database, storePath } from "../../src/engine/store/database";
import { Leases } from "../../src/engine/store/leases";
import { notReady, ready } from "../support/replies";
import { type Exit, gate, until, World } from "../support/world";
import { Bill, micros, TARIFF_ENV } from "./billing";
import { Dice, share, Tally } from "./chance";
import { Disk } from "./disk";

const PAGE = 4096;
const onPosix = { skip: process.platform === "win32" };

function assertRefused({ code, stdout, stderr }: Exit, cause: RegExp): void {
  assert.deepEqual([code, stdout], [3, ""], stderr);
  assert.match(stderr.trimEnd().split("\n").at(-1) ?? "", cause);
}

/** Stores one review, and leaves the file closed. */
async function firstReview(world: World): Promise<string> {
  const { stdout } = await world.cli("diff", "--format", "json");
  return (JSON.parse(stdout) as Report).id;
}

test(
  "a disk that runs full at any point of a review says so, and loses no review and no charge",
  onPosix,
  async (t) => {
    const disk = await Disk.open(t);
    const { world } = disk;
    const [dice, bill, seen] = [new Dice("full"), new Bill(), new Tally()];
    Object.assign(world.env, TARIFF_ENV);
    world.vendors.scripts.all = (call) => bill.charge(call, ready());
    const first = await firstReview(world);
    const before = await world.cli("show", first, "--format", "sarif");

    const steps = share(3, 30);
    for (let step = 0; step < steps; step++) {
      // A review writes about 100 pages.
      disk.leaveRoom(Math.floor(((step + dice.fraction(`room ${step}`)) / steps) * 110) * PAGE);
      const [args, calls] = [["diff", "--focus", `look ${step}`], world.vendors.calls.length];
      const exit = await world.cli(...args);
      disk.leaveRoom(null);
      seen.add(exit.code === 0 ? "finished" : world.vendors.calls.length > calls ? "full after a call" : "full before");
      if (exit.code === 0) continue;
      assertRefused(exit, /^cross-review: The store .* cannot be used .*disk's space/);
      const [newest]: { id: string; state: string }[] = JSON.parse(
        (await world.cli("list", "--format", "json")).stdout,
      );
      assert.equal((await world.cli(...(newest?.state === "interrupted" ? ["resume", newest.id] : args))).code, 0);
    }
    t.diagnostic(`${disk.isMounted ? "tmpfs" : "file size limit"}: ${seen}`);
    assert.ok(seen.of("full after a call") > 0);
    assert.deepEqual(await world.cli("show", first, "--format", "sarif"), before);
    const all: { costUsd: number }[] = JSON.parse(
      (await world.cli("list", "--limit", "99", "--format", "json")).stdout,
    );
    assert.ok(bill.micros <= all.reduce((sum, { costUsd }) => sum + micros(costUsd), 0));
  },
);

test("a full disk leaves config.json as it was", onPosix, async (t) => {
  const disk = await Disk.open(t);
  if (!disk.isMounted) return t.skip("a file size limit binds only the CLI");
  const { engine, dataDir } = disk.world;
  const config = `// ${"A note. ".repeat(511)}\n{}\n`;
  writeFileSync(join(dataDir, "config.json"), config);
  disk.leaveRoom(0);
  assert.throws(() => engine.saveCeiling("review", 5), /config\.json cannot be written \(the disk is full\)/);
  assert.deepEqual(readdirSync(dataDir).sort(), ["ballast", "config.json"]);
  assert.ok(readFileSync(join(dataDir, "config.json"), "utf8") === config);
});

test("a stored verdict is reported though its lease cannot be given back", async (t) => {
  const world = await World.withChange(t);
  world.vendors.scripts.all = ready();
  t.mock.method(Leases.prototype, "release", () => assert.fail("The disk is full."));
  assert.equal((await world.review()).verdict, "approved");
});

test("a store that fails for a moment ends no call in flight", async (t) => {
  const world = await World.withChange(t);
  const fault = gate();
  world.vendors.scripts.all = { ...ready(), pause: fault.opened };
  const { id, done } = await world.start();
  await until(() => world.engine.report(id).peers.every(({ rounds }) => rounds[0]?.streamingTokens));
  const failOnce = (): never => {
    fault.open();
    throw new Error("The disk is full.");
  };
  t.mock.method(Leases.prototype, "renew", failOnce, { times: 1 });
  assert.equal((await done).verdict, "approved");
});

test("a read-only store is refused untouched, before any call", onPosix, async (t) => {
  const disk = await Disk.open(t);
  if (!disk.canBeReadOnly) return t.skip("root may not mount here, and file modes do not bind it");
  const { world } = disk;
  world.vendors.scripts.all = ready();
  await firstReview(world);
  const before = readFileSync(storePath(world.dataDir));
  disk.setWritable(false);
  assertRefused(await world.cli("diff", "--fresh"), /^cross-review: The store .* cannot be used .*permissions/);
  assert.deepEqual([readFileSync(storePath(world.dataDir)).equals(before), world.vendors.calls.length], [true, 2]);
});

/** SQLite's header holds the format's version at byte 60. */
function withVersion(store: Buffer, version: number): Buffer {
  const changed = Buffer.from(store);
  changed.writeInt32BE(version, 60);
  return changed;
}

const UNUSABLE: Record<string, [spoil: (store: Buffer) => Buffer, cause: RegExp]> = {
  "of a newer version": [(store) => withVersion(store, 99), /written by a newer Cross Review\. Update/],
  "that is no database": [() => Buffer.from("This is not a database, and never was one."), /It is damaged: move/],
  "cut in half": [(store) => store.subarray(0, store.length / 2), /It is damaged: move/],
  "that has lost its version": [(store) => withVersion(store, 0), /It is damaged: move/],
  "with a version below zero": [(store) => withVersion(store, -1), /It is damaged: move/],
  "with another version's number": [(store) => withVersion(store, 1), /It is damaged: move/],
};

/** A store that holds one objection, and the way to put a spoiled copy in its place. */
async function spoiledStores(t: Parameters<typeof World.withChange>[0]) {
  const world = await World.withChange(t);
  world.vendors.scripts.all = notReady();
  const id = await firstReview(world);
  const sound = readFileSync(storePath(world.dataDir));
  const replace = (store: Buffer): void => {
    world.engine.close();
    rmSync(world.dataDir, { recursive: true });
    mkdirSync(world.dataDir);
    writeFileSync(storePath(world.dataDir), store);
  };
  return { world, id, sound, replace };
}

test("a store that cannot be used is refused untouched, before any call", async (t) => {
  const { world, sound, replace } = await spoiledStores(t);
  for (const [name, [spoil, cause]] of Object.entries(UNUSABLE)) {
    await t.test(name, async () => {
      replace(spoil(sound));
      await assert.rejects(world.review(), { name: "UserError", message: cause });
      world.engine.close();
      assert.ok(readFileSync(storePath(world.dataDir)).equals(spoil(sound)));
      assert.equal(world.vendors.calls.length, 2);
    });
  }
});

test("a process writes no more to a store that a newer version has raised meanwhile", async (t) => {
  const world = await World.withChange(t);
  world.vendors.scripts.all = ready();
  const { id } = await world.review();
  const newer = new Database(world.dataDir);
  t.after(() => newer.close());
  newer.run("PRAGMA user_version = 99");
  await assert.rejects(world.review({ fresh: true }), /written by a newer Cross Review/);
  assert.throws(() => world.engine.deleteReview(id), /written by a newer Cross Review/);
  assert.deepEqual([newer.all("SELECT id FROM reviews").length, world.vendors.calls.length], [1, 2]);
});

test("with any page damaged, a stored review reads as it was, or the damage is named", async (t) => {
  const { world, id, sound, replace } = await spoiledStores(t);
  const before = world.engine.report(id);
  const [dice, seen] = [new Dice("pages"), new Tally()];
  for (let nth = 0; nth < share(1, 10) * (sound.length / PAGE); nth++) {
    const from = ((nth * PAGE) % sound.length) + dice.pick(`start ${nth}`, [0, dice.below(`offset ${nth}`, PAGE)]);
    const to = Math.min(sound.length, from + dice.pick(`length ${nth}`, [16, 512, PAGE]));
    replace(Buffer.from(sound).fill(dice.pick(`byte ${nth}`, [0, 255]), from, to));
    try {
      const { verdict, findings } = world.engine.report(id);
      assert.deepEqual([verdict, findings.length], [before.verdict, before.findings.length]);
      await world.engine.list({ limit: 9 });
      world.engine.budget();
      seen.add("unharmed");
    } catch (error) {
      assert.match(String(error), /^UserError: .*(damaged|altered|No such review)/, `bytes ${from} to ${to}: ${error}`);
      seen.add("named");
    }
  }
  t.diagnostic(String(seen));
  assert.ok(seen.of("named") > 0);
});
