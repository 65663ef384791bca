// A script at a fixed place that starts this version's command line with the editor's own Node.
import { existsSync, mkdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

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
    return isWindows ? { command: "cmd", args: ["/c", this.path, ...args] } : { command: this.path, args };
  }

  private write(): void {
    const program = [process.execPath, join(this.extensionPath, "dist", "cli.js")];
    const variables = Object.entries({ ELECTRON_RUN_AS_NODE: "1", CROSS_REVIEW_DATA_DIR: this.dataDir });
    const forCmd = (text: string): string => `"${text.replaceAll("%", "%%")}"`;
    const forSh = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;
    const lines = isWindows
      ? [
          "@echo off",
          "chcp 65001 >nul",
          ...variables.map(([name, value]) => `set ${forCmd(`${name}=${value}`)}`),
          `${program.map(forCmd).join(" ")} %*`,
        ]
      : [
          "#!/bin/sh",
          ...variables.map(([name, value]) => `export ${name}=${forSh(value)}`),
          `exec ${program.map(forSh).join(" ")} "$@"`,
        ];
    const draft = `${this.path}.${process.pid}.tmp`;
    mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 });
    writeFileSync(draft, lines.map((line) => line + (isWindows ? "\r\n" : "\n")).join(""), { mode: 0o700 });
    renameSync(draft, this.path);
  }
}
