import assert from "node:assert/strict";
import { test } from "node:test";
import { AS_OUTSIDER, McpAgent } from "../support/mcp";
import { notReady } from "../support/replies";
import { World } from "../support/world";

test("an argument past its limit is refused in few words, before any call", async (t) => {
  const world = await World.withChange(t);
  world.vendors.scripts.all = notReady();
  const agent = await McpAgent.onStdio(t, world);
  const { id } = await agent.call("review_diff", AS_OUTSIDER);
  const paid = world.vendors.calls.length;
  const long = "word ".repeat(100_000);
  const calls: [string, object][] = [
    ...["task", "focus", "repo", "base", "commit", "spec", "model"].map((name): [string, object] => [
      "review_diff",
      { ...AS_OUTSIDER, [name]: long },
    ]),
    ["review_diff", { ...AS_OUTSIDER, paths: [long] }],
    ["review_diff", { ...AS_OUTSIDER, paths: Array.from({ length: 500_000 }, () => "a/b.ts") }],
    ["review_spec", { ...AS_OUTSIDER, file: long }],
    ["get_review", { id: long }],
    ["answer", { id, rebuttals: [{ finding: "F1", text: long }] }],
    ["answer", { id, evidence: long }],
  ];
  for (const [tool, args] of calls) {
    const what = `${tool} ${Object.keys(args)}`;
    const refusal = await agent.call(tool, { ...args }).then(() => "none", String);
    assert.match(refusal.slice(0, 300), /over the limit of/, what);
    assert.ok(refusal.length < 300, what);
  }
  assert.equal(world.vendors.calls.length, paid);
});
