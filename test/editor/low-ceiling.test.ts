import assert from "node:assert/strict";
import { test } from "node:test";
import { PEERS } from "../../src/engine";
import { Editor } from "../support/editor";
import { readyForAnything } from "../support/replies";
import { numberedLines } from "../support/repository";
import { until, World } from "../support/world";

const REVIEW = "Cross Review: Cross-review current diff";

test("a user with little money, and a key that lacks its model, gets a verdict", async (t) => {
  const world = await World.withChange(t, ["claude", "deepseek"]);
  const { engine, vendors } = world;
  world.env.CROSS_REVIEW_MAX_SESSION_COST_USD = undefined;
  vendors.scripts.all = readyForAnything;
  vendors.scripts.deepseek = (call) =>
    call.model === PEERS.deepseek.defaultModel ? { status: 404 } : readyForAnything(call);
  vendors.lookUpAnswers.deepseek = { status: 200, body: { data: [{ id: "deepseek-flash" }] } };
  const editor = await Editor.start(t, { folder: world.repo.root, env: world.env });

  await editor.step(t, "a ceiling that cannot start is not saved, but with a panel that fits", async () => {
    await editor.command(REVIEW);
    await editor.answer(/one review may cost/, "0.001");
    await editor.dialog(/cannot start this review/, "Give another amount");
    assert.equal(engine.budget().reviewCeilingUsd, null);
    await editor.answer(/one review may cost/, "0.19");
    await editor.page.getByText(/With deepseek-v4-pro and claude-.* it fits/).waitFor();
    await editor.screenshot("panel-that-fits");
    await editor.dialog(/it fits/, "Save this panel");
    await until(() => vendors.calls.length === 2);
    assert.equal(engine.budget().reviewCeilingUsd, 0.19);
  });

  await editor.step(t, "one click takes the model that the key has, and resumes", async () => {
    await editor.notification(/It has deepseek-flash, at \$0\.\d\d in/).waitFor();
    await editor.page.getByRole("button", { name: "Use deepseek-flash" }).click();
    await editor.headline(/^Approved/);
  });

  await editor.step(t, "a larger change gets a cheaper panel, once", async () => {
    const panel = await engine.panel();
    world.repo.write({ "large.ts": numberedLines(1500).join("\n") });
    await editor.command(REVIEW);
    await editor.dialog(/it fits/, "Use this panel once");
    await until(
      async () => (await engine.list({ limit: 5 })).filter(({ verdict }) => verdict === "approved").length === 2,
    );
    assert.deepEqual([await engine.panel(), engine.budget().reviewCeilingUsd], [panel, 0.19]);
  });
});
