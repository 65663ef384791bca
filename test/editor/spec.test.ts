import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Editor } from "../support/editor";
import { dismissOpenFinding, showTab } from "../support/panel";
import { CHANGED_LINE, cartSource, FILE, finding, notReady } from "../support/replies";
import {
  asked,
  FAULTY_LINE,
  FAULTY_SPEC,
  MENDED_LINE,
  pipelineScript,
  SOUND_SPEC,
  SPEC_PATH,
  settled,
  worldWithSpec,
} from "../support/specs";
import { gate, until } from "../support/world";

const saved = (text: string): string => `\uFEFF${text.replaceAll("\n", "\r\n")}`;

const [RESUMED, BY_HAND, DISPUTED] = [".kiro/specs/avatars/requirements.md", "avatars.Spec.md", "docs/Design.md"];
const SPECS = [RESUMED, BY_HAND, DISPUTED, "SPEC.md", "plan.md", "docs/ADR/1.md", "plans/q3.md", "rfcs/7/text.md"];
const WITH_OPTIONS = "Cross Review: Cross-review spec with options…";
const NOT_SPECS = ["README.md", "docs/inspect.md", "specs/schema.json"];

test("a spec, from its CodeLens to a ready verdict", async (t) => {
  const world = await worldWithSpec(t, saved(FAULTY_SPEC));
  const { repo, vendors } = world;
  repo.commit(Object.fromEntries([...SPECS, ...NOT_SPECS].map((path) => [path, FAULTY_SPEC])));
  const onDisk = (path = SPEC_PATH): string => readFileSync(repo.path(path), "utf8");
  const editor = await Editor.start(t, { folder: world.repo.root, env: world.env });
  const { page, panel } = editor;
  const line = (text: string) => page.locator(".editor-instance .view-line", { hasText: text }).first();
  const option = (name: RegExp) => editor.quickInput.getByRole("option", { name });
  const typeAtEnd = async (text: string): Promise<void> => {
    await line("Users").click();
    await page.keyboard.press("Control+End");
    await page.keyboard.insertText(text);
  };
  // A file opens in the group that has the focus, and must not cover the panel.
  const open = async (path: string): Promise<void> => {
    await line("Users").click();
    await editor.open(path);
  };
  const holdAt = (task: string): (() => void) => {
    const held = gate();
    vendors.scripts.all = pipelineScript(async (call) => call.task === task && held.opened.then(() => false));
    return held.open;
  };
  const atStage = (stage: string) => panel.locator(`[data-stage="${stage}"][data-state="running"]`).waitFor();
  const tasksSince = (calls: number): string[] => vendors.calls.slice(calls).map((call) => asked(call).task);

  await editor.step(t, "the lens shows the cost, then the stage and the section's finding", async () => {
    const release = holdAt("verify");
    await editor.open(SPEC_PATH);
    await editor.lens(/^Cross-review spec \(about \$\d+\.\d\d\)$/).waitFor();
    await editor.screenshot("spec-lens");
    await editor.lens(/^Cross-review spec/).click();
    await editor.dialog(/Send your code to/, "Send");
    await editor.lens(/stage 2a, verify/).waitFor();
    await editor.lens(/F1: The size limit/).waitFor();
    await atStage("2a");
    await editor.screenshot("spec-running");
    release();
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

    await line("Users").click();
    await page.keyboard.press("Control+z");
    await editor.lens(/verified edits to accept/).waitFor();
    await editor.headline(/verified edits to accept/);
    await page.keyboard.press("Control+s");
    await until(() => onDisk() === saved(FAULTY_SPEC));
  });

  await editor.step(t, "after a reload, Resume in the lens repeats no finished call", async () => {
    const held = gate();
    vendors.scripts.all = pipelineScript(
      async ({ task, slice }) => task === "verify" && slice === 4 && held.opened.then(() => false),
    );
    await open(RESUMED);
    await editor.lens(/^Cross-review spec/).click();
    await until(async () => {
      const [newest] = await world.engine.list({ limit: 1 });
      const { stage, stages } = world.engine.report(newest?.id ?? "").pipeline ?? {};
      return stage === "2a" && stages?.[2]?.tasks.filter(({ status }) => status === "READY").length === 4;
    });
    await editor.reload();
    await editor.lens(/^Resume$/).waitFor({ timeout: 60_000 });
    await editor.headline(/^Undecided/);
    await editor.screenshot("spec-interrupted");
    const calls = vendors.calls.length;
    held.open();
    await editor.lens(/^Resume$/).click();
    await editor.headline(/verified edits to accept/);
    assert.deepEqual(tasksSince(calls), ["verify", "self review", ...Array(5).fill("final audit")]);
  });

  await editor.step(t, "unsaved edits survive accepting, and are not saved", async () => {
    await page.locator(".monaco-diff-editor .line-insert").first().waitFor();
    await page.getByRole("tab", { name: /^requirements\.md(,|$)/ }).click();
    await typeAtEnd("Mine, unsaved.");
    await panel.getByRole("button", { name: "Go on with my changes" }).waitFor();
    await editor.click("Show the edits");
    await page.locator(".monaco-diff-editor .line-insert").first().waitFor();
    await page.getByRole("button", { name: "Accept these edits" }).click();
    await editor.notification(/your own changes are not reviewed/).waitFor();
    await page.locator(".monaco-diff-editor").waitFor({ state: "detached" });
    await editor.headline(/^Approved.*\(stale\)$/);
    for (const text of [MENDED_LINE, "Mine, unsaved."]) await line(text).waitFor();
    await editor.screenshot("spec-unsaved");
    assert.equal(onDisk(RESUMED), FAULTY_SPEC);
    await page.keyboard.press("Control+s");
    await until(() => onDisk(RESUMED) === `${SOUND_SPEC}Mine, unsaved.`);
  });

  await editor.step(t, "with options: the suggestion, and settling alone", async () => {
    vendors.scripts.all = pipelineScript();
    const calls = vendors.calls.length;
    await open(BY_HAND);
    await editor.command(WITH_OPTIONS);
    await editor.pick("Use the suggestion");
    await option(/^Profile…, greenfield/).waitFor();
    await editor.pick("Who settles…");
    await editor.pick("me");
    await option(/^Who settles…, me/).waitFor();
    await editor.screenshot("spec-options");
    await editor.pick("Start the review");
    await editor.headline(/waiting to be settled/);
    await showTab(panel, "Stages");
    await panel.getByText("profile greenfield. As suggested").waitFor();
    await showTab(panel, "Findings");
    await editor.click("Settle…");
    await editor.screenshot("spec-settle");
    await editor.pick("Accept with the auditor's fix");
    await panel.getByText("1b: you accepted it").waitFor();
    await editor.click("Resume");
    await editor.click("Accept the edits");
    await editor.headline(/^Approved[^(]*$/);
    await until(() => onDisk(BY_HAND) === SOUND_SPEC);
    assert.deepEqual(new Set(tasksSince(calls)), new Set(["audit", "verify", "final audit"]));
  });

  await editor.step(t, "the options are remembered, and an unchanged spec is not paid for again", async () => {
    const calls = vendors.calls.length;
    await editor.command(WITH_OPTIONS);
    await option(/^Who settles…, me/).waitFor();
    await editor.screenshot("spec-options-again");
    await editor.pick("Show the stored verdict");
    await editor.quickInput.waitFor({ state: "hidden" });
    await editor.headline(/^Approved[^(]*$/);
    assert.deepEqual(tasksSince(calls), []);
  });

  await editor.step(t, "a rejected blocker stays beside the verdict until it is dismissed", async () => {
    const rejection = { verdict: "reject", reason: "The gateway enforces the lower limit.", edits: [] };
    vendors.scripts.all = pipelineScript((call) => call.task === "settle" && settled(call, rejection));
    await open(DISPUTED);
    await editor.lens(/^Cross-review spec/).click();
    await editor.headline(/^Changes requested: a rejected blocker stands/);
    await panel.locator(".reasons", { hasText: "F1 (The size limit is both 5 MB and 10 MB)" }).waitFor();
    await editor.screenshot("spec-blocker");
    await dismissOpenFinding(panel, "Both limits are meant.");
    await editor.headline(/^Approved: .*1 override$/);
    await panel.locator(".reasons", { hasText: "Both limits are meant." }).waitFor();
  });

  await editor.step(
    t,
    "an untitled document goes on with what is typed meanwhile, and the next inherits nothing",
    async () => {
      const release = holdAt("verify");
      const untitled = async (text: string): Promise<void> => {
        await line("Users").click();
        await editor.command("File: New Untitled Text File");
        await line("Users").waitFor({ state: "detached" });
        await page.keyboard.insertText(text);
      };
      await untitled(`Users upload at most 5 MB.\n${FAULTY_LINE}\n`);
      await editor.command(WITH_OPTIONS);
      await editor.pick("Mode…");
      await editor.pick("fast");
      await option(/^Mode…, fast/).waitFor();
      await editor.pick("Start the review");
      await atStage("2a");
      await typeAtEnd("Typed meanwhile.");
      await editor.headline(/\(stale\)$/);
      release();
      await editor.lens(/Go on with my changes/).waitFor();
      await editor.screenshot("spec-drift");
      const calls = vendors.calls.length;
      await editor.lens(/Go on with my changes/).click();
      await editor.click("Accept the edits");
      await editor.headline(/^Approved[^(]*$/);
      await page.locator(".monaco-diff-editor").waitFor({ state: "detached" });
      for (const text of [MENDED_LINE, "Typed meanwhile."]) await line(text).waitFor();
      const read = vendors.calls.slice(calls).map((call) => asked(call).document);
      assert.deepEqual(new Set(read), new Set([`Users upload at most 5 MB.\n${MENDED_LINE}\nTyped meanwhile.`]));
      await editor.screenshot("spec-untitled");

      await editor.command("View: Revert and Close Editor");
      await line("Typed meanwhile.").waitFor({ state: "detached" });
      await untitled("Users of the same name, in another text.");
      await editor.command(WITH_OPTIONS);
      await editor.quickInput.getByText("Cross-review Untitled-1").waitFor();
      await option(/^Mode…, thorough/).waitFor();
      await page.keyboard.press("Escape");
    },
  );

  await editor.step(t, "the default globs, and the current diff against a spec", async () => {
    const leftOut = {
      title: "Other types are not refused",
      path: "SPEC.md",
      quote: "A file of another type is refused",
    };
    vendors.scripts.all = notReady(finding({ ...leftOut, detail: "Nothing in the change answers with 415." }));
    repo.write({ [FILE]: cartSource(CHANGED_LINE) });
    await open("README.md");
    await editor.command("Cross Review: Cross-review current diff against spec…");
    await editor.quickInput.getByText("Another file…").waitFor();
    const listed = await editor.quickInput.locator(".quick-input-list .label-name:visible").allTextContents();
    assert.deepEqual(new Set(listed), new Set([...SPECS, SPEC_PATH, "Another file…"]));
    await editor.pick("SPEC.md");
    await editor.headline(/^Changes requested: 1 finding/);
    await editor.screenshot("spec-against");
    assert.equal(await page.locator(".codelens-decoration a").count(), 0);
    await editor.click("SPEC.md:12");
    await page.getByRole("tab", { name: /^SPEC\.md/, selected: true }).waitFor();
    assert.deepEqual(editor.pageErrors, []);
  });
});
