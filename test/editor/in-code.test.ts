// From a verdict to fixed code, in the real editor. All replies are scripted.
import assert from "node:assert/strict";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { test } from "node:test";
import { Editor, HOSTILE } from "../support/editor";
import { finding, notReady, vote, voting } from "../support/replies";
import { until, World } from "../support/world";

// Python, because no language server starts for it.
const [CART, NOTES] = ["cart.py", "notes.py"];
const [GUARD, LOOP, TAX, LOG] = [
  "assert items is not None",
  "for i in range(len(items) + 1):",
  "return total * 1.9",
  "print(card_number)",
];
const FIXED_LOOP = "for i in range(len(items)):";
const cart = (...lines: string[]): string => `def total(items):\n${lines.map((line) => `    ${line}\n`).join("")}`;
const CHANGED = cart("total = 0", LOOP, "    total += items[i]", TAX);
const FINDINGS = [
  finding({ path: CART, quote: GUARD, title: "The guard is gone", detail: "None now fails later." }),
  finding({ path: CART, quote: LOOP, title: "Loop reads past the end", fix: FIXED_LOOP }),
  finding({
    path: CART,
    quote: TAX,
    title: "Wrong tax rate",
    detail: HOSTILE,
    severity: "medium",
    fix: "return total * 1.19",
  }),
  finding({ path: NOTES, quote: LOG, title: "Card number is printed", detail: "It ends up in logs.", severity: "low" }),
];

