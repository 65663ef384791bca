// A key that a command of the user's prints. It is held in memory alone, and nothing that the command says is shown.

import { delimiter, isAbsolute } from "node:path";
import { PeerError } from "../model/problem";
import { longestFirst } from "../settings/settings";
import { maskKeys } from "../subject/secrets/masker";
import { inEmptyFolder, runProgram } from "./clis/program";
import type { Access, HttpAccess, KeyCommand } from "./connection";

const TIME_LIMIT_MS = 30_000;
/** A cloud's CLI hands out the token that it has until some minutes before that expires. */
const KEY_LASTS_MS = 120_000;
/** The calls of one round share a failure, and the user's next try does not. */
const FAILURE_LASTS_MS = 2000;
const ONE_KEY = /^[\x21-\x7e]{8,16384}$/;

interface Run {
  key: Promise<string>;
  signal: AbortSignal | undefined;
  staleAt: number;
}

const runs = new Map<string, Run>();
const printed = new Set<string>();

/** Every key that a command has printed for this process. */
export function printedKeys(): string[] {
  return longestFirst([...printed]);
}

export function maskPrintedKeys(text: string): string {
  return maskKeys(text, printedKeys());
}

/** The route, with the key that its command prints. Throws a PeerError. */
export async function withKey(route: HttpAccess, signal?: AbortSignal): Promise<HttpAccess> {
  if (route.keyCommand === undefined) return route;
  const run = runOf(route.keyCommand, signal);
  try {
    return { ...route, key: await run.key };
  } catch (error) {
    // It was another call's run, and ended with that call.
    if (run.signal?.aborted && !signal?.aborted) return withKey(route, signal);
    throw error;
  }
}

/** After a refusal, the next call asks the command again. */
export function forgetKey(route: Access): void {
  if ("wire" in route && route.keyCommand) runs.delete(route.keyCommand.command);
}

function runOf(keyCommand: KeyCommand, signal: AbortSignal | undefined): Run {
  const known = runs.get(keyCommand.command);
  if (known && known.staleAt > Date.now()) return known;
  const run: Run = { key: keyFrom(keyCommand, signal), signal, staleAt: Number.POSITIVE_INFINITY };
  const lasts = (ms: number): void => {
    run.staleAt = Date.now() + ms;
  };
  run.key.then(
    () => lasts(KEY_LASTS_MS),
    () => lasts(signal?.aborted ? 0 : FAILURE_LASTS_MS),
  );
  runs.set(keyCommand.command, run);
  return run;
}

async function keyFrom({ command, env }: KeyCommand, signal: AbortSignal | undefined): Promise<string> {
  const noKey = (why: string): PeerError => new PeerError("key", "got no key from its command", why);
  const deadline = AbortSignal.timeout(TIME_LIMIT_MS);
  const stop = AbortSignal.any([deadline, ...(signal ? [signal] : [])]);
  const { code, stdout } = await inEmptyFolder({}, (cwd) =>
    runProgram({ file: command, env: withoutProjectPaths(env) }, { args: [], shell: true, cwd, signal: stop }),
  ).catch(() => {
    throw noKey(deadline.aborted ? `it ran for more than ${TIME_LIMIT_MS / 1000} s` : "it did not run to its end");
  });
  if (code !== 0) throw noKey(`exit code ${code}; run it in a terminal to see why`);
  const key = stdout.trim();
  if (!ONE_KEY.test(key)) throw noKey("it must print the key alone, on one line");
  printed.add(key);
  return key;
}

/** npm and npx put a repository's own programs first on the PATH. */
function withoutProjectPaths(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const isUsers = (folder: string): boolean => isAbsolute(folder) && !/node_modules[\\/]\.bin/.test(folder);
  return Object.fromEntries(
    Object.entries(env).map(([name, value]) => [
      name,
      name.toUpperCase() === "PATH" ? value?.split(delimiter).filter(isUsers).join(delimiter) : value,
    ]),
  );
}
