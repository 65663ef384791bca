import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import { asking, CHANGED_LINE, FILE, finding, idOf, notReady, ready, vote, voting } from "../support/replies";
import { numberedLines } from "../support/repository";
import type { Behaviour } from "../support/vendors";
import { findingsIn, statuses, World } from "../support/world";

const INVENTED = "const invented = neverWritten();";
const REJECT = voting("READY", vote("F1", "reject", "sum += items[i];", FILE, "The sum is guarded."));
const UPHOLD = voting("NOT_READY", vote("F1", "uphold"));

/** claude objects in the blind round and the others do not; then each plays on as given. */
async function dispute(
  t: TestContext,
  claude: Behaviour[],
  codex: Behaviour[],
  gemini: Behaviour[] = codex,
): Promise<World> {
  const world = await World.withChange(t, ["codex", "claude", "gemini"]);
  world.vendors.scripts = { claude: [notReady(), ...claude], codex: [ready(), ...codex], gemini: [ready(), ...gemini] };
  return world;
}

test("a finding that the others uphold is confirmed, and its raiser is not called again", async (t) => {
  const world = await dispute(t, [], [UPHOLD]);
  const report = await world.review();
  assert.deepEqual(
    [report.verdict, report.rounds, report.findings[0]?.support, world.vendors.calls.length],
    ["changes_requested", 2, "confirmed", 5],
  );
  const [first, second] = world.vendors.callsOf("codex");
  assert.deepEqual(second?.texts.slice(0, first?.texts.length), first?.texts);
});

test("its raiser withdraws a finding after a rebuttal, with a quote", async (t) => {
  const world = await dispute(t, [REJECT], [REJECT]);
  const report = await world.review();
  assert.deepEqual([report.verdict, report.rounds, findingsIn(report)], ["approved", 3, ["F1 withdrawn claude"]]);
  assert.match(
    world.vendors.callsOf("claude")[1]?.texts.at(-1) ?? "",
    /F1 \(high; yours\)[\s\S]*rebuttal: The sum is guarded\.\n.*\n.*quote: sum \+= items\[i\];/,
  );
});

test("a majority never overrules an objection, and the same objections twice end the review", async (t) => {
  for (const answer of [UPHOLD, notReady()]) {
    const world = await dispute(t, [answer], [REJECT]);
    const report = await world.review({ maxRounds: 20 });
    assert.deepEqual(
      [report.verdict, report.rounds, findingsIn(report), report.findings[0]?.support],
      ["changes_requested", 3, ["F1 open claude"], "contested"],
    );
  }
});

test("giving in without a quote, in silence, or by calling it fixed withdraws nothing", async (t) => {
  for (const answer of [
    ready(),
    ready(CHANGED_LINE, FILE, { votes: [vote("F1", "reject", INVENTED)] }),
    voting("READY", vote("F1", "fixed")),
  ]) {
    const world = await dispute(t, [answer], [REJECT]);
    const report = await world.review();
    assert.deepEqual([report.verdict, findingsIn(report)], ["changes_requested", ["F1 open claude"]]);
    assert.match(world.vendors.callsOf("claude")[2]?.texts.at(-1) ?? "", /Your finding F1 is still open/);
  }
});

test("a rejection without a quote that checks is no rebuttal, and buys no round", async (t) => {
  const world = await dispute(t, [REJECT], [ready(CHANGED_LINE, FILE, { votes: [vote("F1", "reject", INVENTED)] })]);
  const report = await world.review();
  assert.deepEqual(
    [report.verdict, report.findings[0]?.support, world.vendors.callsOf("claude").length],
    ["changes_requested", "alone", 1],
  );
});

test("a peer objects and is then rate-limited: the objection stands", async (t) => {
  const report = await (await dispute(t, [{ status: 429 }], [REJECT])).review();
  assert.deepEqual([report.verdict, statuses(report).claude], ["changes_requested", "NOT_READY"]);
});

test("a peer that upheld a finding is asked again when its raiser withdraws it", async (t) => {
  for (const [last, verdict] of [
    [ready(), "approved"],
    [notReady(), "changes_requested"],
  ] as const) {
    const world = await dispute(t, [REJECT], [REJECT], [UPHOLD, last]);
    assert.equal((await world.review()).verdict, verdict);
    assert.match(world.vendors.callsOf("gemini")[2]?.texts.at(-1) ?? "", /Those who raised F1 no longer stand by it/);
  }
});

test("round two times out: round one is kept, and a resume makes only the missing calls", async (t) => {
  const world = await dispute(t, [REJECT], [{ ...REJECT, breakOff: "hang" }, REJECT]);
  world.env.CROSS_REVIEW_TIMEOUT_MS = "2500";
  const report = await world.review();
  assert.deepEqual(
    [report.verdict, findingsIn(report), report.peers[0]?.rounds.map(({ status }) => status)],
    ["changes_requested", ["F1 open claude"], ["READY", "FAILED"]],
  );
  assert.deepEqual([(await world.resume(report.id)).verdict, world.vendors.calls.length], ["approved", 8]);
  const [, timedOut, again] = world.vendors.callsOf("codex");
  assert.deepEqual(again?.texts, timedOut?.texts);
});

