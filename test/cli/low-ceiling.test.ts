import assert from "node:assert/strict";
import { test } from "node:test";
import { ready } from "../support/replies";
import { World } from "../support/world";

test("a script whose ceiling is too low is told the panel that fits, and an agent is not", async (t) => {
  const world = await World.withChange(t);
  world.vendors.scripts.all = ready();
  world.env.CROSS_REVIEW_MAX_SESSION_COST_USD = "0.15";
  const stopped = await world.cli("diff");
  assert.deepEqual([stopped.code, world.vendors.calls], [2, []]);
  assert.match(
    stopped.stderr,
    /A ceiling of \$0\.15 cannot start this review\. Its worst case takes \$0\.2\d.* it fits/,
  );

  world.env.CURSOR_AGENT = "1";
  assert.doesNotMatch((await world.cli("diff")).stderr, /--peers/);
  world.env.CURSOR_AGENT = undefined;
  const [, peers = ""] = /pass --peers (\S+)/.exec(stopped.stderr) ?? [];
  assert.equal((await world.cli("diff", "--peers", peers)).code, 0);
});
