import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import type { ApiPeerId, Report } from "../../src/engine";
import {
  asking,
  CHANGED_LINE,
  cartSource,
  FILE,
  finding,
  notReady,
  ready,
  readyForAnything,
  SOUND_LINE,
  vote,
  voting,
} from "../support/replies";
import { numberedLines } from "../support/repository";
import { findingsIn, gate, until, World } from "../support/world";

const BETTER_LINE = "for (let i = 0; i !== items.length; i++) {";
const FIXED = voting("READY", vote("F1", "fixed", BETTER_LINE));
const DISMISS = { kind: "dismiss", finding: "F1", reason: "It has a sentinel." } as const;

/** A first review in which claude objects, and nobody agrees or rebuts. */
async function objected(
  t: TestContext,
  peers: ApiPeerId[] = ["codex", "claude", "gemini"],
): Promise<{ world: World; first: Report }> {
  const world = await World.withChange(t, peers);
  world.vendors.scripts = { all: ready(), claude: notReady() };
  const first = await world.review();
  world.vendors.scripts = { all: ready() };
  world.vendors.calls.length = 0;
  return { world, first };
}

test("after an edit, peers get what changed and the open finding, and its raiser ends it as fixed", async (t) => {
  const { world, first } = await objected(t);
  world.repo.write({ [FILE]: cartSource(BETTER_LINE) });
  world.vendors.scripts = { all: ready(BETTER_LINE), claude: FIXED };
  const report = await world.review();
  assert.deepEqual(
    [report.headline, findingsIn(report), report.continues, world.vendors.calls.length],
    ["Approved: 0 findings, 1 fixed, 1 file", ["F1 fixed claude"], [first.id], 3],
  );
  const told = world.vendors.callsOf("codex")[0]?.texts.at(-1) ?? "";
  assert.ok(
    told.includes(`-  ${CHANGED_LINE}\n+  ${BETTER_LINE}`) && told.includes("F1 (high; raised on an earlier version)"),
  );
  assert.deepEqual((await world.review({ fresh: true })).findings, []);
});

test("a finding is not fixed by silence, by another peer, or without a quote from the new snapshot", async (t) => {
  for (const claude of [
    ready(BETTER_LINE),
    ready(BETTER_LINE, FILE, { votes: [vote("F1", "fixed", CHANGED_LINE)] }),
    { status: 401 },
  ]) {
    const { world } = await objected(t);
    world.repo.write({ [FILE]: cartSource(BETTER_LINE) });
    world.vendors.scripts = { all: FIXED, claude };
    const report = await world.review();
    assert.deepEqual([report.verdict, findingsIn(report)], ["undecided", ["F1 open claude"]]);
    assert.match(report.reasons.join(), /claude has not confirmed a fix of F1/);
  }
});

test("once its raiser has left the panel, any peer can find it fixed", async (t) => {
  const { world } = await objected(t);
  world.vendors.scripts.all = voting("READY", vote("F1", "fixed"));
  assert.equal((await world.review({ peers: "codex,gemini" })).verdict, "changes_requested");
  world.repo.write({ [FILE]: cartSource(BETTER_LINE) });
  world.vendors.scripts.all = FIXED;
  assert.equal((await world.review({ peers: "codex,gemini" })).verdict, "approved");
});

test("an open finding follows its line, and no panel, focus, fresh run or narrower scope shakes it off", async (t) => {
  const { world } = await objected(t);
  world.repo.write({ [FILE]: `// a line above\n${cartSource(CHANGED_LINE)}`, "other.ts": "const other = 'file';\n" });
  world.repo.git("add", "other.ts");
  world.vendors.scripts.all = readyForAnything;
  for (const request of [{}, { peers: "codex,gemini" }, { focus: "the names" }, { fresh: true }]) {
    const report = await world.review(request);
    assert.deepEqual(
      [report.verdict, findingsIn(report), report.findings[0]?.line],
      ["changes_requested", ["F1 open claude"], 4],
    );
  }
  world.vendors.scripts.all = voting("READY", vote("F1", "fixed", "const other = 'file';", "other.ts"));
  for (const request of [
    { paths: ["other.ts"] },
    { target: { kind: "staged" as const } },
    { target: { kind: "staged" as const }, fresh: true },
  ]) {
    const report = await world.review(request);
    assert.deepEqual(
      [report.verdict, report.findings[0]?.labels],
      ["changes_requested", ["outside this review's scope"]],
    );
  }
});

test("a finding whose edit was undone holds up nothing, and one that was committed to the base still does", async (t) => {
  for (const undo of [true, false]) {
    const { world } = await objected(t);
    world.repo.commit({ [FILE]: cartSource(undo ? SOUND_LINE : CHANGED_LINE) });
    world.repo.write({ "other.ts": "const other = 'file';\n" });
    world.vendors.scripts = { all: readyForAnything };
    if (!undo) world.vendors.scripts.claude = voting("READY", vote("F1", "fixed", SOUND_LINE));
    assert.equal((await world.review()).verdict, undo ? "approved" : "changes_requested");
  }
});

