import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { CACHE, installAndBuild, nodeOrExit, runTests } from "./common.mjs";

// The makers' own packages, about 1 GB. They stay out of the project's dependencies.
const CLIS = ["@openai/codex@0.177.3", "@anthropic-ai/claude-code@2.1.358", "@google/gemini-cli@0.72.0"];
const COPILOT = ["@github/copilot@1.0.102"];
/** This major still runs on Node 20. */
const INSPECTOR = ["@modelcontextprotocol/inspector@1.0.5"];

/** Returns the node_modules that hold them. */
function installed(label, packages) {
  const folder = join(CACHE, [label, ...packages.map((name) => name.split("@").at(-1))].join("-"));
  if (!existsSync(join(folder, "node_modules", ".package-lock.json"))) {
    mkdirSync(folder, { recursive: true });
    const args = [process.env.npm_execpath, "install", "--prefix", folder, "--loglevel=error", ...packages];
    nodeOrExit(args, { cwd: folder });
  }
  return join(folder, "node_modules");
}

installAndBuild();
const env = {
  AGENT_CLIS: installed("clis", CLIS),
  COPILOT_MODULES: installed("copilot", COPILOT),
  MCP_INSPECTOR: installed("inspector", INSPECTOR),
};
runTests(["test/seats"], { concurrency: 2, env });
