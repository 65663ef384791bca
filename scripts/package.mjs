import { installAndBuild, nodeOrExit } from "./common.mjs";

installAndBuild();
// Everything is bundled. The README's relative links have no repository address to be rewritten to.
const flags = ["--no-dependencies", "--allow-missing-repository", "--skip-license", "--no-rewrite-relative-links"];
nodeOrExit(["node_modules/@vscode/vsce/vsce", "package", ...flags, "--out", "cross-review.vsix"]);
