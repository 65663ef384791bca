// Runs all benchmarks, or those that are named, as in `npm run bench -- review scale`. A missed target exits with 1.
// The scripted servers, and any browser, share the cores with what is measured.
import { availableParallelism, cpus } from "node:os";
import { columns } from "../src/engine";
import { activation, activationInEditor } from "./activation";
import { cacheFigures } from "./cache";
import { contextFigures } from "./context";
import { historyFigures } from "./history";
import { latencyFigures } from "./latency";
import { mcpStart } from "./mcp";
import { type Figure, type Scope, scoped } from "./measure";
import { panelPaint } from "./panel";
import { reviewTime } from "./review";
import { scaleFigures } from "./scale";
import { specFigures } from "./spec";
import { stallFigures } from "./stalls";

const BENCHMARKS: Record<string, (scope: Scope) => Promise<Figure[]>> = {
  review: reviewTime,
  scale: scaleFigures,
  context: contextFigures,
  latency: latencyFigures,
  history: historyFigures,
  stalls: stallFigures,
  cache: cacheFigures,
  spec: specFigures,
  mcp: mcpStart,
  activation,
  editor: activationInEditor,
  panel: panelPaint,
};

async function main(names: string[]): Promise<void> {
  console.log(
    `Node ${process.versions.node}, ${availableParallelism()} cores, ${cpus()[0]?.model}. Reviewers are scripted loopback servers.\n`,
  );
  const figures: Figure[] = [];
  for (const name of names.length > 0 ? names : Object.keys(BENCHMARKS)) {
    const benchmark = BENCHMARKS[name];
    if (benchmark === undefined) throw new Error(`The benchmarks are ${Object.keys(BENCHMARKS).join(", ")}.`);
    figures.push(...(await scoped(benchmark)));
  }
  const rows = figures.map(({ name, measured, target = "", met }) => [
    name,
    measured,
    target,
    met === false ? "MISSED" : "",
  ]);
  console.log(columns([["", "Measured", "Target"], ...rows]).join("\n"));
  if (figures.some(({ met }) => met === false)) process.exitCode = 1;
}

void main(process.argv.slice(2));
