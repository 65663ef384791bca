// Runs test/windows with Windows' own Node: natively on Windows, and elsewhere under Wine.
import { spawnSync } from "node:child_process";
import { closeSync, existsSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CACHE, findOnPath, installAndBuild, installFromCondaForge, ROOT, runTests } from "./common.mjs";

const NODE_VERSION = "22";
const TESTS = "test/windows/without-git.test.ts";

function giveUp(message) {
  console.error(message);
  process.exit(1);
}

function installWindowsNode() {
  const prefix = join(CACHE, `windows-node-${NODE_VERSION}`);
  const program = process.env.WINDOWS_NODE ?? join(prefix, "node.exe");
  const forWindows = { CONDA_SUBDIR: "win-64", CONDA_OVERRIDE_WIN: "10" };
  if (!existsSync(program)) installFromCondaForge(prefix, `nodejs=${NODE_VERSION}`, forWindows);
  return existsSync(program)
    ? program
    : giveUp(
        "These tests need Node for Windows. Install micromamba, which fetches it, or set WINDOWS_NODE to a node.exe.",
      );
}

async function runUnderWine() {
  const wine = findOnPath("wine") ?? giveUp("These tests need Wine (apt-get install wine wine64), or Windows.");
  const node = installWindowsNode();
  const prefix = join(CACHE, "wine");
  // The overrides keep Wine from fetching .NET and a browser, and from adding to the desktop's menus.
  const overrides = "mscoree,mshtml,winemenubuilder.exe=";
  const env = { ...process.env, WINEPREFIX: prefix, WINEDEBUG: "-all", WINEDLLOVERRIDES: overrides, LC_ALL: "C.UTF-8" };
  const isSetUp = join(prefix, "is-windows-10");
  if (!existsSync(isSetUp)) {
    console.error(`Setting up Wine in ${prefix}…`);
    if (spawnSync(wine, ["winecfg", "-v", "win10"], { env, stdio: "ignore" }).status !== 0)
      giveUp(`Wine could not set up ${prefix}. Delete that folder, and try again.`);
    writeFileSync(isSetUp, "");
  }

  // tsx would need esbuild for Windows. The bundle lies as deep as its source, so it finds the project.
  const bundle = "test-results/windows/tests.cjs";
  const { build } = await import("esbuild");
  const target = {
    platform: "node",
    mainFields: ["module", "main"],
    external: ["@photostructure/sqlite", "@vscode/tree-sitter-wasm"],
  };
  await build({ ...target, absWorkingDir: ROOT, entryPoints: [TESTS], outfile: bundle, bundle: true });

  // Under Wine, Node cannot write to a pipe of the host's.
  const log = join(ROOT, "test-results", "windows", "output.txt");
  const output = openSync(log, "w");
  const args = [node, "--test-reporter=spec", ...process.argv.slice(2), bundle];
  const { status } = spawnSync(wine, args, { cwd: ROOT, env, stdio: ["ignore", output, output], timeout: 300_000 });
  closeSync(output);
  process.stdout.write(readFileSync(log));
  process.exitCode = status ?? 1;
}

installAndBuild();
if (process.platform === "win32") runTests(["test/windows"], { concurrency: 1 });
else await runUnderWine();
