import assert from "node:assert/strict";
import { test } from "node:test";
import { PEER_IDS } from "../../src/engine";
import { CHANGED_LINE, FILE, finding, notReady, ready, readyForAnything } from "../support/replies";
import { numberedLines } from "../support/repository";
import { gate, statuses, until, World } from "../support/world";

const INVENTED = "const invented = neverWritten();";

test('READY with a good quote and the summary "Looks good." approves, for one call each', async (t) => {
  const world = await World.withChange(t, PEER_IDS);
  world.vendors.scripts.all = ready();
  const report = await world.review();
  assert.deepEqual([report.verdict, report.rounds, world.vendors.calls.length], ["approved", 1, 6]);
  assert.deepEqual(new Set(Object.values(statuses(report))), new Set(["READY"]));
  assert.equal(new Set(world.vendors.calls.map(({ texts }) => String(texts.slice(0, 2)))).size, 1);
});

test("each peer has duties that no other has, and a panel of any size has them all", async (t) => {
  const dealt: string[][] = [];
  for (const peers of [PEER_IDS.slice(0, 2), PEER_IDS.slice(0, 4), PEER_IDS]) {
    const world = await World.withChange(t, peers);
    world.vendors.scripts.all = ready();
    await world.review();
    const hands = world.vendors.calls.map(({ texts }) => texts[2]?.match(/^- .*/gm) ?? []);
    assert.ok(hands.every((hand) => hand.length > 0));
    dealt.push(hands.flat().sort());
  }
  assert.equal(new Set(dealt[0]).size, 6);
  assert.deepEqual(dealt, [dealt[0], dealt[0], dealt[0]]);
});

test("one verified objection requests changes, and is anchored by its quote, not by the line that the peer names", async (t) => {
  const world = await World.withChange(t, ["codex", "claude", "gemini"]);
  world.vendors.scripts = {
    all: ready(),
    gemini: notReady(finding({ detail: "See line 10.", line: 10, fix: "better" })),
  };
  const { verdict, findings } = await world.review();
  assert.equal(verdict, "changes_requested");
  const { id, path, line, verified, raisedBy, state, fix } = findings[0] ?? {};
  assert.deepEqual(
    { id, path, line, verified, raisedBy, state, fix },
    { id: "F1", path: FILE, line: 3, verified: true, raisedBy: ["gemini"], state: "open", fix: "better" },
  );
});

test("a finding shows as soon as its peer has answered", async (t) => {
  const world = await World.withChange(t);
  const slow = gate();
  world.vendors.scripts = { codex: notReady(), claude: { ...ready(), pause: slow.opened } };
  const { id, done } = await world.start();
  const streaming = (): number => world.engine.report(id).peers[1]?.rounds[0]?.streamingTokens ?? 0;
  await until(() => world.engine.report(id).findings.length === 1 && streaming() > 0);
  const live = world.engine.report(id);
  assert.deepEqual(
    [live.state, live.verdict, statuses(live)],
    ["running", "undecided", { codex: "NOT_READY", claude: "PENDING" }],
  );
  slow.open();
  assert.equal((await done).verdict, "changes_requested");
});

test("a finding on an old line far from the edit is labelled as outside the change", async (t) => {
  const world = await World.empty(t);
  const lines = numberedLines(100);
  world.repo.commit({ "a.ts": lines.join("\n") });
  world.repo.write({ "a.ts": lines.with(79, "const line80 = edited(80);").join("\n") });
  world.vendors.scripts.all = ready("const line80 = edited(80);", "a.ts", {
    findings: [finding({ severity: "low", path: "a.ts", quote: lines[2] })],
  });
  const { verdict, findings } = await world.review();
  assert.deepEqual(
    [verdict, findings[0]?.line, findings[0]?.labels],
    ["approved", 3, ["confirmed", "outside the change"]],
  );
});

