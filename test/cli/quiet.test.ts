import assert from "node:assert/strict";
import { test } from "node:test";
import { PEER_IDS } from "../../src/engine";
import { findsDefectIn, writeLargeChange } from "../support/large-change";
import { gate, until, World } from "../support/world";

test("a dozen calls in flight bring no warning from Node", async (t) => {
  const world = await World.empty(t, PEER_IDS);
  const [script, held] = [findsDefectIn(writeLargeChange(world.repo, 400_000, 20)), gate()];
  world.vendors.scripts.all = (request) => ({ ...script(request), pause: held.opened });
  const exit = world.cli("diff");
  await until(() => world.vendors.calls.length >= 12);
  held.open();
  const { code, stderr } = await exit;
  assert.deepEqual([code, /Warning/.test(stderr)], [1, false]);
});
