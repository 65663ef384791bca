import { type ChildProcess, spawn } from "node:child_process";
import { join } from "node:path";
import { messageOf } from "../errors";

/** Far more than is shown, so that a secret is masked whole before the output is shortened. */
const KEPT_CHARACTERS = 1_000_000;
const PIPE_GRACE_MS = 2000;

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
    const child = spawn(command, {
      cwd,
      env,
      shell: true,
      stdio: ["ignore", "pipe", "pipe"],
      detached: process.platform !== "win32",
      windowsHide: true,
    });
    let output = "";
    let cause = "";
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding("utf8").on("data", (text: string) => {
        output += text;
        if (output.length > 2 * KEPT_CHARACTERS) output = output.slice(-KEPT_CHARACTERS);
      });
    }
    const stop = (why: string) => (): void => {
      cause ||= why;
      killTree(child);
    };
    const cancel = stop("it was cancelled");
    const deadline = setTimeout(stop(`it ran past its limit of ${timeoutMs / 1000} s`), timeoutMs);
    signal.addEventListener("abort", cancel);
    process.once("exit", cancel);
    child.on("error", (error) => {
      cause ||= `it could not start (${messageOf(error)})`;
    });
    child.on("exit", () => {
      killTree(child);
      // A daemon that has left the process group can hold the pipes open for ever.
      setTimeout(() => [child.stdout.destroy(), child.stderr.destroy()], PIPE_GRACE_MS).unref();
    });
    child.on("close", (code, endedBy) => {
      clearTimeout(deadline);
      signal.removeEventListener("abort", cancel);
      process.off("exit", cancel);
      resolve({ exitCode: cause ? null : code, cause: cause || `it was ended by ${endedBy}`, output });
    });
  });
}

function killTree({ pid, exitCode }: ChildProcess): void {
  if (pid === undefined) return;
  if (process.platform === "win32") {
    const taskkill = join(process.env.SystemRoot ?? "C:\\Windows", "System32", "taskkill.exe");
    if (exitCode === null)
      spawn(taskkill, ["/pid", String(pid), "/t", "/f"], { stdio: "ignore", windowsHide: true }).on("error", () => {});
    return;
  }
  try {
    process.kill(-pid, "SIGKILL");
  } catch {
    // The group is gone already.
  }
}