test("a fixed finding opens again when its code comes back", async (t) => {
  const { world } = await objected(t);
  world.repo.write({ [FILE]: cartSource(BETTER_LINE) });
  world.vendors.scripts.all = FIXED;
  assert.equal((await world.review()).verdict, "approved");
  world.repo.write({ [FILE]: `// edited too\n${cartSource(CHANGED_LINE)}` });
  world.vendors.scripts.all = ready();
  const report = await world.review();
  assert.deepEqual([report.verdict, findingsIn(report)], ["changes_requested", ["F1 open claude"]]);
});

test("a narrower scope is no edit, so nobody can call the finding fixed", async (t) => {
  const world = await World.withChange(t, ["codex", "claude", "gemini"]);
  world.repo.write({ "notes.md": "Some notes.\n" });
  world.vendors.scripts = { all: ready(), claude: notReady() };
  await world.review();
  world.vendors.scripts = { all: voting("READY", vote("F1", "fixed")) };
  for (const request of [{ paths: ["src"] }, {}]) {
    assert.deepEqual(findingsIn(await world.review({ peers: "codex,gemini", ...request })), ["F1 open claude"]);
  }
});

test("dismissing a nit does not cover a blocking defect on its line", async (t) => {
  for (const raiser of ["codex", "claude"] as const) {
    const world = await World.withChange(t);
    world.vendors.scripts = {
      all: ready(),
      codex: ready(CHANGED_LINE, FILE, {
        findings: [finding({ severity: "low", title: "Prefer for-of", fix: "for (const item of items) {" })],
      }),
    };
    await world.engine.override((await world.review()).id, DISMISS);
    world.vendors.scripts = {
      all: ready(),
      [raiser]: notReady(finding({ severity: "critical", fix: "for (const item of items) {" })),
    };
    assert.equal((await world.review({ fresh: true })).verdict, "changes_requested");
  }
});

test("a dismissal does not cover a new copy of the line", async (t) => {
  const { world, first } = await objected(t);
  await world.engine.override(first.id, DISMISS);
  world.repo.write({ [FILE]: cartSource(CHANGED_LINE) + cartSource(CHANGED_LINE).replace("total", "tax") });
  world.vendors.scripts.all = notReady();
  assert.equal((await world.review()).verdict, "changes_requested");
});

test("a dismissed finding is recognised with a line added above it, and comes back only when its code changes", async (t) => {
  const { world, first } = await objected(t);
  await world.engine.override(first.id, DISMISS);
  world.repo.write({ [FILE]: `// a line above\n${cartSource(CHANGED_LINE)}` });
  world.vendors.scripts = {
    all: ready(),
    claude: notReady(),
    gemini: notReady(finding({ title: "Off-by-one", detail: "" })),
  };
  const again = await world.review();
  assert.deepEqual(
    [again.verdict, findingsIn(again), again.findings[0]?.line, world.vendors.calls.length],
    ["approved", ["F1 dismissed claude+gemini"], 4, 3],
  );
  assert.match(world.vendors.calls[0]?.prompt ?? "", /dismissed these findings[\s\S]*It has a sentinel\./);

  world.vendors.scripts = {
    all: ready(),
    claude: notReady(finding({ title: "items may be null", detail: "A caller passes null." })),
  };
  assert.deepEqual(findingsIn(await world.review({ fresh: true })), ["F2 open claude", "F1 dismissed claude+gemini"]);
  const changed = `${CHANGED_LINE} items.pop();`;
  world.repo.write({ [FILE]: cartSource(changed) });
  world.vendors.scripts.claude = notReady();
  assert.deepEqual(
    (await world.review()).findings.map(({ state }) => state),
    ["open", "open"],
  );
});

test("a dismissed secret stays dismissed until its value changes, and a removed one is fixed", async (t) => {
  const world = await World.empty(t);
  const write = (value: string): void =>
    world.repo.write({ "run.sh": `echo "starting the long job now"\n${["DB_PASSWORD", value].join("=")}\n` });
  world.vendors.scripts.all = readyForAnything;
  write("q7Xv2LmZ9tRw4KpB");
  assert.equal((await world.engine.override((await world.review()).id, DISMISS)).verdict, "approved");
  assert.deepEqual(findingsIn(await world.review({ fresh: true })), ["F1 dismissed engine"]);
  write("h3Nc8YdW5sJf6GaT");
  assert.deepEqual(findingsIn(await world.review()), ["F1 open engine"]);
  write("$FROM_VAULT");
  const report = await world.review();
  assert.deepEqual([report.verdict, findingsIn(report)], ["approved", ["F1 fixed engine"]]);
});

test("an open ask follows the branch until its peer is satisfied", async (t) => {
  const world = await World.withChange(t, ["codex", "claude", "gemini"]);
  world.vendors.scripts = { all: ready(), claude: asking(["other", "a benchmark"]) };
  await world.review();
  assert.equal((await world.review({ peers: "codex,gemini" })).verdict, "undecided");
  world.vendors.scripts.claude = ready();
  assert.equal((await world.review()).verdict, "approved");
});

