import { installAndBuild, runTests } from "./common.mjs";

installAndBuild();
runTests(["test/engine", "test/cli", "test/mcp", "test/faults", "test/project"], { concurrency: 3 });