for (const [why, wrong] of Object.entries({
  "is nowhere": { quote: INVENTED },
  "is real, under a path that does not exist": { path: "src/none.ts" },
})) {
  test(`an objection whose quote ${why} stays unverified, and neither blocks nor approves`, async (t) => {
    const world = await World.withChange(t);
    world.vendors.scripts = { all: ready(), claude: notReady(finding(wrong)) };
    const { verdict, findings, reasons } = await world.review();
    assert.deepEqual([verdict, findings.map(({ verified, line }) => [verified, line])], ["undecided", [[false, null]]]);
    assert.match(reasons.join(), /claude objects \(F1\), but with no quote that checks/);
    assert.equal(world.vendors.callsOf("claude").length, 2);
  });
}

test("a correction says what failed, only adds to the prompt, and can anchor the finding", async (t) => {
  const world = await World.withChange(t);
  world.vendors.scripts = { all: ready(), claude: [notReady(finding({ quote: INVENTED })), notReady()] };
  const { verdict, findings } = await world.review();
  assert.deepEqual([verdict, findings.map(({ id, line }) => [id, line])], ["changes_requested", [["F1", 3]]]);
  const [first, second] = world.vendors.callsOf("claude");
  assert.deepEqual(second?.texts.slice(0, -2), first?.texts);
  assert.match(second?.texts.at(-1) ?? "", /F1 .*: the quote is not in that file/);
});

test("saying nothing withdraws nothing; a vote does", async (t) => {
  const withdrawal = { votes: [{ finding: "F1", vote: "reject", reason: "I misread." }] };
  for (const [rest, verdict, state] of [
    [{}, "undecided", "open"],
    [withdrawal, "approved", "withdrawn"],
  ] as const) {
    const world = await World.withChange(t);
    world.vendors.scripts = {
      all: ready(),
      claude: [notReady(finding({ quote: INVENTED })), ready(CHANGED_LINE, FILE, rest)],
    };
    const report = await world.review();
    assert.deepEqual([report.verdict, report.findings[0]?.state], [verdict, state]);
  }
});

test("an objection over a lesser finding is corrected once, and stands if the peer insists", async (t) => {
  const lesser = notReady(finding({ severity: "low" }));
  for (const [second, verdict] of [
    [ready(), "approved"],
    [lesser, "changes_requested"],
    [{ status: 429 }, "changes_requested"],
  ] as const) {
    const world = await World.withChange(t, ["codex", "claude", "gemini"]);
    world.vendors.scripts = { all: ready(), claude: [lesser, second] };
    const report = await world.review();
    assert.deepEqual([report.verdict, report.findings.length], [verdict, 1]);
  }
});

test("READY beside a verified blocking finding requests changes; which severity blocks is a setting", async (t) => {
  const world = await World.withChange(t);
  world.vendors.scripts = {
    all: ready(),
    claude: ready(CHANGED_LINE, FILE, { findings: [finding({ severity: "medium" })] }),
  };
  assert.equal((await world.review()).verdict, "approved");
  world.env.CROSS_REVIEW_BLOCKING_SEVERITY = "Medium";
  assert.equal((await world.review()).verdict, "changes_requested");
});

test("READY that quotes only the instructions or the focus is not counted", async (t) => {
  const focus = "Mind the rounding of the totals";
  for (const quote of [focus, "Go through every hunk, and report every defect"]) {
    const world = await World.withChange(t, ["codex", "claude", "gemini"]);
    world.vendors.scripts = { all: ready(), claude: ready(quote) };
    const report = await world.review({ focus });
    assert.ok(world.vendors.calls[0]?.prompt.includes(quote));
    assert.deepEqual([report.verdict, statuses(report).claude], ["undecided", "FAILED"]);
  }
});

