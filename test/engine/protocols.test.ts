import assert from "node:assert/strict";
import { test } from "node:test";
import { type AnyRequest, renderReport } from "../../src/engine";
import { register } from "../../src/engine/protocols";
import { readEvents, toStored } from "../../src/engine/store/codec";
import { Store } from "../../src/engine/store/store";
import { World } from "../support/world";
import { POLL } from "./poll/poll";

register(POLL);

async function poll(world: World) {
  const request = { protocol: "poll", folder: world.folder, task: "Is it Friday?" } as unknown as AnyRequest;
  return (await (await world.engine.prepare(request)).start()).done;
}

test("a protocol that is only registered is priced, run, corrected, resumed, listed, printed and exported", async (t) => {
  const world = await World.empty(t);
  world.vendors.scripts = { codex: [{ reply: "Perhaps." }, { reply: '{"yes": true}' }], claude: { status: 401 } };
  const first = await poll(world);
  assert.deepEqual(
    [first.headline, first.peers.map(({ status }) => status)],
    ["Undecided: 1 for it", ["READY", "ABSENT"]],
  );
  assert.ok(first.costUsd > 0);

  world.vendors.scripts = { claude: { reply: '{"yes": true}' } };
  const resumed = await world.resume(first.id);
  assert.deepEqual(
    world.vendors.calls.map(({ peer }) => peer),
    ["codex", "codex", "claude", "claude"],
  );
  assert.match(renderReport(resumed, "text"), /^Approved: 2 for it/);
  assert.deepEqual(
    world.engine.recent(5).map(({ scope, verdict }) => [scope, verdict]),
    [["a poll", "approved"]],
  );

  const other = await World.withChange(t);
  const id = await other.engine.importReview(other.repo.root, Buffer.from(world.engine.exportReview(first.id)));
  assert.equal(other.engine.report(id).headline, "Approved: 2 for it");
});

test("a stored event with a field of the wrong type, or of another protocol, is refused when it is read", async (t) => {
  const world = await World.empty(t);
  world.vendors.scripts = { all: { reply: '{"yes": false}' } };
  const { id } = await poll(world);
  const store = new Store(world.dataDir);
  const stored = JSON.stringify(store.events(id).map(toStored));
  store.close();
  assert.equal(readEvents(JSON.parse(stored)).review.decision?.verdict, "changes_requested");
  for (const [sound, damaged] of [
    ['"yes":false', '"yes":"no"'],
    ['"verdict":"changes_requested"', '"verdict":"fine"'],
    ['"maxRounds":1', '"rounds":1'],
    ['"type":"poll_answered"', '"type":"review_closed"'],
  ] as const)
    assert.throws(
      () => readEvents(JSON.parse(stored.replace(sound, damaged))),
      /event is not as it should be/,
      damaged,
    );
});
