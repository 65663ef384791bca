import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { CACHE, installAndBuild, nodeOrExit, runTests } from "./common.mjs";

/** The makers' own packages, about 800 MB. They stay out of the project's dependencies. */
const CLIS = ["@openai/codex@0.177.3", "@anthropic-ai/claude-code@2.1.358", "@google/gemini-cli@0.72.0"];
const folder = join(CACHE, `clis-${CLIS.map((name) => name.split("@").at(-1)).join("-")}`);

installAndBuild();
if (!existsSync(join(folder, "node_modules", ".package-lock.json"))) {
  mkdirSync(folder, { recursive: true });
  nodeOrExit([process.env.npm_execpath, "install", "--prefix", folder, "--loglevel=error", ...CLIS], { cwd: folder });
}
runTests(["test/seats"], { concurrency: 2, env: { AGENT_CLIS: join(folder, "node_modules") } });
