// What reaches the user's file, and the command line.
import assert from "node:assert/strict";
import { test } from "node:test";
import type { Report } from "../../src/engine";
import {
  draftScript,
  OTHER_LINE,
  RIGHT_LINE,
  RIGHT_TEXT,
  refine,
  revises,
  story,
  TEXT_PATH,
  textOnDisk,
  WRONG_LINE,
  WRONG_TEXT,
  worldWithText,
} from "../support/drafts";
import { gate, until } from "../support/world";

const saved = (text: string): string => `\uFEFF${text.replaceAll("\n", "\r\n")}`;
const REFINE = ["refine", TEXT_PATH, "--lead", "codex"];

test("--write writes only a unanimous text, and keeps the BOM and line endings", async (t) => {
  const world = await worldWithText(
    t,
    ({ peer, text }) => peer === "gemini" && text.includes(RIGHT_LINE) && { status: 401 },
    {
      text: saved(WRONG_TEXT),
    },
  );
  const first = await world.cli(...REFINE, "--write", "--format", "json");
  assert.deepEqual([first.code, textOnDisk(world)], [2, saved(WRONG_TEXT)]);
  assert.match(first.stderr, /nothing was written/);
  world.vendors.scripts.all = draftScript();
  const second = await world.cli("resume", (JSON.parse(first.stdout) as Report).id, "--write");
  assert.deepEqual([second.code, textOnDisk(world)], [0, saved(RIGHT_TEXT)]);
});

test("a killed loop resumes without repeating a finished call", async (t) => {
  const held = gate();
  const world = await worldWithText(
    t,
    ({ peer, text }) => peer === "gemini" && text.includes(RIGHT_LINE) && held.opened.then(() => false as const),
  );
  const { child, exit } = world.spawnCli(REFINE);
  await until(() => world.vendors.calls.length === 5);
  const id = world.engine.recent(1)[0]?.id ?? "";
  await until(() => world.engine.report(id).findings[0]?.state === "fixed");
  child.kill("SIGKILL");
  await exit;
  held.open();
  assert.deepEqual([world.engine.report(id).state, world.engine.report(id).verdict], ["interrupted", "undecided"]);
  const { code, stdout } = await world.cli("resume", id);
  assert.deepEqual([code, story(world, 5)], [1, ["gemini votes"]]);
  assert.match(stdout, /^Changes requested: edits to accept[\s\S]*\+Backups are kept for 30[\s\S]*resume \w+ --write/);
});

test("a panel that is too small says so before any call", async (t) => {
  const world = await worldWithText(t, undefined, { peers: ["codex", "claude"] });
  const alone = await world.cli("refine", TEXT_PATH, "--mode", "circular", "--peers", "claude");
  assert.deepEqual([alone.code, world.vendors.calls.length], [3, 0]);
  assert.match(alone.stderr, /cannot approve: that takes two vendors/);
  const { code, stderr } = await world.cli(...REFINE);
  assert.equal(code, 2);
  assert.match(stderr, /^This panel cannot approve: that takes two vendors that do not lead/);
});

test("what the user wrote meanwhile stays, and makes the approval stale", async (t) => {
  const world = await worldWithText(t);
  const { id } = await refine(world);
  const clashing = WRONG_TEXT.replace("7 days", "8 days");
  world.repo.write({ [TEXT_PATH]: clashing });
  await assert.rejects(world.engine.acceptEdits(id), /You have changed text that the revisions replace/);
  assert.equal(textOnDisk(world), clashing);
  world.repo.write({ [TEXT_PATH]: `${WRONG_TEXT}Mine.\n` });
  const { verdict, stale } = await world.engine.acceptEdits(id);
  assert.deepEqual([verdict, stale, textOnDisk(world)], ["approved", true, `${RIGHT_TEXT}Mine.\n`]);
  await assert.rejects(world.engine.acceptEdits(id), /no edits that your file lacks/);
});

test("a revision that the user has made by hand is not made twice, and a secret stays as it is", async (t) => {
  const secret = "DB_PASSWORD=vK3pQ9xLm2Zr8TfW\n";
  const longer = `${OTHER_LINE}\nTest it yearly.`;
  const edits = revises({ quote: OTHER_LINE, replacement: longer }, { quote: WRONG_LINE, replacement: RIGHT_LINE });
  const whole = RIGHT_TEXT.replace(OTHER_LINE, longer) + secret;
  for (const way of ["accept", "resume"]) {
    const world = await worldWithText(t, ({ writes }) => writes && edits, { text: WRONG_TEXT + secret });
    const { id } = await refine(world);
    assert.equal((await world.engine.revision(id)).after, whole);
    world.repo.write({ [TEXT_PATH]: WRONG_TEXT.replace(OTHER_LINE, longer) + secret });
    await assert.rejects(world.engine.acceptEdits(id), /nothing was written/);

    world.repo.write({ [TEXT_PATH]: whole });
    const { verdict, stale } = await (way === "accept" ? world.engine.acceptEdits(id) : world.resume(id));
    assert.deepEqual([verdict, stale, textOnDisk(world), world.vendors.calls.length], ["approved", false, whole, 5]);
  }
});
