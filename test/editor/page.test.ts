// The page that the built CLI exports, in a browser that knows nothing of the editor. All replies are scripted.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { launchBrowser, openFile, violationsIn } from "../support/browser";
import { CROWDED, INERT, longReply, longReview, TITLES } from "../support/long-review";
import { findingTitled, openFinding, showTab } from "../support/panel";
import { PROJECT } from "../support/world";

const AS_WRITTEN = "</script> __init__ match('*'), match('*') a*b*c **/x/** C:\\src\\.env &lt; <https://links.invalid>";

test("show --format html draws the panel, and loads nothing", async (t) => {
  const world = await longReview(t);
  world.vendors.scripts.codex = (request) => ({
    reply: { ...(longReply(request).reply as object), summary: AS_WRITTEN },
  });
  const { id } = await world.review();
  const file = join(world.folder, "review.html");
  writeFileSync(file, (await world.cli("show", id, "--format", "html")).stdout);
  const browser = await launchBrowser();
  t.after(() => browser.close());
  const { page, troubles } = await openFile(browser, file, 1440);
  const open = page.locator(".finding.open");

  await t.test("the list has what blocks first, by file and line", async () => {
    await page.locator("h1", { hasText: /^Changes requested: 29 findings/ }).waitFor();
    await page.locator("[data-finding]").nth(29).waitFor();
    assert.deepEqual(await page.locator(".group > h2").allTextContents(), [
      ...["Blocking 9", "Not blocking 18", "Older defects 1", "Unverified findings 1", "Closed findings 1"],
    ]);
    const lines = await page
      .locator(`h3[title="${CROWDED}"]`)
      .first()
      .locator("~ article .at > :last-child")
      .allTextContents();
    assert.deepEqual(lines.slice(0, 4), [":14", ":42", ":71", ":99"]);
    assert.equal(await open.count(), 0);
  });

  await t.test("Markdown is drawn, code is coloured, and a fix is a diff", async () => {
    await openFinding(page, TITLES.rounding);
    assert.deepEqual(await open.locator(".prose ol strong, .prose td").allTextContents(), [
      "truncates",
      "1999",
      "2378",
      "2379",
    ]);
    assert.equal(await open.locator("ol").evaluate((list: HTMLOListElement) => list.start), 1);
    assert.deepEqual(await open.locator("figure .line").allTextContents(), [
      "const tax = subtotal * rate;",
      "const tax = Math.round(subtotal * rate);",
      "const gross = subtotal + tax;",
    ]);
    assert.equal((await open.locator(".line-added mark").allTextContents()).join(""), "Math.round()");
    assert.equal(await open.locator("figure .hljs-keyword").count(), 3);
    await openFinding(page, TITLES.unanimous);
    assert.equal(await open.locator(".prose pre .hljs-number").textContent(), "500");
    assert.equal(await open.locator("summary").textContent(), "Raised by codex · all 6 agree");
    await openFinding(page, TITLES.disputed);
    assert.match(await open.locator("summary").innerText(), /upheld by gemini · rejected by codex, claude/);
    await open.locator("summary").click();
    await open.locator(".entries .prose strong", { hasText: "requires" }).first().waitFor();
    assert.equal(await open.count(), 1);
  });

  await t.test("links, images and HTML stay as they were written", async () => {
    await openFinding(page, TITLES.hostile);
    await open.getByText(INERT).waitFor();
    assert.equal(await page.locator("main :is(a, b, img, vscode-button)").count(), 0);
    await showTab(page, "Rounds");
    await page.locator("[data-peer=codex]").getByText(AS_WRITTEN).waitFor();
  });

  await t.test("next and previous follow the filters, and a row of the votes leads to its finding", async () => {
    await showTab(page, "Findings");
    await page.getByRole("combobox", { name: "File" }).selectOption(CROWDED);
    await page.getByRole("combobox", { name: "Severity" }).selectOption("medium");
    await page.getByRole("status").getByText("2 of 29").waitFor();
    await page.locator("h1").click();
    for (const [key, title] of [
      ["k", TITLES.sorting],
      ["j", TITLES.overlapping],
      ["ArrowDown", TITLES.sorting],
    ] as const) {
      await page.keyboard.press(key);
      await findingTitled(page, title).locator("h4 button[aria-expanded=true]:focus").waitFor();
    }
    await showTab(page, "Votes");
    await page.getByRole("button", { name: "SQL injection" }).click();
    await findingTitled(page, TITLES.injection).locator(".body").waitFor();
    await page.getByRole("button", { name: "Clear" }).click();
  });

  await t.test("every tab fits and passes axe, narrow and wide, light and dark", async () => {
    assert.equal(await page.evaluate("document.fonts.load('16px codicon').then((faces) => faces.length)"), 1);
    for (const [width, colorScheme] of [
      [400, "light"],
      [1440, "dark"],
    ] as const) {
      await page.setViewportSize({ width, height: 900 });
      await page.emulateMedia({ colorScheme });
      for (const tab of ["Votes", "Rounds", "Files", "Cost", "Findings"]) {
        await showTab(page, tab);
        assert.equal(await page.evaluate("document.documentElement.scrollWidth"), width, tab);
        assert.deepEqual(await violationsIn(page.mainFrame()), []);
      }
      await page.screenshot({ path: join(PROJECT, "test-results", `page-${width}.png`), fullPage: true });
    }
  });

  assert.deepEqual(troubles, []);
});
