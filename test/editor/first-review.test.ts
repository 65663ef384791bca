// Fresh profiles, from the command to a verdict. The clouds are on loopback, and all replies are scripted.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type TestContext, test } from "node:test";
import { AZURE_DEPLOYMENT, CLOUD_KEY, Clouds } from "../support/clouds";
import { Editor } from "../support/editor";
import { notReady, ready } from "../support/replies";
import { numberedLines } from "../support/repository";
import { World } from "../support/world";

const REVIEW = "Cross Review: Cross-review current diff";

async function freshProfile(t: TestContext): Promise<{ world: World; clouds: Clouds; editor: Editor }> {
  const [world, clouds] = await Promise.all([World.withChange(t, []), Clouds.start()]);
  t.after(() => clouds.close());
  Object.assign(world.env, clouds.openRouterEnv(), { CROSS_REVIEW_MAX_SESSION_COST_USD: undefined });
  return { world, clouds, editor: await Editor.start(t, { folder: world.repo.root, env: world.env }) };
}

/** Answers the question of "Add a reviewer…" that is asked in these words. With no text, it takes the proposal. */
async function answer(editor: Editor, question: RegExp, text?: string): Promise<void> {
  await editor.quickInput.locator(".quick-input-message", { hasText: question }).waitFor();
  const input = editor.quickInput.locator(".quick-input-box input");
  if (text !== undefined) await input.fill(text);
  await input.press("Enter");
}

function assertKeyIsNotOnDisk(world: World, editor: Editor): void {
  const settings = readFileSync(join(editor.profile, "data/User/settings.json"), "utf8");
  assert.doesNotMatch(settings + world.storedBytes(), /loopback-credential/);
}

test("one OpenRouter key and $1", async (t) => {
  const { world, clouds, editor } = await freshProfile(t);
  world.repo.write({ "src/long.ts": numberedLines(300).join("\n") });
  clouds.script = ready();

  await editor.step(t, "three vendors approve a change of 300 lines", async () => {
    await editor.command(REVIEW);
    await editor.quickInput.getByText(/three vendors on one key/).waitFor();
    await editor.screenshot("openrouter-1-keys");
    await editor.pick("OpenRouter");
    await answer(editor, /OpenRouter API key/, CLOUD_KEY);
    await editor.quickInput.getByText("Continue to the review").waitFor();
    await editor.screenshot("openrouter-2-seated");
    await editor.pick("Continue to the review");
    await editor.quickInput.getByText(/Your code will go to OpenRouter \([\d.:]+\)\. A round/).waitFor();
    await editor.screenshot("openrouter-3-ceiling");
    await editor.answer(/one review may cost/, "1");
    await editor.headline(/^Approved/);
    await editor.screenshot("openrouter-4-verdict");
    const makers = clouds.calls.map(({ body }) => String(body.model).split("/")[0]);
    assert.deepEqual(makers.sort(), ["anthropic", "google", "openai"]);
    assert.equal(world.engine.budget().reviewCeilingUsd, 1);
  });

  await editor.step(t, "Choose reviewers has that panel, and every model of the list", async () => {
    await editor.activityIcon.click();
    await editor.command("Cross Review: Choose reviewers");
    await editor.quickInput.getByText("OpenRouter panel").waitFor();
    await editor.screenshot("openrouter-5-choose");
    await editor.pick("Pick the models…");
    await editor.quickInput.getByText("deepseek/deepseek-v4-pro").waitFor();
    await editor.screenshot("openrouter-6-models");
    await editor.page.keyboard.press("Escape");
  });

  await editor.step(t, "removing the key takes its reviewers off the panel", async () => {
    await editor.command("Cross Review: Manage API keys");
    await editor.pick("OpenRouter");
    await editor.pick("Remove the key");
    await editor.notification(/are off the panel/).waitFor();
    await editor.row(/^gpt.*not on the panel/).waitFor();
  });
  assertKeyIsNotOnDisk(world, editor);
});

