// Ship mode: a lead revises, and the others vote.

import assert from "node:assert/strict";
import { test } from "node:test";
import { renderReport } from "../../src/engine";
import { assertAll } from "../support/assert-all";
import {
  actions,
  draftScript,
  leaves,
  MEND,
  OTHER_LINE,
  type Part,
  RIGHT_LINE,
  RIGHT_TEXT,
  refine,
  refineRequest,
  revises,
  story,
  TEXT_PATH,
  type Turn,
  textOnDisk,
  turnOf,
  votes,
  WRONG_LINE,
  WRONG_SPAN,
  WRONG_TEXT,
  worldWithText,
} from "../support/drafts";
import { ready } from "../support/replies";
import { findingsIn, statuses, World } from "../support/world";

const VOTE = ["claude votes", "gemini votes"];
const UNANIMOUS = /^Changes requested: edits to accept, unanimous after/;
const isRevised = ({ text }: Turn): boolean => !text.includes(WRONG_LINE);
const rebuts: Part = (turn) =>
  turn.writes && leaves(turn, { rebuttals: [{ finding: "f1", reason: "Our month is a week." }] });

test("the lead mends what a voter found, and the file is approved once it has the revision", async (t) => {
  const world = await worldWithText(t);
  const report = await refine(world);
  assert.deepEqual(story(world), [...VOTE, "codex writes", ...VOTE]);
  assert.equal(report.headline, "Changes requested: edits to accept, unanimous after 1 revision, 1 fixed");
  assert.match(renderReport(report, "text"), /codex +\S+ +Wrote/);
  assert.equal(textOnDisk(world), WRONG_TEXT);
  const accepted = await world.engine.acceptEdits(report.id);
  assert.deepEqual([accepted.headline, accepted.stale], ["Approved: unanimous after 1 revision, 1 fixed", false]);
  assert.equal(textOnDisk(world), RIGHT_TEXT);
  assert.equal((await refine(world)).headline, "Approved: unanimous as written");
});

test("the lot falls on any peer but the author, and never on one whose vote is required", async (t) => {
  const world = await worldWithText(t, undefined, { peers: ["codex", "claude", "gemini", "grok"] });
  world.repo.commit({ ".cross-review.json": JSON.stringify({ requiredPeers: ["grok"] }) });
  const random = t.mock.method(Math, "random");
  const leads = [];
  for (const lot of [0, 0.99]) {
    random.mock.mockImplementation(() => lot);
    leads.push((await refine(world, { lead: undefined, author: "claude" })).drafting?.lead);
  }
  assert.deepEqual([leads, world.vendors.callsOf("claude").length], [["codex", "gemini"], 0]);
  await assert.rejects(refine(world, { lead: "claude", author: "claude" }), /claude cannot lead/);
});

test("another seat of the lead's vendor has no vote", async (t) => {
  const world = await worldWithText(t, undefined, { peers: ["codex", "claude", "perplexity"] });
  Object.assign(world.env, {
    CROSS_REVIEW_PERPLEXITY_MODEL: "openai/gpt-5.6-sol",
    CROSS_REVIEW_PERPLEXITY_INPUT_USD_PER_MILLION: "1",
    CROSS_REVIEW_PERPLEXITY_OUTPUT_USD_PER_MILLION: "1",
  });
  const { plan } = await world.engine.prepare(refineRequest(world));
  assert.match(plan.warnings.join(), /cannot approve.*only Anthropic\. Circular mode can/);
  const report = await refine(world);
  assert.deepEqual([report.verdict, story(world)], ["undecided", ["claude votes", "codex writes", "claude votes"]]);
  assert.equal(statuses(report).perplexity, "ABSENT");
});

test("a finding is fixed only by its raiser's vote with a quote", async (t) => {
  const unquoted = [{ finding: "F1", vote: "fixed", reason: "", path: TEXT_PATH, quote: "Not in the text at all." }];
  const world = await worldWithText(
    t,
    (turn) => turn.peer === "claude" && isRevised(turn) && ready(RIGHT_LINE, TEXT_PATH, { votes: unquoted }),
  );
  const report = await refine(world);
  assert.deepEqual([report.verdict, findingsIn(report)], ["undecided", ["F1 open claude"]]);
});

test("an objection outlasts its peer's absence, and nobody is paid to wait for it", async (t) => {
  const world = await worldWithText(t, (turn) => turn.peer === "claude" && isRevised(turn) && { status: 401 }, {
    peers: ["codex", "claude", "gemini", "grok"],
  });
  const report = await refine(world);
  assert.deepEqual([report.verdict, findingsIn(report)], ["undecided", ["F1 open claude"]]);
  assert.equal(world.vendors.callsOf("codex").length, 1);
  world.vendors.scripts.all = draftScript();
  const calls = world.vendors.calls.length;
  assert.match((await world.resume(report.id)).headline, UNANIMOUS);
  assert.deepEqual(story(world, calls), ["claude votes"]);
});

