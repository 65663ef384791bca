// A new user's way through the packaged extension, on a real open-source library. All replies are scripted.

import assert from "node:assert/strict";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertAll } from "../support/assert-all";
import { Editor } from "../support/editor";
import { showTab } from "../support/panel";
import { finding, notReady, ready, vote } from "../support/replies";
import { Repository } from "../support/repository";
import { keyOf, type Streamed } from "../support/vendors";
import { gate, PROJECT, until, World } from "../support/world";

const REVIEW = "Cross Review: Cross-review current diff";
const FILE = "lib/cache.js";
const QUOTE = "const key = String(glob);";
const CACHE = `'use strict';

const pico = require('./picomatch');

const MAX_MATCHERS = 500;
const matchers = new Map();

module.exports = (glob, options, returnState) => {
  ${QUOTE}

  if (!matchers.has(key)) {
    if (matchers.size >= MAX_MATCHERS) matchers.clear();
    matchers.set(key, pico(glob, options, returnState));
  }

  return matchers.get(key);
};
`;

/** The source of picomatch, and a branch that gives it a faulty cache. */
function picomatchWithCache(folder: string): Repository {
  const repo = Repository.create(join(folder, "picomatch"));
  cpSync(join(PROJECT, "node_modules", "picomatch"), repo.root, { recursive: true });
  repo.commit({}, "Import picomatch");
  repo.git("switch", "--create", "cache");
  const index = readFileSync(repo.path("index.js"), "utf8")
    .replace("const pico =", "const cached = require('./lib/cache');\n$&")
    .replace("return pico(", "return cached(");
  repo.commit({ "index.js": index, [FILE]: CACHE }, "Cache compiled matchers");
  return repo;
}

const saying = (summary: string): Streamed => ready(QUOTE, FILE, { summary });
const OBJECTION = notReady(
  finding({
    path: FILE,
    quote: QUOTE,
    title: "The cache's key leaves out the options",
    detail: "After picomatch('*'), picomatch('*', { dot: true }) gets the first matcher, and misses .gitignore.",
    fix: "const key = JSON.stringify([glob, options, returnState]);",
  }),
);

const UPHOLD = {
  reply: {
    status: "NOT_READY",
    summary: "F1 holds.",
    votes: [vote("F1", "uphold", QUOTE, FILE, "The options are read only on a miss.")],
  },
};
const UNSURE = ready(QUOTE, FILE, {
  summary: "Few callers vary their options.",
  votes: [vote("F1", "unsure", QUOTE, FILE, "It takes two callers with one glob.")],
});

