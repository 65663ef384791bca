import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { draftScript, WRONG_TEXT } from "../support/drafts";
import { Editor } from "../support/editor";
import { openFinding } from "../support/panel";
import { CHANGED_LINE, cartSource, FILE, finding, notReady, ready, SOUND_LINE } from "../support/replies";
import {
  asked,
  FAULTY_LINE,
  FAULTY_SPEC,
  MENDED_LINE,
  reviewSpec,
  SOUND_SPEC,
  SPEC_PATH,
  worldWithSpec,
} from "../support/specs";
import { until } from "../support/world";

const SCRATCH = "Scratch notes that are nobody's business.";

test("the editor sends and writes what the user means", async (t) => {
  const world = await worldWithSpec(t);
  const { repo, vendors, engine } = world;
  repo.commit({ "specs/first.md": `${SOUND_SPEC}First.\n`, "specs/second.md": `${SOUND_SPEC}Second.\n` });
  const onDisk = (path: string): string => readFileSync(repo.path(path), "utf8");
  const { id } = await reviewSpec(world, { settler: "me" });
  const settleWith = (replacement: string) =>
    engine.settle(id, [{ finding: "F1", verdict: "accept", edits: [{ quote: FAULTY_LINE, replacement }] }]);
  await settleWith(MENDED_LINE);

  const editor = await Editor.start(t, { folder: repo.root, env: world.env });
  const { page, panel } = editor;
  const line = (text: string) => page.locator(".editor-instance .view-line", { hasText: text }).first();
  const proposed = (text: string) => page.locator(".editor.modified .view-line", { hasText: text }).first();
  const tab = (name: RegExp) => page.getByRole("tab", { name });
  const newest = async () => engine.report((await engine.list({ limit: 1 }))[0]?.id ?? "");
  const untitled = async (text: string): Promise<void> => {
    await editor.command("View: Focus First Editor Group");
    await editor.command("File: New Untitled Text File");
    await page.getByRole("tab", { name: /Untitled-1/, selected: true }).waitFor();
    await page.keyboard.insertText(text);
  };

  await editor.step(t, "the diff editor closes when its edit is rejected", async () => {
    await editor.open(SPEC_PATH);
    await editor.command("Cross Review: Show panel");
    await editor.click("Show the edits");
    await proposed(MENDED_LINE).waitFor();
    await engine.settle(id, [{ finding: "F1", verdict: "reject", reason: "Both limits are meant." }]);
    await page.locator(".monaco-diff-editor").waitFor({ state: "detached" });
  });

  await editor.step(t, "it follows an edit that is verified, then changed, and that is what is written", async () => {
    await settleWith(MENDED_LINE);
    await editor.click("Show the edits");
    await tab(/not verified yet/).waitFor();
    await world.resume(id);
    await tab(/Cross Review's edits/).waitFor();
    await tab(/not verified yet/).waitFor({ state: "detached" });
    await settleWith("Larger files get status 413.");
    await proposed("Larger files get status 413.").waitFor();
    await tab(/Cross Review's edits/).waitFor({ state: "detached" });
    await editor.screenshot("meant-changed-edit");
    await page.getByRole("button", { name: "Accept these edits" }).click();
    await until(() => onDisk(SPEC_PATH) === FAULTY_SPEC.replace(FAULTY_LINE, "Larger files get status 413."));
  });

  await editor.step(t, "from the panel, a command takes the spec that was last active, and names it", async () => {
    await editor.command("View: Close All Editor Groups");
    await editor.open("specs/first.md");
    await editor.command("View: New Editor Group to the Right");
    await editor.open("specs/second.md");
    await tab(/second\.md/).waitFor();
    await editor.command("Cross Review: Show panel");
    await panel.locator("h1").click();
    const calls = vendors.calls.length;
    await editor.command("Cross Review: Cross-review spec");
    await editor.dialog(/Send your code to/, "Send");
    await editor.notification(/specs\/second\.md was last active/).waitFor();
    await editor.headline(/^Approved[^(]*$/);
    await editor.screenshot("meant-last-active");
    assert.deepEqual(new Set(vendors.calls.slice(calls).map((call) => asked(call).path)), new Set(["specs/second.md"]));
  });

  await editor.step(t, "an untitled spec keeps its review through a reload", async () => {
    await editor.command("View: Close All Editor Groups");
    await untitled(`Users upload at most 5 MB.\n${FAULTY_LINE}\n`);
    await editor.command("Cross Review: Cross-review spec");
    await editor.headline(/verified edits to accept/);
    await page.locator(".monaco-diff-editor").waitFor();
    await tab(/Cross Review's edits/).click({ button: "middle" });
    await editor.lens(/Show the edits/).waitFor();
    await editor.reload();
    await editor.lens(/Show the edits/).waitFor();
  });

  await editor.step(t, "once it is closed, the next of its name is neither written nor sent", async () => {
    await line("Users").click();
    await editor.command("View: Revert and Close Editor");
    await line("Users").waitFor({ state: "detached" });
    await untitled(`${SCRATCH}\n${FAULTY_LINE}\n`);
    const calls = vendors.calls.length;
    for (const command of ["Accept the spec's edits", "Go on with my changes", "Review again"]) {
      await editor.command(`Cross Review: ${command}`);
      await editor.quickInput.getByText("The reviewed Untitled-1 has been closed").waitFor();
      await page.keyboard.press("Escape");
      await editor.quickInput.waitFor({ state: "hidden" });
    }
    await line(FAULTY_LINE).click();
    assert.equal(vendors.calls.length, calls);
    await editor.command("View: Revert and Close Editor");
    await line(SCRATCH).waitFor({ state: "detached" });
  });

  await editor.step(t, "once it is saved, Review again refines the saved file", async () => {
    vendors.scripts.all = draftScript();
    await untitled(WRONG_TEXT);
    await editor.command("Cross Review: Refine until unanimous");
    await editor.pick("Each takes a turn");
    await editor.answer(/What must the text achieve/, "");
    await until(async () => (await newest()).drafting && (await newest()).state !== "running");
    await tab(/^(?!.*↔).*Untitled-1/).click();
    await page.keyboard.press("Control+s");
    await editor.quickInput.locator(".label-name", { hasText: ".." }).first().waitFor();
    const name = editor.quickInput.locator(".quick-input-box input");
    // The dialog proposes a name of its own, at a time of its own.
    await until(async () => (await name.inputValue()).endsWith("Backups"));
    await name.fill((await name.inputValue()).replace(/[^/]+$/, "backups.md"));
    await name.press("Enter");
    await tab(/backups\.md/).waitFor();
    await untitled(SCRATCH);
    await editor.command("Cross Review: Review again");
    await until(async () => JSON.stringify((await newest()).target).includes("backups.md"));
    await until(async () => (await newest()).state !== "running");
    await editor.screenshot("meant-saved");
    assert.ok(!vendors.calls.some(({ prompt }) => prompt.includes(SCRATCH)));
  });

  await editor.step(t, "a fix with a gap is not offered, and a preview closes when its line is edited", async () => {
    repo.commit({ [FILE]: cartSource(SOUND_LINE) });
    repo.write({ [FILE]: cartSource(CHANGED_LINE) });
    const gap = {
      title: "The sum is not rounded",
      detail: "Cents drift.",
      quote: "return sum;",
      fix: "// ... rest unchanged",
    };
    vendors.scripts.all = notReady(
      finding({ fix: `\`\`\`ts\n${SOUND_LINE}\n  sum += items[i];\n\`\`\`` }),
      finding(gap),
    );
    await editor.command("View: Revert and Close Editor");
    await editor.command("Cross Review: Cross-review current diff");
    await editor.headline(/^Changes requested: 2 findings/);
    await openFinding(panel, gap.title);
    assert.equal(await panel.getByText(/Preview fix|rest unchanged/).count(), 0);
    await openFinding(panel, "Loop reads past the end");
    assert.deepEqual(await panel.locator(".line-added").allTextContents(), [SOUND_LINE]);
    await editor.click("Preview fix");
    await proposed("i < items.length").waitFor();
    await editor.screenshot("meant-fix");
    repo.write({ [FILE]: cartSource("for (const i of items.keys()) {") });
    await page.locator(".monaco-diff-editor").waitFor({ state: "detached" });
  });

  await editor.step(t, "a file that no peer can read bars approval until it is waived", async () => {
    for (const { id: open } of (await newest()).findings)
      await engine.override((await newest()).id, { kind: "dismiss", finding: open, reason: "Known." });
    repo.write({ "src/loader.js": "run();\0\n" });
    vendors.scripts.all = ready("for (const i of items.keys()) {");
    await editor.command("Cross Review: Review again");
    await editor.headline(/^Undecided/);
    await panel.locator(".files tr", { hasText: /src\/loader\.js.*unread/ }).scrollIntoViewIfNeeded();
    await editor.screenshot("meant-unread");
    await editor.click("Waive");
    await editor.headline(/^Approved/);
    await editor.screenshot("meant-waived");
    assert.deepEqual(editor.pageErrors, []);
  });
});
