// From a verdict to fixed code, in the real editor and with a review of real size. All replies are scripted.
import assert from "node:assert/strict";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { test } from "node:test";
import type { Locator } from "playwright-core";
import type { FindingReport } from "../../src/engine";
import { Editor } from "../support/editor";
import { CROWDED, longReply, longReview, TITLES } from "../support/long-review";
import { vote, voting } from "../support/replies";
import { gate, until } from "../support/world";

type Name = keyof typeof TITLES;

const [WITH_CRLF, TIDIED_ON_SAVE] = ["web/refund-form.js", "migrations/0042_refunds.sql"];
const KEYS = { next: "N", previous: "P", preview: "V", apply: "Y", all: "L", reply: "W", dismiss: "X", undo: "Z" };

test("findings in the code", async (t) => {
  const world = await longReview(t);
  const { repo, vendors, engine } = world;
  const onDisk = (path = CROWDED): string => readFileSync(repo.path(path), "utf8");
  repo.write({ [WITH_CRLF]: onDisk(WITH_CRLF).replaceAll("\n", "\r\n") });
  const reviewed = onDisk();
  const editor = await Editor.start(t, {
    folder: repo.root,
    env: { ...world.env, OPENAI_API_KEY: undefined, ANTHROPIC_API_KEY: undefined },
    untrusted: true,
    paletteAsShipped: true,
    settings: {
      // No language server starts for Java.
      "files.associations": { "*.{ts,js,css}": "java" },
      "editor.stickyScroll.enabled": false,
      "files.watcherExclude": { "**/migrations/**": true },
      "[sql]": { "files.trimFinalNewlines": true },
    },
  });
  const { page, panel } = editor;
  const sideBar = page.locator(".sidebar");
  const threads = page.locator(".review-widget .head:visible");
  const run = async (title: string, folded?: string): Promise<void> => {
    await editor.command(`Cross Review: ${title}`);
    if (folded) await editor.pick(folded);
  };
  const press = (key: keyof typeof KEYS) => page.keyboard.press(`Shift+Alt+${KEYS[key]}`);
  const reviewId = (): string => engine.recent(1)[0]?.id ?? "";
  const stored = (name: Name) =>
    engine.report(reviewId()).findings.find(({ title }) => title === TITLES[name]) as FindingReport;
  const thread = (name: Name): Locator => editor.thread(`${stored(name).id} · `);
  const act = (name: Name, button: string) => thread(name).getByRole("button", { name: button }).click();
  const problem = (text: RegExp) => page.locator(".markers-panel .monaco-list-row", { hasText: text });
  const tab = (text: string | RegExp) => page.locator(".tab.active", { hasText: text });
  const line = (text: string, within = ".editor-instance") => page.locator(`${within} .view-line`, { hasText: text });
  /** Its line and its thread are on screen, down to the reply box, and no other thread is open. */
  const isShown = async (name: Name, text = stored(name).quote.split("\n")[0] ?? ""): Promise<void> => {
    await editor.onScreen(thread(name).locator(".review-thread-reply-button"));
    await editor.onScreen(line(text));
    await until(async () => (await threads.count()) === 1);
  };
  const cite = async (name: Name): Promise<void> => {
    const row = panel.locator(`[data-finding=${stored(name).id}]`);
    if ((await row.locator(".place").count()) === 0) await row.locator("h4 button").click();
    await row.locator(".place").first().click();
    // The keyboard goes to the code a moment later, and would leave a box that was clicked meanwhile.
    await page.locator(".editor-instance .monaco-editor.focused").first().waitFor();
  };
  const write = async (name: Name, text: string, button: string): Promise<void> => {
    await thread(name).locator(".review-thread-reply-button").click();
    await page.keyboard.insertText(text);
    await thread(name).locator(".monaco-button:not(.disabled)", { hasText: button }).click();
  };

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

  await editor.step(t, "the side bar leads to the walkthrough and to the keys", async () => {
    assert.deepEqual(await editor.palette(), [
      ...["Choose reviewers", "Cross-review current diff", "Cross-review…", "Get started", "Manage API keys"],
      ...["Past reviews…", "Set up…", "Show spending", "Spec or text…"],
    ]);
    await sideBar.getByText("Get started").click();
    await page.locator(".gettingStartedSlideDetails").getByText("Work through the findings").waitFor();
    await page.locator(".gettingStartedSlideDetails").getByText("Work through the findings").click();
    await editor.screenshot("walkthrough");
    await editor.command("View: Close All Editors");
    await run("Set up…", "Manage API keys");
    for (const vendor of ["OpenAI", "Anthropic"]) {
      await editor.pick(vendor);
      await editor.answer(new RegExp(`${vendor} API key`), `credential-of-${vendor}`);
    }
    await editor.pick("Done");
    await editor.row(/^claude/).waitFor();
  });

  await editor.step(
    t,
    "the findings come with no thread open and no Comments view, and read well in Problems",
    async () => {
      await editor.open(CROWDED);
      await run("Cross-review current diff");
      await editor.dialog(/Send your code to/, "Send");
      await editor.headline(/^Changes requested/);
      await editor.command("View: Toggle Primary Side Bar Visibility");
      await page.locator(".comment-range-glyph.comment-thread").first().waitFor({ state: "attached" });
      assert.deepEqual([await threads.count(), await page.locator(".comments-panel").count()], [0, 0]);
      const offered = await editor.palette();
      assert.ok(
        offered.length < 20 && offered.includes("Apply all fixes…") && !offered.includes("Cancel review"),
        `${offered}`,
      );
      await editor.command("View: Focus Problems (Errors, Warnings, Infos)");
      await page.getByPlaceholder(/^Filter \(e\.g\. text/).fill("cart.ts");
      await page.getByText(/^Showing 7 of/).waitFor();
      await problem(/'total' reads one item past the end of the cart \(raised by codex\).*Ln 14,/).click();
      await thread("unanimous").waitFor();
      await editor.screenshot("problems");
      await editor.command("View: Toggle Panel Visibility");
    },
  );

  await editor.step(
    t,
    "each citation shows its own line and thread, drawn and short, with the rest on demand",
    async () => {
      for (const name of ["sorting", "hostile", "injection", "rounding", "hostile"] as const) {
        await cite(name);
        await isShown(name);
      }
      await thread("hostile").locator("li", { hasText: "the gateway treats that as a credit" }).waitFor();
      await thread("hostile")
        .getByText(/<img src=x/)
        .waitFor();
      assert.deepEqual(await thread("hostile").locator(".comment-body :is(a, b, img)").allInnerTexts(), [
        "Show 7 more comments",
      ]);
      await editor.screenshot("thread-hostile");
      await cite("unanimous");
      await isShown("unanimous");
      await thread("unanimous").getByText("6 agree").waitFor();
      await editor.onScreen(thread("unanimous").getByText("+ for (const item of items)"));
      await editor.onScreen(line("job.record(9);"));
      await editor.screenshot("thread");
      await thread("unanimous")
        .getByText(/^Show \d+ more/)
        .click();
      await thread("unanimous").getByText("I traced it from the caller").first().waitFor();
      await thread("unanimous").getByText("Show less").click();
      await cite("removed");
      await editor.onScreen(page.locator(".monaco-diff-editor .line-delete", { hasText: "assertOwner" }));
      await editor.onScreen(thread("removed").getByText("The removed code:"));
      await editor.screenshot("removed-lines");
    },
  );

  await editor.step(t, "a preview shows its change, and closes when that is edited or applied", async () => {
    for (const name of ["hostile", "sorting"] as const) {
      await cite(name);
      await act(name, "Preview fix");
      await editor.onScreen(line(stored(name).fix ?? "", ".editor.modified"));
    }
    await editor.screenshot("preview");
    const previews = page.locator(".tab", { hasText: "the fix for" });
    assert.equal(await previews.count(), 1);
    repo.write({ [CROWDED]: reviewed.replace("sort(byPrice)", "sort(byName)") });
    await previews.waitFor({ state: "detached" });
    await thread("sorting")
      .getByText(/does not apply: the code that it replaces has changed/)
      .waitFor();
    repo.write({ [CROWDED]: reviewed });
    // The editor can scroll when it reloads a file or undoes an edit.
    const comeBack = async (): Promise<void> => {
      await panel
        .locator(`[data-finding=${stored("sorting").id}]`)
        .getByRole("button", { name: "Apply fix" })
        .waitFor();
      await cite("sorting");
      await isShown("sorting");
    };
    await comeBack();
    await act("sorting", "Preview fix");
    await page.getByRole("button", { name: "Apply this fix" }).click();
    await until(() => onDisk() === reviewed.replace(".sort(", ".toSorted("));
    await previews.waitFor({ state: "detached" });
    await thread("sorting").getByText("· fix applied ·").waitFor();
    await isShown("sorting", "toSorted");
    await editor.screenshot("applied");
    await page.keyboard.press("Control+Z");
    await page.keyboard.press("Control+S");
    await until(() => onDisk() === reviewed);
    await comeBack();
    await thread("sorting").getByRole("button", { name: "Apply fix" }).waitFor();
  });

  await editor.step(t, "a pass by keyboard alone: next, apply, dismiss, undo twice, and reply", async () => {
    await editor.command("View: Close All Editors");
    await editor.open(CROWDED);
    for (const name of ["disputed", "hostile", "overlapping", "rounding", "unanimous"] as const) {
      await press("previous");
      await isShown(name);
    }
    await press("apply");
    await isShown("rounding");
    await press("next");
    await isShown("overlapping");
    await press("dismiss");
    await editor.answer(/^Why is F\d+ dismissed/, "Shipping is free.");
    await isShown("hostile");
    await editor
      .notification(/is dismissed/)
      .getByRole("button", { name: "Reopen" })
      .waitFor();
    await editor.screenshot("keyboard");
    assert.deepEqual(
      [stored("overlapping").dismissal, onDisk().includes("item of items")],
      ["Shipping is free.", true],
    );
    await press("undo");
    await isShown("overlapping");
    await press("undo");
    await isShown("unanimous");
    assert.deepEqual([stored("overlapping").state, onDisk()], ["open", reviewed]);

    const answer = gate();
    const { id, quote } = stored("unanimous");
    vendors.scripts.all = async () => {
      await answer.opened;
      return voting("NOT_READY", vote(id, "uphold", quote, CROWDED, "It **still** throws."));
    };
    await press("reply");
    await editor.answer(/^Your reply to/, "Is the last item a sentinel?");
    await thread("unanimous").getByText("Is the last item a sentinel?").waitFor();
    await page.keyboard.type("/*1*/");
    answer.open();
    await thread("unanimous").getByText("It still throws.").first().waitFor();
    await until(() => engine.recent(1)[0]?.state === "finished");
    await page.keyboard.type("/*2*/");
    await line("/*1*//*2*/").waitFor();
    await editor.screenshot("reply");
    await editor.command("File: Revert File");
    await editor.clearNotifications();
  });

  await editor.step(t, "all fixes are previewed together, written as shown, and undone in one step", async () => {
    const { revisions, fixed } = await engine.allFixes(reviewId());
    const isOnDisk = (side: "before" | "after", but = ""): boolean =>
      revisions.every((revision) => revision.file === but || readFileSync(revision.file, "utf8") === revision[side]);
    const previewAll = async (): Promise<void> => {
      await press("all");
      await tab(`${fixed.length} fixes, 1 left out`).waitFor();
      await editor.onScreen(line(`it overlaps the fix for ${stored("rounding").id}`));
      await editor.onScreen(line("Refund.includes(:order)"));
    };
    await previewAll();
    await editor.screenshot("all-fixes");
    assert.ok(isOnDisk("before"));
    await press("apply");
    await editor.notification(/Applied \d+ fixes in \d+ files/).waitFor();
    assert.ok(isOnDisk("after"));
    assert.match(onDisk(WITH_CRLF), /Number\(field\.value\);\r\n/);
    assert.match(onDisk(TIDIED_ON_SAVE), /BIGINT[\s\S]*\n\n$/);
    await editor.screenshot("all-applied");
    await page.keyboard.press("Control+Z");
    await until(async () => (await page.locator(".tab.dirty").count()) === revisions.length);
    await editor.command("File: Save All Files");
    await until(() => isOnDisk("before", repo.path(TIDIED_ON_SAVE)));
    await page.locator(".tab.dirty").first().waitFor({ state: "detached" });
    await editor.command("View: Close All Editors");
    await page.locator(".tab").first().waitFor({ state: "detached" });
    // The editor does not watch this file, and still holds its old text.
    repo.write({ [TIDIED_ON_SAVE]: revisions.find(({ file }) => file.endsWith(".sql"))?.before ?? "" });

    await editor.open(CROWDED);
    await editor.goToLine(1);
    await page.keyboard.insertText("unsaved;\n");
    await previewAll();
    await page.getByRole("button", { name: "Apply what is shown" }).click();
    await until(() => isOnDisk("after", repo.path(CROWDED)));
    await page.getByRole("button", { name: `Undo ${fixed.length} fixes` }).waitFor();
    assert.equal(onDisk(), reviewed);
    await press("undo");
    await until(() => isOnDisk("before"));
    await isShown("queries");
    await editor.open(CROWDED);
    await page.keyboard.press("Control+S");
    await until(() => onDisk() === `unsaved;\n${reviewed}`);
    await editor.clearNotifications();
  });

  await editor.step(
    t,
    "the light bulb leads to a finding that has moved, whose thread keeps a refused reply",
    async () => {
      await editor.open(CROWDED);
      await editor.goToLine(100);
      await editor.command("Quick Fix...");
      await page
        .locator(".action-widget")
        .getByText(/^Show F\d+: 'coupon' may be undefined/)
        .waitFor();
      await page.keyboard.press("Enter");
      await isShown("disputed");
      await thread("disputed").getByText("2 agree, 4 disagree").waitFor();
      await write("disputed", `${"x".repeat(2000)} the end`, "Reply");
      await editor.notification(/reply.*2,?000/).waitFor();
      await thread("disputed").locator(".view-line", { hasText: "the end" }).waitFor();
      await thread("disputed").locator(".view-line", { hasText: "the end" }).click();
      await page.keyboard.press("Control+A");
      await page.keyboard.insertText("The route requires one.");
      const { id, quote } = stored("disputed");
      vendors.scripts.all = voting("NOT_READY", vote(id, "reject", "", CROWDED, "I withdraw."));
      await thread("disputed").locator(".monaco-button", { hasText: "Reply" }).click();
      await thread("disputed").getByText("Why it stands").waitFor();
      await until(() => engine.recent(1)[0]?.state === "finished");
      await editor.screenshot("why-it-stands");
      await editor.clearNotifications();

      engine.saveCeiling("day", 0.01);
      vendors.scripts.all = voting("NOT_READY", vote(id, "reject", quote, CROWDED, "Then it is right."));
      await write("disputed", "Please quote it.", "Reply");
      await editor
        .notification(/has no answer.*lack of money/)
        .getByRole("button", { name: /^Raise the daily ceiling/ })
        .click();
      await thread("disputed").waitFor({ state: "detached" });
      await until(() => engine.recent(1)[0]?.state === "finished");
      await editor.clearNotifications();
    },
  );

  await editor.step(t, "a thread that is opened from the gutter is the current one, and its buttons work", async () => {
    await editor.goToLine(156);
    await page.locator(".editor-instance .comment-range-glyph.comment-thread:visible").last().click();
    await page.getByRole("button", { name: `${stored("logging").id} · ` }).waitFor();
    await act("logging", "Fix with agent");
    await until(async () => /Debug output/.test(await editor.clipboard()));
    assert.doesNotMatch(await editor.clipboard(), /SQL injection/);
    await run("This review…", "Copy findings as a prompt");
    await until(async () => /SQL injection[\s\S]*Debug output/.test(await editor.clipboard()));
    await editor.clearNotifications();
    await act("logging", "Mark as real");
    await thread("logging")
      .getByText(/marked real/)
      .waitFor();
    await write("logging", "It is wanted.", "Dismiss with this reason");
    await editor
      .notification(/is dismissed/)
      .getByRole("button", { name: "Reopen" })
      .click();
    await isShown("logging");
    await run("This finding…");
    await editor.screenshot("this-finding");
    await editor.pick("Apply fix");
    await until(() => !onDisk().includes("basket"));
  });

  await editor.step(t, "a half-written reply outlasts a review that another process runs", async () => {
    await cite("hostile");
    await thread("hostile").locator(".review-thread-reply-button").click();
    await page.keyboard.insertText("Half a thought");
    vendors.scripts.all = longReply;
    await world.review();
    await run("Past reviews…", "Open a past review");
    await editor.quickInput.locator(".monaco-list-row", { hasText: "Changes requested" }).first().waitFor();
    await editor.quickInput.locator(".monaco-list-row").first().click();
    await panel.locator("h1", { hasText: "27 findings" }).waitFor();
    await cite("sorting");
    await isShown("sorting");
    await cite("hostile");
    await editor.onScreen(thread("hostile").locator(".view-line", { hasText: "Half a thought" }));
  });

  await editor.step(
    t,
    "the findings come back after a reload, a deleted file's too, until they are hidden",
    async () => {
      rmSync(repo.path("docs/refunds.md"));
      repo.write({ [CROWDED]: onDisk().replace(".sort(", ".toSorted(") });
      await editor.reload();
      await editor.command("View: Focus Problems (Errors, Warnings, Infos)");
      await page.getByPlaceholder(/^Filter \(e\.g\. text/).fill("gone;");
      await problem(/The guide promises.*its code has changed or is gone/).waitFor();
      await page.getByPlaceholder(/^Filter \(e\.g\. text/).fill("applied;");
      await problem(/'sort' mutates the caller's array \(fix applied/).waitFor();
      await run("This review…", "Hide findings in the code");
      await problem(/raised by/)
        .first()
        .waitFor({ state: "detached" });
      assert.ok(!(await editor.palette()).includes("Go to next finding"));
    },
  );

  assert.deepEqual(editor.pageErrors, []);
});
