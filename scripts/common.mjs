import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("..", import.meta.url));

/** For large downloads that outlive a checkout. */
export const CACHE = join(homedir(), ".cache", "cross-review");

/** Runs Node with these arguments, without a shell, and returns its exit code. */
export function node(args, options = {}) {
  return spawnSync(process.execPath, args, { cwd: ROOT, stdio: "inherit", ...options }).status ?? 1;
}

export function nodeOrExit(args, options) {
  const code = node(args, options);
  if (code !== 0) process.exit(code);
}

/** Set-up talks on stderr, so that stdout holds only results. */
const TO_STDERR = { stdio: ["ignore", 2, 2] };

function isInstalled([name, version]) {
  const manifest = join(ROOT, "node_modules", name, "package.json");
  return existsSync(manifest) && JSON.parse(readFileSync(manifest, "utf8")).version === version;
}

export function installAndBuild() {
  const { devDependencies } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  if (!Object.entries(devDependencies).every(isInstalled)) {
    // npm names its own script in this variable, which spares Windows a shell for npm.cmd.
    if (!process.env.npm_execpath) throw new Error("Run npm ci first, or start this script through npm.");
    console.error("Installing dependencies…");
    // A global install from a git URL hands its own settings down, and the build follows below.
    const flags = ["--include=dev", "--ignore-scripts", "--global=false", "--engine-strict=false", `--prefix=${ROOT}`];
    nodeOrExit([process.env.npm_execpath, "ci", ...flags, "--loglevel=error"], TO_STDERR);
  }
  nodeOrExit(["scripts/build.mjs"], TO_STDERR);
}

export function findOnPath(...names) {
  const suffix = process.platform === "win32" ? ".exe" : "";
  const folders = (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  return names.flatMap((name) => folders.map((folder) => join(folder, name + suffix))).find(existsSync);
}

/** Runs the test files that the command line names, or else all in these folders: Node 20's runner expands no globs. */
export function runTests(folders, { concurrency, env }) {
  const filesIn = (folder) =>
    readdirSync(join(ROOT, folder))
      .filter((name) => name.endsWith(".test.ts"))
      .map((name) => join(folder, name));
  const files = process.argv.length > 2 ? process.argv.slice(2) : folders.flatMap(filesIn);
  const args = ["--import", "tsx", "--test", "--test-reporter=spec", `--test-concurrency=${concurrency}`, ...files];
  process.exitCode = node(args, { env: { ...process.env, ...env } });
}

/** The caller checks that the program is there afterwards, and says what to do if not. */
export function installFromCondaForge(prefix, spec, variables = {}) {
  const args = ["create", "--yes", "--quiet", "--prefix", prefix, "--channel", "conda-forge", spec];
  spawnSync("micromamba", args, { ...TO_STDERR, env: { ...process.env, ...variables } });
}
