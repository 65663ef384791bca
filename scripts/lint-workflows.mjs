// Checks the example workflow, and our own, with actionlint.
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { CACHE, findOnPath, installFromCondaForge, ROOT } from "./common.mjs";

const VERSION = "1.7.12";
const prefix = join(CACHE, `actionlint-${VERSION}`);
const program =
  findOnPath("actionlint") ?? join(prefix, "bin", process.platform === "win32" ? "actionlint.exe" : "actionlint");
if (!existsSync(program)) installFromCondaForge(prefix, `actionlint=${VERSION}`);
if (!existsSync(program)) {
  console.error("Install actionlint, or micromamba, which can fetch it.");
  process.exit(1);
}

const workflows = ["examples", join(".github", "workflows")]
  .filter((folder) => existsSync(join(ROOT, folder)))
  .flatMap((folder) => readdirSync(join(ROOT, folder)).map((name) => join(folder, name)))
  .filter((file) => /\.ya?ml$/.test(file) && !file.includes("gitlab"));
process.exitCode = spawnSync(program, workflows, { cwd: ROOT, stdio: "inherit" }).status ?? 1;
