// The real editor, with its own sign-in to a loopback GitHub Enterprise. All replies are scripted.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Editor } from "../support/editor";
import { startEnterprise } from "../support/enterprise";
import { TOKEN } from "../support/github-api";
import { CHANGED_LINE, cartSource, FILE, finding, notReady, ready, vote } from "../support/replies";
import { until } from "../support/world";

const PICKER = "Cross Review: Cross-review…";
const FIXED_LINE = "for (let i = 0; i !== items.length; i++) {";

test("a colleague's pull request in the editor", async (t) => {
  const { forge, url, clone } = await startEnterprise(t);
  const { world, api } = forge;
  const push = (number: number, title: string): void => {
    const pull = Object.assign(forge.push(number), { title });
    Object.assign(pull.base, { sha: world.repo.git("rev-parse", "main").trim() });
  };
  push(1, "Sum the cart $(alert) <b>at once</b>");
  push(12, "Another way to sum it");
  const mine = `// Mine\n${cartSource(CHANGED_LINE)}`;
  clone.write({ [FILE]: mine, "b.ts": "export const unit = 100;\n" });
  const editor = await Editor.start(t, {
    folder: clone.root,
    env: world.env,
    settings: { "github-enterprise.uri": url },
  });
  const { page, panel } = editor;

  await editor.step(t, "it signs in, lists the open ones, and reviews one", async () => {
    world.vendors.scripts.all = notReady(finding({ fix: FIXED_LINE }));
    await editor.command(PICKER);
    await editor.quickInput.getByText("A second opinion").waitFor();
    await editor.screenshot("picker");
    await editor.pick("A pull request");
    await editor.dialog(/wants to sign in/, "Allow");
    await editor
      .notification(/personal access token/)
      .getByRole("button", { name: "Yes" })
      .click();
    await editor.dialog(/Personal Access Token/, "Continue to GitHub");
    await editor.quickInput.getByPlaceholder(/^ghp_/).fill(TOKEN);
    await page.keyboard.press("Enter");
    await editor.quickInput.getByText("#12 Another way").waitFor();
    await editor.screenshot("pull-requests");
    await editor.answer(/Which pull request/, "1");
    await editor.quickInput.getByText("Pull request team/shop#1", { exact: true }).waitFor();
    await editor.screenshot("pull-request-options");
    await editor.pick("Start the review");
    await editor.dialog(/Send your code to/, "Send");
    await editor.headline(/^Changes requested/);
  });

  await editor.step(t, "its finding opens on its own version of the file, with nothing to apply", async () => {
    await panel
      .getByRole("button", { name: `${FILE}:3` })
      .first()
      .click();
    await page.locator(".tab.active", { hasText: "cart (as reviewed).ts" }).waitFor();
    await editor.screenshot("pull-request-finding");
    assert.equal(await panel.getByRole("button", { name: /^Apply/ }).count(), 0);
    assert.equal(readFileSync(clone.path(FILE), "utf8"), mine);
  });

  await editor.step(t, "Review again fetches what was pushed, and nothing is posted", async () => {
    world.repo.commit({ [FILE]: cartSource(FIXED_LINE) });
    push(1, "Sum the cart");
    world.vendors.scripts.all = ready(FIXED_LINE, FILE, { votes: [vote("F1", "fixed", FIXED_LINE)] });
    await editor.click("Review again");
    await editor.headline(/^Approved/);
    assert.deepEqual(new Set(api.requests.map(({ method }) => method)), new Set(["GET"]));
  });

  await editor.step(t, "a shortcut starts after one question", async () => {
    world.vendors.scripts.all = ready();
    const calls = world.vendors.calls.length;
    await editor.command(PICKER);
    await editor.pick("With a focus");
    await editor.answer(/Focus/, "rounding of cents");
    await until(() => world.vendors.calls.length > calls);
    assert.match(world.vendors.calls.at(-1)?.prompt ?? "", /rounding of cents/);
  });

  await editor.step(t, "a refused review brings its options back", async () => {
    await editor.command(PICKER);
    await editor.pick("One commit");
    await editor.answer(/The commit/, "nope");
    await editor.pick("Task…");
    await editor.answer(/^Task/, "Round the cents");
    await editor.pick("Start the review");
    await editor.notification(/Unknown ref "nope"/).waitFor();
    await editor.quickInput.getByText("Round the cents").waitFor();
  });
});