test("an Azure deployment, added by Add a reviewer…", async (t) => {
  const { world, clouds, editor } = await freshProfile(t);
  const { vendors } = world;
  clouds.script = notReady();

  await editor.step(t, "Escape from Choose reviewers ticks no step of the walkthrough", async () => {
    await editor.command("Cross Review: Choose reviewers");
    await editor.quickInput.getByText("Add a reviewer…").waitFor();
    await editor.page.keyboard.press("Escape");
    await editor.command("Cross Review: Get started");
    await editor.page.locator(".gettingStartedSlideDetails").getByText("Work through the findings").waitFor();
    assert.equal(await editor.page.locator(".getting-started-step .complete").count(), 0);
  });

  await editor.step(t, "a wrong key and a wrong name are mended, and nothing typed is lost", async () => {
    await editor.command("Cross Review: Add a reviewer…");
    await editor.quickInput.getByText("Azure OpenAI").waitFor();
    await editor.screenshot("azure-1-routes");
    await editor.pick("Azure OpenAI");
    await answer(editor, /resource's name/, clouds.url("azure"));
    await answer(editor, /deployment's name/, AZURE_DEPLOYMENT);
    await editor.quickInput.getByText(/deployed there/).waitFor();
    await editor.screenshot("azure-2-question");
    await editor.quickInput.getByRole("button", { name: /^Back/ }).click();
    await answer(editor, /deployment's name/);
    await answer(editor, /deployed there/, "gpt-6.2-sol");
    await editor.pick("A key, kept in the editor's secret storage");
    await answer(editor, /Its key/, "a-mistyped-key");
    await answer(editor, /A name for this reviewer/, "My Azure");
    await editor.quickInput.getByText(/with no space/).waitFor();
    await editor.screenshot("azure-3-name");
    await answer(editor, /It must be/, "team");
    await editor.page.locator(".monaco-dialog-box").waitFor();
    await editor.screenshot("azure-4-refused");
    await editor.dialog(/refused for its key/, "Change the answer");
    await answer(editor, /Its key/, CLOUD_KEY);
    await answer(editor, /A name for this reviewer/);
    await editor.notification(/team is saved/).waitFor();
    await editor.page.locator(".getting-started-step .complete").waitFor();
    await editor.screenshot("azure-5-saved");
  });

  await editor.step(t, "it reviews under $1", async () => {
    await editor.command("View: Close All Editors");
    await editor.command(REVIEW);
    await editor.quickInput.getByText(/Your code will go to/).waitFor();
    await editor.screenshot("azure-6-ceiling");
    await editor.answer(/one review may cost/, "1");
    await editor.headline(/^Changes requested/);
    await editor.screenshot("azure-7-verdict");
    assert.deepEqual([...new Set(clouds.calls.map(({ body }) => body.model))], [AZURE_DEPLOYMENT]);
  });

  await editor.step(t, "a key that comes after the panel was chosen is offered a seat", async () => {
    await editor.clearNotifications();
    await editor.command("Cross Review: Choose reviewers");
    await editor.pick("Thorough panel");
    await editor.command("Cross Review: Manage API keys");
    for (const [vendor, button] of [
      ["Anthropic", "Seat it"],
      ["Google", "Not now"],
    ] as const) {
      await editor.pick(vendor);
      await editor.answer(new RegExp(`${vendor} API key`), `key-of-${vendor}`);
      await editor.page.locator(".monaco-dialog-box").waitFor();
      await editor.screenshot("seat-offer");
      await editor.dialog(/on your panel\?/, button);
    }
    await editor.pick("Done");
    await editor.activityIcon.click();
    await editor.row(/^gemini.*not on the panel/).waitFor();
    assert.deepEqual(
      (await world.engine.panel()).map(({ peer }) => peer),
      ["team", "claude"],
    );
  });

  await editor.step(t, "a check's result is the view's state, and its button mends it", async () => {
    vendors.lookUpAnswers.claude = { status: 401 };
    await editor.command("Cross Review: Check reviewers");
    await editor.notification(/claude was refused for its key/).waitFor();
    await editor.row(/^claude.*refused for its key/).waitFor();
    await editor.markdownPreview.getByText(/It was refused for its key/).waitFor();
    await editor.screenshot("check-refused");
    vendors.lookUpAnswers = {};
    await editor.row(/Enter a key/).click();
    await editor.answer(/Anthropic API key/, "a-better-key");
    await editor.row(/Enter a key/).waitFor({ state: "detached" });
    await editor
      .notification(/gemini is not on the panel/)
      .getByRole("button", { name: "Seat it" })
      .click();
    await editor.notification(/3 reviewers passed the check/).waitFor();
    await editor.row(/not on the panel/).waitFor({ state: "detached" });
    await editor.markdownPreview.getByRole("row", { name: /claude.*ok/ }).waitFor();
    await editor.screenshot("check-mended");
  });
  assertKeyIsNotOnDisk(world, editor);
});