test("the limit on rounds is named, and a resume with more goes on", async (t) => {
  const world = await dispute(t, [REJECT], [REJECT]);
  const report = await world.review({ maxRounds: 2 });
  assert.deepEqual(
    [report.verdict, report.rounds, report.nextSteps.at(-1)?.action],
    ["changes_requested", 2, "more_rounds"],
  );
  assert.equal((await world.resume(report.id)).rounds, 2);
  assert.equal((await world.resume(report.id, { maxRounds: 3 })).verdict, "approved");
});

test("three peers cross-examine four findings, each in another order, with no names or head counts", async (t) => {
  const world = await World.empty(t, ["codex", "claude", "gemini"]);
  const lines = numberedLines(80);
  world.repo.write({ "a.ts": lines.join("\n") });
  const at = (line: number): object => finding({ title: `Defect ${line}`, path: "a.ts", quote: lines[line] });
  const later = voting("NOT_READY");
  world.vendors.scripts = {
    codex: [notReady(at(0), at(20)), later],
    claude: [notReady(at(20), at(40)), later],
    gemini: [notReady(at(60)), later],
  };
  await world.review();
  const messages = (["codex", "claude", "gemini"] as const).map(
    (peer) => world.vendors.callsOf(peer)[1]?.texts.at(-1) ?? "",
  );
  const orders = messages.map((message) => message.match(/^F\d/gm) ?? []);
  assert.deepEqual(
    [orders.map((order) => order.toSorted().join()), new Set(orders.map(String)).size],
    [Array(3).fill("F1,F2,F3,F4"), 3],
  );
  assert.doesNotMatch(messages.join(), /codex|claude|gemini|openai|anthropic|google|\b(two|\d) (peers|reviewers)/i);
  assert.equal(messages[2]?.split("Defect 20").length, 2);
});

test("a later round that moderation flags is tried once more with the others' words cut to their titles", async (t) => {
  const flagged = { status: 400, body: { error: { code: "invalid_prompt", message: "Flagged." } } };
  const world = await dispute(t, [], [flagged, UPHOLD], [flagged]);
  assert.deepEqual(statuses(await world.review()), { codex: "NOT_READY", claude: "NOT_READY", gemini: "FAILED" });
  const [, full, brief] = world.vendors.callsOf("codex").map(({ texts }) => texts.at(-1) ?? "");
  assert.deepEqual(
    [full, brief].map((text) => [text?.includes("Loop reads past the end"), text?.includes("adds undefined")]),
    [
      [true, true],
      [true, false],
    ],
  );
  assert.equal(world.vendors.callsOf("gemini").length, 3);
});

test("a rebuttal from a looked-up file reaches the raiser with that file", async (t) => {
  const world = await World.empty(t, ["codex", "claude"]);
  const guard = "if (items.length === 0) return 0;";
  world.repo.commit({ "src/caller.ts": `// Callers guard it.\n${guard}\n` });
  world.repo.write({ [FILE]: CHANGED_LINE });
  const rebuttal = (request: { prompt: string }) =>
    voting("READY", vote(idOf(request, "Loop reads past the end"), "reject", guard, "src/caller.ts"));
  world.vendors.scripts = {
    claude: (request) => (request.nth === 0 ? notReady() : rebuttal(request)),
    codex: (request) => [ready(), asking(["file", "src/caller.ts"])][request.nth] ?? rebuttal(request),
  };
  const report = await world.review();
  assert.deepEqual([report.verdict, report.rounds], ["approved", 3]);
  assert.deepEqual(
    report.findings[0]?.votes.map(({ peer, path, line, evidence }) => [peer, path, line, evidence]),
    [
      ["codex", "src/caller.ts", 2, "E1"],
      ["claude", "src/caller.ts", 2, "E1"],
    ],
  );
  assert.match(world.vendors.callsOf("claude")[1]?.prompt ?? "", /Callers guard it/);
});

test("outside the focus a finding is labelled, and blocks only if it is critical", async (t) => {
  const cases = [
    ["high", "the names", "approved"],
    ["critical", "the names", "changes_requested"],
    ["high", undefined, "changes_requested"],
  ] as const;
  for (const [severity, focus, verdict] of cases) {
    const world = await World.withChange(t);
    world.vendors.scripts.all = ready(CHANGED_LINE, FILE, { findings: [finding({ severity, outsideFocus: true })] });
    const report = await world.review({ focus });
    assert.deepEqual(
      [report.verdict, report.findings[0]?.labels.includes("outside the focus")],
      [verdict, focus !== undefined],
    );
  }
});
