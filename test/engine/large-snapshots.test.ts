import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import { currentSnapshot } from "../../src/engine/model/queries";
import { Database } from "../../src/engine/store/database";
import { piecesOf } from "../../src/engine/store/pieces";
import { Store } from "../../src/engine/store/store";
import { findsDefectIn, writeLargeChange } from "../support/large-change";
import { findingsIn, World } from "../support/world";

const inputOf = (files: number) => ({
  snapshot: {
    id: "a",
    files: Array.from({ length: files }, (_, nth) => ({
      hunks: [{ lines: [`+${nth} \0 \ud800 "é"`.repeat(9000)] }],
      path: `${nth}.ts`,
    })),
  },
  shards: [{ paths: ["0.ts"], messages: ["The change"] }],
});

async function storeOf(t: TestContext) {
  const world = await World.empty(t);
  const [store, database] = [new Store(world.dataDir), new Database(world.dataDir)];
  const blobs = (): number => database.all("SELECT hash FROM blobs").length;
  const close = (): void => {
    store.close();
    database.close();
  };
  return { world, store, database, blobs, [Symbol.dispose]: close };
}

test("a snapshot reads back as it was, whole or in pieces, even if a deletion came between its pieces and its head", async (t) => {
  using opened = await storeOf(t);
  const { store, blobs } = opened;
  for (const files of [0, 1, 2, 3, 4, 9]) {
    const finish = await store.stageSnapshot(inputOf(files));
    store.erasure.deleteReviews([]);
    assert.equal(blobs(), 0);
    assert.equal(JSON.stringify(store.blob(finish())), JSON.stringify(inputOf(files)));
    assert.equal(blobs() > 1, files > 2);
  }
});

test("a review in pieces resumes, travels, survives a damaged piece, and is deleted with all of them", async (t) => {
  using opened = await storeOf(t);
  const { world, store, database, blobs } = opened;
  const faulty = writeLargeChange(world.repo, 600_000, 8);
  world.vendors.scripts.all = findsDefectIn(faulty);
  world.vendors.scripts.claude = { status: 401 };
  const { id } = await world.review();
  const pieces = piecesOf(store.text(currentSnapshot(store.load(id)).blob));
  assert.ok(pieces.length > 1);

  const bundle = world.engine.exportReview(id);
  await world.engine.deleteReview(id);
  assert.equal(blobs(), 0);
  await world.engine.importReview(world.repo.root, Buffer.from(bundle));
  delete world.vendors.scripts.claude;
  assert.deepEqual(findingsIn(await world.resume(id)), ["F1 open codex+claude"]);
  assert.match(world.engine.reviewedText(id, faulty, "new") ?? "", /items\[items\.length\];$/);

  database.run("UPDATE blobs SET content = '[]' WHERE hash = ?", pieces[0] as string);
  await assert.rejects(world.resume(id, { attachments: [{ name: "a", bytes: Buffer.from("a") }] }), /altered/);
  world.repo.write({ "more.ts": "export const more = 1;\n" });
  assert.equal((await world.plan({ fresh: true })).carriedFindings, 1);
  await world.engine.deleteReview(id);
  assert.equal(blobs(), 0);
});
