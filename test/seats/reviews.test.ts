import assert from "node:assert/strict";
import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import { delimiter } from "node:path";
import { test } from "node:test";
import type { Report } from "../../src/engine";
import { CLIS } from "../../src/engine/model/catalog";
import { TESTED_CLIS, worldWithClis } from "../support/agent-clis";
import { CHANGED_LINE, notReady, ready } from "../support/replies";
import { keyOf } from "../support/vendors";
import { findingsIn, statuses } from "../support/world";

const ALL = TESTED_CLIS.map(([cli]) => cli).join();

test("three CLIs approve across vendors, and are counted as calls of unknown price", async (t) => {
  const { world } = await worldWithClis(t);
  world.vendors.scripts.all = ready();
  const report = await world.review({ peers: ALL });

  assert.deepEqual(
    report.peers.map(({ vendor, status, costUsd, subscriptionCalls }) => [vendor, status, costUsd, subscriptionCalls]),
    ["OpenAI", "Anthropic", "Google"].map((vendor) => [vendor, "READY", null, 1]),
  );
  assert.deepEqual([report.verdict, report.subscriptionCalls, world.vendors.calls.length], ["approved", 3, 3]);
  for (const { id, rounds } of report.peers) assert.ok(rounds[0]?.tokens.input && rounds[0].tokens.output, id);
});

test("`opinion` reports what a CLI finds, and exits 0", async (t) => {
  const { world } = await worldWithClis(t);
  world.vendors.scripts.all = notReady();
  const { code, stdout, stderr } = await world.cli("opinion", "--peers", "claude-cli", "--format", "json");

  assert.equal(code, 0, stderr);
  const report: Report = JSON.parse(stdout);
  assert.deepEqual([report.opinion?.status, findingsIn(report)], ["findings", ["F1 open claude-cli"]]);
  assert.equal(world.vendors.calls.length, 1);
});

test("a CLI gets no API key, an empty folder that is removed, and the prompt on stdin", async (t) => {
  const { world, launches } = await worldWithClis(t);
  const key = "made-up-billed-key";
  for (const prefix of ["OPENAI", "CODEX", "ANTHROPIC", "GEMINI", "GOOGLE"]) world.env[`${prefix}_API_KEY`] = key;
  world.env.ANTHROPIC_AUTH_TOKEN = key;
  world.vendors.scripts.all = ready();
  await world.review({ peers: ALL });

  assert.deepEqual(new Set(launches().map(({ cli }) => cli)), new Set(ALL.split(",")));
  for (const { cli, args, cwd, env, folder } of launches()) {
    assert.ok(!JSON.stringify([args, env]).includes(key), `${cli} got a key`);
    assert.ok(!JSON.stringify([args, env]).includes(CHANGED_LINE), `${cli} got the change outside stdin`);
    assert.equal("CLAUDE_CODE_OAUTH_TOKEN" in env, cli === "claude-cli", cli);
    assert.deepEqual(folder, cli === "gemini-cli" ? [".gemini", ".geminiignore"] : [], cli);
    assert.ok(!existsSync(cwd), `${cli}'s folder is left`);
  }
  for (const [cli, peer] of TESTED_CLIS) assert.ok(world.vendors.callsOf(peer)[0]?.prompt.includes(CHANGED_LINE), cli);
});

test("a CLI that is installed and logged in is not started until it is chosen", async (t) => {
  const { world, home, launches } = await worldWithClis(t);
  mkdirSync(home.path("bin"));
  for (const [cli] of TESTED_CLIS) symlinkSync(home.path(`${cli}.cjs`), home.path(`bin/${CLIS[cli].program}`));
  world.env.PATH = home.path("bin") + delimiter + world.env.PATH;
  world.vendors.scripts.all = ready();

  for (const command of ["diff", "opinion"]) assert.equal((await world.cli(command)).code, 3, command);
  Object.assign(world.env, { OPENAI_API_KEY: keyOf("codex"), CROSS_REVIEW_MAX_SESSION_COST_USD: "50" });
  assert.deepEqual(Object.keys(statuses(await world.review())), ["codex"]);
  assert.deepEqual(launches(), []);
});

test("a CLI that is logged out is absent, and sends nothing", async (t) => {
  const { world, logOut } = await worldWithClis(t);
  logOut();
  world.vendors.scripts.all = ready();
  const report = await world.review({ peers: ALL });

  for (const { id, status, problem } of report.peers) {
    assert.deepEqual([id, status, problem?.kind], [id, "ABSENT", "key"]);
    assert.match(problem?.message ?? "", /not logged in/);
  }
  assert.deepEqual([report.peers.length, report.verdict, world.vendors.calls.length], [3, "undecided", 0]);
});

test("a CLI that is logged in with an API key is refused, and the key is not shown", async (t) => {
  const { world, home, logOut } = await worldWithClis(t);
  const key = "made-up-billed-key";
  logOut();
  home.write({
    ".codex/auth.json": JSON.stringify({ auth_mode: "apikey", OPENAI_API_KEY: key }),
    ".claude/settings.json": JSON.stringify({ env: { ANTHROPIC_API_KEY: key } }),
    ".gemini/settings.json": JSON.stringify({ security: { auth: { selectedType: "gemini-api-key" } } }),
    ".gemini/.env": `GEMINI_API_KEY=${key}\nGOOGLE_GEMINI_BASE_URL=http://127.0.0.1:${world.vendors.port}/gemini\n`,
  });
  world.vendors.scripts.all = ready();
  const report = await world.review({ peers: ALL });

  const phrases = [/billed to an API key/, /billed to an API key/, /not logged in with a Google account/];
  for (const [index, phrase] of phrases.entries()) assert.match(report.peers[index]?.problem?.message ?? "", phrase);
  assert.equal(world.vendors.calls.length, 0);
  assert.ok(!JSON.stringify(report).includes(key.slice(-5)));
});
