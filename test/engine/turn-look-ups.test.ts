import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import { asking, CHANGED_LINE, cartSource, FILE, finding, notReady, ready, SOUND_LINE } from "../support/replies";
import { findingsIn, statuses, World } from "../support/world";

const NOTES = "Totals are kept in whole cents, and never rounded.";
const ASK = asking(["file", "NOTES.txt"]);

async function withNotes(t: TestContext): Promise<World> {
  const world = await World.empty(t);
  world.repo.commit({ [FILE]: cartSource(SOUND_LINE), "NOTES.txt": `${NOTES}\n`, "a.txt": "a\n", "b.txt": "b\n" });
  world.repo.write({ [FILE]: cartSource(CHANGED_LINE) });
  return world;
}

test("a look-up is answered within the turn, to its asker alone, and the prompt only grows", async (t) => {
  const world = await withNotes(t);
  world.vendors.scripts = { codex: ready(), claude: [ASK, ready()] };
  const report = await world.review({ maxRounds: 1 });
  assert.deepEqual([report.verdict, report.rounds, report.asks[0]?.state], ["approved", 1, "satisfied"]);
  const [first, second] = world.vendors.callsOf("claude");
  assert.deepEqual(second?.texts.slice(0, -2), first?.texts);
  assert.match(second?.texts.at(-1) ?? "", /whole cents[\s\S]*You have 11 look-ups left/);
  assert.deepEqual(
    world.vendors.callsOf("codex").map(({ prompt }) => prompt.includes(NOTES)),
    [false],
  );
});

test("a look-up leaves the correction unspent, and a later round repeats the turn word for word", async (t) => {
  const world = await withNotes(t);
  world.vendors.scripts = { codex: notReady(), claude: [ASK, { reply: "Fine by me." }, ready(), notReady()] };
  const report = await world.review();
  assert.deepEqual([report.rounds, statuses(report).claude], [2, "NOT_READY"]);
  const [, , third, fourth] = world.vendors.callsOf("claude");
  assert.deepEqual(fourth?.texts.slice(0, -2), third?.texts);
  assert.equal(fourth?.prompt.split(NOTES).length, 2);
});

test("a turn that fails after its look-up approves nothing, and resumes with the same words", async (t) => {
  const world = await withNotes(t);
  world.vendors.scripts = { codex: ready(), claude: [ASK, { status: 402 }, ready()] };
  const report = await world.review();
  assert.deepEqual([report.verdict, report.peers[1]?.problem?.kind], ["undecided", "quota"]);
  assert.equal((await world.resume(report.id)).verdict, "approved");
  const [, refused, resumed, more] = world.vendors.callsOf("claude");
  assert.deepEqual([resumed?.texts, more], [refused?.texts, undefined]);
});

test("a peer that never stops asking is bounded, and approves nothing", async (t) => {
  const world = await withNotes(t);
  world.vendors.scripts = { codex: ready(), claude: ({ nth }) => asking(["search", `word${nth}`]) };
  const report = await world.review({ maxRounds: 1 });
  assert.deepEqual([report.verdict, world.vendors.callsOf("claude").length], ["undecided", 4]);
  assert.match(world.vendors.callsOf("claude")[3]?.texts.at(-1) ?? "", /You have 0 look-ups left/);
});

test("an objection that is dismissed leaves no answered look-up to hold the change up", async (t) => {
  const world = await withNotes(t);
  world.vendors.scripts = { all: [asking(["file", "NOTES.txt"], ["file", "none.txt"]), notReady()] };
  const { id } = await world.review();
  const report = await world.engine.override(id, { kind: "dismiss", finding: "F1", reason: "Meant." });
  assert.equal(report.verdict, "approved");
});

test("a blocking finding beside an ask stands when the next reply leaves it out", async (t) => {
  const world = await withNotes(t);
  const both = { reply: { status: "NOT_READY", findings: [finding()], asks: [{ kind: "Folder", target: "src" }] } };
  world.vendors.scripts = { codex: ready(), claude: [both, ready()] };
  const report = await world.review({ maxRounds: 1 });
  assert.deepEqual([report.verdict, findingsIn(report)], ["changes_requested", ["F1 open claude"]]);
  assert.match(world.vendors.callsOf("claude")[1]?.texts.at(-1) ?? "", /src\/cart\.ts/);
  assert.match(world.vendors.callsOf("claude")[2]?.texts.at(-1) ?? "", /F1 is still open[\s\S]*A vote is an entry/);
});

test("the example in the instructions, sent back, is no finding", async (t) => {
  const world = await World.withChange(t);
  const echo = finding({ severity: "critical", title: "one line", path: "path/of/file", quote: "the faulty text" });
  world.vendors.scripts = { codex: ready(), claude: notReady(echo) };
  const report = await world.review();
  assert.deepEqual([report.verdict, report.findings, statuses(report).claude], ["undecided", [], "FAILED"]);
});

test("an answer goes to its asker again in later reviews, while its file is unchanged", async (t) => {
  const world = await withNotes(t);
  world.vendors.scripts = { codex: ready(), claude: [ASK, ready()] };
  await world.review();
  const holdersAfter = async (files: Record<string, string>): Promise<string[]> => {
    world.repo.write(files);
    const from = world.vendors.calls.length;
    assert.equal((await world.review()).verdict, "approved");
    const calls = world.vendors.calls.slice(from);
    assert.equal(calls.length, 2);
    return calls.filter(({ prompt }) => prompt.includes(`from line 1\n${NOTES}`)).map(({ peer }) => peer);
  };
  assert.deepEqual(await holdersAfter({ "a.txt": "one\n" }), ["claude"]);
  assert.deepEqual(await holdersAfter({ "a.txt": "two\n" }), ["claude"]);
  assert.deepEqual(await holdersAfter({ "NOTES.txt": "Totals are in dollars.\n" }), []);
});
