import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { installAndBuild, node, ROOT } from "./common.mjs";
import { startStarterModel } from "./starter/starter.mjs";

const CLI = join(ROOT, "dist", "cli.js");
const EXAMPLE = ["--patch", join(ROOT, "examples", "discount.patch")];
const NAMES_A_SUBJECT = /^--(base|staged|commit|patch|repo|path)(=|$)/;
const NEEDS_NO_PEER = /^--(help|version|dry-run|print-prompt)$|^--peers(=|$)/;
const PANEL_ONLY = /^--(check|no-checks|fresh)(=|$)/;

installAndBuild();
const yes = process.argv.includes("--yes");
const given = process.argv.slice(2).filter((word) => word !== "--yes");
// npm runs scripts in the project's folder; paths are meant from where the user typed them.
const options = { cwd: process.env.INIT_CWD ?? process.cwd() };
const isCommand = given[0] !== undefined && !given[0].startsWith("-");
const [command, ...rest] = isCommand
  ? given
  : ["diff", ...(given.some((word) => NAMES_A_SUBJECT.test(word)) ? [] : EXAMPLE), ...given];

function hasNoPeer() {
  const probe = spawnSync(process.execPath, [CLI, "diff", ...EXAMPLE, "--dry-run", "--format", "json"], options);
  return probe.status === 0 && JSON.parse(probe.stdout).peers.length === 0;
}

async function withStarterModel() {
  const starter = await startStarterModel({ yes }).catch((error) => console.error(error.message));
  if (!starter) return null;
  const env = { ...process.env, CROSS_REVIEW_ENDPOINTS: JSON.stringify([starter.endpoint]) };
  const code = node([CLI, "opinion", ...rest], { ...options, env });
  starter.stop();
  return code;
}

if (["diff", "opinion"].includes(command) && !rest.some((word) => NEEDS_NO_PEER.test(word)) && hasNoPeer()) {
  const panelOnly = rest.find((word) => PANEL_ONLY.test(word));
  if (panelOnly) console.error(`No reviewer is set up, and the starter model's second opinion takes no ${panelOnly}.`);
  const code = panelOnly ? null : await withStarterModel();
  process.exitCode = code ?? node([CLI, command, ...rest, "--dry-run"], options);
  const example = process.platform === "win32" ? '$env:OPENAI_API_KEY = "…"' : "export OPENAI_API_KEY=…";
  if (process.exitCode === 0) {
    console.error(
      `\nFor a verdict, add the keys of two vendors (${example}),\nor use subscriptions: npm start -- --peers codex-cli,claude-cli`,
    );
  }
} else {
  process.exitCode = node([CLI, command, ...rest], options);
}
