// What finding the context takes in a large repository: dry runs of one commit in a generated history, from start to exit.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Plan } from "../src/engine";
import { World } from "../test/support/world";
import { type Figure, figure, type Scope, timed } from "./measure";

const FILES = 20_000;
const CHANGED_FILES = 25;
/** Each with an import for every four, so that the change has 500 lines. */
const NEW_CALLS_A_FILE = 16;
const RUNS = 5;

const pathOf = (file: number): string => `src/area${file % 200}/part${file}.ts`;
const neighbour = (file: number, step: number): number => (file + step * 797) % FILES;

/** About 2 KB, with five functions that call those of two other files. */
function moduleText(file: number, newCalls = 0): string {
  const called = Array.from({ length: 2 + newCalls / 4 }, (_, step) => neighbour(file, step + 1));
  const imports = called.map((other) => `import * as part${other} from "../../${pathOf(other).slice(0, -3)}";\n`);
  const functions = Array.from({ length: 5 }, (_, n) => {
    const call = (other: number | undefined): string =>
      `    total += part${other}.priceOrder${other}x${n}(order.parts);\n`;
    const added = called.slice(2).flatMap((other) => (n < 4 ? call(other) : []));
    return `
/** Adds up the orders at rate ${n}. */
export function priceOrder${file}x${n}(orders: Order[]): number {
  let total = 0;
  for (const order of orders) {
    if (order.isCancelled) continue;
${[call(called[0]), call(called[1]), ...added].join("")}  }
  return Math.round(total * ${n + 1});
}
`;
  });
  return [...imports, ...functions].join("");
}

/** Two commits, which are never checked out. */
function importHistory(world: World): void {
  const commit = (files: [number, string][]): string =>
    `commit refs/heads/bench\ncommitter Bench <bench@example.com> 0 +0000\ndata 0\n${files
      .map(([file, text]) => `M 100644 inline ${pathOf(file)}\ndata ${text.length}\n${text}\n`)
      .join("")}`;
  const input =
    commit(Array.from({ length: FILES }, (_, file) => [file, moduleText(file)])) +
    commit(Array.from({ length: CHANGED_FILES }, (_, file) => [file, moduleText(file, NEW_CALLS_A_FILE)]));
  execFileSync("git", ["fast-import", "--quiet"], { cwd: world.repo.root, env: world.env, input });
}

/** A whole dry run, of which finding the context is the greater part. */
export async function contextFigures(scope: Scope): Promise<Figure[]> {
  const world = await World.empty(scope);
  importHistory(world);
  const probeFile = join(world.folder, "probe.json");
  world.env.NODE_OPTIONS = `--require ${JSON.stringify(join(__dirname, "process-probe.cjs"))}`;
  world.env.PROBE_FILE = probeFile;
  const samples: { ms: number; peakMb: number; longestStallMs: number }[] = [];
  let lines = 0;
  for (let run = 0; run < RUNS; run++) {
    let stdout = "";
    const ms = await timed(
      async () => ({ stdout } = await world.cli("diff", "--commit", "bench", "--dry-run", "--format", "json")),
    );
    const { files, context } = JSON.parse(stdout) as Plan;
    assert.ok(context.length >= 10, "the definitions were found");
    lines = files.reduce((sum, { added }) => sum + added, 0);
    samples.push({ ms, ...JSON.parse(readFileSync(probeFile, "utf8")) });
  }
  const all = (of: keyof (typeof samples)[number]): number[] => samples.map((sample) => sample[of]);
  const what = `Context for ${lines} new lines among ${FILES} files`;
  return [
    figure(`${what}: a dry run, start to exit`, all("ms"), "ms", 1500),
    figure(`${what}: peak memory`, all("peakMb"), "MB", 300),
    figure(`${what}: longest stall`, all("longestStallMs"), "ms", 100),
  ];
}
