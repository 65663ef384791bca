// The makers' CLIs, set up by our own command, meet the stop hook. The agents' turns are scripted, like the peers' replies.
import assert from "node:assert/strict";
import { cpSync, mkdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type TestContext, test } from "node:test";
import { version } from "../../package.json";
import type { ApiPeerId } from "../../src/engine";
import { type CliWorld, claudeCallsTool, runNode, worldWithClis } from "../support/agent-clis";
import { CHANGED_LINE, cartSource, FILE, notReady, ready, SOUND_LINE, vote } from "../support/replies";
import type { Received } from "../support/vendors";
import { CLI, PROJECT, type World } from "../support/world";

const MENDED_LINE = "for (let i = 0; i !== items.length; i++) {";
const has = ({ body }: Received, text: string): boolean => JSON.stringify(body).includes(text);
const isHandedBack = (call: Received): boolean => has(call, "Loop reads past the end");

/** A clean repository, and two reviewers that object until the loop is mended. */
async function withReviewers(t: TestContext): Promise<CliWorld> {
  const clis = await worldWithClis(t);
  const { vendors, env, repo } = clis.world;
  Object.assign(env, vendors.env(["deepseek", "grok"]), { CROSS_REVIEW_MAX_SESSION_COST_USD: "50" });
  repo.write({ [FILE]: cartSource(SOUND_LINE) });
  vendors.scripts.all = ({ prompt }) =>
    prompt.includes(MENDED_LINE) ? ready(MENDED_LINE, FILE, { votes: [vote("F1", "fixed", MENDED_LINE)] }) : notReady();
  return clis;
}

function assertStoppedThenApproved({ engine }: World, author: ApiPeerId | null): void {
  const reviews = engine.recent(5).map(({ id }) => engine.report(id));
  assert.deepEqual(
    reviews.toReversed().map((report) => [report.verdict, report.author]),
    ["changes_requested", "approved"].map((verdict) => [verdict, author]),
  );
}

/** It writes the defect with its own tool, and the fix once it has been told of it. */
async function runClaude({ world, home }: CliWorld): Promise<string> {
  world.vendors.scripts.claude = (call) => {
    const [id, line] = isHandedBack(call) ? ["toolu_fix", MENDED_LINE] : ["toolu_defect", CHANGED_LINE];
    const command = `printf '%s' '${cartSource(line)}' > ${FILE}`;
    return has(call, id) ? { reply: "Done." } : { frames: claudeCallsTool(call, "Bash", { command }, id) };
  };
  const args = ["-p", "Rework the loop.", "--allowedTools", "Bash", "--output-format", "stream-json", "--verbose"];
  const output = await runNode(world, [home.path("claude-cli.cjs"), ...args]);
  assertStoppedThenApproved(world, "claude");
  assert.match(output, /Cross Review: approved/);
  return output;
}

test("Claude Code writes a defect, is stopped by the hook, fixes it and finishes approved", async (t) => {
  const clis = await withReviewers(t);
  await clis.world.cli("setup", "claude", "--hook", "--write");
  await runClaude(clis);
});

test("Claude Code rebuts a finding with the command that the hook names", async (t) => {
  const { world, home } = await withReviewers(t);
  const { scripts } = world.vendors;
  await world.cli("setup", "claude", "--hook", "--write");
  world.repo.write({ [FILE]: cartSource(CHANGED_LINE) });
  scripts.all = (call) =>
    has(call, "The caller pads it") ? ready(CHANGED_LINE, FILE, { votes: [vote("F1", "reject")] }) : notReady();
  scripts.claude = (call) => {
    const [, reply] = /without that tool run: (\S+ reply \w+ F1)/.exec(JSON.stringify(call.body)) ?? [];
    if (reply === undefined || has(call, "toolu_1")) return { reply: "Done." };
    return { frames: claudeCallsTool(call, "Bash", { command: `${reply} "The caller pads it."` }) };
  };
  await runNode(world, [home.path("claude-cli.cjs"), "-p", "Finish.", "--allowedTools", "Bash"]);
  assert.deepEqual(
    world.engine.recent(5).map(({ verdict }) => verdict),
    ["approved"],
  );
});

test("the repository is a valid plugin, which runs the installed command", async (t) => {
  const clis = await withReviewers(t);
  const { world, home } = clis;
  const claude = (...args: string[]): Promise<string> => runNode(world, [home.path("claude-cli.cjs"), ...args]);
  const [checkout, bin] = [join(world.folder, "a checkout"), join(world.folder, "bin")];
  for (const name of [".claude-plugin", "skills"])
    cpSync(join(PROJECT, name), join(checkout, name), { recursive: true });
  mkdirSync(bin);
  symlinkSync(CLI, join(bin, "cross-review"));
  world.env.PATH = bin + delimiter + world.env.PATH;
  for (const name of ["plugin.json", "marketplace.json"])
    await claude("plugin", "validate", "--strict", join(PROJECT, ".claude-plugin", name));
  assert.equal(JSON.parse(readFileSync(join(PROJECT, ".claude-plugin/plugin.json"), "utf8")).version, version);
  await claude("plugin", "marketplace", "add", checkout);
  await claude("plugin", "install", "cross-review@cross-review");
  const output = await runClaude(clis);
  assert.match(output, /"plugin:cross-review:cross-review","status":"connected"/);
  assert.match(output, /"cross-review:cr"/);
});

const OTHERS = [
  // The flag stands for the user's answer to /hooks.
  { agent: "codex", model: "codex", author: "codex", args: ["exec", "--dangerously-bypass-hook-trust", "Go."] },
  {
    agent: "gemini",
    model: "gemini",
    author: "gemini",
    args: ["--skip-trust", "-m", "gemini-3.1-pro-preview", "-p", "Go."],
  },
  { agent: "copilot", model: "claude", author: null, args: ["-p", "Go."] },
] as const;

for (const { agent, model, author, args } of OTHERS) {
  test(`${agent} is stopped by the hook, hears the finding, and finishes approved`, async (t) => {
    const { world, home } = await withReviewers(t);
    await world.cli("setup", agent, "--hook", "--write");
    // The edits are made for it, during its turns.
    world.vendors.scripts[model] = (call) => {
      world.repo.write({ [FILE]: cartSource(isHandedBack(call) ? MENDED_LINE : CHANGED_LINE) });
      return { reply: "Done." };
    };
    await runNode(world, [home.path(`${agent}-cli.cjs`), ...args]);
    assertStoppedThenApproved(world, author);
    assert.ok(
      world.vendors
        .callsOf(model)
        .some((call) => /cr\/SKILL\.md|a spec or a plan reviewed/.test(JSON.stringify(call.body))),
      "no skill",
    );
  });
}

test("the Gemini CLI is not kept going by a hook whose program is gone", async (t) => {
  const { world, home } = await withReviewers(t);
  await world.cli("setup", "gemini", "--hook", "--write");
  rmSync(join(world.dataDir, "bin"), { recursive: true });
  world.vendors.scripts.gemini = { reply: "Done." };
  await runNode(world, [home.path("gemini-cli.cjs"), ...OTHERS[1].args]);
  assert.equal(world.vendors.callsOf("gemini").length, 1);
});
