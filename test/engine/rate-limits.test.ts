import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { allowancesIn, timeUntilRoom } from "../../src/engine/peers/rate-limits";
import { Throttle } from "../../src/engine/runner/throttle";
import { asking, FILE, ready } from "../support/replies";
import { gate, World } from "../support/world";

const NOW = Date.UTC(2026, 11, 31);

test("each vendor's headers say what is left, and until when", (t) => {
  t.mock.timers.enable({ apis: ["Date"], now: NOW });
  const cases: [name: string, left: string, reset: string, read: unknown[]][] = [
    ["x-ratelimit-*-tokens", "900", "1m2.5s", [["tokens", 900, 62_500]]],
    ["x-ratelimit-*-project-tokens", "9", "12ms", [["tokens", 9, 12]]],
    ["x-ratelimit-*-requests", "0", "7", [["calls", 0, 7000]]],
    ["x-ratelimit-*-requests", "3", "", [["calls", 3, null]]],
    ["x-ratelimit-*-tokens", "-1", "0", []],
    ["x-ratelimit-*", "0", String(NOW + 4000), [["calls", 0, 4000]]],
    ["anthropic-ratelimit-input-tokens-*", "5000", "2026-12-31T00:00:09Z", [["tokens", 5000, 9000]]],
    ["anthropic-ratelimit-output-tokens-*", "0", "2026-12-31T00:00:01Z", [["calls", 0, 1000]]],
  ];
  for (const [name, left, reset, read] of cases) {
    const headers = new Headers({ [name.replace("*", "remaining")]: left, [name.replace("*", "reset")]: reset });
    const allowances = allowancesIn(headers).map(({ unit, left, renewsAt }) => [
      unit,
      left,
      renewsAt && renewsAt - NOW,
    ]);
    assert.deepEqual(allowances, read, name);
    const wait = timeUntilRoom({ attempted: true, error: null, response: { status: 429, headers } });
    assert.equal(wait, left === "0" ? allowances[0]?.[2] : null);
  }
});

test("calls share what is left, and go one by one where no time is named", async () => {
  const throttle = new Throttle(new AbortController().signal);
  throttle.note([{ unit: "tokens", left: 250, renewsAt: null }]);
  const { opened, open } = gate();
  let begun = 0;
  const call = async (): Promise<{ problem: null }> => {
    begun++;
    return opened.then(() => ({ problem: null }));
  };
  const calls = [1, 2, 3, 4].map(() => throttle.pass(call, () => 0, 100));
  await setImmediate();
  assert.equal(begun, 2);
  open();
  await Promise.all(calls);
  assert.equal(begun, 4);
});

test("a call waits for the tokens that it needs, and is not refused", async (t) => {
  const world = await World.withChange(t, ["claude"]);
  let renewsAt = 0;
  world.vendors.scripts.all = ({ nth }) => {
    if (nth > 0) return Date.now() < renewsAt ? { status: 400 } : ready();
    renewsAt = Date.now() + 700;
    const headers = {
      "anthropic-ratelimit-input-tokens-remaining": "10",
      "anthropic-ratelimit-input-tokens-reset": new Date(renewsAt).toISOString(),
    };
    return { ...asking(["search", FILE]), headers };
  };
  assert.deepEqual([(await world.review()).peers[0]?.status, world.vendors.calls.length], ["READY", 2]);
});
