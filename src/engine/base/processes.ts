import { type ChildProcess, spawn } from "node:child_process";
import { join } from "node:path";

const PIPE_GRACE_MS = 2000;

/** With these, a child leads a process group of its own, which can be ended whole. */
export const OWN_GROUP = { detached: process.platform !== "win32", windowsHide: true } as const;

/** Ends a child with all that it started: when the signal fires, when it exits itself, or when this process does. */
export function superviseTree(child: ChildProcess, signal: AbortSignal): void {
  const kill = (): void => killTree(child);
  signal.addEventListener("abort", kill);
  const stopWatching = onExit(kill);
  child.on("exit", () => {
    kill();
    // A daemon that has left the process group can hold the pipes open for ever.
    setTimeout(() => [child.stdout?.destroy(), child.stderr?.destroy()], PIPE_GRACE_MS).unref();
  });
  child.on("close", () => {
    signal.removeEventListener("abort", kill);
    stopWatching();
  });
}

const atExit = new Set<() => void>();
const runAtExit = (): void => {
  for (const action of atExit) action();
};

/** One listener for all children, however many run at once. */
function onExit(action: () => void): () => void {
  if (atExit.size === 0) process.on("exit", runAtExit);
  atExit.add(action);
  return () => {
    atExit.delete(action);
    if (atExit.size === 0) process.off("exit", runAtExit);
  };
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
