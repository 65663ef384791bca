// A script at a fixed place that starts this version's command line with the editor's own Node.
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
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
    const variables = Object.entries({ ELECTRON_RUN_AS_NODE: "1", CROSS_REVIEW_DATA_DIR: this.dataDir });
    const forCmd = (text: string): string => `"${text.replaceAll("%", "%%")}"`;
    const forSh = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;
    const lines = isWindows
      ? [
          "@echo off",
          // Without "<nul", chcp swallows what the agent has sent already.
          "chcp 65001 >nul <nul",
          ...variables.map(([name, value]) => `set ${forCmd(`${name}=${value}`)}`),
          `${program.map(forCmd).join(" ")} %*`,
        ]
      : [
          "#!/bin/sh",
          ...variables.map(([name, value]) => `export ${name}=${forSh(value)}`),
          `exec ${program.map(forSh).join(" ")} "$@"`,
        ];
    const script = lines.map((line) => line + (isWindows ? "\r\n" : "\n")).join("");
    // An agent may be running it, and Windows replaces no file that is open.
    if (existsSync(this.path) && readFileSync(this.path, "utf8") === script) return;
    mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 });
    replaceFile(this.path, script, 0o700);
  }
}