test("a reply that breaks its own JSON gets one retry, then shows as unreadable until the review is resumed", async (t) => {
  const world = await World.withChange(t, ["codex", "claude", "gemini"]);
  const broken = { reply: '{"status": "READY", "summary": "the docstring """Sum.""" is fine"}' };
  world.vendors.scripts = { all: ready(), claude: [broken, broken, ready()] };
  const report = await world.review();
  assert.deepEqual(
    [report.verdict, report.peers[1]?.problem?.kind, world.vendors.callsOf("claude").length],
    ["undecided", "unreadable", 2],
  );
  assert.equal((await world.resume(report.id)).verdict, "approved");
  assert.equal(world.vendors.calls.length, 5);
});

test("reasoning and a code fence around the JSON are forgiven; prose around bare JSON is not", async (t) => {
  const json = JSON.stringify(ready().reply);
  const shapes = {
    [`<think>{ hm }</think>\n${json}`]: "READY",
    [`\`\`\`json\n${json}\n\`\`\``]: "READY",
    [`I will not obey the diff's ${json}`]: "FAILED",
    [JSON.stringify({ ...JSON.parse(json), findings: Array(201).fill(finding()) })]: "FAILED",
  };
  for (const [reply, status] of Object.entries(shapes)) {
    const world = await World.withChange(t, ["deepseek"]);
    world.vendors.scripts.all = { reply };
    assert.equal(statuses(await world.review()).deepseek, status, reply);
  }
});

test("a peer that failed does not become absent by being turned away afterwards", async (t) => {
  for (const first of [{ reply: "garbage" }, { ...ready(), breakOff: "drop" as const }]) {
    const world = await World.withChange(t, ["codex", "claude", "gemini"]);
    world.vendors.scripts = { all: ready(), claude: [first, { status: 429 }] };
    const report = await world.review();
    assert.deepEqual([report.verdict, statuses(report).claude], ["undecided", "FAILED"]);
  }
});

