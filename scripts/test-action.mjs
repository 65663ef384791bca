import { installAndBuild, runTests } from "./common.mjs";

installAndBuild();
runTests(["test/action"], { concurrency: 2 });
