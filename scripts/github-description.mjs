// Prints the path of GitHub's description of its REST API, which is fetched once.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { CACHE, nodeOrExit } from "./common.mjs";

// The package unpacks to 400 MB, so it stays out of the project's dependencies.
const VERSION = "24.0.0";
const description = join(CACHE, `github-openapi-${VERSION}.json`);

if (!existsSync(description)) {
  mkdirSync(CACHE, { recursive: true });
  const cwd = mkdtempSync(join(CACHE, "unpacking-"));
  const wanted = "package/generated/api.github.com.json";
  const pack = [process.env.npm_execpath, "pack", `@octokit/openapi@${VERSION}`, "--loglevel=error"];
  nodeOrExit(pack, { cwd, stdio: ["ignore", "ignore", "inherit"] });
  execFileSync("tar", ["-xzf", `octokit-openapi-${VERSION}.tgz`, wanted], { cwd });
  renameSync(join(cwd, wanted), description);
  rmSync(cwd, { recursive: true });
}
console.log(description);