test("findings in the code", async (t) => {
  const world = await World.empty(t);
  const { repo, vendors, engine } = world;
  repo.commit({ [CART]: cart(GUARD, "total = 0", FIXED_LOOP, "    total += items[i]", "return total") });
  repo.write({ [CART]: CHANGED, [NOTES]: `${LOG}\n` });
  const env = { ...world.env, OPENAI_API_KEY: undefined, ANTHROPIC_API_KEY: undefined };
  const editor = await Editor.start(t, {
    folder: repo.root,
    env,
    untrusted: true,
    settings: { "comments.openView": "never" },
  });
  const { page, panel } = editor;
  const run = (title: string) => editor.command(`Cross Review: ${title}`);
  const sideBar = page.locator(".sidebar");
  const problem = (text: RegExp) => page.locator(".markers-panel .monaco-list-row", { hasText: text });
  const act = (thread: string, name: string) =>
    editor.thread(thread).getByRole("button", { name, exact: true }).click();
  const write = async (thread: string, text: string, button: string): Promise<void> => {
    await editor.thread(thread).locator(".review-thread-reply-button").click();
    await page.keyboard.insertText(text);
    await editor.thread(thread).locator(".monaco-button:not(.disabled)", { hasText: button }).click();
  };
  const onDisk = (): string => readFileSync(repo.path(CART), "utf8");
  const stored = (id: string) => engine.report(engine.recent(1)[0]?.id ?? "").findings.find((known) => known.id === id);

  await editor.step(t, "in Restricted Mode nothing runs, and the user is told why", async () => {
    await editor.activityIcon.click();
    await sideBar.getByText(/does nothing in Restricted Mode/).waitFor();
    await run("Cross-review current diff");
    const manage = editor
      .notification(/Restricted Mode: it would run git/)
      .getByRole("button", { name: "Manage Workspace Trust" });
    await manage.waitFor();
    assert.deepEqual([existsSync(world.dataDir), await editor.meter.count()], [false, 0]);
    await manage.click();
    await page.getByRole("button", { name: "Trust", exact: true }).click();
    await editor.meter.waitFor();
    await editor.command("View: Close All Editors");
  });

  await editor.step(t, "with nothing set up, the side bar leads to the walkthrough and to the keys", async () => {
    await sideBar.getByText(/No reviewer is set up/).waitFor();
    await sideBar.getByText("Get started").click();
    await page.locator(".gettingStartedSlideDetails").getByText("Work through the findings").waitFor();
    await editor.screenshot("walkthrough");
    await editor.command("View: Close All Editors");
    await sideBar.getByRole("button", { name: "Manage API keys" }).click();
    for (const vendor of ["OpenAI", "Anthropic"]) {
      await editor.pick(vendor);
      await editor.answer(new RegExp(`${vendor} API key`), `credential-of-${vendor}`);
    }
    await editor.pick("Done");
    await editor.row(/^claude/).waitFor();
  });

  await editor.step(
    t,
    "each finding is in Problems, with its raisers; a model's markup is text in the panel",
    async () => {
      vendors.scripts = { codex: notReady(...FINDINGS), claude: notReady(...FINDINGS.slice(0, 2)) };
      await sideBar.getByRole("button", { name: "Cross-review current diff" }).last().click();
      await editor.dialog(/Send your code to/, "Send");
      await editor.headline(/^Changes requested: 4 findings/);
      await panel.locator("[data-finding=F3]").getByText(HOSTILE).waitFor();
      assert.equal(await panel.locator("[data-finding] :is(a, b, img)").count(), 0);
      await editor.command("View: Focus Problems (Errors, Warnings, Infos)");
      await problem(/Loop reads past the end \(raised by c\w+, c\w+\).*Ln 3,/).waitFor();
      await problem(/The guard is gone.*about removed lines/).waitFor();
      await editor.command("View: Toggle Panel Visibility");
    },
  );

  await editor.step(t, "the panel filters by severity, support and file", async () => {
    const filtered = async (choices: Record<string, string>, expected: string[]): Promise<void> => {
      for (const [name, value] of Object.entries(choices))
        await panel.getByRole("combobox", { name }).selectOption(value);
      await panel.getByRole("status").getByText(`${expected.length} of 4`).waitFor();
      assert.deepEqual(await panel.locator("[data-finding] h2 + p > :first-child").allInnerTexts(), expected);
    };
    await filtered({ Support: "alone" }, ["F3", "F4"]);
    await filtered({ File: CART }, ["F3"]);
    await filtered({ Support: "", Severity: "high" }, ["F1", "F2"]);
    assert.equal(await panel.locator("[data-row]").count(), 2);
    await filtered({ Severity: "" }, ["F1", "F2", "F3"]);
  });

  await editor.step(t, "next and previous visit the threads; removed lines open in the diff editor", async () => {
    await run("Go to next finding");
    await page.locator(".tab.active", { hasText: "cart.py (the reviewed change)" }).waitFor();
    await page.locator(".monaco-diff-editor .line-delete", { hasText: /assert\sitems/ }).waitFor();
    await editor.thread("None now fails later.").waitFor();
    await editor.screenshot("removed-lines");
    await act("The guard is gone", "Go to next finding");
    await editor.cursorAt(3);
    await run("Go to next finding");
    await editor.thread("Wrong tax rate").getByText(HOSTILE).waitFor();
    assert.equal(await editor.thread("Wrong tax rate").locator(".comment-body :is(a, b, img)").count(), 0);
    await run("Go to previous finding");
    await editor.cursorAt(3);
    await editor.thread("Loop reads past the end").getByText("F2 · blocking · confirmed").waitFor();
    await editor.screenshot("thread");
  });

  await editor.step(t, "a fix is previewed, applied, and undone in one step", async () => {
    await act("Loop reads past", "Preview fix");
    await page
      .locator(".editor.modified .view-line", { hasText: /len\(items\)\):/ })
      .first()
      .waitFor();
    assert.equal(onDisk(), CHANGED);
    await page.getByRole("button", { name: "Apply this fix" }).click();
    await until(() => onDisk() === CHANGED.replace(LOOP, FIXED_LOOP));
    await editor
      .thread("Loop reads past")
      .getByText(/its code has changed or is gone/)
      .waitFor();
    await editor.command("Undo");
    await editor.command("File: Save");
    await until(() => onDisk() === CHANGED);
    await editor.thread("Loop reads past").getByRole("button", { name: "Apply fix" }).waitFor();
  });

  await editor.step(t, "a thread applies its fix at once, and the fix no longer applies after that", async () => {
    await act("Loop reads past", "Apply fix");
    const fixed = CHANGED.replace(LOOP, FIXED_LOOP);
    await until(() => onDisk() === fixed);
    await editor.thread("Loop reads past").getByRole("button", { name: "Apply fix" }).waitFor({ state: "detached" });
    await run("Apply fix");
    await editor.pick("F2");
    await editor.notification(/The fix for F2 does not apply: the code that it replaces has changed/).waitFor();
    assert.equal(onDisk(), fixed);
    await editor.clearNotifications();
    await editor.command("Undo");
    await editor.command("File: Save");
    await editor.thread("Loop reads past").getByRole("button", { name: "Apply fix" }).waitFor();
  });

  await editor.step(t, "the light bulb offers the fix, and a thread shows its removed lines", async () => {
    await editor.goToLine(5);
    await editor.command("Quick Fix...");
    await page.locator(".action-widget").getByText("Preview the fix for F3").waitFor();
    await page.keyboard.press("Enter");
    await page.locator(".tab.active", { hasText: "the fix for F3" }).waitFor();
    await editor.command("View: Close Editor");
    await editor.goToLine(2);
    await page.locator(".editor-instance .comment-range-glyph.comment-thread:visible").first().click();
    await act("The guard is gone", "Show the removed lines");
    await page.locator(".tab.active", { hasText: "cart.py (the reviewed change)" }).waitFor();
    await editor.command("View: Close Editor");
    await page.locator(".tab.active", { hasText: /^cart\.py$/ }).waitFor();
    await editor.goToLine(1);
  });

  await editor.step(t, "findings follow unsaved edits, and a fix whose quote stands twice is refused", async () => {
    await page.keyboard.insertText("import math\n\n");
    await editor.command("View: Focus Problems (Errors, Warnings, Infos)");
    await problem(/Loop reads past the end.*Ln 5,/).waitFor();
    await editor.click(`${CART}:5`);
    await editor.cursorAt(7);
    await page.keyboard.press("Control+End");
    await page.keyboard.insertText(`    ${LOOP}\n`);
    await editor.command("File: Save");
    await until(() => onDisk().split(LOOP).length === 3);
    const edited = onDisk();
    await run("Apply fix");
    await editor.pick("F2");
    await editor.notification(/The fix for F2 does not apply: .* Nothing was changed/).waitFor();
    assert.equal(onDisk(), edited);
    await editor.clearNotifications();
    rmSync(repo.path(NOTES));
    await problem(/Card number is printed.*its code has changed or is gone/).waitFor();
    await editor.command("View: Toggle Panel Visibility");
  });

  await editor.step(t, "without a chat, Fix with agent copies one finding; the command copies all", async () => {
    await run("Go to previous finding");
    await act("Wrong tax rate", "Fix with agent");
    await until(async () => /Wrong tax rate/.test(await editor.clipboard()));
    assert.doesNotMatch(await editor.clipboard(), /Loop reads/);
    await run("Copy findings as a prompt");
    await until(async () => /Loop reads past[\s\S]*Wrong tax rate/.test(await editor.clipboard()));
    await editor.clearNotifications();
  });

  await editor.step(t, "a reply goes to the raiser alone, who answers it and later withdraws", async () => {
    const claudeCalls = vendors.callsOf("claude").length;
    vendors.scripts.codex = voting("NOT_READY", vote("F3", "uphold", TAX, CART, "That would be 90 percent."));
    await write("Wrong tax rate", "Is this not the rate?", "Reply");
    await editor.thread("Is this not the rate?").getByText("That would be 90 percent.").waitFor();
    assert.match(vendors.callsOf("codex").at(-1)?.prompt ?? "", /Is this not the rate\?/);
    assert.equal(vendors.callsOf("claude").length, claudeCalls);
    await editor.screenshot("reply");
    vendors.scripts.codex = voting("NOT_READY", vote("F3", "reject", TAX, CART, "Then it is right."));
    await write("Wrong tax rate", "It is a luxury tax.", "Reply");
    await editor.notification(/codex withdrew F3: Then it is right\./).waitFor();
    await editor.thread("Wrong tax rate").waitFor({ state: "detached" });
    await editor.clearNotifications();
  });

  await editor.step(t, "a reply that the ceiling cannot pay for waits, and one click sends it", async () => {
    const calls = vendors.calls.length;
    engine.saveCeiling("day", 0.01);
    vendors.scripts = { all: voting("NOT_READY", vote("F2", "uphold", LOOP, CART, "It still reads one too many.")) };
    await panel.locator("[data-finding=F2]").getByRole("button", { name: "Reply…" }).click();
    await editor.answer(/Your reply to F2/, "Is it still wrong?");
    const raise = editor
      .notification(/Your reply to F2 has no answer.*lack of money/)
      .getByRole("button", { name: /^Raise the daily ceiling/ });
    await raise.waitFor();
    assert.equal(vendors.calls.length, calls);
    await editor.screenshot("reply-unpaid");
    await raise.click();
    await panel.getByText("It still reads one too many.").nth(1).waitFor();
    await until(() => engine.recent(1)[0]?.state === "finished");
    await page.locator(".tab", { hasText: CART }).click();
    await editor.goToLine(7);
  });

  await editor.step(t, "a thread marks its finding real, and dismisses it with a reason", async () => {
    await run("Go to previous finding");
    await act("Loop reads past", "Mark as real");
    await editor
      .thread("Loop reads past")
      .getByText(/marked real/)
      .waitFor();
    await write("Loop reads past", "A sentinel follows the items.", "Dismiss with this reason");
    await editor.thread("Loop reads past").waitFor({ state: "detached" });
    assert.equal(stored("F2")?.dismissal, "A sentinel follows the items.");
  });

  await editor.step(t, "the findings come back after a reload, until they are hidden", async () => {
    await editor.reload();
    await editor.problems(/Errors: 1, Infos: 1/);
    await run("Hide findings in the code");
    await editor.problems(/No Problems/);
  });

  assert.deepEqual(editor.pageErrors, []);
});
