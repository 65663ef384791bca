// Evaluating the panel, and taking in a review of another store, in the real editor. All replies are scripted.
import assert from "node:assert/strict";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Editor } from "../support/editor";
import { CHANGED_LINE, cartSource, FILE, notReady, readyForAnything, SOUND_LINE } from "../support/replies";
import { World } from "../support/world";

const [BUILD, RUN] = ["Build cases from this repository's bug fixes", "Run the panel on a folder of cases"];

test("evaluating the panel, and importing a review", async (t) => {
  const world = await World.empty(t);
  const { repo, vendors, engine } = world;
  const cases = join(world.folder, "cases");
  mkdirSync(cases);
  repo.commit({ [FILE]: cartSource(CHANGED_LINE) }, "Add the cart");
  vendors.scripts.all = (call) => (call.prompt.includes(`+  ${CHANGED_LINE}`) ? notReady() : readyForAnything(call));
  const editor = await Editor.start(t, { folder: repo.root, env: world.env });
  const run = (title: string) => editor.command(`Cross Review: ${title}`);
  const evaluate = async (way: string): Promise<void> => {
    await run("Evaluate the panel…");
    await editor.pick(way);
    await editor.chooseFolder(cases);
  };

  await editor.step(t, "a history with no fix, and a folder with no case, each get a clear line", async () => {
    await evaluate(BUILD);
    await editor.notification(/No small commit says that it fixes a bug/).waitFor();
    await evaluate(RUN);
    await editor.notification(/holds no \.patch file/).waitFor();
    await editor.clearNotifications();
  });

  await editor.step(t, "a fix becomes two cases, and nothing is sent before the user has seen the cost", async () => {
    repo.commit({ [FILE]: cartSource(SOUND_LINE) }, "Fix the total of a cart");
    await evaluate(BUILD);
    await editor
      .notification(/2 cases are in .*1 reversed fix and 1 clean/)
      .getByRole("button", { name: "Run the panel on them" })
      .click();
    await editor.dialog(/Review 2 cases\?.*should cost about \$/, "Cancel");
    assert.deepEqual([readdirSync(cases).length, vendors.calls.length], [4, 0]);
  });

  await editor.step(t, "the scores open as a table, and the cases put no finding into the code", async () => {
    await evaluate(RUN);
    await editor.dialog(/Review 2 cases\?/, "Review");
    await editor.dialog(/Send your code to/, "Send");
    await editor.markdownPreview.getByText(/^2 cases: 1 with a defect, 1 clean/).waitFor();
    await editor.markdownPreview.getByRole("row", { name: /^codex \(.*?\) 1\/1 .* 0\/1 / }).waitFor();
    await editor.problems(/No Problems/);
    await editor.screenshot("evaluation");
    await editor.command("View: Close All Editors");
  });

  await editor.step(t, "a review of another store is imported, and its finding stands in the code", async () => {
    repo.write({ [FILE]: cartSource(CHANGED_LINE) });
    const elsewhere = await World.withChange(t);
    elsewhere.vendors.scripts.all = notReady();
    const { id } = await elsewhere.review();
    const bundle = (await elsewhere.cli("export", id)).stdout;
    const importFile = async (name: string, text: string): Promise<void> => {
      writeFileSync(join(world.folder, name), text);
      await run("Import a review…");
      await editor.chooseFile(join(world.folder, name));
    };
    await importFile("cut.json", bundle.slice(0, -100));
    await editor.notification(/The file is damaged/).waitFor();
    const calls = vendors.calls.length;
    await importFile("review.json", bundle);
    await editor.headline(/^Changes requested: 1 finding, 1 file$/);
    await editor.problems(/Errors: 1/);
    assert.deepEqual([engine.recent(1, repo.root)[0]?.id, vendors.calls.length], [id, calls]);
  });

  assert.deepEqual(editor.pageErrors, []);
});
