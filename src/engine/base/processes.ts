import { type ChildProcess, execFile, spawnSync } from "node:child_process";
import { join } from "node:path";

const PIPE_GRACE_MS = 2000;
const TASKKILL_MS = 5000;

/** With these, a child leads a process group of its own, which can be ended whole. */
export const OWN_GROUP = { detached: process.platform !== "win32", windowsHide: true } as const;

/** Ends a child with all that it started: when the signal fires, when it exits itself, or when this process does. */
export function superviseTree(child: ChildProcess, signal: AbortSignal): void {
  const kill = (): void => killTree(child);
  signal.addEventListener("abort", kill);
  const stopWatching = onExit(() => killTree(child, { isExiting: true }));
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

function killTree(child: ChildProcess, { isExiting = false } = {}): void {
  if (child.pid === undefined) return;
  if (process.platform === "win32") {
    killWindowsTree(child, isExiting);
    return;
  }
  try {
    process.kill(-child.pid, "SIGKILL");
  } catch {
    // The group is gone already.
  }
}

function killWindowsTree(child: ChildProcess, isExiting: boolean): void {
  // The id of a process that has ended may be another's by now.
  if (child.exitCode !== null || child.signalCode !== null) return;
  const taskkill = join(process.env.SystemRoot ?? "C:\\Windows", "System32", "taskkill.exe");
  const [args, options] = [["/pid", String(child.pid), "/t", "/f"], { windowsHide: true, timeout: TASKKILL_MS }];
  // Node's children end with it, and so would a taskkill that is not waited for.
  if (isExiting) spawnSync(taskkill, args, options);
  // Where taskkill fails, at least the child ends, so that nobody waits for it for ever.
  else execFile(taskkill, args, options, () => child.kill());
}
