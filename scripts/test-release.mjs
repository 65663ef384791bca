import { nodeOrExit, runTests } from "./common.mjs";

nodeOrExit(["scripts/package.mjs"], { stdio: ["ignore", "ignore", "inherit"] });
runTests(["test/release"], { concurrency: 1 });