test("a rebuttal of the lead's can have a finding withdrawn", async (t) => {
  const world = await worldWithText(
    t,
    async (turn) => (await rebuts(turn)) || (turn.findings.length > 0 && votes(turn, "reject")),
  );
  const report = await refine(world);
  assert.deepEqual([report.verdict, findingsIn(report)], ["approved", ["F1 withdrawn claude"]]);
  assert.match(renderReport(report, "text"), /The lead replied: Our month is a week/);
});

test("a voter who upheld a finding hears that it was withdrawn", async (t) => {
  const world = await worldWithText(t, (turn) => {
    if (turn.call.prompt.includes("no longer stand by it")) return votes(turn, "reject");
    return turn.peer === "claude" && turn.findings.length > 0 ? votes(turn, "reject") : rebuts(turn);
  });
  assert.equal((await refine(world)).verdict, "approved");
});

test("a stall ends the loop, a resume pays nothing, and a dismissal settles it", async (t) => {
  const world = await worldWithText(t, rebuts);
  const report = await refine(world);
  assert.deepEqual(story(world), [...VOTE, "codex writes", ...VOTE]);
  assert.equal(report.headline, "Changes requested: not unanimous, 1 finding");
  assert.match(report.reasons.join(), /codex has left the text as it is/);
  await world.resume(report.id, { maxRounds: 9 });
  assert.equal(world.vendors.calls.length, 5);
  const dismissed = await world.engine.override(report.id, { kind: "dismiss", finding: "F1", reason: "Meant so." });
  assert.equal(dismissed.headline, "Approved: unanimous as written, 1 override");
});

/** The first revision has a flaw of its own, which gemini finds. */
const twoSteps: Part = (turn) => {
  const isFlawed = isRevised(turn) && turn.text.includes(OTHER_LINE);
  if (!isFlawed) return false;
  if (turn.writes) return revises({ quote: OTHER_LINE, replacement: "A restore takes two hours." });
  return turn.peer === "gemini" && votes(turn, "fixed", [{ title: "An hour is too little", quote: OTHER_LINE }]);
};

test("at the limit on rounds no revision is bought that nobody would read, and a resume goes on", async (t) => {
  const world = await worldWithText(t, twoSteps);
  const report = await refine(world, { maxRounds: 2 });
  assert.deepEqual(story(world), [...VOTE, "codex writes", ...VOTE]);
  assert.ok(actions(await world.resume(report.id)).includes("more_rounds"));
  const resumed = await world.resume(report.id, { maxRounds: 3 });
  assert.deepEqual(story(world, 5), ["codex writes", ...VOTE]);
  assert.match(resumed.headline, /unanimous after 2 revisions, 2 fixed$/);
});

test("a dismissal at the limit leaves the lead nothing to do", async (t) => {
  const world = await worldWithText(t, twoSteps);
  const { id } = await refine(world, { maxRounds: 2 });
  await world.engine.override(id, { kind: "dismiss", finding: "F2", reason: "An hour is right." });
  assert.match((await world.resume(id, { maxRounds: 5 })).headline, UNANIMOUS);
  assert.equal(world.vendors.calls.length, 5);
});

test("a reply reaches its voter before the lead changes the text, with the file's secrets masked", async (t) => {
  const secret = "vK3pQ9xLm2Zr8TfW";
  const text = `${WRONG_TEXT}\nDB_PASSWORD=${secret}\n`;
  const world = await worldWithText(t, (turn) => turn.findings.length > 0 && votes(turn, "reject"), { text });
  const { id } = await refine(world, { maxRounds: 1 });
  const report = await world.resume(id, { replies: [{ finding: "F1", text: `See the line with ${secret}.` }] });
  assert.deepEqual([report.verdict, story(world, 2)], ["approved", VOTE]);
  assertAll(world.vendors.calls, ({ prompt }) => !prompt.includes(secret));
});

test("a lead that goes back to an earlier version is not asked a third time", async (t) => {
  const world = await worldWithText(t, (turn) => {
    if (!isRevised(turn)) return turn.peer === "gemini" && votes(turn);
    if (turn.writes) return revises({ quote: RIGHT_LINE, replacement: WRONG_LINE });
    return turn.peer === "gemini" && votes(turn, "fixed", [{ title: "The law says a week", quote: RIGHT_LINE }]);
  });
  const report = await refine(world, { maxRounds: 9 });
  assert.deepEqual(findingsIn(report), ["F1 open claude", "F2 fixed gemini"]);
  assert.equal(world.vendors.callsOf("codex").length, 2);
  assert.match(report.reasons.join(), /back at a version that codex has changed/);
});

