// Reads of a full store, in a running process. One review by six reviewers is copied, with its events and charges.
import assert from "node:assert/strict";
import { PEER_IDS } from "../src/engine";
import { Database } from "../src/engine/store/database";
import { notReady } from "../test/support/replies";
import { World } from "../test/support/world";
import { type Figure, scoped, timed, timeFigure } from "./measure";

const REVIEWS_A_DAY = 100;
const RUNS = 11;

/** Copies the store's one review, with its events and charges, into the days before. */
function multiply(dataDir: string, reviews: number): void {
  const database = new Database(dataDir);
  const copies = `WITH RECURSIVE copies(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < ${reviews - 1})`;
  const [id, daysAgo] = ["printf('%012x', n)", `(n / ${REVIEWS_A_DAY})`];
  for (const insert of [
    `events SELECT ${id}, seq, replace(event, review_id, ${id}) FROM events, copies`,
    `reviews SELECT ${id}, created_at - n * ${86_400_000 / REVIEWS_A_DAY}, root, ${id}, NULL, replace(summary, id, ${id}) FROM reviews, copies`,
    `charges SELECT id || n, ${id}, owner, date(day, -${daysAgo} || ' days'), peer, model, amount, subscription_calls, state, saved FROM charges, copies`,
  ])
    database.run(`${copies} INSERT INTO ${insert}`);
  database.close();
}

export async function historyFigures(): Promise<Figure[]> {
  const figures: Figure[] = [];
  for (const reviews of [1000, 10_000]) {
    await scoped(async (scope) => {
      const world = await World.withChange(scope, PEER_IDS);
      const { engine, repo } = world;
      world.vendors.scripts.all = notReady();
      await world.review();
      multiply(world.dataDir, reviews);
      assert.equal(engine.recent(reviews + 1).length, reviews);
      const reads = {
        "the newest 50": () => engine.recent(50, repo.root),
        "the budget meter": () => engine.budget(),
        "the spending view": () => engine.spending(),
      };
      const add = async (name: string, read: () => unknown, limitMs?: number): Promise<void> => {
        const samples: number[] = [];
        for (let run = 0; run < RUNS; run++) samples.push(await timed(read));
        figures.push(timeFigure(`${reviews} stored reviews: ${name}`, samples, limitMs));
      };
      for (const [name, read] of Object.entries(reads)) await add(name, read, 50);
      // This is git's time, whatever the store holds. The editor draws its list before it.
      await add("the newest 50, compared with the files", () => engine.list({ limit: 50, folder: repo.root }));
    });
  }
  return figures;
}
