// Peers check each other, and a person overrides them, in the real editor. All replies are scripted.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { Editor } from "../support/editor";
import { dismissOpenFinding, openFinding, showTab } from "../support/panel";
import {
  asking,
  CHANGED_LINE,
  cartSource,
  FILE,
  finding,
  idOf,
  notReady,
  ready,
  SOUND_LINE,
  vote,
  voting,
} from "../support/replies";
import { Repository } from "../support/repository";
import type { Received } from "../support/vendors";
import { World } from "../support/world";

const CALLER = "src/checkout.ts";
const GUARD = "const items = order.items ?? [];";
const FALSE_ALARM = finding({
  title: "items may be null",
  detail: "A caller could pass null, and reading its length would throw.",
  quote: "export function total(items: number[])",
});
const BETTER_LINE = "for (let i = 0; i !== items.length; i++) {";

const rebuttal = (request: Received, reason: string) =>
  voting("NOT_READY", vote(idOf(request, "items may be null"), "reject", GUARD, CALLER, reason));

test("from three reports of one defect to an approval", async (t) => {
  const world = await World.empty(t, ["codex", "claude", "gemini"]);
  const { vendors, repo } = world;
  repo.commit({
    [FILE]: cartSource(SOUND_LINE),
    [CALLER]: `export function checkout(order: Order): number {\n  ${GUARD}\n  return total(items);\n}\n`,
  });
  repo.git("switch", "--create", "totals");
  repo.write({ [FILE]: cartSource(CHANGED_LINE) });
  new Repository(world.folder).write({ "load.log": "p99 is 12 ms\n" });
  const checks = [{ repository: repo.root, command: "echo 3 passed" }];
  const editor = await Editor.start(t, {
    folder: repo.root,
    env: world.env,
    settings: { "crossReview.checks": checks },
  });
  const { page, panel } = editor;
  const gridRow = (title: string): Promise<string[]> =>
    panel
      .locator("[data-row]", { hasText: title })
      .getByRole("img")
      .evaluateAll((marks) => marks.map((mark) => mark.ariaLabel ?? ""));

  await editor.step(
    t,
    "one defect in three wordings is one finding; a false one is withdrawn after a look-up",
    async () => {
      vendors.scripts = {
        codex: (request) =>
          [notReady(finding()), asking(["file", CALLER])][request.nth] ??
          rebuttal(request, "Its only caller passes an array."),
        claude: (request) =>
          request.nth === 0
            ? notReady(
                finding({ title: "Off-by-one in the loop bound", detail: "Using <= runs one iteration too many." }),
                FALSE_ALARM,
              )
            : rebuttal(request, "The caller guards it. I was wrong."),
        gemini: (request) =>
          request.nth === 0
            ? notReady(
                finding({ title: "Index exceeds the array length", detail: "items[items.length] does not exist." }),
              )
            : voting("NOT_READY", vote(idOf(request, "items may be null"), "unsure")),
      };
      await editor.command("View: Toggle Primary Side Bar Visibility");
      await editor.command("Cross Review: Cross-review current diff");
      await editor.dialog(/Send your code to/, "Send");
      await editor.headline(/^Changes requested: 1 finding/);
      assert.equal(await panel.locator("[data-finding]").count(), 2);
      await showTab(panel, "Votes");
      assert.deepEqual(await gridRow("F1"), ["raised", "raised", "raised"]);
      assert.deepEqual(await gridRow("items may be null"), ["rejected", "withdrew", "unsure"]);
      await editor.screenshot("merged");
    },
  );

  await editor.step(t, "the exchange keeps each one's words, and its citations open", async () => {
    await showTab(panel, "Findings");
    await panel.locator(".exchange summary").click();
    for (const words of ["one iteration too many", "does not exist"])
      await panel.locator(".body").getByText(words).waitFor();
    const alarm = await openFinding(panel, "items may be null");
    await alarm.locator("summary").click();
    await alarm.getByText("claude withdrew it in round 3").waitFor();
    await alarm
      .getByRole("button", { name: `${CALLER}:2` })
      .first()
      .click();
    await page.locator(".tab.active", { hasText: /^checkout\.ts$/ }).waitFor();
    await editor.screenshot("exchange");
    await showTab(panel, "Evidence");
    await editor.click("Output");
    await page.locator(".view-line", { hasText: /^3\spassed$/ }).waitFor();
  });

  await editor.step(t, "the user fixes the true one in the editor, and Review again approves", async () => {
    await showTab(panel, "Findings");
    await panel.locator("[data-finding=F1] h4 button").click();
    await editor.click(`${FILE}:3`);
    await page.locator(".tab.active", { hasText: /^cart\.ts$/ }).waitFor();
    await editor.cursorAt(3);
    await page.keyboard.press("End");
    await page.keyboard.press("Shift+Home");
    await page.keyboard.insertText(BETTER_LINE);
    vendors.scripts = {
      all: ({ prompt }) =>
        voting(
          "READY",
          vote(
            /^(F\d+) \(high; yours/m.exec(prompt)?.[1] ?? "",
            "fixed",
            BETTER_LINE,
            FILE,
            "The loop now stops in time.",
          ),
        ),
    };
    await editor.click("Review again");
    await editor.dialog(/unsaved edits/, "Save and review");
    await editor.headline(/^Approved: 0 findings, 1 fixed, 1 file$/);
    await editor.screenshot("fixed");
  });

  await editor.step(t, "asking again costs nothing, and says so", async () => {
    const calls = vendors.calls.length;
    await editor.click("Review again");
    await editor.notification(/stored verdict is shown, at no cost/).waitFor();
    assert.equal(vendors.calls.length, calls);
    await editor.command("Notifications: Clear All Notifications");
  });

  await editor.step(t, "a focus goes to the peers; an ask is answered in the panel, and another waived", async () => {
    const alarm = { ...FALSE_ALARM, outsideFocus: true, severity: "critical" };
    vendors.scripts = {
      codex: asking(["other", "the load test's result"], ["other", "the design"]),
      claude: notReady(alarm),
      gemini: { ...ready(), ending: "refusal" },
    };
    await editor.command("Cross Review: Cross-review current diff with a focus…");
    await editor.answer(/Focus/, "Speed on large carts");
    await editor.headline(/^Changes requested/);
    await panel.locator(".finding.open").getByText("outside the focus").waitFor();
    await editor.screenshot("asks");

    await panel
      .locator("[data-ask]", { hasText: "the load test's result" })
      .getByRole("button", { name: "Answer…" })
      .click();
    await editor.pick("Answer in words");
    await editor.answer(/Your answer to A\d/, "It takes 12 ms.");
    await showTab(panel, "Evidence");
    await panel.locator("[data-evidence]", { hasText: "attached by the user" }).waitFor();
    await editor.headline(/^Changes requested/);
    assert.match(vendors.callsOf("codex").at(-1)?.prompt ?? "", /Speed on large carts[\s\S]*It takes 12 ms\./);
    await panel.locator("[data-ask]", { hasText: "the design" }).getByRole("button", { name: "Waive" }).click();
    await editor.headline(/1 override$/);
  });

  await editor.step(
    t,
    "an attached file satisfies the peer; a dismissal and an excusal approve, on record",
    async () => {
      vendors.scripts.codex = ready(BETTER_LINE);
      await editor.click("Attach a file");
      await editor.chooseFile(join(world.folder, "load.log"));
      await panel.locator("[data-evidence]", { hasText: "load.log" }).waitFor();
      await showTab(panel, "Findings");
      await dismissOpenFinding(panel, "The only caller guards it.");
      await editor.headline(/^Undecided/);
      await editor.click("Excuse gemini");
      await editor.headline(/^Approved.*3 overrides$/);
      await panel.locator(".reasons", { hasText: "was dismissed (The only caller guards it.)" }).waitFor();
      await editor.screenshot("overrides");
    },
  );

  assert.deepEqual(editor.pageErrors, []);
});
