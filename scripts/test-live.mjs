import { installAndBuild, node } from "./common.mjs";

installAndBuild();
process.exitCode = node(["--import", "tsx", "test/live/vendors.ts"]);
