import assert from "node:assert/strict";
import { test } from "node:test";
import { needsPerson } from "../../src/engine";
import { actions } from "../support/drafts";
import { McpAgent } from "../support/mcp";
import { notReady, ready } from "../support/replies";
import { World } from "../support/world";

test("raising one review's ceiling leaves the day's as it is", async (t) => {
  const world = await World.withChange(t);
  world.env.CROSS_REVIEW_MAX_SESSION_COST_USD = "0.02";
  world.vendors.scripts.all = ready();
  const { id, raise } = await world.review();
  const resumed = await world.resume(id, { maxCostUsd: 50 });
  assert.deepEqual(
    [raise?.ceiling, resumed.raise?.ceiling, world.engine.budget().dayCeilingUsd, world.vendors.calls],
    ["review", "day", 0.1, []],
  );
});

test("a resumed review keeps a ceiling that was raised for it, until the user saves a lower one", async (t) => {
  const world = await World.withChange(t);
  world.env.CROSS_REVIEW_MAX_SESSION_COST_USD = "10";
  world.vendors.scripts.all = { status: 401 };
  const { id } = await world.review({ maxCostUsd: 20 });
  const ceilings: unknown[] = [];
  for (const saved of ["10", "12", "4", "30"]) {
    world.env.CROSS_REVIEW_MAX_SESSION_COST_USD = saved;
    ceilings.push((await world.resume(id)).ceilingUsd);
  }
  assert.deepEqual(ceilings, [20, 20, 4, 30]);
});

test("once the ceiling that stopped a review is higher, the review offers a plain resume", async (t) => {
  for (const name of ["CROSS_REVIEW_MAX_DAILY_COST_USD", "CROSS_REVIEW_MAX_SESSION_COST_USD"]) {
    const world = await World.withChange(t);
    world.env[name] = "0.05";
    const { id, raise } = await world.review();
    world.env[name] = "200";
    const report = world.engine.report(id);
    assert.deepEqual([raise?.unit, report.raise, actions(report)], ["money", null, ["resume"]]);
  }
});

test("a ceiling that stops a review with findings open calls for the user", async (t) => {
  const world = await World.withChange(t);
  world.env.CROSS_REVIEW_MAX_SESSION_COST_USD = "1.2";
  world.vendors.scripts = {
    codex: { ...ready(), tokens: null },
    claude: { ...notReady(), tokens: { input: 100, output: 40_000 } },
  };
  const report = await world.review();
  assert.deepEqual([report.verdict, report.raise?.ceiling, needsPerson(report)], ["changes_requested", "review", true]);
});

test("processes in different time zones spend from one day", async (t) => {
  const world = await World.withChange(t);
  world.vendors.scripts.all = ready();
  const spent: number[] = [];
  // These two never have the same date.
  for (const zone of ["Pacific/Kiritimati", "Etc/GMT+12"]) {
    world.env.TZ = zone;
    await world.cli("diff", "--fresh");
    spent.push(JSON.parse((await world.cli("spend", "--format", "json")).stdout).budget.spentTodayUsd);
  }
  const [first = 0, second = 0] = spent;
  assert.ok(first > 0 && second > 1.9 * first, String(spent));
  assert.equal(world.engine.budget().spentTodayUsd, second);
});

test("--max-cost on a sessions server only lowers the ceiling of a review", async (t) => {
  const world = await World.empty(t);
  const ceilings = ["100", "2"].map((maxCostUsd) => world.engine.texts.settings({ maxCostUsd }).maxCostUsd);
  assert.deepEqual(ceilings, [50, 2]);
});

test("status tells an agent when the panel cannot approve, and the pair of Claude Code and Codex can", async (t) => {
  const world = await World.withChange(t);
  world.vendors.scripts.all = ready();
  const pair = await McpAgent.onStdio(t, world, { name: "claude-code" });
  assert.equal((await pair.call<{ cannotApprove?: string }>("status", {})).cannotApprove, undefined);
  const task = "A long task. ".repeat(1000);
  assert.equal((await pair.call("review_diff", { model: "claude", task })).verdict, "approved");
  const alone = await McpAgent.onStdio(t, world, { name: "claude-code", args: ["--peers", "codex"] });
  assert.match(
    (await alone.call<{ cannotApprove: string }>("status", {})).cannotApprove,
    /takes two vendors, and it has only OpenAI/,
  );
});
