import assert from "node:assert/strict";
import { test } from "node:test";
import { CHANGED_LINE, FILE, finding, notReady, ready } from "../support/replies";
import { numberedLines } from "../support/repository";
import { findingsIn, gate, until, World } from "../support/world";

const OFF_BY_ONE = [
  { title: "Loop reads past the end", detail: "The last pass adds undefined, so the total is NaN." },
  { title: "Off-by-one in the loop bound", detail: "Using <= runs one iteration too many." },
  { title: "Index exceeds the array length", detail: "items[items.length] does not exist." },
];
const NULL_ITEMS = { title: "items may be null", detail: "Reading items.length throws when a caller passes null." };

test("one defect in three peers' different words is one finding that keeps them all, for no further call", async (t) => {
  const world = await World.withChange(t, ["codex", "claude", "gemini"]);
  const [codex, claude, gemini] = OFF_BY_ONE.map((words, index) =>
    notReady(finding({ ...words, quote: index === 0 ? "i <= items.length" : CHANGED_LINE })),
  );
  world.vendors.scripts = { codex, claude, gemini };
  const report = await world.review();
  assert.deepEqual(
    [findingsIn(report), report.findings[0]?.support, world.vendors.calls.length],
    [["F1 open codex+claude+gemini"], "confirmed", 3],
  );
  assert.deepEqual(
    report.findings[0]?.reports.map(({ title, detail }) => ({ title, detail })),
    OFF_BY_ONE,
  );
});

test("two defects on one line stay two, from one peer or from two, and ids leave no gap", async (t) => {
  const world = await World.withChange(t, ["codex", "claude", "gemini"]);
  world.vendors.scripts = {
    codex: notReady(finding(OFF_BY_ONE[0]), finding(NULL_ITEMS)),
    claude: notReady(finding(OFF_BY_ONE[1])),
    gemini: notReady(finding(NULL_ITEMS)),
  };
  const { findings } = await world.review({ maxRounds: 1 });
  assert.deepEqual(findings.map(({ id }) => id).sort(), ["F1", "F2"]);
  assert.deepEqual(findings.map(({ raisedBy }) => raisedBy.join("+")).sort(), ["codex+claude", "codex+gemini"]);
});

const PAIRS: [why: string, first: object, second: object, findings: number][] = [
  [
    "the same fix in unlike words",
    { title: "Wrong comparison", fix: "i < n" },
    { title: "Total becomes NaN", detail: "", fix: "i < n" },
    1,
  ],
  [
    "like words of no known kind",
    { title: "Discount is applied twice", detail: "" },
    { title: "The discount gets applied a second time", detail: "" },
    1,
  ],
  [
    "words that share only what the line says",
    { title: "compute(5) is slow for line5", detail: "" },
    { title: "line5 shadows compute", detail: "" },
    2,
  ],
  ["the same words about two distant lines", {}, { quote: "const line40 = compute(40);" }, 2],
  ["the same words about two files", {}, { path: "b.ts" }, 2],
  [
    "a caller and its callee, each naming the other",
    { detail: "b.ts passes cents, and this line expects dollars.", title: "Cents taken for dollars" },
    { path: "b.ts", title: "Passes cents where dollars are expected", detail: "a.ts expects dollars." },
    1,
  ],
  ["the same report with a quote that does not check", {}, { quote: "not in the file at all" }, 1],
];

for (const [why, first, second, count] of PAIRS) {
  test(`merging: ${why}`, async (t) => {
    const world = await World.empty(t);
    world.repo.write({ "a.ts": numberedLines(50).join("\n"), "b.ts": numberedLines(50).join("\n") });
    const at = (words: object): object => finding({ path: "a.ts", quote: "const line5 = compute(5);", ...words });
    world.vendors.scripts = { codex: notReady(at(first)), claude: notReady(at(second)) };
    assert.equal((await world.review({ maxRounds: 1 })).findings.length, count);
  });
}

test("findings show merged while a peer is still at work", async (t) => {
  const world = await World.withChange(t, ["codex", "claude", "gemini"]);
  const slow = gate();
  world.vendors.scripts = { all: notReady(), gemini: { ...notReady(), pause: slow.opened } };
  const { id, done } = await world.start();
  await until(() => findingsIn(world.engine.report(id)).join() === "F1 open codex+claude");
  slow.open();
  assert.deepEqual(findingsIn(await done), ["F1 open codex+claude+gemini"]);
});

test("findings rank by severity, then support; a merged one takes the gravest severity", async (t) => {
  const world = await World.withChange(t);
  const alone = finding({ severity: "low", title: "Alone", quote: "let sum = 0;", detail: "Name it better." });
  const shared = { title: "Shared", quote: "return sum;", detail: "" };
  const lesser = (...findings: object[]) => ready(CHANGED_LINE, FILE, { findings });
  world.vendors.scripts = {
    codex: lesser(
      finding({ severity: "medium", title: "Invented", quote: "not in the file at all", detail: "" }),
      alone,
      finding({ ...shared, severity: "low" }),
      finding({ severity: "low" }),
    ),
    claude: lesser(finding({ ...shared, severity: "low" }), finding({ severity: "medium" })),
  };
  const { findings } = await world.review();
  assert.deepEqual(
    findings.map(({ title, severity, support }) => `${title} ${severity} ${support}`),
    [
      "Loop reads past the end medium confirmed",
      "Shared low confirmed",
      "Alone low alone",
      "Invented medium unverified",
    ],
  );
  assert.equal(world.vendors.calls.length, 2);
});
