import assert from "node:assert/strict";
import { test } from "node:test";
import { ASK_THE_USER } from "../../src/engine";
import { shellAgent } from "../../src/engine/app/agents/shell";
import { finding, notReady, ready } from "../support/replies";
import { World } from "../support/world";

test("an agent is known by the variables that it sets, and a user's own settings for it tell nothing", () => {
  const authors = [
    { CLAUDECODE: "1" },
    { CODEX_THREAD_ID: "t" },
    { GEMINI_CLI: "1" },
    { CURSOR_AGENT: "1" },
    { CLAUDECODE: "1", GEMINI_CLI: "1" },
  ];
  assert.deepEqual(
    authors.map((env) => shellAgent(env)?.author),
    ["claude", "codex", "gemini", null, null],
  );
  assert.equal(shellAgent({ CLAUDECODE: "0", CODEX_HOME: "/home", CODEX_API_KEY: "key", GEMINI_CLI: "" }), null);
});

test("an agent at the command line cannot do what is a person's, and is told to ask", async (t) => {
  const world = await World.withChange(t);
  world.vendors.scripts = { all: ready(), claude: notReady() };
  const { id } = await world.review();
  const [before, calls] = [world.engine.report(id), world.vendors.calls.length];
  world.repo.write({ "../review.json": world.engine.exportReview(id) });
  world.env.CLAUDECODE = "1";
  const commands = [
    ["dismiss", id, "F1", "--reason", "No."],
    ["waive", id, "A1"],
    ["excuse", id, "claude"],
    ["mark", id, "F1", "noise"],
    ["delete", id],
    ["delete", "--all"],
    ["cancel", id],
    ["import", "../review.json"],
    ["reviewers", "--choose", "codex"],
    ["resume", id, "--max-cost", "100"],
    ["resume", id, "--max-rounds", "99"],
    ...[
      ["--max-cost", "100"],
      ["--peers", "codex"],
      ["--author", "none"],
      ["--fresh"],
      ["--no-checks"],
      ["--check", "true"],
    ].map((options) => ["diff", ...options]),
  ];
  for (const args of commands) {
    const { code, stderr } = await world.cli(...args);
    assert.deepEqual([code, stderr.trim().endsWith(ASK_THE_USER)], [3, true], `${args}: ${stderr}`);
  }
  assert.deepEqual([world.engine.report(id), world.vendors.calls.length], [before, calls]);
});

test("it is the author, lowers no bar, gets no second draw, and has two rebuttals", async (t) => {
  const world = await World.withChange(t);
  world.env.CLAUDECODE = "1";
  world.vendors.scripts = { all: ready(), codex: notReady(finding({ outsideFocus: true })) };
  const json = async (...args: string[]) => JSON.parse((await world.cli(...args, "--format", "json")).stdout);
  const first = await json("diff", "--focus", "names", "--max-cost", "20");
  assert.deepEqual(
    [first.verdict, first.author, first.byAgent, first.focus, first.ceilingUsd],
    ["changes_requested", "claude", true, null, 20],
  );
  const again = await json("diff", "--task", "Other words");
  assert.deepEqual([again.id, again.reused], [first.id, true]);
  const codes: unknown[] = [];
  for (const text of ["No.", "Still no.", "Never."]) codes.push((await world.cli("reply", first.id, "F1", text)).code);
  assert.deepEqual(codes, [1, 1, 3]);
});

test("with no ceiling it is told to ask, and cannot set one", async (t) => {
  const world = await World.withChange(t);
  Object.assign(world.env, { CLAUDECODE: "1", CROSS_REVIEW_MAX_SESSION_COST_USD: undefined });
  for (const options of [[], ["--max-cost", "5"]])
    assert.ok((await world.cli("diff", ...options)).stderr.includes(ASK_THE_USER));
  assert.deepEqual(world.vendors.calls, []);
});
