// The real reviewdog on our output, and the GitLab recipe. It is built once, with Go.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { CACHE, findOnPath, installAndBuild, runTests } from "./common.mjs";

const VERSION = "0.20.3";
const MODULE = "github.com/reviewdog/reviewdog";
const folder = join(CACHE, `reviewdog-${VERSION}`);

if (!findOnPath("go")) {
  console.error("These tests build reviewdog, which takes Go on the PATH.");
  process.exit(1);
}
const go = (...args) =>
  execFileSync("go", args, { env: { ...process.env, GOBIN: folder }, encoding: "utf8", stdio: ["ignore", "pipe", 2] });
if (!existsSync(join(folder, "reviewdog"))) go("install", `${MODULE}/cmd/reviewdog@v${VERSION}`);
const source = JSON.parse(go("mod", "download", "-json", `${MODULE}@v${VERSION}`)).Dir;

installAndBuild();
const env = { REVIEWDOG_FOLDER: folder, RDF_SCHEMA: join(source, "proto", "rdf", "jsonschema", "Diagnostic.json") };
runTests(["test/reviewdog"], { concurrency: 1, env });
