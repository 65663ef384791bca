import { spawn } from "node:child_process";
import { messageOf } from "../base/errors";
import { OWN_GROUP, superviseTree } from "../base/processes";

/** Far more than is shown, so that a secret is masked whole before the output is shortened. */
const KEPT_CHARACTERS = 1_000_000;

export interface CommandResult {
  /** Null if it did not end by itself. */
  exitCode: number | null;
  /** Why not. */
  cause: string;
  /** The end of stdout and stderr together. */
  output: string;
}

export interface CommandOptions {
  cwd: string;
  env: NodeJS.ProcessEnv;
  timeoutMs: number;
  signal: AbortSignal;
}

/** Runs a command of the user's in the system's shell. Nothing that it starts outlives it. */
export function runCommand(command: string, { cwd, env, timeoutMs, signal }: CommandOptions): Promise<CommandResult> {
  if (signal.aborted) return Promise.resolve({ exitCode: null, cause: "it was cancelled", output: "" });
  return new Promise((resolve) => {
    const child = spawn(command, { cwd, env, shell: true, stdio: ["ignore", "pipe", "pipe"], ...OWN_GROUP });
    const stop = new AbortController();
    const cancel = (): void => stop.abort("it was cancelled");
    const deadline = setTimeout(() => stop.abort(`it ran past its limit of ${timeoutMs / 1000} s`), timeoutMs);
    signal.addEventListener("abort", cancel);
    superviseTree(child, stop.signal);

    let output = "";
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding("utf8").on("data", (text: string) => {
        output += text;
        if (output.length > 2 * KEPT_CHARACTERS) output = output.slice(-KEPT_CHARACTERS);
      });
    }
    child.on("error", (error) => stop.abort(`it could not start (${messageOf(error)})`));
    child.on("close", (code, endedBy) => {
      clearTimeout(deadline);
      signal.removeEventListener("abort", cancel);
      const { aborted, reason } = stop.signal;
      resolve({ exitCode: aborted ? null : code, cause: aborted ? reason : `it was ended by ${endedBy}`, output });
    });
  });
}
