// Typed text, the focus and paid edits outlive what happens around them.
import assert from "node:assert/strict";
import { readFileSync, renameSync } from "node:fs";
import { test } from "node:test";
import { Editor } from "../support/editor";
import { CHANGED_LINE, cartSource, FILE, finding, notReady, ready, SOUND_LINE } from "../support/replies";
import {
  FAULTY_LINE,
  FAULTY_SPEC,
  MENDED_LINE,
  reviewSpec,
  SOUND_SPEC,
  SPEC_PATH,
  worldWithSpec,
} from "../support/specs";
import { gate, until, World } from "../support/world";

const untrimmed = (text: string): string => text.replace("\n", "  \n");

test("a spec's edits leave the keyboard alone, and outlive an undo and a rename", async (t) => {
  const held = gate();
  const world = await worldWithSpec(t, untrimmed(FAULTY_SPEC), () => held.opened.then(() => false as const));
  const { repo, engine } = world;
  repo.commit({ "notes.txt": "Notes: " });
  const settings = { "files.trimTrailingWhitespace": true };
  const editor = await Editor.start(t, { folder: repo.root, env: world.env, settings });
  const { page } = editor;
  const onDisk = (path: string): string => readFileSync(repo.path(path), "utf8");
  const id = (): string => engine.recent(1)[0]?.id ?? "";
  const standing = (verdict: string): Promise<void> =>
    until(async () => engine.report(id()).verdict === verdict && !(await engine.isStale(id())), verdict);
  const accept = (): Promise<void> => page.locator(".statusbar").getByText("Accept these edits").click();

  await editor.step(t, "typing goes on while the review starts and ends", async () => {
    await editor.open(SPEC_PATH);
    await editor.lens(/Cross-review spec/).click();
    await editor.dialog(/Send your code to/, "Send");
    await editor.headline(/^Reviewing/);
    await page.keyboard.press("Control+P");
    await editor.quickInput.locator("input").first().fill("notes.txt");
    await editor.pick("notes.txt");
    await page.locator(".view-line", { hasText: "Notes:" }).waitFor();
    await page.keyboard.press("End");
    let typed = "";
    const ready = editor.notification(/The edits to uploads\.md are ready/);
    const type = async (): Promise<boolean> => {
      await page.keyboard.type("7");
      typed += "7";
      if (typed.length === 3) held.open();
      await page.waitForTimeout(100);
      return ready.isVisible();
    };
    await until(type);
    await type();
    await page.keyboard.press("Control+S");
    await until(() => onDisk("notes.txt") === `Notes: ${typed}`);
    await editor.screenshot("edits-ready");
    await ready.getByRole("button", { name: "Show the edits" }).click();
    await page.locator(".monaco-diff-editor .line-insert").first().waitFor();
  });

  await editor.step(t, "a trim leaves the approval, and an undo brings the edits back", async () => {
    await accept();
    await until(() => onDisk(SPEC_PATH) === untrimmed(SOUND_SPEC));
    await standing("approved");
    await page.keyboard.press("Control+Z");
    await until(() => engine.report(id()).findings[0]?.state === "open");
    await page.keyboard.press("Control+Y");
    await standing("approved");
    await page.keyboard.press("Control+S");
    await until(() => onDisk(SPEC_PATH) === SOUND_SPEC);
    await standing("approved");
    repo.write({ [SPEC_PATH]: untrimmed(FAULTY_SPEC) });
    await standing("changes_requested");
  });

  await editor.step(t, "the edits follow a rename, and can be read and placed when the file is gone", async () => {
    await editor.row("uploads.md").click();
    await page.keyboard.press("F2");
    await page.locator(".explorer-item input").fill("avatars.md");
    await page.keyboard.press("Enter");
    await until(() => JSON.stringify(engine.report(id()).target).includes("avatars.md"));
    renameSync(repo.path("specs/avatars.md"), repo.path("moved.md"));
    await editor.open("moved.md");
    await editor.click("Show the edits");
    const gone = editor.notification(/avatars\.md has been moved, deleted or closed/);
    await gone.waitFor();
    await editor.screenshot("edits-without-file");
    await gone.getByRole("button", { name: "Accept into another file…" }).click();
    await editor.quickInput.getByText("Another file…").waitFor();
    await editor.pick("moved.md");
    await until(() => onDisk("moved.md") === untrimmed(SOUND_SPEC));
    await standing("approved");
  });

  await editor.step(t, "a mistyped quote comes back with both texts", async () => {
    repo.write({ "specs/other.md": FAULTY_SPEC });
    await reviewSpec(world, { file: repo.path("specs/other.md"), settler: "me", mode: "fast", profile: "patch" });
    await editor.activityIcon.click();
    await editor.row(/other\.md/).click();
    await editor.headline(/1 finding/);
    await editor.command("Cross Review: Settle a finding…");
    await editor.pick("F1");
    await editor.pick("Accept with my own edit…");
    await editor.answer(/the text to replace/, "A file over 11 MB");
    await editor.answer(/its new text/, MENDED_LINE);
    await editor.quickInput.getByText(/is not in the document/).waitFor();
    const box = editor.quickInput.locator(".quick-input-box input");
    await page.locator(".statusbar").click({ position: { x: 600, y: 10 } });
    assert.equal(await box.inputValue(), "A file over 11 MB");
    await editor.screenshot("refused-quote");
    await editor.answer(/the text to replace/, FAULTY_LINE);
    await editor.quickInput.getByText(/its new text/).waitFor();
    await box.press("Enter");
    await until(() => engine.revisedText(id()).includes(MENDED_LINE));
  });
});

test("a staged review offers to stage its fix, and messages have their buttons", async (t) => {
  const world = await World.empty(t);
  const { repo, engine } = world;
  repo.commit({ [FILE]: cartSource("for (const i of items.keys()) {") });
  repo.write({ [FILE]: cartSource(CHANGED_LINE) });
  repo.git("add", "--all");
  world.vendors.scripts = { codex: ready(), claude: notReady(finding({ fix: SOUND_LINE })) };
  const { id } = await world.review({ target: { kind: "staged" } });
  await engine.applyFix(id, "F1");
  repo.write({ [FILE]: `${cartSource(SOUND_LINE)}// Not for this commit.\n` });
  const editor = await Editor.start(t, { folder: repo.root, env: world.env });

  await editor.step(t, "only the fix is staged, and a refused key has its button", async () => {
    world.vendors.scripts = { codex: ready(SOUND_LINE), claude: { status: 401 } };
    await editor.activityIcon.click();
    await editor.row(/cart\.ts \(\+1 -1\)/).click();
    await editor.click("Review again");
    await editor.page.getByText("Your other edits to src/cart.ts stay unstaged.").waitFor();
    await editor.screenshot("stage-the-fix");
    await editor.dialog(/The fix for F1 is not staged yet/, "Stage the fix and review");
    await editor.dialog(/Send your code to/, "Send");
    await editor.panel.getByText("claude: Enter a key that works.").waitFor();
    assert.equal(repo.git("show", `:${FILE}`), cartSource(SOUND_LINE));
    await editor.screenshot("editor-words");
  });

  await editor.step(t, "a dialog names the review by its files", async () => {
    await editor.menu(editor.row(/cart\.ts/).last(), "Delete review…");
    await editor.page.getByText(/repo, staged changes · \d+:\d\d/).waitFor();
    await editor.screenshot("delete-review");
    await editor.dialog(/Delete the review of cart\.ts \(\+1 -1\)\?/, "Delete");
    await until(() => engine.recent(5).length === 1);
  });
});
