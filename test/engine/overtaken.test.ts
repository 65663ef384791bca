import assert from "node:assert/strict";
import { test } from "node:test";
import { COMMIT, onBranch } from "../support/on-branch";
import { finding, notReady, readyForAnything } from "../support/replies";
import { gate, until } from "../support/world";

const WORDS = "Some more words about the cart.";

test("an approval is stale once another review objects to its code, in the same change or a part of it", async (t) => {
  for (const [severity, edits] of [
    ["medium", {}],
    ["high", { "README.md": WORDS }],
  ] as const) {
    const world = await onBranch(t);
    world.repo.write(edits);
    const { id } = await world.review();
    assert.equal(await world.engine.isStale(id), false);
    world.vendors.scripts.codex = notReady(finding({ severity }));
    await world.review({ ...COMMIT, fresh: true });
    assert.deepEqual([(await world.engine.show(id)).stale, (await world.resume(id)).stale], [true, true]);
    assert.equal((await world.review()).verdict, "changes_requested");
  }
});

test("an approval outlasts other commits, but not a secret that they add and take out, nor a stricter policy", async (t) => {
  const world = await onBranch(t);
  const { repo, engine } = world;
  const { id } = await world.review();
  const staleAfterReverted = (text: string): Promise<boolean> => {
    repo.commit({ "app/c.py": text });
    repo.git("revert", "--no-edit", "HEAD");
    return engine.isStale(id);
  };
  assert.equal(await staleAfterReverted("count = 1\n"), false);
  assert.equal(await staleAfterReverted(`API_TOKEN = "${["Xk9mQ2vLp7", "Rt4Wz8Bn3c"].join("")}"\n`), true);
  repo.git("reset", "--hard", "HEAD~2");
  const staleUnder = (policy: object): Promise<boolean> => {
    repo.git("switch", "main");
    repo.commit({ ".cross-review.json": JSON.stringify(policy) });
    repo.git("switch", "feature");
    return engine.isStale(id);
  };
  assert.deepEqual(
    [await staleUnder({ maxCostUsd: 9 }), await staleUnder({ requiredPeers: ["gemini"] })],
    [false, true],
  );
});

test("a review is not approved past an objection to its code that another snapshot got meanwhile", async (t) => {
  const world = await onBranch(t);
  const [first, second] = [gate(), gate()];
  world.vendors.scripts.all = async (call) => {
    const isSecond = call.prompt.includes(WORDS);
    await (isSecond ? second : first).opened;
    return isSecond ? readyForAnything(call) : notReady();
  };
  const ofCommit = await world.start(COMMIT);
  world.repo.write({ "README.md": WORDS });
  const ofBranch = await world.start();
  await until(() => world.vendors.calls.length === 4);
  first.open();
  await ofCommit.done;
  second.open();
  const { verdict, reasons } = await ofBranch.done;
  assert.deepEqual(
    [verdict, reasons],
    ["undecided", [`Review ${ofCommit.id} has objected to the same code meanwhile.`]],
  );
});
