import { installAndBuild, node, testFilesIn } from "./common.mjs";

installAndBuild();
const chosen = process.argv.slice(2);
const files = chosen.length > 0 ? chosen : ["test/engine", "test/cli", "test/project"].flatMap(testFilesIn);
process.exitCode = node(["--import", "tsx", "--test", "--test-reporter=spec", "--test-concurrency=3", ...files]);
