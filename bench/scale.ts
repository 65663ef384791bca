// Large changes from start to exit, with six reviewers that answer at once. The last file has a defect, which a server
// reports only if its prompt holds it, so a run that drops part of the change fails.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { PEER_IDS, type Report } from "../src/engine";
import { findsDefectIn, writeLargeChange } from "../test/support/large-change";
import { World } from "../test/support/world";
import { type Figure, figure, scoped, timed } from "./measure";

const RUNS = 3;
export const SIZES = [
  { name: "100 KB", bytes: 100_000, files: 20 },
  { name: "1 MB", bytes: 1_000_000, files: 200, limits: { ms: 2000, mb: 250 } },
  { name: "10 MB", bytes: 10_000_000, files: 2000 },
];

interface Sample {
  ms: number;
  peakMb: number;
  longestStallMs: number;
}

async function review(world: World, run: number, faulty: string): Promise<Sample> {
  const probeFile = join(world.folder, "probe.json");
  Object.assign(world.env, {
    CROSS_REVIEW_DATA_DIR: `${world.dataDir}${run}`,
    CROSS_REVIEW_MAX_SESSION_COST_USD: "1000",
    NODE_OPTIONS: `--require ${JSON.stringify(join(__dirname, "process-probe.cjs"))}`,
    PROBE_FILE: probeFile,
  });
  world.vendors.calls.length = 0;
  let stdout = "";
  const ms = await timed(async () => ({ stdout } = await world.cli("diff", "--format", "json")));
  const { verdict, findings } = JSON.parse(stdout) as Report;
  assert.deepEqual([verdict, findings.map(({ path }) => path)], ["changes_requested", [faulty]]);
  return { ms, ...JSON.parse(readFileSync(probeFile, "utf8")) };
}

export async function scaleFigures(): Promise<Figure[]> {
  const figures: Figure[] = [];
  for (const { name, bytes, files, limits } of SIZES) {
    await scoped(async (scope) => {
      const world = await World.empty(scope, PEER_IDS);
      const faulty = writeLargeChange(world.repo, bytes, files);
      world.vendors.scripts.all = findsDefectIn(faulty);
      const samples: Sample[] = [];
      for (let run = 0; run < RUNS; run++) samples.push(await review(world, run, faulty));
      const all = (of: keyof Sample): number[] => samples.map((sample) => sample[of]);
      const what = `${name}, ${files} files, ${world.vendors.calls.length} calls`;
      figures.push(
        figure(`${what}: start to exit`, all("ms"), "ms", limits?.ms),
        figure(`${what}: peak memory`, all("peakMb"), "MB", limits?.mb),
        figure(`${what}: longest stall`, all("longestStallMs"), "ms", 100),
      );
    });
  }
  return figures;
}
