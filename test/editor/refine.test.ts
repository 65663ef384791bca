import assert from "node:assert/strict";
import { test } from "node:test";
import {
  RIGHT_TEXT,
  TEXT_PATH,
  textOnDisk,
  votes,
  WRONG_LINE,
  WRONG_SPAN,
  WRONG_TEXT,
  worldWithText,
} from "../support/drafts";
import { Editor } from "../support/editor";
import { gate, until } from "../support/world";

test("Refine until unanimous ends in a diff that the user accepts", async (t) => {
  const held = gate();
  // The lead is drawn at random, so every voter objects.
  const world = await worldWithText(t, (turn) =>
    turn.writes
      ? held.opened.then(() => false as const)
      : turn.text.includes(WRONG_LINE) && votes(turn, "uphold", [WRONG_SPAN]),
  );
  const editor = await Editor.start(t, { folder: world.repo.root, env: world.env });
  const { page, panel } = editor;

  await editor.step(t, "the panel shows the finding while the lead writes", async () => {
    await editor.open(TEXT_PATH);
    await page.locator(".editor-instance .view-line", { hasText: "Backups" }).first().waitFor();
    await editor.command("Cross Review: Refine until unanimous");
    await editor.pick("One writes, the others vote");
    await editor.answer(/What must the text achieve/, "State how long backups are kept.");
    await editor.dialog(/Send your code to/, "Send");
    await until(() => world.vendors.calls.length === 3);
    await editor.headline(/^Reviewing: the text as written, 1 finding$/);
    await editor.screenshot("refine-running");
    held.open();
  });

  await editor.step(t, "the revision waits in the diff editor, and accepting it approves the file", async () => {
    await editor.headline(/^Changes requested: edits to accept, unanimous after 1 revision, 1 fixed$/);
    await page.locator(".monaco-diff-editor .line-insert").first().waitFor();
    await panel.getByText("A month has 30 days.").waitFor();
    await editor.screenshot("refine-edits");
    assert.equal(textOnDisk(world), WRONG_TEXT);
    await page.getByRole("button", { name: "Accept these edits" }).click();
    await editor.headline(/^Approved: unanimous after 1 revision, 1 fixed$/);
    await until(() => textOnDisk(world) === RIGHT_TEXT);
    await editor.screenshot("refine-approved");
    assert.deepEqual(editor.pageErrors, []);
  });
});
