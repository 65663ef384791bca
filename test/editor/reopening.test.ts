// Dismissing and reopening a finding, in the real editor. All replies are scripted.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Editor } from "../support/editor";
import { dismissOpenFinding } from "../support/panel";
import { notReady, ready } from "../support/replies";
import { World } from "../support/world";

test("a dismissal is undone from the panel and from the palette", async (t) => {
  const world = await World.withChange(t);
  world.vendors.scripts = { all: ready(), claude: notReady() };
  await world.review();
  const editor = await Editor.start(t, { folder: world.repo.root, env: world.env });
  await editor.command("Cross Review: Show panel");
  for (const reopen of [
    () => editor.click("Reopen"),
    () => editor.command("Cross Review: Reopen a dismissed finding…"),
  ]) {
    await editor.headline(/^Changes requested/);
    await dismissOpenFinding(editor.panel, "It has a sentinel.");
    await editor.headline(/^Approved/);
    await reopen();
  }
  await editor.headline(/^Changes requested/);
  assert.deepEqual(editor.pageErrors, []);
});
