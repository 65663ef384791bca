import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { installAndBuild, nodeOrExit, ROOT } from "./common.mjs";

const read = (name) => readFileSync(join(ROOT, name), "utf8");

installAndBuild();

// vsce points relative links at the manifest's repository, and refuses them if there is none. Then their words must do.
const hasRepository = "repository" in JSON.parse(read("package.json"));
const changelog = read("CHANGELOG.md");
const RELATIVE_LINK = /\[([^\]]*)\]\((?!\w+:|#)[^)]*\)/g;
writeFileSync(join(ROOT, "dist", "changelog.md"), hasRepository ? changelog : changelog.replace(RELATIVE_LINK, "$1"));

const pages = ["--readme-path", "media/listing.md", "--changelog-path", "dist/changelog.md"];
// Everything is bundled, and the project has as yet no public address or licence.
const flags = ["--no-dependencies", "--allow-missing-repository", "--skip-license"];
nodeOrExit(["node_modules/@vscode/vsce/vsce", "package", ...pages, ...flags, "--out", "cross-review.vsix"]);
