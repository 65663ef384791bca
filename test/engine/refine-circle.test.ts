// Circular mode: the text passes from peer to peer.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  actions,
  draftScript,
  leaves,
  RIGHT_LINE,
  RIGHT_TEXT,
  refine,
  revises,
  story,
  WRONG_LINE,
  worldWithText,
} from "../support/drafts";
import { statuses, type World } from "../support/world";

const CIRCLE = { mode: "circular" };
const turns = (world: World, from = 0): string => story(world, from).join(" ").replaceAll(" writes", "");

test("it ends when a full turn leaves the text unchanged, and goes on past a limit when resumed", async (t) => {
  const world = await worldWithText(t);
  const report = await refine(world, { ...CIRCLE, maxRounds: 3 });
  assert.deepEqual(
    [report.verdict, actions(report), turns(world)],
    ["undecided", ["more_rounds"], "codex claude gemini"],
  );
  const resumed = await world.resume(report.id, { maxRounds: 4 });
  assert.deepEqual([resumed.drafting?.verified, turns(world, 3)], [true, "codex"]);
  assert.equal((await world.engine.acceptEdits(report.id)).headline, "Approved: unanimous after 1 revision");
});

test("a peer that passed an earlier version is not shown as ready", async (t) => {
  const world = await worldWithText(t, (turn) => turn.peer === "codex" && leaves(turn));
  const report = await refine(world, { ...CIRCLE, maxRounds: 3 });
  assert.deepEqual(statuses(report), { codex: "ABSENT", claude: "NOT_READY", gemini: "READY" });
});

test("evidence that comes later is read by all before the approval stands", async (t) => {
  const world = await worldWithText(t, undefined, { text: RIGHT_TEXT, peers: ["codex", "claude"] });
  const { id } = await refine(world, CIRCLE);
  const report = await world.resume(id, { attachments: [{ name: "policy", bytes: Buffer.from("Keep a month.") }] });
  assert.deepEqual([report.verdict, turns(world, 2)], ["approved", "codex claude"]);
});

test("leaving the text alone takes a quote, and a peer that gives none must be excused", async (t) => {
  const unread = { reply: { note: "Fine.", quote: "Nothing of the kind is there." } };
  const world = await worldWithText(t, ({ peer }) => peer === "claude" && unread, { text: RIGHT_TEXT });
  const report = await refine(world, CIRCLE);
  assert.deepEqual([report.verdict, actions(report)], ["undecided", ["resume", "excuse"]]);
  assert.equal((await world.engine.override(report.id, { kind: "excuse", peer: "claude" })).verdict, "undecided");
  const resumed = await world.resume(report.id);
  assert.deepEqual([resumed.verdict, turns(world)], ["approved", "codex claude claude gemini"]);
  assert.match(resumed.reasons.join(), /Override: claude was excused/);
});

test("an absent peer is passed over and named, while two vendors besides the author's remain", async (t) => {
  const world = await worldWithText(t, ({ peer }) => peer === "claude" && { status: 401 }, { text: RIGHT_TEXT });
  const three = await refine(world, CIRCLE);
  assert.equal(three.verdict, "approved");
  assert.match(three.reasons.join(), /^codex and gemini each read.*claude/);
  const two = await refine(world, { ...CIRCLE, author: "codex" });
  assert.deepEqual([two.verdict, actions(two)], ["undecided", ["check_peers", "resume"]]);
  world.vendors.scripts.all = draftScript();
  assert.equal((await world.resume(two.id)).verdict, "approved");
  assert.equal(turns(world, 3), "claude gemini claude");
});

test("a text that flips back ends the circle at once", async (t) => {
  const undo = revises({ quote: RIGHT_LINE, replacement: WRONG_LINE });
  const world = await worldWithText(t, ({ peer }) => peer === "claude" && undo);
  const report = await world.resume((await refine(world, CIRCLE)).id, { maxRounds: 20 });
  assert.deepEqual([report.verdict, actions(report), turns(world)], ["undecided", ["review_again"], "codex claude"]);
  assert.match(report.reasons.join(), /back at a version that codex has changed/);
});
