// `cross-review diff` from start to exit, with servers that answer at once. Bare starts of Node run in between, to compare.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { PEER_IDS } from "../src/engine";
import { readyForAnything } from "../test/support/replies";
import { numberedLines } from "../test/support/repository";
import { World } from "../test/support/world";
import { type Figure, type Scope, timed, timeFigure } from "./measure";

const RUNS = 11;

/** A branch whose diff against main is about this large, over ten files. */
export async function worldWithDiff(scope: Scope, bytes: number): Promise<World> {
  const world = await World.empty(scope, PEER_IDS);
  const files = (word: string): Record<string, string> =>
    Object.fromEntries(
      Array.from({ length: 10 }, (_, n) => [
        `src/part${n}.ts`,
        `${numberedLines(bytes / 10 / 2 / 27, `${word}${n}_`).join("\n")}\n`,
      ]),
    );
  world.repo.commit(files("a"));
  world.repo.git("switch", "--create", "feature");
  world.repo.commit(files("b"));
  assert.ok(world.repo.git("diff", "main").length >= bytes);
  world.vendors.scripts.all = readyForAnything;
  return world;
}

export async function reviewTime(scope: Scope): Promise<Figure[]> {
  const world = await worldWithDiff(scope, 50_000);
  const bare: number[] = [];
  const review: number[] = [];
  for (let run = 0; run < RUNS; run++) {
    bare.push(await timed(() => spawnSync(process.execPath, ["-e", ""], { env: world.env })));
    // A store of its own for each run, so that none can reuse another's work.
    world.env.CROSS_REVIEW_DATA_DIR = `${world.dataDir}${run}`;
    review.push(await timed(async () => assert.equal((await world.cli("diff")).code, 0)));
  }
  assert.equal(world.vendors.calls.length, RUNS * PEER_IDS.length);
  return [timeFigure("Bare Node start", bare), timeFigure("50 KB diff, six reviewers, start to exit", review, 600)];
}
