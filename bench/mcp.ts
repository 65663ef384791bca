// The MCP server from its start to the answer to tools/list, started directly and through the editor's launcher in turn.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { formatBytes, Launcher } from "../src/engine";
import { SERVER } from "../test/support/mcp";
import { PROJECT, World } from "../test/support/world";
import { type Figure, type Scope, timeFigure } from "./measure";

const RUNS = 11;
const HELLO = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "bench", version: "1" } };

interface Start {
  ms: number;
  toolBytes: number;
  /** Only Linux tells. */
  peakBytes: number;
}

/** The handshake is written by hand, so that no client's own work is in the figure. */
async function start({ env, repo }: World, { command, args }: typeof SERVER): Promise<Start> {
  const since = performance.now();
  const server = spawn(command, args, { cwd: repo.root, env, stdio: ["pipe", "pipe", "inherit"] });
  const closed = once(server, "close");
  const answers = createInterface({ input: server.stdout })[Symbol.asyncIterator]();
  const send = (message: object): boolean => server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  send({ id: 1, method: "initialize", params: HELLO });
  await answers.next();
  send({ method: "notifications/initialized" });
  send({ id: 2, method: "tools/list" });
  const { result } = JSON.parse((await answers.next()).value);
  const ms = performance.now() - since;
  const status = process.platform === "linux" ? readFileSync(`/proc/${server.pid}/status`, "utf8") : "";
  server.stdin.end();
  await closed;
  const peakBytes = 1024 * Number(/VmHWM:\s*(\d+)/.exec(status)?.[1]);
  return { ms, toolBytes: Buffer.byteLength(JSON.stringify(result)), peakBytes };
}

function sizeFigure(name: string, samples: number[], limit: number): Figure {
  const most = Math.max(...samples);
  if (Number.isNaN(most)) return { name, measured: "not run: it takes Linux" };
  return { name, measured: formatBytes(most), target: `< ${formatBytes(limit)}`, met: most < limit };
}

export async function mcpStart(scope: Scope): Promise<Figure[]> {
  const world = await World.empty(scope);
  const launch = new Launcher(world.dataDir, PROJECT).install("mcp");
  const built: Start[] = [];
  const launched: Start[] = [];
  for (let run = 0; run < RUNS; run++) {
    built.push(await start(world, SERVER));
    launched.push(await start(world, launch));
  }
  const all = [...built, ...launched];
  const of = (starts: Start[], field: keyof Start): number[] => starts.map((one) => one[field]);
  return [
    timeFigure("MCP server, start to tools/list", of(built, "ms"), 150),
    timeFigure("The same, through the editor's launcher", of(launched, "ms"), 150),
    sizeFigure("MCP server, peak memory by then", of(all, "peakBytes"), 70_000_000),
    sizeFigure("Size of tools/list", of(all, "toolBytes"), 8000),
  ];
}
