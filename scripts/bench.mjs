import { node, nodeOrExit } from "./common.mjs";
import { findEditorTools } from "./editor-tools.mjs";

nodeOrExit(["scripts/package.mjs"], { stdio: ["ignore", "ignore", "inherit"] });
process.exitCode = node(["--import", "tsx", "bench/main.ts", ...process.argv.slice(2)], {
  env: { ...process.env, ...findEditorTools() },
});
