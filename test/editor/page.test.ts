// The page that the built CLI exports, in a browser that knows nothing of the editor. All replies are scripted.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { PEER_IDS } from "../../src/engine";
import { launchBrowser, openFile, violationsIn } from "../support/browser";
import { HOSTILE } from "../support/editor";
import { finding, notReady, readyForAnything } from "../support/replies";
import { numberedLines } from "../support/repository";
import { PROJECT, World } from "../support/world";

test("show --format html draws the panel, narrow and wide, light and dark, and loads nothing", async (t) => {
  const world = await World.empty(t, PEER_IDS);
  const lines = numberedLines(30, "price");
  world.repo.commit({ "README.txt": "A shop\n" });
  world.repo.write({ "prices.ts": `${lines.join("\n\n\n\n")}\n` });
  const findings = lines.map((quote, n) =>
    finding({
      path: "prices.ts",
      quote,
      title: `price${n + 1} overflows`,
      detail: n ? "" : `</script> ${HOSTILE}`,
      severity: n ? "low" : "high",
    }),
  );
  world.vendors.scripts = { all: readyForAnything, codex: notReady(...findings), grok: { status: 401 } };
  const { id } = await world.review();
  const file = join(world.folder, "review.html");
  writeFileSync(file, (await world.cli("show", id, "--format", "html")).stdout);
  const browser = await launchBrowser();
  t.after(() => browser.close());

  for (const [width, colorScheme] of [
    [400, "light"],
    [1440, "dark"],
  ] as const) {
    const { page, troubles } = await openFile(browser, file, width);
    await page.emulateMedia({ colorScheme });
    await page.locator("h1", { hasText: /^Changes requested: 30 findings/ }).waitFor();
    await page.locator("[data-finding=F1]").getByText(`</script> ${HOSTILE}`).first().waitFor();
    await page.getByRole("button", { name: "Show all" }).first().click();
    await page.locator("[data-finding]").nth(29).waitFor();
    await page.getByRole("combobox", { name: "Severity" }).selectOption("high");
    await page.getByRole("status").getByText("1 of 30").waitFor();
    assert.equal(await page.locator("[data-peer]").count(), 6);
    assert.equal(await page.locator("main :is(a, b, img, vscode-button)").count(), 0);
    assert.equal(await page.evaluate("document.fonts.load('16px codicon').then((faces) => faces.length)"), 1);
    assert.equal(await page.evaluate("document.documentElement.scrollWidth"), width);
    assert.deepEqual(await violationsIn(page.mainFrame()), []);
    await page.screenshot({ path: join(PROJECT, "test-results", `page-${width}.png`), fullPage: true });
    assert.deepEqual(troubles, []);
  }
});
