import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Editor } from "../support/editor";
import { FAULTY_SPEC, pipelineScript, SOUND_SPEC, SPEC_PATH, worldWithSpec } from "../support/specs";
import { gate, until } from "../support/world";

const saved = (text: string): string => `\uFEFF${text.replaceAll("\n", "\r\n")}`;

test("a spec, from its CodeLens to a ready verdict", async (t) => {
  const world = await worldWithSpec(t, saved(FAULTY_SPEC));
  const onDisk = (): string => readFileSync(world.repo.path(SPEC_PATH), "utf8");
  const editor = await Editor.start(t, { folder: world.repo.root, env: world.env });
  const { page, panel } = editor;

  await editor.step(t, "the lens shows the cost, then the stage and the section's finding", async () => {
    const verifying = gate();
    world.vendors.scripts.all = pipelineScript(
      async ({ task }) => task === "verify" && verifying.opened.then(() => false),
    );
    await editor.open(SPEC_PATH);
    await editor.lens(/^Cross-review spec \(about \$\d+\.\d\d\)$/).waitFor();
    await editor.screenshot("spec-lens");
    await editor.lens(/^Cross-review spec/).click();
    await editor.dialog(/Send your code to/, "Send");
    await editor.lens(/stage 2a, verify/).waitFor();
    await editor.lens(/F1: The size limit/).waitFor();
    await panel.locator('[data-stage="2a"][data-state="running"]').waitFor();
    await editor.screenshot("spec-running");
    verifying.open();
  });

  await editor.step(t, "the edit waits in the diff editor, and the file is untouched", async () => {
    await editor.headline(/^Changes requested: verified edits to accept/);
    await page.locator(".monaco-diff-editor .line-insert").first().waitFor();
    await editor.screenshot("spec-edits");
    assert.equal(onDisk(), saved(FAULTY_SPEC));
  });

  await editor.step(t, "accepting keeps the BOM and line endings, and is one step to undo", async () => {
    await page.getByRole("button", { name: "Accept the spec's edits" }).click();
    await editor.headline(/^Approved: ready for implementation, 1 fixed$/);
    await editor.lens(/Approved: ready for implementation/).waitFor();
    await until(() => onDisk() === saved(SOUND_SPEC));
    await editor.screenshot("spec-ready");

    await page.locator(".editor-instance .view-line", { hasText: "Users" }).first().click();
    await page.keyboard.press("Control+z");
    await editor.lens(/Stale/).waitFor();
    await editor.headline(/\(stale\)$/);
    await page.keyboard.press("Control+s");
    await until(() => onDisk() === saved(FAULTY_SPEC));
    await editor.screenshot("spec-stale");
    assert.deepEqual(editor.pageErrors, []);
  });
});