test("an unchanged snapshot returns its stored objection or approval for $0, and says so", async (t) => {
  const { world, first } = await objected(t);
  world.env.CROSS_REVIEW_MAX_SESSION_COST_USD = undefined;
  const again = await world.review();
  assert.deepEqual(
    [again.id, again.verdict, again.reused, again.costUsd, world.vendors.calls],
    [first.id, "changes_requested", true, 0, []],
  );
  assert.match(again.reasons.at(-1) ?? "", /stored verdict, at no cost/);
  await world.engine.override(first.id, DISMISS);
  assert.deepEqual([(await world.review()).verdict, world.vendors.calls], ["approved", []]);
});

test("another peer, model, focus, task or evidence is another question; an undecided review is never reused", async (t) => {
  const world = await World.withChange(t, ["codex", "claude", "gemini"]);
  world.vendors.scripts.all = ready();
  const attachments = [{ name: "a.log", bytes: Buffer.from("a log") }];
  await world.review({ peers: "codex,claude" });
  assert.equal((await world.plan()).storedAnswer, null);
  for (const request of [{ focus: "loops" }, { attachments }, { task: "Sum" }, { fresh: true }]) {
    await world.review();
    assert.equal((await world.plan(request)).storedAnswer, null, JSON.stringify(request));
  }
  world.env.CROSS_REVIEW_ANTHROPIC_MODEL = "claude-opus-4-8";
  assert.equal((await world.plan()).storedAnswer, null);
  await world.review({ peers: "codex" });
  assert.equal((await world.plan({ peers: "codex" })).storedAnswer, null);
});

test("findings of two reviews that ran side by side are both carried on", async (t) => {
  const world = await World.withChange(t, ["claude"]);
  const slow = gate();
  world.vendors.scripts.all = [
    { ...notReady(), pause: slow.opened },
    notReady(finding({ title: "Starts at zero", quote: "let sum = 0;" })),
    ready(),
  ];
  const { done } = await world.start();
  await until(() => world.vendors.calls.length === 1);
  await world.review({ focus: "the sum" });
  slow.open();
  await done;
  assert.deepEqual(findingsIn(await world.review()).sort(), ["F1 open claude", "F2 open claude"]);
});

test("a large change is sent as before with the update at its end, and a long thread stays within 1.5 times a fresh review", async (t) => {
  const world = await World.empty(t);
  const lines = numberedLines(1500);
  const write = (): void => world.repo.write({ "big.ts": lines.join("\n") });
  world.vendors.scripts.all = ready("const line1500 = compute(1500);", "big.ts");
  write();
  await world.review();
  const fresh = world.vendors.callsOf("codex")[0]?.texts ?? [];
  const sizes: number[] = [];
  for (let edit = 0; edit < 12; edit++) {
    lines[edit * 100] = `const edited${edit} = true;`;
    write();
    assert.equal((await world.review()).verdict, "approved");
    const texts = world.vendors.callsOf("codex").at(-1)?.texts ?? [];
    if (edit === 0) assert.deepEqual(texts.slice(0, -1), fresh);
    assert.ok(texts.at(-1)?.includes(`+const edited${edit} = true;`));
    sizes.push(texts.join("").length / fresh.join("").length);
  }
  assert.ok(Math.max(...sizes) < 1.5 && sizes.some((size, index) => size < (sizes[index - 1] ?? 0)), String(sizes));

  // Approval is of the new snapshot, though the old text is still in the prompt.
  lines[1499] = "const last = true;";
  write();
  assert.equal((await world.review()).verdict, "undecided");
});

test("old text goes neither to a new peer, nor out again for a file that is set aside by now", async (t) => {
  const world = await World.empty(t, ["codex", "claude", "gemini"]);
  world.repo.write({ "big.ts": numberedLines(1500).join("\n"), "private.ts": "private words\n" });
  world.vendors.scripts.all = readyForAnything;
  await world.review({ peers: "codex,claude" });
  const leaks = async (request: object): Promise<boolean> => (await world.plan(request)).sent.includes("private words");
  assert.equal(await leaks({ peers: "codex,claude", paths: ["big.ts"] }), false);
  world.repo.write({ "private.ts": "other words\n" });
  assert.deepEqual([await leaks({ peers: "codex,claude" }), await leaks({})], [true, false]);
});

test("an earlier dismissal does not cover a peer's new objection", async (t) => {
  for (const claude of [
    voting("NOT_READY"),
    notReady(finding({ severity: "low", title: "A poor name", quote: "let sum = 0;" })),
  ]) {
    const { world, first } = await objected(t);
    await world.engine.override(first.id, DISMISS);
    world.vendors.scripts.claude = claude;
    assert.notEqual((await world.review({ fresh: true })).verdict, "approved");
  }
});
