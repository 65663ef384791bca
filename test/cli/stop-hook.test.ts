// The built command line, given what agents send to a stop hook. The reviewers' replies are scripted.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { inEmptyFolder } from "../../src/engine/peers/clis/program";
import { McpAgent, startListener, withoutKeys } from "../support/mcp";
import { cartSource, FILE, finding, notReady, ready, SOUND_LINE, vote, voting } from "../support/replies";
import { Repository } from "../support/repository";
import { gate, until, World } from "../support/world";

const MENDED_LINE = "for (let i = 0; i !== items.length; i++) {";

interface Answer {
  decision?: string;
  reason: string;
  systemMessage: string;
}

async function outputOf(world: World, input: object | string, ...args: string[]): Promise<string> {
  const text = typeof input === "string" ? input : JSON.stringify(input);
  const { code, stdout } = await world.spawnCli(["hook", "stop", ...args], text).exit;
  assert.equal(code, 0);
  return stdout;
}

async function stop(world: World, more: object = {}, ...args: string[]): Promise<Answer> {
  const input = { session_id: "s", cwd: world.repo.root, hook_event_name: "Stop", stop_hook_active: false, ...more };
  return JSON.parse(await outputOf(world, input, ...args));
}

function assertLetGo({ decision, systemMessage }: Answer, line: RegExp): void {
  assert.equal(decision, undefined);
  assert.match(systemMessage, line);
  assert.doesNotMatch(systemMessage, /\n|Do not retry/);
}

test("findings are handed back once, also by two hooks at once, and the fix is approved", async (t) => {
  const world = await World.withChange(t);
  world.vendors.scripts.all = notReady();
  const blocks = (await Promise.all([stop(world), stop(world)])).filter(({ decision }) => decision === "block");
  assert.equal(blocks.length, 1);
  assert.match(blocks[0]?.reason ?? "", /"title": "Loop reads past the end"[\s\S]*"line": 3/);
  const { author, byAgent } = world.engine.report(world.engine.recent(1)[0]?.id ?? "");
  assert.deepEqual([author, byAgent, world.engine.recent(5).length], ["claude", true, 1]);

  const paid = world.vendors.calls.length;
  assertLetGo(await stop(world, { session_id: "another" }), /not approved\. Changes requested/);
  assert.equal(world.vendors.calls.length, paid);

  world.repo.write({ [FILE]: cartSource(MENDED_LINE) });
  world.vendors.scripts.all = ready(MENDED_LINE, FILE, { votes: [vote("F1", "fixed", MENDED_LINE)] });
  assertLetGo(await stop(world, { stop_hook_active: true }), /^Cross Review: approved/);
  world.repo.write({ [FILE]: cartSource(SOUND_LINE) });
  assertLetGo(await stop(world), /nothing to review/);
});

test("three rounds of fixes end it, and the user's next request starts anew", async (t) => {
  const world = await World.withChange(t);
  world.vendors.scripts.all = ({ prompt }) =>
    /^F1 /m.test(prompt) ? voting("NOT_READY", vote("F1", "uphold")) : notReady();
  const afterEdit = (nth: number, stop_hook_active: boolean): Promise<Answer> => {
    world.repo.write({ "notes.txt": `Attempt ${nth}.\n` });
    return stop(world, { stop_hook_active });
  };
  for (const nth of [1, 2, 3]) assert.equal((await afterEdit(nth, nth > 1)).decision, "block");
  assertLetGo(await afterEdit(4, true), /not approved\. After 3 rounds of fixes/);
  const paid = world.vendors.calls.length;
  assertLetGo(await afterEdit(5, true), /not approved.*unreviewed/);
  assert.equal(world.vendors.calls.length, paid);
  assert.match((await afterEdit(6, false)).systemMessage, /round 1 of 3/);
});

test("an open editor's keys serve it, and a rebuttal clears the next stop", async (t) => {
  const world = await World.withChange(t);
  await startListener(t, world);
  for (const name of Object.keys(world.env)) if (!(name in withoutKeys(world))) delete world.env[name];
  world.vendors.scripts.all = notReady();
  const { reason } = await stop(world);
  const rebuttal = JSON.parse(/tool answer with (\{.*\}),/.exec(reason)?.[1] ?? "");
  world.vendors.scripts.all = ready(undefined, FILE, { votes: [vote("F1", "reject")] });
  await (await McpAgent.onStdio(t, world, { name: "claude-code" })).call("answer", rebuttal);
  const paid = world.vendors.calls.length;
  assertLetGo(await stop(world, { stop_hook_active: true }), /^Cross Review: approved/);
  assert.equal(world.vendors.calls.length, paid);
});

test("a review outlives a hook that is out of time or killed, and the next stop hands it back", async (t) => {
  const world = await World.withChange(t);
  const { opened, open } = gate();
  world.vendors.scripts.all = { ...notReady(), pause: opened };
  const { child, exit } = world.spawnCli(["hook", "stop"], "{}");
  await until(() => world.vendors.calls.length === 2);
  child.kill("SIGKILL");
  await exit;
  assertLetGo(await stop(world, {}, "--wait", "0"), /not approved.*goes on/);
  open();
  await until(() => world.engine.recent(1)[0]?.state === "finished");
  assert.equal((await stop(world)).decision, "block");
  assert.equal(world.vendors.calls.length, 2);
});

