import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Editor } from "../support/editor";
import { until, World } from "../support/world";

test("an endpoint of the editor's settings has no other home", async (t) => {
  const world = await World.withChange(t);
  const endpoint = {
    name: "house",
    base_url: world.env.CROSS_REVIEW_OPENAI_BASE_URL,
    model: "house-7b",
    context_tokens: 32_000,
  };
  const editor = await Editor.start(t, {
    folder: world.repo.root,
    env: world.env,
    settings: { "crossReview.endpoints": [endpoint] },
  });
  const [settings, config] = [join(editor.profile, "data/User/settings.json"), join(world.dataDir, "config.json")];
  const saved = () => JSON.parse(readFileSync(settings, "utf8"));

  await editor.step(t, "a typed price is saved with it, and takes effect", async () => {
    await editor.activityIcon.click();
    await editor.row(/house.*no known price/).waitFor();
    await editor.command("Cross Review: Choose reviewers");
    await editor.pick("Pick the models…");
    await editor.quickInput.getByRole("button", { name: "OK" }).click();
    await editor.answer(/input tokens of house-7b/, "1");
    await editor.answer(/output tokens of house-7b/, "2");
    await editor.row(/house.*no known price/).waitFor({ state: "detached" });
    await editor.row(/house/).waitFor();
    await editor.screenshot("endpoint-priced");
    assert.deepEqual(saved()["crossReview.endpoints"], [{ ...endpoint, input_per_million: 1, output_per_million: 2 }]);
    assert.doesNotMatch(existsSync(config) ? readFileSync(config, "utf8") : "", /house/);
  });

  async function saveEndpoints(endpoints: object[]): Promise<void> {
    const { page } = editor;
    const text = JSON.stringify({ ...saved(), "crossReview.endpoints": endpoints });
    await page.evaluate((json) => navigator.clipboard.writeText(json), text);
    await editor.command("Preferences: Open User Settings (JSON)");
    await page.locator(".view-line", { hasText: "workbench.startupEditor" }).click();
    for (const key of ["a", "v"]) await page.keyboard.press(`Control+${key}`);
    await until(async () => {
      await page.keyboard.press("Control+s");
      return readFileSync(settings, "utf8") === text;
    });
  }

  await editor.step(t, "one that is added there later is offered a seat, and a wrong name gets the rule", async () => {
    const [house] = saved()["crossReview.endpoints"];
    await saveEndpoints([house, { ...house, name: "annex" }, { ...house, name: "My Ollama" }]);
    await editor.row(/with no space/).waitFor();
    await editor.screenshot("endpoint-added");
    await editor
      .notification(/annex.*is not on your panel/)
      .getByRole("button", { name: "Seat it" })
      .dispatchEvent("click");
    await until(() => /"house",\s*"annex"/.test(readFileSync(settings, "utf8")));
    // The settings are open in a dialog.
    await editor.page
      .locator(".monaco-modal-editor-block")
      .getByRole("button", { name: /^Close/ })
      .first()
      .click();
    await editor.screenshot("endpoint-seated");
    await editor.command("Cross Review: Manage API keys");
    await editor.pick("Done");
  });

  await editor.step(t, "removing them there takes them off the panel, with a notice", async () => {
    await saveEndpoints([]);
    await editor.notification(/house and annex are off the panel/).waitFor();
    await editor.row(/house/).first().waitFor({ state: "detached" });
    await editor.row(/claude/).waitFor();
    await editor.screenshot("endpoint-removed");
    assert.deepEqual(saved()["crossReview.peers"], ["codex", "claude"]);
  });
});