test("from install to each verdict", async (t) => {
  const world = await World.empty(t, ["gemini"]);
  const { vendors } = world;
  const repo = picomatchWithCache(world.folder);
  const line = CACHE.split("\n").findIndex((text) => text.includes(QUOTE)) + 1;
  const env = { ...world.env, GEMINI_API_KEY: undefined, CROSS_REVIEW_MAX_SESSION_COST_USD: undefined };
  const editor = await Editor.start(t, { folder: repo.root, env, settings: { "comments.openView": "never" } });
  const { page, panel } = editor;
  const peer = (id: string) => panel.locator(`[data-peer=${id}]`);
  const look = async (state: string): Promise<void> => {
    assert.deepEqual(await editor.violations(), []);
    await editor.screenshot(state);
  };
  const slow = gate();
  // An edit, so that the next review is of a new snapshot.
  let edits = 0;
  const edit = (): void => repo.write({ "notes.md": `Edit ${++edits}\n` });

  await editor.step(t, "the meter and the panel have nothing to show yet", async () => {
    await editor.meter.click();
    await panel.getByText("Nothing has been spent.").waitFor();
    await editor.command("Cross Review: Show panel");
    await editor.headline(/^Cross Review$/);
    await look("welcome");
  });

  await editor.step(t, "the first run needs keys and one answer, which names who gets the code", async () => {
    vendors.scripts = {
      codex: [saying("The cache is bounded."), UPHOLD],
      claude: OBJECTION,
      gemini: [{ ...saying("The exports are unchanged."), pause: slow.opened }, UNSURE],
    };
    await editor.command(REVIEW);
    for (const [vendor, id] of [
      ["OpenAI", "codex"],
      ["Anthropic", "claude"],
      ["Google", "gemini"],
    ] as const) {
      await editor.pick(vendor);
      await editor.answer(new RegExp(`${vendor} API key`), ` ${keyOf(id)} `);
    }
    await editor.quickInput.getByText("gemini · key saved").waitFor();
    await editor.screenshot("keys");
    await editor.pick("Continue to the review");
    await editor.quickInput.getByText(/Your code will go to OpenAI .*, Anthropic .* and Google/).waitFor();
    await editor.screenshot("ceiling");
    await editor.answer(/one review may cost/, "five");
    await editor.quickInput.getByText(/must be a number of US dollars/).waitFor();
    assert.equal(vendors.calls.length, 0);
    await editor.answer(/one review may cost/, "8");
  });

  await editor.step(t, "a finding, streamed tokens and the meter show while a peer is still at work", async () => {
    await panel.locator("[data-finding=F1]").waitFor();
    await showTab(panel, "Rounds");
    await peer("gemini")
      .getByText(/~\d+ tokens/)
      .waitFor();
    await editor.meter.getByText(/\$0\.\d\d \/ \$40\.00 \(\+\$0\.\d\d held\)/).waitFor();
    await editor.notification(/waiting for gemini/).waitFor();
    await editor.headline(/^Reviewing/);
    await look("running");
    slow.open();
  });

  await editor.step(t, "changes requested: a click on the citation opens its line", async () => {
    await editor.headline(/^Changes requested: 1 finding/);
    await showTab(panel, "Findings");
    await editor.click(`${FILE}:${line}`);
    await editor.cursorAt(line);
    await page.locator(".tab.active", { hasText: /^cache\.js$/ }).waitFor();
    await editor.thread("leaves out the options").waitFor();
    await editor.command("View: Toggle Primary Side Bar Visibility");
    await editor.screenshot("changes-requested");
    assertAll(vendors.calls, ({ peer, headers }) => JSON.stringify(headers).includes(keyOf(peer)));
    assert.equal((await world.cli("list", "--format", "json")).stdout.includes("changes_requested"), true);
  });

  await editor.step(t, "it takes each theme's colours, with no serious fault of accessibility", async () => {
    const colours = new Set<string>();
    await editor.inEachTheme(async (name) => {
      colours.add(await panel.locator("h1").evaluate((heading) => getComputedStyle(heading).color));
      await look(name);
    });
    assert.equal(colours.size, 4);
  });

  await editor.step(t, "it survives a reload, and goes stale on an edit", async () => {
    await editor.reload();
    await editor.headline(/^Changes requested: 1 finding, \d+ files$/);
    edit();
    await editor.headline(/\(stale\)$/);
    await look("stale");
  });

  await editor.step(t, "approved: by keyboard alone, with no question asked again", async () => {
    vendors.scripts.codex = saying("Nothing to object to.");
    const second = gate();
    const withdrawal = ready(QUOTE, FILE, { summary: "I withdraw F1.", votes: [vote("F1", "reject", QUOTE, FILE)] });
    vendors.scripts.claude = { ...withdrawal, pause: second.opened };
    await panel.getByRole("button", { name: "Change", exact: true }).focus();
    await page.keyboard.press("Tab");
    await page.keyboard.press("Enter");
    await editor.headline(/^Reviewing/);
    await page.locator(".comment-range-glyph.comment-thread").waitFor();
    await look("reviewing-again");
    second.open();
    await editor.headline(/^Approved[^(]*$/);
    await page.locator(".comment-range-glyph.comment-thread").waitFor({ state: "detached" });
    await look("approved");
  });

  await editor.step(t, "undecided: a peer that refuses bars approval until the review is resumed", async () => {
    edit();
    vendors.scripts.codex = { ...saying(""), ending: "refusal" };
    await editor.command(REVIEW);
    await editor.headline(/^Undecided/);
    await panel.locator(".reasons", { hasText: "codex refused to review" }).waitFor();
    await look("undecided");
    vendors.scripts.codex = saying("Nothing to object to.");
    const calls = vendors.calls.length;
    await editor.click("Resume");
    await editor.headline(/^Approved/);
    assert.equal(vendors.calls.length, calls + 1);
  });

  await editor.step(t, "a peer that is down is named in the verdict and in the side bar", async () => {
    edit();
    vendors.scripts.gemini = { status: 503 };
    await editor.activityIcon.click();
    await editor.command(REVIEW);
    await panel.locator(".reasons", { hasText: "gemini is absent" }).waitFor();
    await editor.row(/^gemini.*last call failed/).waitFor();
    await look("peer-down");
  });

  await editor.step(t, "the side bar shows no approval of older code as current", async () => {
    await until(async () => (await editor.row(/stale · Approved/).count()) === 2);
    assert.equal(await editor.row(/Approved/).count(), 3);
    edit();
    await until(async () => (await editor.row(/stale · Approved/).count()) === 3);
  });

  await editor.step(t, "the author is shown and changed; progress can be cancelled", async () => {
    edit();
    await editor.click("Change");
    await editor.pick("claude");
    await panel.getByText("Author: not named (next review: claude)").waitFor();
    vendors.scripts.gemini = { ...saying(""), breakOff: "hang" };
    await editor.command(REVIEW);
    await peer("gemini")
      .getByText(/~\d+ tokens/)
      .waitFor();
    await editor
      .notification(/waiting for/)
      .getByRole("button", { name: "Cancel" })
      .click();
    await panel.locator(".reasons", { hasText: "The review was cancelled." }).waitFor();
    await vendors.callsOf("gemini").at(-1)?.closed;
  });

  await editor.step(t, "a reload in mid-review keeps the author and what was paid for", async () => {
    edit();
    await editor.command(REVIEW);
    await editor.headline(/^Reviewing/);
    for (const id of ["codex", "claude"]) await peer(id).getByText("Ready", { exact: true }).waitFor();
    await editor.reload();
    await panel.locator(".reasons", { hasText: "The review was interrupted" }).waitFor({ timeout: 60_000 });
    await panel.getByText(/^Author: claude\s+Change$/).waitFor();
    vendors.scripts.gemini = saying("Fine.");
    const calls = vendors.calls.length;
    await look("interrupted");
    await editor.row(/Interrupted/).hover();
    await editor
      .row(/Interrupted/)
      .getByRole("button", { name: "Resume review" })
      .click();
    await editor.headline(/^Approved/);
    assert.equal(vendors.calls.length, calls + 1);
  });

  await editor.step(
    t,
    "the meter warns near the day's ceiling, and money is named when it stops a review",
    async () => {
      const background = (): Promise<string> => editor.meter.evaluate((item) => getComputedStyle(item).backgroundColor);
      const calm = await background();
      await editor.command("Cross Review: Set cost ceiling");
      await editor.pick("For one day");
      await editor.answer(/one day may cost/, (world.engine.budget().spentTodayUsd * 1.1).toFixed(2));
      await until(async () => (await background()) !== calm);
      edit();
      await editor.command(REVIEW);
      await panel.locator(".reasons", { hasText: /lack of money.*day's/ }).waitFor();
      assert.equal(await panel.getByRole("button", { name: /Excuse|Attach/ }).count(), 0);
      await look("out-of-money");
    },
  );

  await editor.step(t, "keys are replaced and removed, and Check reviewers says what is wrong", async () => {
    await editor.command("Cross Review: Manage API keys");
    await editor.pick("Google");
    await editor.pick("Remove the key");
    await editor.quickInput.getByText("gemini · no key").waitFor();
    await editor.pick("OpenAI");
    await editor.pick("Replace the key");
    await editor.answer(/OpenAI API key/, "a-newer-credential");
    await editor.pick("Done");
    vendors.lookUpAnswers.codex = { status: 401 };
    await editor.command("Cross Review: Check reviewers");
    await editor.markdownPreview.getByText(/It was refused for its key/).waitFor();
    await editor.screenshot("check-peers");
    assert.deepEqual(vendors.lookUps.map(({ headers }) => headers.authorization).sort(), [
      "Bearer a-newer-credential",
      `Bearer ${keyOf("claude")}`,
    ]);
  });

  assert.deepEqual(editor.pageErrors, []);
  assert.doesNotMatch(world.storedBytes(), /loopback-credential/);
});
