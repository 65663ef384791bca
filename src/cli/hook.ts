// `cross-review hook stop`. An agent may read another exit code as "go on", so every way out of here is one answer and exit 0.
import { fork } from "node:child_process";
import { join } from "node:path";
import {
  type AgentStop,
  answerToFault,
  type Caller,
  DEFAULT_WAIT_SECONDS,
  type Engine,
  readAgentStop,
  renderStopAnswer,
  type StopAnswer,
  shellCommandFor,
  UserError,
} from "../engine";
import type { Call, Outcome } from "../mcp/tool";
import { type Invocation, usageError } from "./arguments";

const INPUT_WAIT_MS = 10_000;
/** Past the wait, for reading the review once more. */
const GRACE_MS = 3000;
const LONGEST_WAIT_SECONDS = 86_400;

let dialect: AgentStop["dialect"] = "claude";
let hasAnswered = false;

/** Ends the process, whatever is still under way in it. */
function answer(given: StopAnswer): void {
  if (hasAnswered) return;
  hasAnswered = true;
  const { stdout, stderr } = renderStopAnswer(dialect, given);
  process.stderr.write(stderr);
  process.stdout.write(stdout, () => process.exit(0));
}

export function letAgentStop(error: unknown): 0 {
  answer(answerToFault(error));
  return 0;
}

export async function hook(engine: Engine, invocation: Invocation): Promise<number> {
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, outOfTime);
  answer(await answerOf(engine, invocation).catch(answerToFault));
  return 0;
}

function outOfTime(): void {
  letAgentStop(new UserError("The hook's time is up. A review that has begun goes on, and the next stop picks it up."));
}

async function answerOf(engine: Engine, { operands: [event], options }: Invocation): Promise<StopAnswer> {
  const since = performance.timeOrigin;
  if (event !== "stop") throw usageError(`There is no hook "${event}"; try cross-review hook stop`);
  const noInput = setTimeout(letAgentStop, INPUT_WAIT_MS, new UserError("The hook got no input from an agent."));
  const stop = await readAgentStop(process.stdin).finally(() => clearTimeout(noInput));
  dialect = stop.dialect;
  const deadline = since + 1000 * (secondsIn(options.wait) ?? DEFAULT_WAIT_SECONDS[dialect]);
  setTimeout(outOfTime, deadline + GRACE_MS - Date.now());
  const { author, peers, "max-cost": maxCostUsd, "max-rounds": maxRounds } = options;
  return engine.answerStop({
    ...{ since, deadline, terms: { author, peers, maxCostUsd, maxRounds } },
    stop: options.repo === undefined ? stop : { ...stop, folders: [options.repo] },
    command: shellCommandFor(stop.dialect, engine.dataDir, join(__dirname, "..")),
    startReview: (caller) => startDetached(caller, stop.model ?? "unknown"),
  });
}

function secondsIn(wait: string | undefined): number | undefined {
  if (wait === undefined) return undefined;
  if (/^\d+$/.test(wait) && Number(wait) <= LONGEST_WAIT_SECONDS) return Number(wait);
  throw usageError(`--wait is "${wait}". It must be a whole number of seconds, up to ${LONGEST_WAIT_SECONDS}`);
}

/** As the MCP server does it: an open editor makes the call if it can. The process shares no pipe with the agent. */
async function startDetached(caller: Caller, model: string): Promise<string> {
  const call: Call = { tool: "review_diff", args: { model }, caller };
  const child = fork(join(__dirname, "detached-call.js"), [JSON.stringify(call)], {
    detached: true,
    stdio: ["ignore", "ignore", "ignore", "ipc"],
  });
  const { isError, text, data } = await new Promise<Outcome>((resolve, reject) => {
    child.once("message", resolve).once("error", reject);
    child.once("disconnect", () => reject(new Error("the process for the review ended before it began")));
  });
  if (isError) throw new UserError(text);
  return String(data?.id);
}
