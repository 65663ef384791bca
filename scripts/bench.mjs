import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { node, nodeOrExit } from "./common.mjs";
import { findEditorTools } from "./editor-tools.mjs";

const quietly = { stdio: ["ignore", "ignore", "inherit"] };
const npm = (...args) => nodeOrExit([process.env.npm_execpath, ...args, "--loglevel=error"], quietly);

// The figures are those of what users get: the .vsix, and the package installed outside the checkout.
nodeOrExit(["scripts/package.mjs"], quietly);
const folder = mkdtempSync(join(tmpdir(), "cross-review-bench-"));
npm("pack", "--ignore-scripts", "--pack-destination", folder);
npm("install", "--prefix", folder, join(folder, readdirSync(folder)[0]));
process.exitCode = node(["--import", "tsx", "bench/main.ts", ...process.argv.slice(2)], {
  env: { ...process.env, ...findEditorTools(), INSTALLED_PACKAGE: join(folder, "node_modules", "cross-review") },
});
rmSync(folder, { recursive: true, force: true });
