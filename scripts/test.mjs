import { installAndBuild, runTests } from "./common.mjs";

installAndBuild();
runTests(["test/engine", "test/cli", "test/mcp", "test/project"], { concurrency: 3 });
