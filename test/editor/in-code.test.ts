// From a verdict to fixed code, and all that stands around a review, in the real editor. All replies are scripted.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { Editor } from "../support/editor";
import { finding, notReady, readyForAnything, vote, voting } from "../support/replies";
import { numberedLines, Repository } from "../support/repository";
import { gate, until, World } from "../support/world";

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
const HOSTILE =
  "<b>bold</b> <img src=x> ![seen](https://images.invalid/a.png) [run](command:workbench.action.closeAllEditors)";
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
    await act(thread, button);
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

  await editor.step(t, "findings follow unsaved edits, and a fix whose quote stands twice is refused", async () => {
    await page.keyboard.press("Control+Home");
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
    await editor.command("Notifications: Clear All Notifications");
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
    await editor.command("Notifications: Clear All Notifications");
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
    await editor.command("Notifications: Clear All Notifications");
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
    const problems = (text: RegExp) => page.locator('[id="status.problems"]').getByLabel(text).waitFor();
    await editor.reload();
    await problems(/Errors: 1, Infos: 1/);
    await run("Hide findings in the code");
    await problems(/No Problems/);
  });

  assert.deepEqual(editor.pageErrors, []);
});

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
  const settings = { "chat.disableAIFeatures": false, "comments.openView": "never", "scm.alwaysShowActions": true };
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

  await editor.step(t, "Source Control's buttons review their own repository", async () => {
    vendors.scripts.all = readyForAnything;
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
    await editor.screenshot("source-control");
  });

  await editor.step(t, "a branch, a commit and chosen files are picked from lists", async () => {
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
  });

  await editor.step(t, "the side bar lists a review of the command line as it runs, and opens it", async () => {
    const slow = gate();
    const findings = lines.map((quote, n) =>
      finding({ path: "prices.py", quote, title: `price${n + 1} overflows`, detail: n ? "" : HOSTILE }),
    );
    vendors.scripts.all = { ...notReady(...findings), pause: slow.opened };
    await editor.activityIcon.click();
    const cli = world.cli("diff", "--repo", shop.root);
    await editor.row(/uncommitted changes on main.*Running/).click();
    await editor.headline(/^Reviewing/);
    slow.open();
    await cli;
    await editor.row(/Changes requested/).waitFor();
    assert.deepEqual(await editor.row(/^(shop|site)$/).allInnerTexts(), ["shop", "site"]);
    await page
      .locator('[id="status.problems"]')
      .getByLabel(/Errors: 30/)
      .waitFor();
    await editor.screenshot("side-bar");
  });

  await editor.step(t, "it is exported in each format, and its summary is copied", async () => {
    const exported = async (format: string, ending: string): Promise<string> => {
      const file = join(editor.profile, `review-${shopReview()}.${ending}`);
      await editor.click("Export…");
      await editor.pick(format);
      await editor.quickInput.locator(".label-name", { hasText: ".." }).first().waitFor();
      await editor.quickInput.getByRole("button", { name: "OK" }).click();
      await until(() => existsSync(file) && readFileSync(file).length > 0);
      await editor.command("Notifications: Clear All Notifications");
      return file;
    };
    const json = async (format: string) =>
      JSON.parse(readFileSync(await exported(format, format.toLowerCase()), "utf8"));
    assert.match(readFileSync(await exported("Markdown", "md"), "utf8"), /^# Changes requested: 30 findings/);
    assert.equal((await json("JSON")).id, shopReview());
    assert.equal((await json("SARIF")).runs[0].results.length, 30);
    const address = pathToFileURL(await exported("HTML", "html")).href;
    const outside = await editor.otherPage(400);
    const requests: string[] = [];
    outside.on("request", (request) => requests.push(request.url()));
    await outside.goto(address);
    await outside.getByText(HOSTILE).first().waitFor();
    await outside.getByRole("button", { name: "Show all" }).first().click();
    await outside.locator("[data-finding]").nth(29).waitFor();
    assert.deepEqual(
      requests.filter((url) => !url.startsWith("data:")),
      [address],
    );
    assert.equal(await outside.evaluate("document.documentElement.scrollWidth"), 400);
    await outside.close();
    await editor.click("Copy summary");
    await until(async () =>
      /^### Cross Review: Changes requested[\s\S]*price1 overflows/.test(await editor.clipboard()),
    );
  });

  await editor.step(t, "Fix with agent types the findings into the chat", async () => {
    await editor.click("Fix with agent");
    await page.locator(".interactive-input-part .view-line", { hasText: /price30\soverflows/ }).waitFor();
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
    await panel.getByText(/^Saved by caching: \$/).waitFor();
    await panel.locator("[data-ceiling=review]").getByRole("button").click();
    await editor.answer(/one review may cost/, "0.01");
    await panel.locator("[data-ceiling=review]", { hasText: "$0.01" }).waitFor();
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
    assert.equal(engine.budget().reviewCeilingUsd, 0.01);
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
    await run("Delete review…");
    await editor.dialog(/Delete review/, "Delete");
    await page
      .locator('[id="status.problems"]')
      .getByLabel(/No Problems/)
      .waitFor();
    assert.deepEqual([shopReview(), engine.recent(50).length], ["", 6]);
    await run("Delete all stored data…");
    await editor.dialog(/Delete all/, "Delete");
    await page.locator(".sidebar").getByText("Get started").waitFor();
    assert.deepEqual(engine.recent(50), []);
  });

  assert.deepEqual(editor.pageErrors, []);
});