test("a refused revision is corrected once, and no voter is paid to read it", async (t) => {
  const invents = revises({ ...MEND, replacement: `${RIGHT_LINE} All 42 tests passed.` });
  const world = await worldWithText(t, ({ writes }) => writes && invents);
  const report = await refine(world);
  assert.deepEqual(story(world), [...VOTE, "codex writes", "codex writes"]);
  assert.match(report.reasons.join(), /codex, whose turn it was to write, .*invents evidence: "42 tests passed"/);
  assert.deepEqual([report.drafting?.diff, actions(report)], ["", ["resume", "review_again", "fix"]]);
  world.vendors.scripts.all = draftScript();
  assert.match((await world.resume(report.id)).headline, UNANIMOUS);
});

test("a failed voter bars approval until it is excused", async (t) => {
  const world = await worldWithText(t, ({ peer }) => peer === "grok" && { reply: "Fine by me." }, {
    text: RIGHT_TEXT,
    peers: ["codex", "claude", "gemini", "grok"],
  });
  const { id, verdict } = await refine(world);
  assert.equal(verdict, "undecided");
  await assert.rejects(world.engine.override(id, { kind: "excuse", peer: "codex" }), /has not failed/);
  assert.equal((await world.engine.override(id, { kind: "excuse", peer: "grok" })).verdict, "approved");
});

test("a voter that objects and names nothing can be excused", async (t) => {
  const world = await worldWithText(
    t,
    ({ peer }) => peer === "grok" && { reply: { status: "NOT_READY", summary: "No." } },
    {
      text: RIGHT_TEXT,
      peers: ["codex", "claude", "gemini", "grok"],
    },
  );
  const report = await refine(world);
  assert.deepEqual([report.verdict, actions(report)], ["undecided", ["excuse"]]);
  assert.equal((await world.engine.override(report.id, { kind: "excuse", peer: "grok" })).verdict, "approved");
});

test("a long text is voted on in parts, and a fix is confirmed in the part that holds it", async (t) => {
  const filler = Array.from({ length: 900 }, (_, index) => `Table ${index} is copied to the second site.\n`).join("");
  const confirmedIn: string[] = [];
  const watch: Part = (turn) => void (turn.findings.some(({ isOwn }) => isOwn) && confirmedIn.push(turn.text));
  const world = await worldWithText(t, watch, { text: filler + WRONG_TEXT });
  world.env.CROSS_REVIEW_ANTHROPIC_CONTEXT_TOKENS = "20000";
  const report = await refine(world);
  assert.match(report.headline, UNANIMOUS);
  assert.deepEqual(
    confirmedIn.map((part) => part.includes(RIGHT_LINE)),
    [true],
  );
  const parts = world.vendors
    .callsOf("gemini")
    .slice(-report.shards)
    .map((call) => turnOf(call).text);
  assert.ok(parts.length > 1 && parts.join("").length >= (filler + RIGHT_TEXT).length - parts.length);
  await assert.rejects(refine(world, { lead: "claude" }), /too long for claude to revise/);
  t.mock.method(Math, "random", () => 0.4);
  assert.equal((await refine(world, { lead: undefined })).drafting?.lead, "codex");
});

test("a ceiling that stops the loop is named, and a higher one repeats no call", async (t) => {
  const dear = { input: 1000, output: 30_000 };
  const world = await worldWithText(
    t,
    (turn) => turn.peer === "claude" && !isRevised(turn) && { ...votes(turn, "fixed", [WRONG_SPAN]), tokens: dear },
  );
  const report = await refine(world, { maxCostUsd: 0.75 });
  assert.ok(actions(report).includes("raise_ceiling") && report.costUsd <= 0.75 && report.raise !== null);
  assert.match((await world.resume(report.id, { maxCostUsd: report.raise?.to })).headline, UNANIMOUS);
  assert.deepEqual(story(world), [...VOTE, "codex writes", ...VOTE]);
});

test("the ceiling for one round holds for votes, for a writer's second try, and for a diff", async (t) => {
  const LOW = { CROSS_REVIEW_PREFLIGHT_MAX_ROUND_COST_USD: "0.01" };
  const world = await worldWithText(t, ({ writes }) => writes && { status: 401 });
  const { id } = await refine(world);
  const diff = await World.withChange(t);
  for (const { env } of [world, diff]) Object.assign(env, LOW);
  for (const report of [await world.resume(id), await refine(world), await diff.review()])
    assert.match(report.reasons.join(), /over the ceiling of \$0.01 for one round \(CROSS_REVIEW_PREFLIGHT/);
  assert.deepEqual([world.vendors.calls.length, diff.vendors.calls.length], [3, 0]);
});
