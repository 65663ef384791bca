import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import { CHANGED_LINE, cartSource, FILE, finding, idOf, notReady, ready, vote } from "../support/replies";
import type { Behaviour, Received, Script } from "../support/vendors";
import { findingsIn, World } from "../support/world";

const LOOP = { title: "Loop reads past the end", detail: "The last pass adds undefined." };
const TOTAL = { title: "Checkout shows NaN", detail: "Every basket is priced wrongly." };
const INVENTED = "const invented = neverWritten();";

const lesser = (...findings: object[]): Behaviour =>
  ready(CHANGED_LINE, FILE, { findings: findings.map((words) => finding({ severity: "medium", ...words })) });
const withVotes = (status: string, ...votes: object[]): Behaviour => ready(CHANGED_LINE, FILE, { status, votes });
const repeat = (request: Received, title: string, of: string): object => ({
  ...vote(idOf(request, title), "duplicate"),
  of: idOf(request, of),
});
const then =
  (first: Behaviour, later: (request: Received) => Behaviour): Script =>
  (request) =>
    request.nth === 0 ? first : later(request);

async function reviewed(t: TestContext, codex: Script, claude: Script, maxRounds?: number) {
  const world = await World.withChange(t);
  world.vendors.scripts = { codex, claude };
  return { world, report: await world.review({ maxRounds }) };
}

test("two lesser reports of one line cost one more call, in which a raiser joins them", async (t) => {
  const joining = then(lesser(TOTAL), (request) => withVotes("READY", repeat(request, TOTAL.title, LOOP.title)));
  const { world, report } = await reviewed(t, lesser(LOOP), joining);
  assert.deepEqual([findingsIn(report), world.vendors.calls.length], [["F1 open codex+claude"], 3]);
  assert.match(report.headline, /^Approved, with 1 confirmed finding to fix/);
});

test("a raiser that means another defect is asked once, and no limit stops a review over the question", async (t) => {
  for (const [maxRounds, calls] of [
    [5, 3],
    [1, 2],
  ]) {
    const { world, report } = await reviewed(t, lesser(LOOP), [lesser(TOTAL), ready()], maxRounds);
    assert.deepEqual([report.verdict, report.findings.length, world.vendors.calls.length], ["approved", 2, calls]);
    assert.deepEqual(report.nextSteps, []);
  }
});

test("unlike lesser findings in different places cost no further call", async (t) => {
  const { world } = await reviewed(t, lesser(LOOP), lesser({ ...TOTAL, quote: "return sum;" }));
  assert.equal(world.vendors.calls.length, 2);
});

test("the gravest severity stays, whichever report is called the duplicate", async (t) => {
  const joining = then(notReady(finding(TOTAL)), (request) =>
    withVotes("READY", repeat(request, TOTAL.title, LOOP.title)),
  );
  const { report } = await reviewed(t, [lesser(LOOP), ready()], joining);
  assert.deepEqual(
    [report.verdict, report.findings.map(({ severity, blocking, raisedBy }) => [severity, blocking, raisedBy])],
    ["changes_requested", [["high", true, ["codex", "claude"]]]],
  );
});

test("only its raiser makes a finding a duplicate", async (t) => {
  const meddling = then(lesser(LOOP), (request) => withVotes("READY", repeat(request, TOTAL.title, LOOP.title)));
  const { report } = await reviewed(t, meddling, notReady(finding(TOTAL)));
  assert.deepEqual([report.verdict, report.findings.length], ["changes_requested", 2]);
});

test("an open finding joins neither one that is withdrawn in the same round nor an older one", async (t) => {
  const joining = then(notReady(finding(TOTAL)), (request) =>
    withVotes("NOT_READY", repeat(request, TOTAL.title, LOOP.title)),
  );
  const withdrawing = then(notReady(finding(LOOP)), (request) =>
    withVotes("READY", vote(idOf(request, LOOP.title), "reject")),
  );
  const older = [lesser({ ...LOOP, severity: "high", older: true, quote: "return sum;" }), ready()];
  for (const codex of [withdrawing, older]) {
    const { report } = await reviewed(t, codex, joining);
    const [first, second] = report.findings;
    assert.deepEqual(
      [report.verdict, first?.title, first?.raisedBy, first?.blocking, second?.title],
      ["changes_requested", TOTAL.title, ["claude"], true, LOOP.title],
    );
  }
});

test("a peer's own two reports become one that still blocks, and one vote closes it once it is fixed", async (t) => {
  const both = notReady(finding({ ...LOOP, severity: "low" }), finding({ ...TOTAL, quote: "sum += items[i];" }));
  const rebutting = then(ready(), (request) => withVotes("READY", vote(idOf(request, TOTAL.title), "reject")));
  const joining = then(both, (request) => withVotes("NOT_READY", repeat(request, TOTAL.title, LOOP.title)));
  const { world, report } = await reviewed(t, rebutting, joining);
  assert.deepEqual(
    report.findings.map(({ id, title, blocking, reports }) => [id, title, blocking, reports.length]),
    [["F1", TOTAL.title, true, 1]],
  );
  const mended = "for (const i of items.keys()) {";
  world.repo.write({ [FILE]: cartSource(mended) });
  world.vendors.scripts = { all: ready(mended, FILE, { votes: [vote("F1", "fixed", mended)] }) };
  assert.equal((await world.review()).verdict, "approved");
});

test("a finding raised after a join takes no id that a peer has heard, and is shown to the others", async (t) => {
  const late = finding({ title: "Sum is never reset", detail: "It leaks across calls.", quote: "let sum = 0;" });
  const codex: Script = (request) =>
    [lesser(LOOP), withVotes("READY", vote(idOf(request, TOTAL.title), "reject"))][request.nth] ?? ready();
  const claude: Script = (request) =>
    [notReady(finding(TOTAL)), withVotes("NOT_READY", repeat(request, TOTAL.title, LOOP.title))][request.nth] ??
    notReady(late);
  const { world, report } = await reviewed(t, codex, claude);
  const resumed = await world.resume(report.id, { maxRounds: 8, replies: [{ finding: "F1", text: "Are you sure?" }] });
  assert.deepEqual(findingsIn(resumed), ["F1 open codex+claude", "F3 open claude"]);
  assert.ok(world.vendors.callsOf("codex").some(({ prompt }) => prompt.includes("F3 (high): Sum is never reset")));
});

test("a raiser lowers its finding only with a quote that checks, and nobody else can", async (t) => {
  const rating = (quote: string): Behaviour => withVotes("READY", { ...vote("F1", "uphold", quote), severity: "low" });
  const rebutting = [ready(), withVotes("READY", { ...vote("F1", "reject"), severity: "low" })];
  for (const [quote, verdict, severity] of [
    [CHANGED_LINE, "approved", "low"],
    [INVENTED, "changes_requested", "high"],
  ] as const) {
    const { report } = await reviewed(t, rebutting, [notReady(), rating(quote)]);
    assert.deepEqual([report.verdict, report.findings[0]?.severity], [verdict, severity]);
  }
});

test("a finding that is rated higher blocks, and goes to the other peer", async (t) => {
  const raising = then(lesser(TOTAL), (request) =>
    withVotes("NOT_READY", { ...vote(idOf(request, TOTAL.title), "uphold", ""), severity: "critical" }),
  );
  const { world, report } = await reviewed(t, [lesser(LOOP), ready()], raising);
  assert.deepEqual([report.verdict, report.findings[0]?.severity], ["changes_requested", "critical"]);
  assert.match(world.vendors.callsOf("codex")[1]?.texts.at(-1) ?? "", /\(critical; rated anew\): Checkout shows NaN/);
});
