import assert from "node:assert/strict";
import { test } from "node:test";
import type { Report } from "../../src/engine";
import { asking, FILE, finding, notReady, ready } from "../support/replies";
import type { Script } from "../support/vendors";
import { fileOutcomes, World } from "../support/world";

async function opinion(world: World, ...args: string[]): Promise<Report> {
  const { code, stdout, stderr } = await world.cli("opinion", "--format", "json", ...args);
  assert.equal(code, 0, stderr);
  return JSON.parse(stdout);
}

const called = (world: World): string[] => world.vendors.calls.splice(0).map(({ peer }) => peer);

const OUTCOMES: [what: string, script: Script, status: string][] = [
  ["a critical finding", notReady(finding({ severity: "critical" })), "findings"],
  ["a finding beside READY", ready(undefined, FILE, { findings: [finding({ severity: "low" })] }), "findings"],
  ["READY with a quote that checks", ready(), "clean"],
  ["a refused key", { status: 401 }, "absent"],
  ["a blank reply", { reply: " \n" }, "absent"],
  ["a blank reply that is cut off", { reply: " \n", ending: "cut_off" }, "absent"],
  ["prose", { reply: "NO FINDINGS" }, "format_noncompliant"],
  ["READY with an invented quote", ready("const invented = true;"), "format_noncompliant"],
  ["READY that is cut off", { ...ready(), ending: "cut_off" }, "format_noncompliant"],
  ["NOT_READY with no finding", { reply: { status: "NOT_READY", summary: "Hm." } }, "format_noncompliant"],
  ["an ask", asking(["file", FILE]), "format_noncompliant"],
];

for (const [what, script, status] of OUTCOMES) {
  test(`${what} is an opinion of status ${status}, which exits 0 and lists its files`, async (t) => {
    const world = await World.withChange(t);
    world.vendors.scripts.all = script;
    const report = await opinion(world);
    assert.deepEqual([report.opinion?.status, report.verdict], [status, "undecided"]);
    assert.equal(report.opinion?.rawReplies.length, status === "format_noncompliant" ? 1 : 0);
    assert.equal(/clean/i.test(report.headline), status === "clean");
    assert.deepEqual(fileOutcomes(report), { [FILE]: "sent" });
    assert.deepEqual([...new Set(world.vendors.calls.map(({ peer }) => peer))], ["codex"]);
    // Nothing is corrected. A call that is cut off is made once more, at lower effort.
    assert.equal(world.vendors.calls.length, what.endsWith("cut off") ? 2 : 1);
  });
}

test("a reply that is not in form is shown as it came, beside the whole manifest", async (t) => {
  const world = await World.withChange(t);
  world.repo.write({ "logo.png": Buffer.from([0x89, 0, 1, 2]) });
  world.vendors.scripts.all = { reply: "Looks fine\nto me.\u001b[2J" };
  const { stdout } = await world.cli("opinion");
  assert.match(stdout, /^No opinion, the reply is not in form/);
  assert.match(stdout, /Raw reply\n {2}\| Looks fine\n {2}\| to me\.\uFFFD\[2J\n/);
  assert.match(stdout, /Files\n {2}logo\.png +binary.*\n {2}src\/cart\.ts +sent/);

  const id = /Review (\w+)/.exec(stdout)?.[1] as string;
  assert.match((await world.cli("show", id, "--format", "markdown")).stdout, /## Raw reply\n\n```\nLooks fine\nto me/);
  const sarif = JSON.parse((await world.cli("show", id, "--format", "sarif")).stdout);
  assert.equal(sarif.runs[0].invocations[0].executionSuccessful, false);
});

test("a resume asks again after a blank reply", async (t) => {
  const world = await World.withChange(t);
  world.vendors.scripts.all = [{ reply: "" }, ready()];
  const { id, reasons } = await world.review({ protocol: "opinion" as const });
  assert.match(reasons.join(), /codex gave a blank reply/);
  assert.equal((await world.resume(id)).opinion?.status, "clean");
});

test("the author's vendor gives the opinion only when it is named", async (t) => {
  const world = await World.withChange(t);
  world.vendors.scripts.all = ready();
  const seated = async (...args: string[]) => [(await opinion(world, ...args)).opinion?.selfReview, ...called(world)];
  assert.deepEqual(await seated(), [null, "codex"]);
  assert.deepEqual(await seated("--author", "codex"), [false, "claude"]);
  assert.deepEqual(await seated("--author", "codex", "--peers", "codex"), [true, "codex"]);
  world.env.CODEX_THREAD_ID = "1";
  assert.deepEqual(await seated(), [false, "claude"]);
  world.env.CLAUDECODE = "1";
  assert.deepEqual(await seated(), [null, "codex"]);

  world.env.ANTHROPIC_API_KEY = undefined;
  const { code, stderr } = await world.cli("opinion", "--author", "codex");
  assert.deepEqual([code, called(world)], [3, []]);
  assert.match(stderr, /Every reviewer is of the author's vendor, OpenAI/);
});

test("bad input and a ceiling are errors, an empty change is not clean, and none of them calls a peer", async (t) => {
  const world = await World.withChange(t);
  for (const [args, message] of [
    [["--peers", "nobody"], /Unknown reviewer "nobody"/],
    [["--peers", "grok"], /grok has no/],
    [["--max-cost", "0.000001"], /Raise the ceiling/],
  ] as const) {
    const { code, stderr } = await world.cli("opinion", ...args);
    assert.equal(code, 3);
    assert.match(stderr, message);
  }
  assert.equal((await opinion(world, "--staged")).opinion?.status, "nothing_reviewed");
  assert.deepEqual(called(world), []);
});

test("opinions are in the history, and neither approve nor block the panel's review", async (t) => {
  const world = await World.withChange(t);
  world.vendors.scripts.all = ready();
  const clean = await opinion(world);
  world.vendors.scripts.all = notReady();
  const against = await opinion(world);
  const { stdout } = await world.cli("list");
  assert.match(stdout, new RegExp(`${against.id} .* Second opinion +1 .*\\n${clean.id} .* Second opinion, clean +0 `));
  await assert.rejects(
    world.engine.override(against.id, { kind: "dismiss", finding: "F1", reason: "No." }),
    /nothing to override/,
  );
  assert.equal((await world.resume(clean.id)).verdict, "undecided");
  assert.deepEqual(called(world), ["codex", "codex"]);

  world.vendors.scripts.all = ready();
  const panel = await world.review();
  assert.deepEqual([panel.verdict, panel.reused, panel.findings], ["approved", false, []]);
  assert.deepEqual(called(world).sort(), ["claude", "codex"]);
});
