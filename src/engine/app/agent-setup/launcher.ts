// A script at a fixed place that starts this version's command line with the Node that runs it, which may be the editor's.
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { dirname, join, parse, relative } from "node:path";
import { replaceFile } from "../../base/replace-file";

const isWindows = process.platform === "win32";

export interface Launch {
  command: string;
  args: string[];
}

export class Launcher {
  readonly path: string;

  constructor(
    private readonly dataDir: string,
    private readonly packageDir: string,
  ) {
    this.path = join(dataDir, "bin", isWindows ? "cross-review.cmd" : "cross-review");
  }

  get script(): string {
    const program = [process.execPath, join(this.packageDir, "dist", "cli.js")];
    return isWindows ? batchFile(dirname(this.path), program, this.dataDir) : shellScript(program, this.dataDir);
  }

  /** The script that is there now. */
  get installed(): string | null {
    return existsSync(this.path) ? readFileSync(this.path, "utf8") : null;
  }

  /** An update of the extension or the editor moves what the script points at. */
  refresh(): void {
    if (existsSync(this.path)) this.write();
  }

  install(...args: string[]): Launch {
    this.write();
    return this.launch(...args);
  }

  launch(...args: string[]): Launch {
    // "/d" keeps the user's start-up commands from printing into the protocol. Without "call", cmd takes the quotes off
    // a path that holds "&" or a bracket.
    return isWindows
      ? { command: "cmd", args: ["/d", "/c", "call", this.path, ...args] }
      : { command: this.path, args };
  }

  private write(): void {
    // An agent may be running it, and Windows replaces no file that is open.
    if (this.installed === this.script) return;
    mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 });
    replaceFile(this.path, this.script, 0o700);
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
