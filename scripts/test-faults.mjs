import { randomInt } from "node:crypto";
import { installAndBuild, runTests } from "./common.mjs";

const seed = process.env.FAULTS_SEED || String(randomInt(1e9));

installAndBuild();
console.log(`FAULTS_SEED=${seed}`);
runTests(["test/faults"], { concurrency: 2, env: { FAULTS_SEED: seed, FAULTS_WHOLE: "1" } });
