import { type SpawnSyncReturns, spawnSync } from "node:child_process";
import { sha256, UserError } from "../engine";

const IDENTITY = ["-c", "user.name=Cross Review", "-c", "user.email=cross-review@users.noreply.github.com"];

/** Git in the job's checkout, whose credentials reach the remote. Unlike the engine's, it writes. */
export class Git {
  private readonly env: NodeJS.ProcessEnv;

  constructor(
    readonly folder: string,
    env: NodeJS.ProcessEnv,
  ) {
    this.env = Object.fromEntries(Object.entries(env).filter(([name]) => !/_API_KEY$|^INPUT_/i.test(name)));
  }

  run(args: string[], input?: string): SpawnSyncReturns<string> {
    const { folder: cwd, env } = this;
    return spawnSync("git", [...IDENTITY, ...args], { cwd, env, input, encoding: "utf8", maxBuffer: 2 ** 29 });
  }

  must(args: string[], input?: string): string {
    const { status, stdout, stderr, error } = this.run(args, input);
    if (status === 0) return stdout.trim();
    const cause = error?.message ?? stderr.trim().split("\n").slice(0, 2).join(" ");
    throw new UserError(
      `git ${args[0]} failed: ${cause}. The job needs actions/checkout, and the permission contents: write.`,
    );
  }

  fetch(refspecs: string[]): void {
    this.must(["fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "origin", ...refspecs]);
  }

  /** Stores a tree of one file. */
  treeOf(name: string, text: string): string {
    return this.must(["mktree"], `100644 blob ${this.must(["hash-object", "-w", "--stdin"], text)}\t${name}\n`);
  }

  /** Equal for two changes that add and remove the same lines of the same files. Unlike git's own, it counts blanks. */
  patchId(from: string, to: string): string {
    const lines = this.must(["diff-tree", "-r", "-p", "-U0", "--full-index", "--no-renames", from, to]).split("\n");
    // Of a binary file, the names of its blobs are all that shows.
    const own = lines.filter((line, index) => !line.startsWith("index ") || !lines[index + 1]?.startsWith("--- "));
    return sha256(own.map((line) => (line.startsWith("@@ ") ? "@@" : line)).join("\n"));
  }
}
