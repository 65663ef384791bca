import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { installAndBuild, node, ROOT } from "./common.mjs";

const CLI = join(ROOT, "dist", "cli.js");
const EXAMPLE = ["--patch", join(ROOT, "examples", "discount.patch")];
const NAMES_A_SUBJECT = /^--(base|staged|commit|patch|repo|path)(=|$)/;

installAndBuild();
const given = process.argv.slice(2);
// npm runs scripts in the project's folder; paths are meant from where the user typed them.
const options = { cwd: process.env.INIT_CWD ?? process.cwd() };
const isCommand = given[0] !== undefined && !given[0].startsWith("-");
const args = isCommand
  ? given
  : ["diff", ...(given.some((word) => NAMES_A_SUBJECT.test(word)) ? [] : EXAMPLE), ...given];

function hasNoKey() {
  const probe = spawnSync(process.execPath, [CLI, "diff", ...EXAMPLE, "--dry-run", "--format", "json"], options);
  return probe.status === 0 && JSON.parse(probe.stdout).cannotStart?.startsWith("No API key");
}

if (args[0] === "diff" && !args.includes("--help") && hasNoKey()) {
  process.exitCode = node([CLI, ...args, "--dry-run"], options);
  const example = process.platform === "win32" ? '$env:OPENAI_API_KEY = "…"' : "export OPENAI_API_KEY=…";
  if (process.exitCode === 0) console.error(`\nTo add a key: ${example}\nThen run npm start again.`);
} else {
  process.exitCode = node([CLI, ...args], options);
}
