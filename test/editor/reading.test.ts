// Working through a review of real size in the panel, in the real editor. All replies are scripted.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Editor } from "../support/editor";
import { CROWDED, INERT, longReply, longReview, TITLES } from "../support/long-review";
import { findingTitled, openFinding, showTab } from "../support/panel";
import { gate, until } from "../support/world";

test("a long review in the panel", async (t) => {
  const world = await longReview(t);
  const settings = { "comments.openView": "never", "javascript.validate.enable": false };
  const editor = await Editor.start(t, { folder: world.repo.root, env: world.env, settings });
  const { page, panel } = editor;
  const open = panel.locator(".finding.open");
  const box = panel.locator("textarea");
  const codeLine = (text: string) => page.locator(".editor-instance .view-line", { hasText: text }).first();
  const isAt = (title: string) => findingTitled(panel, title).locator(".body").waitFor();
  const scrolled = () => panel.locator("body").evaluate(() => Math.round(window.scrollY));
  const shows = async (title: string, code: string): Promise<void> => {
    await isAt(title);
    const threads = page.locator(".review-widget:visible");
    await editor.onScreen(codeLine(code));
    await until(async () => (await threads.count()) === 1, "one thread to be open");
    await threads.getByText(title.replaceAll("`", "")).first().waitFor();
  };
  const press = async (key: string): Promise<void> => {
    await panel.locator("h4 button:focus").waitFor();
    await page.keyboard.press(key);
  };

  await editor.step(t, "the keyboard stays in the code while a review starts, updates and ends", async () => {
    const held = gate();
    world.vendors.scripts.grok = (request) => ({ ...longReply(request), pause: held.opened });
    await editor.command("View: Toggle Primary Side Bar Visibility");
    await editor.open("docs/refunds.md");
    await editor.command("Cross Review: Cross-review current diff");
    await editor.dialog(/Send your code to/, "Send");
    await findingTitled(panel, TITLES.injection).waitFor();
    await editor.screenshot("long-running");
    await page.keyboard.press("ArrowDown");
    held.open();
    await editor.headline(/^Changes requested: 29 findings/);
    await page.keyboard.press("ArrowDown");
    await editor.cursorAt(3);
  });

  await editor.step(t, "the first screen says what the change does, whether it may ship, and what to do", async () => {
    const primary = panel.locator("vscode-button:not([secondary])");
    assert.deepEqual(await primary.allInnerTexts(), ["Go through the findings"]);
    for (const part of [panel.locator(".overview strong"), primary, findingTitled(panel, TITLES.unanimous)])
      await editor.onScreen(part);
    await editor.screenshot("long-first-screen");
  });

  await editor.step(t, "each click on a citation shows its line, with only its thread", async () => {
    for (const [title, code] of [
      [TITLES.unanimous, "i <= items.length"],
      [TITLES.sorting, "offers.sort"],
      [TITLES.injection, "SELECT * FROM payouts"],
      [TITLES.hostile, "price * percent"],
    ] as const) {
      await (await openFinding(panel, title)).locator(".place button").click();
      await shows(title, code);
    }
    await open.getByText(INERT).waitFor();
    assert.equal(await panel.locator("main :is(a, b, img)").count(), 0);
    await editor.screenshot("long-finding");
  });

  await editor.step(t, "it passes axe in each theme, and at 400 px", async () => {
    await openFinding(panel, TITLES.unanimous);
    await editor.inEachTheme(async (name) => {
      assert.deepEqual(await editor.violations(), []);
      await editor.screenshot(`long-${name}`);
    });
    await page.setViewportSize({ width: 848, height: 900 });
    await until(() => panel.locator("body").evaluate(() => window.innerWidth <= 400));
    for (const tab of ["Votes", "Rounds", "Evidence", "Files", "Cost", "Findings"]) {
      await showTab(panel, tab);
      assert.deepEqual(await editor.violations(), []);
      assert.ok(await panel.locator("html").evaluate((root) => root.scrollWidth === root.clientWidth), tab);
    }
    await panel.locator("h1").scrollIntoViewIfNeeded();
    await editor.screenshot("long-narrow");
    await page.setViewportSize({ width: 1440, height: 900 });
  });

  await editor.step(t, "keys go through the filtered findings, apply a fix and undo it", async () => {
    await panel.getByRole("combobox", { name: "File" }).selectOption(CROWDED);
    await editor.click("Go through the findings");
    await shows(TITLES.unanimous, "i <= items.length");
    await press("k");
    await shows(TITLES.logging, "console.log");
    for (const key of "jjj") await press(key);
    await shows(TITLES.hostile, "price * percent");
    await press("a");
    await findingTitled(panel, TITLES.hostile).getByText("fix applied").waitFor();
    await isAt(TITLES.disputed);
    await editor.screenshot("long-applied");
    await press("u");
    await panel.getByText("fix applied").waitFor({ state: "detached" });
  });

  await editor.step(t, "a dismissal is typed in place, and undone", async () => {
    await openFinding(panel, TITLES.disputed);
    await open.locator("h4 button").focus();
    await press("d");
    await page.keyboard.type("a route adds one, jk");
    await page.keyboard.press("Enter");
    await findingTitled(panel, TITLES.disputed).locator(".tag", { hasText: "dismissed" }).waitFor();
    const { findings } = world.engine.report(world.engine.recent(1)[0]?.id ?? "");
    assert.deepEqual(
      findings.flatMap(({ dismissal }) => dismissal ?? []),
      ["a route adds one, jk"],
    );
    await isAt(TITLES.overlapping);
    await press("u");
    await editor.headline(/^Changes requested: 29 findings/);
  });

  await editor.step(
    t,
    "a reply outlives a refusal, an update, a hidden tab and a reload, as does the view",
    async () => {
      const long = "It is checked. ".repeat(140);
      await openFinding(panel, TITLES.sorting);
      await open.locator("h4 button").focus();
      await press("r");
      await page.keyboard.insertText(long);
      await page.keyboard.press("Enter");
      await editor.onScreen(open.getByRole("alert").getByText(/2,?000/));
      await editor.screenshot("long-refused");
      const { id, findings } = world.engine.report(world.engine.recent(1)[0]?.id ?? "");
      const other = findings.find(({ title }) => title === TITLES.outline)?.id ?? "";
      await world.engine.override(id, { kind: "dismiss", finding: other, reason: "It has a shadow." });
      await editor.headline(/: 28 findings/);
      await panel.locator("textarea:focus").waitFor();
      const before = await scrolled();
      assert.ok(before > 0);
      const hide = async (): Promise<void> => {
        await editor.open("deploy/worker.yaml");
        await codeLine("replicas").waitFor();
        await page.getByRole("tab", { name: /^Cross Review, Editor Group/ }).click();
      };
      for (const leave of [hide, () => editor.reload()]) {
        await leave();
        await isAt(TITLES.sorting);
        assert.equal(await box.inputValue(), long);
        assert.equal(await panel.getByRole("combobox", { name: "File" }).inputValue(), CROWDED);
        await until(async () => (await scrolled()) === before, "the same scroll position");
      }
      await box.fill("The caller passes a copy.");
      await box.press("Enter");
      await open.locator(".entries", { hasText: /You replied.*passes a copy.*deepseek upheld it/ }).waitFor();
      assert.equal(await box.count(), 0);
      await editor.screenshot("long-replied");
    },
  );

  await editor.step(t, "o takes the keyboard to the code, and a finding's line follows an edit above it", async () => {
    await press("o");
    await editor.cursorAt(127);
    await page.keyboard.press("Control+Home");
    await page.keyboard.press("Enter");
    await open.getByRole("button", { name: `${CROWDED}:128` }).waitFor();
    await findingTitled(panel, TITLES.logging).getByText(":156").waitFor();
    await editor.command("File: Revert File");
  });

  await editor.step(
    t,
    "a review brings a covered panel out beside the code, and leaves the keyboard there",
    async () => {
      await panel.locator("h1").click();
      await editor.open("deploy/worker.yaml");
      await codeLine("replicas").waitFor();
      await editor.command("Cross Review: Review again");
      await editor.headline(/^Changes requested/);
      await page.keyboard.press("ArrowDown");
      await editor.cursorAt(2);
      await panel.locator("h1").click();
      await page.locator(".tab .italic", { hasText: /^Cross Review$/ }).waitFor({ state: "detached" });
    },
  );

  await editor.step(t, "all fixes are previewed together", async () => {
    await editor.click("Apply all fixes…");
    await page.locator(".monaco-diff-editor .line-insert").first().waitFor();
  });

  await editor.step(t, "once the review is deleted elsewhere, the meter shows the spending", async () => {
    await world.cli("delete", world.engine.recent(1)[0]?.id ?? "");
    await editor.headline(/^Cross Review$/);
    assert.equal(await panel.getByRole("alert").count(), 0);
    await editor.screenshot("long-deleted");
    await editor.meter.click();
    await editor.headline(/^Spending$/);
    await editor.screenshot("long-spending");
  });

  assert.deepEqual(editor.pageErrors, []);
});
