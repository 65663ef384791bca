// A user with a subscription and no key. The models come from a test extension, and all replies are scripted.

import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertAll } from "../support/assert-all";
import { ChatModels, type ChatScript, PROVIDER } from "../support/chat-models";
import { Editor } from "../support/editor";
import { showTab } from "../support/panel";
import { CHANGED_LINE, notReady, ready } from "../support/replies";
import { until, World } from "../support/world";

const REVIEW = "Cross Review: Cross-review current diff";
const [GPT, CLAUDE] = ["gpt-5.5", "claude-opus-4.7"];
const OWN_CLAUDE = "anthropic/claude-opus-5-5";
const OFFERED: ChatScript = {
  "gpt-5-mini": ready(),
  [GPT]: ready(),
  "claude-haiku-4.5": ready(),
  [CLAUDE]: ready(),
  "house-model": ready(),
  "claude-fable-5": ready(),
  [OWN_CLAUDE]: ready(),
};

test("with the editor's models and no key", async (t) => {
  const world = await World.withChange(t, []);
  const models = new ChatModels(world.folder);
  models.script(OFFERED);
  const editor = await Editor.start(t, {
    folder: world.repo.root,
    env: { ...world.env, CROSS_REVIEW_MAX_SESSION_COST_USD: undefined },
    extensions: [await models.pack()],
  });
  const { page, panel } = editor;
  const peer = (model: string) => panel.locator(`[data-peer="${PROVIDER}/${model}"]`);
  let edits = 0;
  const edit = (): void => world.repo.write({ "notes.md": `Edit ${++edits}\n` });

  await editor.step(t, "nothing is sent until the user chooses the subscription", async () => {
    await editor.command(REVIEW);
    await editor.quickInput.getByText(/Your code goes to OpenAI and Anthropic/).waitFor();
    await editor.quickInput.getByPlaceholder(/about \$0\.\d+ of Copilot's credits/).waitFor();
    await editor.screenshot("subscription-proposal");
    await page.keyboard.press("Escape");
    assert.deepEqual(models.calls(), []);
  });

  await editor.step(t, "two clicks after the command give a verdict from the strongest of each vendor", async () => {
    await editor.command(REVIEW);
    await editor.pick("Review with your subscription");
    await editor.dialog(/language models/, "Allow");
    await editor.headline(/^Approved/);
    const calls = models.calls();
    assert.deepEqual(calls.map(({ model }) => model).sort(), [CLAUDE, GPT]);
    assertAll(calls, ({ text }) => text.includes(CHANGED_LINE));
    await editor.meter.getByText(/2.* calls/).waitFor();
    assert.doesNotMatch(await panel.locator("main").innerText(), /\$0\.00/);
    await editor.screenshot("subscription-approved");
  });

  await editor.step(t, "a block for too many requests is waited out", async () => {
    models.script({ ...OFFERED, [CLAUDE]: { ...ready(), blocked: 1 } });
    edit();
    await editor.command(REVIEW);
    await editor.meter.getByText(/4.* calls/).waitFor();
    await until(() => models.calls().length === 4);
    await editor.headline(/^Approved/);
  });

  await editor.step(t, "a model that is out of quota leaves one vendor, which cannot approve", async () => {
    models.script({ ...OFFERED, [CLAUDE]: { quota: true } });
    edit();
    await editor.command(REVIEW);
    await peer(CLAUDE)
      .getByText(/out of quota/)
      .waitFor();
    await editor.headline(/^Undecided/);
    await editor.screenshot("subscription-quota");
  });

  await editor.step(t, "a second opinion takes one call, and approves nothing", async () => {
    models.script({ ...OFFERED, [GPT]: notReady(), [CLAUDE]: notReady() });
    const before = models.calls().length;
    await editor.command("Cross Review: Second opinion");
    await panel.locator("[data-finding=F1]").waitFor();
    await editor.headline(/opinion/i);
    assert.equal(models.calls().length, before + 1);
    await editor.screenshot("second-opinion");
  });

  await editor.step(t, "a mark reaches the track record, and the ledger when asked", async () => {
    await panel.locator("[data-finding=F1]").getByRole("button", { name: "Mark…" }).click();
    await editor.pick("Real");
    await panel.getByText(/marked real/).waitFor();
    const file = world.repo.path("docs/specs/cross-review/receipts.md");
    assert.equal(existsSync(file), false);
    await editor.command("Cross Review: Export ledger");
    await page.locator(".view-line", { hasText: /Review\sreceipts/ }).waitFor();
    await editor.notification(/Ledger: \d+ rows? added/).waitFor();
    assert.match(readFileSync(file, "utf8"), /\| 1 \(findings\) \| real \|/);
    await editor.command("Cross Review: Focus on Reviewers View");
    await page.locator(".monaco-list-row", { hasText: /1 real of 1/ }).click();
    await page
      .locator(".monaco-list-row", { hasText: /Findings\s*1/ })
      .first()
      .waitFor();
    await editor.screenshot("reviewers-view");
  });

  await editor.step(t, "the user picks other models, and one that goes away is named", async () => {
    await editor.command("Cross Review: Choose reviewers");
    await editor.quickInput.getByText("Pick the models…").waitFor();
    await editor.screenshot("choose-reviewers");
    await editor.pick("Pick the models…");
    await editor.quickInput.getByText(/vendor unknown/).waitFor();
    await editor.pick("gpt-5-mini");
    await editor.screenshot("pick-models");
    await editor.quickInput.getByRole("button", { name: "OK" }).click();
    await until(() => readFileSync(join(editor.profile, "data/User/settings.json"), "utf8").includes("gpt-5-mini"));

    const { "gpt-5-mini": _, ...rest } = OFFERED;
    models.script(rest);
    edit();
    await editor.command(REVIEW);
    await peer("gpt-5-mini")
      .getByText(/no longer offered/)
      .waitFor();
    await editor.headline(/^Approved/);
    await editor.screenshot("subscription-model-gone");
  });

  await editor.step(t, "a model on the user's own key is called only under a ceiling in dollars", async () => {
    await editor.command("Cross Review: Choose reviewers");
    await editor.pick("Pick the models…");
    await editor.pick("claude-opus-5-5");
    await editor.quickInput.getByRole("button", { name: "OK" }).click();
    await until(() => readFileSync(join(editor.profile, "data/User/settings.json"), "utf8").includes(OWN_CLAUDE));
    edit();
    await editor.command(REVIEW);
    await editor.answer(/one review may cost/, "5");
    await until(() => models.calls().some(({ model }) => model === OWN_CLAUDE));
    await editor.headline(/^Approved/);
    await showTab(panel, "Cost");
    await panel
      .getByText(/up to \$0\.\d+ of \$5/)
      .first()
      .waitFor();
    await editor.screenshot("own-key-model");
  });
});

test("when the user declines the editor's consent", async (t) => {
  const world = await World.withChange(t, []);
  const models = new ChatModels(world.folder);
  models.script(OFFERED);
  const editor = await Editor.start(t, { folder: world.repo.root, env: world.env, extensions: [await models.pack()] });

  await editor.step(t, "no model gets the code, and the panel says why", async () => {
    await editor.command(REVIEW);
    await editor.pick("Review with your subscription");
    await editor.dialog(/language models/, "Cancel");
    await editor.headline(/^Undecided/);
    await editor.panel
      .getByText(/was not allowed by you/)
      .first()
      .waitFor();
    assert.deepEqual(models.calls(), []);
    await editor.screenshot("subscription-declined");
  });
});
