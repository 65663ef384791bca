// Our command line as an agent's shell must be given it.
import { join } from "node:path";
import { CODING_AGENTS, type CodingAgent } from "./agents";
import { Launcher } from "./launcher";

/** A program and the paths that it is given. Most paths need no quotes, and then suit every shell. */
export function shellWords(
  paths: string[],
  windowsShell: CodingAgent["windowsShell"],
  platform = process.platform,
): string {
  const isWindows = platform === "win32";
  const isPowerShell = isWindows && windowsShell === "powershell";
  const words = paths.map((path) => {
    const word = isWindows ? path.replaceAll("\\", "/") : path;
    if (/^[\w/:.-]+$/.test(word)) return word;
    return `'${isPowerShell ? word.replace(/['‘’]/g, "$&$&") : word.replaceAll("'", "'\\''")}'`;
  });
  return `${isPowerShell && words[0]?.startsWith("'") ? "& " : ""}${words.join(" ")}`;
}

/** "cross-review" may not be on the PATH. VS Code's own agent is not among ours, and has PowerShell on Windows. */
export function shellCommandFor(agent: string, dataDir: string, packageDir: string): string {
  const { path, installed } = new Launcher(dataDir, packageDir);
  const paths = installed === null ? [process.execPath, join(packageDir, "dist", "cli.js")] : [path];
  return shellWords(paths, CODING_AGENTS.find(({ id }) => id === agent)?.windowsShell ?? "powershell");
}