test("it keeps to half of the day's ceiling, and leaves the rest to the user", async (t) => {
  const world = await World.withChange(t);
  world.vendors.scripts.all = ready();
  world.env.CROSS_REVIEW_MAX_DAILY_COST_USD = String((await world.plan()).leastCeilingUsd * 1.5);
  assertLetGo(await stop(world), /not approved.*half of the day's ceiling/);
  assert.equal(world.vendors.calls.length, 0);
  assert.equal((await world.resume(world.engine.recent(1)[0]?.id ?? "")).verdict, "approved");
  assertLetGo(await stop(world), /^Cross Review: approved/);
});

test("a low ceiling is named, and work that the agent has had approved is not paid for again", async (t) => {
  const world = await World.withChange(t, ["codex", "gemini"]);
  world.vendors.scripts.all = ready();
  assertLetGo(await stop(world, {}, "--max-cost", "0.001"), /not approved.*more than its ceiling/);
  world.repo.write({ "notes.txt": "More.\n" });
  assert.equal(
    (await world.review({ byAgent: true, author: "claude", task: "Add the items up." })).verdict,
    "approved",
  );
  const paid = world.vendors.calls.length;
  assertLetGo(await stop(world), /^Cross Review: approved/);
  assert.equal(world.vendors.calls.length, paid);
});

test("commits do not escape it behind a branch that is stacked on them", async (t) => {
  const world = await World.withChange(t);
  world.repo.git("checkout", "-qb", "work");
  world.repo.git("commit", "-qam", "Rework the loop");
  world.repo.git("checkout", "-qb", "on-top", "--track", "work");
  world.vendors.scripts.all = notReady();
  assert.equal((await stop(world)).decision, "block");
  assertLetGo(await stop(world), /not approved\. Changes requested/);
  assert.equal(world.vendors.calls.length, 2);
});

test("a reviewer that fails lets the agent stop, and is not called again for the same code", async (t) => {
  const world = await World.withChange(t);
  world.vendors.scripts = { all: ready(), codex: { status: 500 } };
  assertLetGo(await stop(world), /not approved\. Undecided/);
  const made = world.vendors.calls.length;
  assertLetGo(await stop(world), /not approved\. Undecided/);
  assert.equal(world.vendors.calls.length, made);
});

test("every fault lets the agent stop, with its cause, and sends nothing", async (t) => {
  const world = await World.withChange(t);
  const faults: [input: object | string, cause: RegExp, ...args: string[]][] = [
    ["", /not the JSON object/],
    [{ cwd: 7 }, /"cwd" of the wrong type/],
    [{ hook_event_name: "PreToolUse" }, /run for "PreToolUse"/],
    [{ cwd: join(world.folder, "gone") }, /gone/],
    [{ permission_mode: "plan" }, /only planning/],
    [{}, /--wait is "soon"/, "--wait", "soon"],
    [{}, /Unknown option/, "--no-such"],
  ];
  for (const [input, cause, ...args] of faults)
    assertLetGo(JSON.parse(await outputOf(world, input, ...args)), new RegExp(`not approved.*${cause.source}`));
  delete world.env.CROSS_REVIEW_MAX_SESSION_COST_USD;
  assertLetGo(await stop(world), /not approved\. No cost ceiling is set/);
  world.env.CROSS_REVIEW_DATA_DIR = join(world.folder, "a file");
  writeFileSync(world.env.CROSS_REVIEW_DATA_DIR, "");
  assertLetGo(await stop(world), /not approved/);
  assert.deepEqual(world.vendors.calls, []);
});

test("a stop of one of our own reviewers starts no review", async (t) => {
  const world = await World.withChange(t);
  await inEmptyFolder({}, async (cwd) => {
    const around = Repository.create(join(cwd, ".."));
    around.commit({ [FILE]: cartSource(SOUND_LINE) });
    around.write({ [FILE]: cartSource(MENDED_LINE) });
    assertLetGo(await stop(world, { cwd }), /nothing to review/);
  });
  assert.deepEqual(world.vendors.calls, []);
});

test("Cursor and VS Code get their own forms, and long findings fit", async (t) => {
  const world = await World.withChange(t);
  const long = cartSource("for (let i = 0; i <= items.length; i++) {")
    .split("\n")
    .slice(0, 4)
    .map((quote, index) => finding({ quote, title: `Fault ${index}`, detail: "\u001b[2J".repeat(300) }));
  world.vendors.scripts.all = notReady(...long);
  const cursor = { hook_event_name: "stop", workspace_roots: [world.folder, world.repo.root], model: "gpt-5.5" };
  assert.deepEqual(JSON.parse(await outputOf(world, { ...cursor, status: "aborted" })), {});
  const { followup_message } = JSON.parse(await outputOf(world, `\uFEFF${JSON.stringify(cursor)}\r\n`));
  assert.match(followup_message, /Fault 2/);
  assert.ok(followup_message.length < 10_000 && !followup_message.includes("\u001b"));
  assert.equal(world.engine.report(world.engine.recent(1)[0]?.id ?? "").author, "codex");

  world.repo.write({ "notes.txt": "More.\n" });
  const answer = JSON.parse(await outputOf(world, { hook_event_name: "Stop", timestamp: "2026-01-01T00:00:00Z" }));
  assert.equal(answer.hookSpecificOutput.decision, "block");
});
