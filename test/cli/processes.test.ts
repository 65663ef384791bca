import assert from "node:assert/strict";
import { test } from "node:test";
import type { Report } from "../../src/engine";
import { ready } from "../support/replies";
import { statuses, until, World } from "../support/world";

/** Starts a review in a process of its own, and waits until codex has answered while claude hangs. */
async function halfDone(world: World): Promise<{ id: string } & ReturnType<World["spawnCli"]>> {
  world.vendors.scripts = { codex: ready(), claude: [{ ...ready(), breakOff: "hang" }, ready()] };
  const running = world.spawnCli(["diff", "--format", "json"]);
  await until(() => world.vendors.calls.length === 2);
  const id = (await world.engine.list({ limit: 1 }))[0]?.id as string;
  await until(() => statuses(world.engine.report(id)).codex === "READY");
  return { id, ...running };
}

test("a killed review is undecided, stays charged, and resumes at once without paying twice", async (t) => {
  const world = await World.withChange(t);
  const { id, child, exit } = await halfDone(world);
  assert.match((await world.cli("resume", id)).stderr, /still running/);
  child.kill("SIGKILL");
  await exit;

  const dead = world.engine.report(id);
  assert.deepEqual(
    [dead.state, dead.verdict, dead.costEstimated, dead.costUsd > 0.64],
    ["interrupted", "undecided", true, true],
  );
  assert.deepEqual(
    [world.engine.budget().spentTodayUsd, (await world.engine.list({ limit: 1 }))[0]?.costUsd],
    [dead.costUsd, dead.costUsd],
  );
  const resumed = await world.cli("resume", id, "--format", "json");
  const report: Report = JSON.parse(resumed.stdout);
  assert.deepEqual(
    [resumed.code, world.vendors.callsOf("codex").length, world.vendors.callsOf("claude").length],
    [0, 1, 2],
  );
  assert.equal(world.engine.budget().spentTodayUsd, report.costUsd);
});

test("another process can cancel a review", async (t) => {
  const world = await World.withChange(t);
  const { id, exit } = await halfDone(world);
  assert.match((await world.cli("cancel", id)).stdout, /being cancelled/);
  const { code, stdout } = await exit;
  assert.deepEqual([code, JSON.parse(stdout).state, world.vendors.calls.length], [2, "cancelled", 2]);
});

test("Ctrl+C cancels, and still prints the result", { skip: process.platform === "win32" }, async (t) => {
  const world = await World.withChange(t);
  const { child, exit } = await halfDone(world);
  child.kill("SIGINT");
  const { code, stdout } = await exit;
  assert.deepEqual([code, statuses(JSON.parse(stdout))], [2, { codex: "READY", claude: "FAILED" }]);
});
