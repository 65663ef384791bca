// All that stands around a review, in the real editor. All replies are scripted.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import type { Browser } from "playwright-core";
import { openFile } from "../support/browser";
import { Editor, HOSTILE } from "../support/editor";
import { openFinding } from "../support/panel";
import { finding, notReady, readyForAnything } from "../support/replies";
import { numberedLines, Repository } from "../support/repository";
import { gate, until, World } from "../support/world";

test("two repositories, their spending and their exports", async (t) => {
  const world = await World.empty(t);
  const { vendors, engine } = world;
  const workspace = join(world.folder, "workspace");
  const [shop, site] = ["shop", "site"].map((name) => Repository.create(join(workspace, name))) as [
    Repository,
    Repository,
  ];
  const lines = numberedLines(30, "price");
  shop.commit({ "README.txt": "A shop\n" });
  shop.write({ "prices.py": `${lines.join("\n\n\n\n")}\n` });
  site.commit({ "README.txt": "A site\n" });
  site.git("switch", "--create", "menu");
  site.commit({ "menu.py": "menu = load_the_menu()\n" }, "Add the menu");
  site.write({ "staged.py": "staged = load_the_stage()\n", "loose.py": "loose = load_the_rest()\n" });
  site.git("add", "staged.py");
  world.env.CROSS_REVIEW_MAX_SESSION_COST_USD = undefined;
  engine.saveCeiling("review", 50);
  engine.saveCeiling("day", 50);
  world.repo.commit({ "README.txt": "A third repository\n" });
  vendors.scripts.all = readyForAnything;
  const reviewedDaysAgo = async (days: number): Promise<string> => {
    t.mock.timers.enable({ apis: ["Date"], now: Date.now() - days * 86_400_000 });
    world.repo.write({ "old.py": `age = days_since(${days})\n` });
    const { id } = await world.review().finally(() => t.mock.timers.reset());
    return id;
  };
  const [, recent] = [await reviewedDaysAgo(20), await reviewedDaysAgo(5)];
  const settings = {
    "crossReview.retentionDays": 10,
    "chat.disableAIFeatures": false,
    "comments.openView": "never",
    "scm.alwaysShowActions": true,
  };
  const editor = await Editor.start(t, { folder: workspace, env: world.env, settings });
  const { page, panel } = editor;
  const run = (title: string) => editor.command(`Cross Review: ${title}`);
  const approved = async (scope: RegExp, ...files: string[]): Promise<void> => {
    await panel
      .locator("header", { hasText: /^Approved/ })
      .getByText(scope)
      .waitFor();
    const sent = [...(vendors.calls.at(-1)?.prompt ?? "").matchAll(/^\+\+\+ b\/(.*)$/gm)];
    assert.deepEqual([...new Set(sent.map(([, path]) => path))], files);
  };
  const shopReview = (): string => engine.recent(1, shop.root)[0]?.id ?? "";

  await editor.step(t, "the retention setting deletes what is older", async () => {
    await until(() => engine.recent(50).length < 2);
    assert.deepEqual(
      engine.recent(50).map(({ id }) => id),
      [recent],
    );
  });

  await editor.step(t, "Source Control's buttons review their own repository", async () => {
    await page
      .locator(".activitybar")
      .getByRole("tab", { name: /^Source Control/ })
      .click();
    await editor.row(/^site/).getByRole("button", { name: "Cross-review current diff" }).first().click();
    await editor.dialog(/Send your code to/, "Send");
    await approved(/working tree of menu/, "loose.py", "menu.py", "staged.py");
    await editor
      .row(/^Staged Changes/)
      .getByRole("button", { name: "Cross-review staged changes" })
      .click();
    await approved(/staged changes/, "staged.py");
    await editor.menu(editor.row(/^staged\.py/), "Cross-review chosen files…");
    await approved(/only staged\.py/, "staged.py");
    await editor.screenshot("source-control");
  });

  await editor.step(t, "a branch, a commit and chosen files are picked from lists, or typed", async () => {
    const pickFrom = async (title: string, ...labels: string[]): Promise<void> => {
      await run(title);
      for (const label of ["site", ...labels]) await editor.pick(label);
    };
    await pickFrom("Cross-review a branch…", "menu");
    await editor.quickInput.getByText("The base").waitFor();
    await editor.pick("main");
    await approved(/^menu .* against main/, "menu.py");
    await pickFrom("Cross-review a commit…", "Add the menu");
    await approved(/^commit /, "menu.py");
    await pickFrom("Cross-review chosen files…", "loose.py");
    await editor.quickInput.getByRole("button", { name: "OK" }).click();
    await approved(/only loose\.py/, "loose.py");
    await pickFrom("Cross-review a commit…");
    await editor.answer(/The commit/, "HEAD~1");
    await approved(/^commit /, "README.txt");
  });

  await editor.step(t, "the side bar lists a review of the command line as it runs, and opens it", async () => {
    const slow = gate();
    const findings = lines.map((quote, n) =>
      finding({ path: "prices.py", quote, title: `price${n + 1} overflows`, detail: n ? "" : HOSTILE }),
    );
    vendors.scripts.all = { ...notReady(...findings), pause: slow.opened };
    await editor.activityIcon.click();
    const cli = world.cli("diff", "--repo", shop.root);
    await editor.row(/Running.*uncommitted changes on main/).click();
    await editor.headline(/^Reviewing/);
    slow.open();
    await cli;
    await editor.row(/Changes requested/).waitFor();
    assert.deepEqual(
      await editor
        .row(/^(shop|site)/)
        .locator(".label-name")
        .allInnerTexts(),
      ["shop", "site"],
    );
    await editor.problems(/Errors: 30/);
    await editor.screenshot("side-bar");
  });

  await editor.step(t, "it is exported in each format, and its summary is copied", async () => {
    const exported = async (format: string, ending: string): Promise<string> => {
      const file = join(editor.profile, `review-${shopReview()}.${ending}`);
      await editor.click("Export…");
      await editor.pick(format);
      await editor.quickInput.locator(".label-name", { hasText: ".." }).first().waitFor();
      await editor.quickInput.getByRole("button", { name: "OK" }).click();
      await editor.notification(/The review is exported/).waitFor();
      await editor.clearNotifications();
      return file;
    };
    const json = async (format: string) =>
      JSON.parse(readFileSync(await exported(format, format.toLowerCase()), "utf8"));
    assert.match(readFileSync(await exported("Markdown", "md"), "utf8"), /^# Changes requested: 30 findings/);
    assert.equal((await json("JSON")).id, shopReview());
    assert.equal((await json("SARIF")).runs[0].results.length, 30);
    const outside = await openFile(page.context().browser() as Browser, await exported("HTML", "html"), 400);
    await (await openFinding(outside.page, "price1 overflows")).getByText(HOSTILE).first().waitFor();
    assert.deepEqual(outside.troubles, []);
    await outside.page.close();
    const bundle = readFileSync(await exported("For another store", "review.json"), "utf8");
    assert.equal(bundle, (await world.cli("export", shopReview())).stdout);
    await editor.click("Copy summary");
    await until(async () =>
      /^### Cross Review: Changes requested[\s\S]*price1 overflows/.test(await editor.clipboard()),
    );
  });

  await editor.step(t, "Fix with agent types the findings into the chat", async () => {
    await editor.click("Fix with agent");
    await page.locator(".interactive-input-part .view-line", { hasText: /Other\smodels/ }).waitFor();
    await page.keyboard.press("Control+A");
    await page.keyboard.press("Control+C");
    await until(async () => (await editor.clipboard()).startsWith("Other models"));
    assert.equal((await editor.clipboard()).match(/price\d+ overflows/g)?.length, 30);
    await editor.screenshot("chat");
    await editor.command("View: Toggle Secondary Side Bar Visibility");
  });

  await editor.step(t, "the meter opens the spending, where a ceiling is changed", async () => {
    await editor.meter.click();
    await panel
      .locator("[data-day]")
      .last()
      .and(panel.getByLabel(/claude \$0\.\d+, codex \$0\.\d+/))
      .waitFor();
    assert.equal(await panel.locator("[data-day]:has(span)").count(), 3);
    await panel.getByText(/^Saved by caching: \$/).waitFor();
    await panel.locator("[data-ceiling=review]").getByRole("button").click();
    await editor.answer(/one review may cost/, "0.01");
    await editor.quickInput.getByText(/No review could start: your reviewers need \$0\.\d\d or more/).waitFor();
    await editor.answer(/one review may cost/, "0");
    await panel.locator("[data-ceiling=review]", { hasText: "$0.00" }).waitFor();
    assert.deepEqual(await editor.violations(), []);
    await editor.screenshot("spending");
  });

  await editor.step(t, "one click raises the ceiling that stopped a review, for that review alone", async () => {
    vendors.scripts.all = readyForAnything;
    site.write({ "loose.py": "loose = load_all_the_rest()\n" });
    await run("Cross-review current diff");
    await editor.pick("site");
    const raise = panel.getByRole("button", { name: /^Raise this review's ceiling to \$\d+\.00 and resume$/ });
    await raise.waitFor();
    await editor.screenshot("raise");
    await raise.click();
    await approved(/working tree of menu/, "loose.py", "menu.py", "staged.py");
    assert.equal(engine.budget().reviewCeilingUsd, 0);
  });

  await editor.step(t, "one click raises the day's ceiling, which stays raised", async () => {
    engine.saveCeiling("review", 50);
    engine.saveCeiling("day", 0.01);
    site.write({ "loose.py": "loose = load_what_is_left()\n" });
    await run("Review again");
    const raise = panel.getByRole("button", { name: /^Raise the daily ceiling to \$\d+\.00 and resume$/ });
    const offered = Number(/\$([\d.]+)/.exec(await raise.innerText())?.[1]);
    await raise.click();
    await approved(/working tree of menu/, "loose.py", "menu.py", "staged.py");
    assert.equal(engine.budget().dayCeilingUsd, offered);
  });

  await editor.step(t, "the log tells of calls, and holds no key, path or code", async () => {
    await run("Show log");
    await page
      .locator(".output-view .view-line", { hasText: /verdict:\sapproved/ })
      .first()
      .waitFor();
    const logs = join(editor.profile, "data", "logs");
    const file = readdirSync(logs, { recursive: true, encoding: "utf8" }).find((name) =>
      name.endsWith("Cross Review.log"),
    );
    const log = readFileSync(join(logs, file ?? ""), "utf8");
    assert.match(log, /calling claude/);
    assert.doesNotMatch(log, /credential|load_the|\.py/);
  });

  await editor.step(t, "one review is deleted with its findings, and then all", async () => {
    await editor.row(/Changes requested/).click();
    await editor.headline(/^Changes requested/);
    await editor.menu(editor.row(/Changes requested/), "Delete review…");
    await editor.dialog(/Delete the review of/, "Delete");
    await editor.problems(/No Problems/);
    assert.deepEqual([shopReview(), engine.recent(50).length], ["", 10]);
    await run("Delete all stored data…");
    await editor.dialog(/Delete all/, "Delete");
    await page.locator(".sidebar").getByText("Get started").waitFor();
    assert.deepEqual(engine.recent(50), []);
  });

  assert.deepEqual(editor.pageErrors, []);
});
