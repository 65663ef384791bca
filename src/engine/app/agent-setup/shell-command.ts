// Our command line as an agent's shell must be given it.
import { join } from "node:path";
import { Launcher } from "./launcher";

/** A program's path as the first word of a command. Most paths need no quotes, and then suit every shell. */
export function shellWord(path: string, windowsShell: "sh" | "powershell" = "sh"): string {
  const isWindows = process.platform === "win32";
  const word = isWindows ? path.replaceAll("\\", "/") : path;
  if (/^[\w/:.-]+$/.test(word)) return word;
  return isWindows && windowsShell === "powershell"
    ? `& '${word.replace(/['‘’]/g, "$&$&")}'`
    : `'${word.replaceAll("'", "'\\''")}'`;
}

/** "cross-review" may not be on the PATH. */
export function shellCommandFor(dataDir: string, packageDir: string): string {
  const { path, installed } = new Launcher(dataDir, packageDir);
  const words = installed === null ? [process.execPath, join(packageDir, "dist", "cli.js")] : [path];
  return words.map((word) => shellWord(word)).join(" ");
}
