import { node, nodeOrExit, testFilesIn } from "./common.mjs";
import { installEditorTools } from "./editor-tools.mjs";

nodeOrExit(["scripts/package.mjs"], { stdio: ["ignore", "ignore", "inherit"] });
const env = { ...process.env, ...installEditorTools() };
const chosen = process.argv.slice(2);
const files = chosen.length > 0 ? chosen : testFilesIn("test/editor");
process.exitCode = node(["--import", "tsx", "--test", "--test-reporter=spec", "--test-concurrency=1", ...files], {
  env,
});
