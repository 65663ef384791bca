import { nodeOrExit, runTests } from "./common.mjs";
import { installEditorTools } from "./editor-tools.mjs";

nodeOrExit(["scripts/package.mjs"], { stdio: ["ignore", "ignore", "inherit"] });
runTests(["test/editor"], { concurrency: 1, env: installEditorTools() });