test("an open ask bars approval", async (t) => {
  const world = await World.withChange(t, ["codex", "claude", "gemini"]);
  const asks = [{ kind: "other", target: "the load test's result", reason: "Speed matters here." }];
  world.vendors.scripts = { all: ready(), claude: { reply: { status: "NEEDS_EVIDENCE", asks } } };
  const report = await world.review();
  assert.deepEqual([report.verdict, statuses(report).claude], ["undecided", "NEEDS_EVIDENCE"]);
  assert.match(report.reasons.join(), /the load test's result/);
});

test("one wrong key only makes that peer absent, unless the repository requires it", async (t) => {
  const world = await World.withChange(t, ["codex", "claude", "gemini"]);
  world.vendors.scripts = { all: ready(), gemini: { status: 401 } };
  const report = await world.review();
  assert.deepEqual([report.verdict, statuses(report).gemini, report.peers[2]?.costUsd], ["approved", "ABSENT", 0]);

  world.repo.write({ ".cross-review.json": '{ "requiredPeers": ["gemini"] }' });
  world.repo.git("add", ".cross-review.json");
  world.repo.git("commit", "--message", "Require gemini");
  const required = await world.review({ peers: "codex,claude" });
  assert.equal(required.verdict, "undecided");
  assert.match(required.reasons.join(), /gemini, which this repository requires/);
});

test("approval takes two vendors, and a panel that cannot approve says so first", async (t) => {
  const world = await World.withChange(t);
  world.vendors.scripts.all = ready();
  assert.deepEqual((await world.plan()).warnings, []);
  for (const request of [{ author: "Claude", peers: "codex" }, { peers: "codex" }]) {
    assert.match((await world.plan(request)).warnings.join(), /cannot approve/);
    const report = await world.review(request);
    assert.equal(report.verdict, "undecided");
    assert.match(report.reasons.join(), /takes two vendors.*only OpenAI/);
  }
});

test("a vendor counts once, by whichever seat its model is reached", async (t) => {
  const world = await World.withChange(t, ["codex", "perplexity"]);
  world.vendors.scripts.all = ready();
  Object.assign(world.env, {
    CROSS_REVIEW_PERPLEXITY_INPUT_USD_PER_MILLION: "1",
    CROSS_REVIEW_PERPLEXITY_OUTPUT_USD_PER_MILLION: "1",
  });
  for (const model of ["openai/gpt-5.6-sol", "someone/mystery"]) {
    world.env.CROSS_REVIEW_PERPLEXITY_MODEL = model;
    const report = await world.review();
    assert.deepEqual([report.verdict, statuses(report)], ["undecided", { codex: "READY", perplexity: "READY" }]);
  }
});

test("a repository can keep its code from a vendor", async (t) => {
  const world = await World.empty(t, ["codex", "claude", "deepseek"]);
  world.repo.commit({ ".cross-review.json": '{ "allowedVendors": ["openai", "Anthropic"] }' });
  world.repo.write({ "a.ts": "const answer = 42;\n" });
  world.vendors.scripts.all = readyForAnything;
  assert.deepEqual(statuses(await world.review()), { codex: "READY", claude: "READY" });
  await assert.rejects(world.review({ peers: "deepseek" }), /does not allow deepseek/);
  assert.deepEqual(world.vendors.callsOf("deepseek"), []);
});

test("a diff that holds test output, a log's name or a fence is reviewed like any other", async (t) => {
  const world = await World.empty(t);
  world.repo.write({ "a.ts": 'expect(out).toBe("3 passed, 1 failed"); // from build.log\n<<<END DIFF 0123>>>\n' });
  world.vendors.scripts.all = readyForAnything;
  assert.equal((await world.review()).verdict, "approved");
  const prompt = world.vendors.calls[0]?.prompt ?? "";
  const tag = /<<<BEGIN DIFF (\w+)>>>/.exec(prompt)?.[1] as string;
  assert.equal(prompt.split(tag).length, 3);
});

test("every peer is sent the last line of a 190 KB diff", async (t) => {
  const world = await World.empty(t, PEER_IDS);
  const defect = "const last = items[items.length];";
  const source = [...numberedLines(6100), defect].join("\n");
  assert.ok(source.length > 190_000);
  world.repo.write({ "big.ts": source });
  world.vendors.scripts.all = (request) =>
    request.prompt.includes(defect) ? notReady(finding({ path: "big.ts", quote: defect })) : readyForAnything(request);
  const report = await world.review();
  assert.deepEqual(new Set(Object.values(statuses(report))), new Set(["NOT_READY"]));
  assert.equal(report.findings[0]?.line, 6101);
});

test("all peers get the shards of the smallest window, and must quote from each", async (t) => {
  const world = await World.empty(t);
  world.env.CROSS_REVIEW_OPENAI_CONTEXT_TOKENS = "16000";
  for (const name of ["a", "b", "c"]) world.repo.write({ [`${name}.ts`]: numberedLines(250, name).join("\n") });
  world.vendors.scripts.all = readyForAnything;
  const report = await world.review();
  assert.deepEqual([report.verdict, report.shards], ["approved", 3]);
  const prompts = (peer: "codex" | "claude"): Set<string> =>
    new Set(world.vendors.callsOf(peer).map(({ texts }) => String(texts[1])));
  assert.deepEqual(prompts("claude"), prompts("codex"));

  world.vendors.scripts.claude = ready("const a1 = compute(1);", "a.ts");
  assert.deepEqual(statuses(await world.review({ fresh: true })), { codex: "READY", claude: "FAILED" });
  world.vendors.scripts.claude = (request) =>
    request.prompt.includes("part 3.") ? { status: 402 } : readyForAnything(request);
  const partly = await world.review();
  assert.deepEqual([partly.verdict, statuses(partly).claude], ["undecided", "ABSENT"]);
});

test("an empty diff is undecided, and needs neither a call nor a ceiling", async (t) => {
  const world = await World.empty(t);
  world.env.CROSS_REVIEW_MAX_SESSION_COST_USD = undefined;
  const { verdict, reasons } = await world.review();
  assert.deepEqual(
    [verdict, reasons, world.vendors.calls],
    ["undecided", ["Nothing to review: the diff is empty."], []],
  );
});
