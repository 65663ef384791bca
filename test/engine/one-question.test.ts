import assert from "node:assert/strict";
import { test } from "node:test";
import type { AnyRequest } from "../../src/engine";
import { actions, refine, refineRequest, votes, worldWithText } from "../support/drafts";
import { AS_OUTSIDER, McpAgent } from "../support/mcp";
import { notReady, ready } from "../support/replies";
import { SOUND_SPEC, specRequest, worldWithSpec } from "../support/specs";
import { findingsIn, gate, until, World } from "../support/world";

/** Both are prepared before either starts, as on a double click. */
async function idsOfTwo({ engine }: World, request: AnyRequest): Promise<number> {
  const prepared = [await engine.prepare(request), await engine.prepare(request)];
  const reports = await Promise.all(prepared.map(async (one) => (await one.start()).done));
  assert.deepEqual(
    reports.map(({ state, reused }) => [state, reused]),
    [
      ["finished", false],
      ["finished", true],
    ],
  );
  return new Set(reports.map(({ id }) => id)).size;
}

test("a double click is one review: of a change, afresh, as an opinion, of a spec and of a text", async (t) => {
  const world = await World.withChange(t);
  world.vendors.scripts.all = ready();
  for (const more of [{}, { fresh: true }, { protocol: "opinion" as const }])
    assert.equal(await idsOfTwo(world, { folder: world.repo.root, target: { kind: "current" }, ...more }), 1);
  assert.equal(world.vendors.calls.length, 5);
  const [spec, text] = [await worldWithSpec(t, SOUND_SPEC), await worldWithText(t)];
  assert.deepEqual([await idsOfTwo(spec, specRequest(spec)), await idsOfTwo(text, refineRequest(text))], [1, 1]);
});

test("processes and an agent's calls that ask at once share one review, whatever the agent's words", async (t) => {
  const world = await World.withChange(t);
  const slow = gate();
  world.vendors.scripts = { codex: ready(), claude: [{ ...notReady(), pause: slow.opened }, ready()] };
  const agent = await McpAgent.onStdio(t, world, {});
  const commands = [1, 2, 3].map(() => world.cli("diff", "--format", "json"));
  await until(() => world.vendors.calls.length > 0);
  const calls = Array.from({ length: 10 }, (_, task) =>
    agent.call("review_diff", { ...AS_OUTSIDER, task: `Task ${task}` }),
  );
  slow.open();
  const results = [
    ...(await Promise.all(commands)).map(({ stdout }) => JSON.parse(stdout)),
    ...(await Promise.all(calls)),
  ];
  assert.deepEqual(
    [...new Set(results.map(({ id, verdict }) => `${id} ${verdict}`))],
    [`${results[0].id} changes_requested`],
  );
  assert.equal(world.engine.recent(99).length, 1);
});

test("ten calls of an agent that are all prepared before any starts are one review", async (t) => {
  const world = await World.withChange(t);
  world.vendors.scripts = { codex: ready(), claude: [notReady(), ready()] };
  const request = { folder: world.repo.root, target: { kind: "current" } } as const;
  const prepared = await Promise.all(
    Array.from({ length: 10 }, (_, task) => world.agentsEngine.prepare({ ...request, task: `Task ${task}` })),
  );
  const reports = await Promise.all(prepared.map(async (one) => (await one.start()).done));
  assert.deepEqual(
    [...new Set(reports.map(({ verdict }) => verdict)), world.engine.recent(99).length],
    ["changes_requested", 1],
  );
});

test("a review is not approved past an objection that another question has raised meanwhile", async (t) => {
  const world = await World.withChange(t);
  const slow = gate();
  world.vendors.scripts = { codex: ready(), claude: [{ ...ready(), pause: slow.opened }, notReady(), ready()] };
  const { done } = await world.start();
  await until(() => world.vendors.calls.length === 2);
  const other = await world.review({ focus: "loops" });
  slow.open();
  const report = await done;
  assert.deepEqual(
    [report.verdict, report.reasons, actions(report)],
    ["undecided", [`Review ${other.id} has objected to the same code meanwhile.`], ["review_again"]],
  );
  assert.equal((await world.resume(report.id)).verdict, "undecided");
  assert.deepEqual(findingsIn(await world.review()), ["F1 open claude"]);
});

test("refining a text again does not shake off an objection to words that are still in it", async (t) => {
  let isFirst = true;
  const world = await worldWithText(t, (turn) =>
    turn.writes ? { status: 500 } : !isFirst && votes({ ...turn, findings: [] }),
  );
  assert.equal((await refine(world)).verdict, "changes_requested");
  isFirst = false;
  const again = await refine(world);
  assert.deepEqual([again.verdict, findingsIn(again)], ["changes_requested", ["F1 open claude"]]);
});
