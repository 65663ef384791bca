// A script at a fixed place that starts this version's command line with the editor's own Node.
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { dirname, join, parse, relative } from "node:path";
import { replaceFile } from "../../engine";

const isWindows = process.platform === "win32";

export interface Launch {
  command: string;
  args: string[];
}

export class Launcher {
  private readonly path: string;

  constructor(
    private readonly dataDir: string,
    private readonly extensionPath: string,
  ) {
    this.path = join(dataDir, "bin", isWindows ? "cross-review.cmd" : "cross-review");
  }

  /** An update of the extension or the editor moves what the script points at. */
  refresh(): void {
    if (existsSync(this.path)) this.write();
  }

  install(...args: string[]): Launch {
    this.write();
    // "/d" keeps the user's start-up commands from printing into the protocol. Without "call", cmd takes the quotes off
    // a path that holds "&" or a bracket.
    return isWindows
      ? { command: "cmd", args: ["/d", "/c", "call", this.path, ...args] }
      : { command: this.path, args };
  }

  private write(): void {
    const program = [process.execPath, join(this.extensionPath, "dist", "cli.js")];
    const script = isWindows
      ? batchFile(dirname(this.path), program, this.dataDir)
      : shellScript(program, this.dataDir);
    // An agent may be running it, and Windows replaces no file that is open.
    if (existsSync(this.path) && readFileSync(this.path, "utf8") === script) return;
    mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 });
    replaceFile(this.path, script, 0o700);
  }
}

function shellScript(program: string[], dataDir: string): string {
  const quoted = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;
  return [
    "#!/bin/sh",
    "export ELECTRON_RUN_AS_NODE=1",
    `export CROSS_REVIEW_DATA_DIR=${quoted(dataDir)}`,
    `exec ${program.map(quoted).join(" ")} "$@"`,
    "",
  ].join("\n");
}

/** cmd reads it in the console's code page, so paths start from its own folder, which keeps the user's name out of it. */
function batchFile(folder: string, program: string[], dataDir: string): string {
  const driveOf = (path: string): string => parse(path).root.toLowerCase();
  const escaped = (text: string): string => text.replaceAll("%", "%%");
  const fromHere = (path: string): string =>
    driveOf(path) === driveOf(folder) ? `%~dp0${escaped(relative(folder, path))}` : escaped(path);
  return [
    "@echo off",
    // Without "<nul", chcp swallows what the agent has sent already.
    "chcp 65001 >nul <nul",
    'set "ELECTRON_RUN_AS_NODE=1"',
    `set "CROSS_REVIEW_DATA_DIR=${fromHere(dataDir)}"`,
    `${program.map((path) => `"${fromHere(path)}"`).join(" ")} %*`,
    "",
  ].join("\r\n");
}
