// The peers are scripted, so these tests check the counting, and say nothing of any model.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { test } from "node:test";
import type { EvaluationResult } from "../../src/engine/app/evaluation/evaluation";
import { type Outcome, outcomesOf, scoreOf } from "../../src/engine/app/evaluation/score";
import { Store } from "../../src/engine/store/store";
import { Bill, micros, TARIFF_ENV } from "../faults/billing";
import { caseIn, caseOf, folderOf, lineOf, patchOf } from "../support/cases";
import {
  asking,
  finding,
  idOf,
  isFirstLook,
  notReady,
  ready,
  readyForAnything,
  vote,
  voting,
} from "../support/replies";
import type { Files } from "../support/repository";
import type { Received, Streamed } from "../support/vendors";
import { gate, until, World } from "../support/world";

const CASES = { ...caseOf("alpha", 5, 30), ...caseOf("beta", 10), ...caseOf("delta"), ...caseOf("gamma", 20) };
const TITLES = { 5: "Overflow", 13: "Leaked handle", 24: "Wrong unit", 30: "Race", 35: "Missing lock" };
type Line = keyof typeof TITLES;

/** The lines that each peer objects to at first sight. Line 13 is near enough to beta's defect; 24 is not to gamma's. */
const BLIND: Record<string, Record<string, Line[]>> = {
  alpha: { codex: [5], claude: [5, 30] },
  beta: { codex: [13], claude: [] },
  gamma: { codex: [], claude: [24] },
  delta: { codex: [35], claude: [] },
};
const WITHDRAWN: Line[] = [24, 35];

/** Each call costs $0.002. */
function scripted(call: Received): Streamed {
  const name = caseIn(call);
  const [path, tokens] = [`src/${name}.ts`, { input: 1000, output: 500 }];
  const own = BLIND[name]?.[call.peer] ?? [];
  if (isFirstLook(call)) {
    const found = own.map((line) => finding({ path, quote: lineOf(name, line), title: TITLES[line], detail: "" }));
    return { ...(own.length > 0 ? notReady(...found) : ready(lineOf(name, 1), path)), tokens };
  }
  const raised = [...new Set(Object.values(BLIND[name] ?? {}).flat())];
  const isWrong = raised.some((line) => WITHDRAWN.includes(line));
  const votes = raised.map((line) =>
    vote(idOf(call, TITLES[line]), isWrong ? "reject" : "uphold", lineOf(name, line), path),
  );
  return { ...(isWrong ? ready(lineOf(name, 1), path, { votes }) : voting("NOT_READY", ...votes)), tokens };
}

async function worldWith(t: Parameters<typeof World.empty>[0], files: Files = CASES) {
  const world = await World.withChange(t);
  Object.assign(world.env, TARIFF_ENV);
  world.vendors.scripts.all = scripted;
  const cases = folderOf(world, "cases", files);
  const evaluate = async (...args: string[]): Promise<EvaluationResult & { code: number | null }> => {
    const { code, stdout, stderr } = await world.cli("eval", cases, "--format", "json", ...args);
    assert.notEqual(code, 3, stderr);
    return { ...JSON.parse(stdout), code };
  };
  return { world, cases, evaluate };
}

/** Recall, precision, false approvals, false alarms and undecided. */
function sharesIn({ scores }: EvaluationResult): Record<string, string> {
  return Object.fromEntries(
    scores.map(({ name, recall, precision, falseApprovals, falseAlarms, undecided }) => [
      name,
      [recall, precision, falseApprovals, falseAlarms, undecided].map(({ count, of }) => `${count}/${of}`).join(" "),
    ]),
  );
}

test("each peer, their union and the cross-examined panel are scored from one review a case", async (t) => {
  const { world, cases, evaluate } = await worldWith(t);
  const result = await evaluate();
  assert.deepEqual(sharesIn(result), {
    codex: "2/4 2/3 1/3 1/1 0/4",
    claude: "2/4 2/3 1/3 0/1 0/4",
    union: "3/4 3/5 0/3 1/1 0/4",
    "cross-examined": "3/4 3/3 1/3 0/1 0/4",
  });
  const paid = world.vendors.calls.length;
  assert.ok(paid > 8, "nobody was cross-examined");
  assert.deepEqual(
    [result.code, result.left, micros(result.costUsd), ...result.scores.map(({ costUsd }) => micros(costUsd.mean))],
    [0, 0, 2000 * paid, 2000, 2000, 4000, (2000 * paid) / 4],
  );

  const { stdout } = await world.cli("eval", cases, "--format", "markdown");
  assert.match(stdout, /^4 cases: 3 with a defect, 1 clean\./);
  assert.ok(
    stdout.includes("| union | 3/4 (30-95%) | 3/5 (23-88%) | 0/3 (0-56%) | 1/1 (21-100%) | 0/4 (0-49%) |"),
    stdout,
  );
  assert.deepEqual([await evaluate(), world.vendors.calls.length], [result, paid]);
  assert.deepEqual([sharesIn(await evaluate("--fresh")), world.vendors.calls.length], [sharesIn(result), 2 * paid]);

  // Another panel is not shown what this one found.
  assert.deepEqual(sharesIn(await evaluate("--peers", "claude")).claude, "2/4 2/3 1/3 0/1 0/4");
  assert.equal(world.vendors.calls.length, 2 * paid + 4);
});

test("time is that during which a call was in flight", async (t) => {
  const { world, evaluate } = await worldWith(t, caseOf("beta", 10));
  const [{ review = "" } = {}] = (await evaluate()).cases;
  const store = new Store(world.dataDir);
  const events = store.events(review);
  store.close();
  const spans: Record<string, number[]> = { "codex 1": [0, 3000], "claude 1": [1000, 5000], "claude 2": [9000, 9500] };
  const timed = events.map((event) =>
    event.type === "call_started" || event.type === "call_finished"
      ? {
          ...event,
          at: spans[`${event.key.peer} ${event.key.round}`]?.[Number(event.type === "call_finished")] ?? 9500,
        }
      : event,
  );
  assert.deepEqual(
    Object.values(outcomesOf(timed, { defects: [] })).map(({ ms }) => ms),
    [3000, 4000, 5000, 5500],
  );
});

test("intervals are Wilson's for a share, and Student's for a mean", () => {
  const blank = { approved: false, objected: true, findings: 0, hits: 0, costUsd: 0, subscriptionCalls: 0 };
  const scoreFor = (times: number[], found: number) =>
    scoreOf(
      "peer",
      times.map((ms, nth) => ({ defects: 1, outcome: { ...blank, ms, defectsFound: Number(nth < found) } as Outcome })),
    );
  const rounded = (interval: number[] | null, digits: number) => interval?.map((bound) => bound.toFixed(digits));
  const { recall, falseApprovals, precision } = scoreFor(Array(10).fill(1), 8);
  assert.deepEqual(
    [rounded(recall.interval, 4), rounded(falseApprovals.interval, 4), precision.interval],
    [["0.4902", "0.9433"], ["0.0000", "0.2775"], null],
  );
  // 200 ± 4.303 × 10 / √3, and with 30 cases 200 ± 2.045 × 10.171 / √30.
  assert.deepEqual(rounded(scoreFor([190, 200, 210], 0).ms.interval, 1), ["175.2", "224.8"]);
  assert.deepEqual(rounded(scoreFor(Array(15).fill([190, 210]).flat(), 0).ms.interval, 1), ["196.2", "203.8"]);
  assert.deepEqual(scoreFor([7], 0).ms, { mean: 7, interval: null });
});

test("a reply that settles nothing is undecided, and is not drawn again", async (t) => {
  const { world, evaluate } = await worldWith(t, caseOf("beta", 10));
  const [path, quote] = ["src/beta.ts", lineOf("beta", 10)];
  const asks = [{ kind: "other", target: "a benchmark", reason: "" }];
  const replies: [Streamed, string][] = [
    [{ reply: "No.", ending: "refusal" }, "0/1 0/0 0/1 0/0 1/1"],
    [{ reply: "It looks fine to me." }, "0/1 0/0 0/1 0/0 1/1"],
    [ready("a line that is not there", path), "0/1 0/0 0/1 0/0 1/1"],
    [ready(quote, path, { asks }), "0/1 0/0 0/1 0/0 1/1"],
    [notReady(finding({ path, quote: "a line that is not there" })), "0/1 0/1 0/1 0/0 1/1"],
    [ready(quote, path, { findings: [finding({ path, quote, severity: "low" })] }), "0/1 0/0 1/1 0/0 0/1"],
  ];
  for (const [reply, shares] of replies) {
    world.vendors.scripts.all = reply;
    const result = await evaluate("--peers", "codex", "--fresh");
    assert.deepEqual([result.code, ...new Set(Object.values(sharesIn(result)))], [0, shares], JSON.stringify(reply));
    const paid = world.vendors.calls.length;
    assert.deepEqual([await evaluate("--peers", "codex"), world.vendors.calls.length], [result, paid]);
  }
});

test("one ceiling holds for all cases, over every run, and a higher one goes on from there", async (t) => {
  const names = ["a", "b", "c", "d", "e", "f", "g", "h"];
  const { world, evaluate } = await worldWith(t, Object.assign({}, ...names.map((name) => caseOf(name))));
  const bill = new Bill();
  world.env.CROSS_REVIEW_MAX_DAILY_COST_USD = undefined;
  world.env.CROSS_REVIEW_MAX_SESSION_COST_USD = undefined;
  world.vendors.scripts.all = (call) => bill.charge(call, readyForAnything(call));
  for (const _run of ["first", "second"]) {
    const { code, cases, left, stopped, costUsd } = await evaluate("--max-cost", "0.06");
    assert.deepEqual([code, cases.length + left, micros(costUsd)], [2, 8, bill.micros]);
    assert.ok(bill.micros > 30_000 && bill.micros <= 60_000, String(bill.micros));
    assert.match(stopped ?? "", /ceiling, which holds for all cases together\. Raise it/);
  }
  const whole = await evaluate("--max-cost", "1");
  assert.deepEqual([whole.code, whole.cases.length, world.vendors.calls.length], [0, 8, 16]);
});

test("nothing is sent without a ceiling, or in a dry run", async (t) => {
  const { world, cases } = await worldWith(t);
  world.env.CROSS_REVIEW_MAX_SESSION_COST_USD = undefined;
  const [dry, unbounded] = [await world.cli("eval", cases, "--dry-run"), await world.cli("eval", cases)];
  assert.deepEqual([dry.code, unbounded.code, world.vendors.calls.length], [0, 3, 0]);
  assert.match(dry.stdout, /^4 cases, 3 with a defect\. .* \$0\.0[1-9]/);
  assert.match(unbounded.stderr, /No cost ceiling is set/);
  Object.assign(world.env, { OPENAI_API_KEY: undefined, ANTHROPIC_API_KEY: undefined });
  assert.equal((await world.cli("eval", cases, "--dry-run")).code, 3);
});

test("a wrong key or a cancel is not held against a peer, and the next run mends it", async (t) => {
  const { world, cases, evaluate } = await worldWith(t);
  const { vendors } = world;
  vendors.scripts.claude = (call) => (caseIn(call) === "beta" ? { status: 401 } : scripted(call));
  const refused = await evaluate();
  assert.deepEqual([refused.code, refused.cases.map(({ name }) => name), refused.left], [2, ["alpha"], 3]);
  assert.match(refused.stopped ?? "", /^beta: claude /);

  vendors.scripts = {
    all: (call) => ({ ...scripted(call), ...(caseIn(call) === "delta" && { pause: gate().opened }) }),
  };
  const stopper = new AbortController();
  const evaluation = await world.engine.prepareEvaluation(cases, { folder: world.repo.root });
  const running = evaluation.run({ answeredUsd: null, signal: stopper.signal, onCase() {} });
  await until(() => vendors.calls.some((call) => caseIn(call) === "delta"));
  stopper.abort();
  assert.deepEqual(
    [(await running).left, (await running).stopped?.split(".")[0]],
    [2, "delta: The review was cancelled"],
  );

  vendors.scripts = { all: scripted };
  assert.deepEqual(sharesIn(await evaluate()), sharesIn(await evaluate("--fresh")));
});

test("cases stay out of the user's list, findings, track record and ledger, and in their spend", async (t) => {
  const { world, evaluate } = await worldWith(t);
  world.vendors.scripts.all = notReady();
  const own = await world.review();
  const views = async () => [await world.engine.stats(), world.engine.recent(99), world.engine.report(own.id)];
  const before = await views();
  world.vendors.scripts.all = scripted;
  const { costUsd, cases } = await evaluate();
  assert.deepEqual(await views(), before);
  assert.equal(micros(world.engine.budget().spentTodayUsd), micros(own.costUsd) + micros(costUsd));
  const { file, added } = await world.engine.exportLedger(world.repo.root);
  assert.deepEqual([added, readFileSync(file, "utf8").includes("of a case")], [2, false]);
  assert.match((await world.cli("show", cases[0]?.review ?? "")).stdout, /Overflow/);
});

test("a peer learns neither a case's name, nor its label, nor the mended code", async (t) => {
  const label = { defects: [{ places: [{ path: "src/a.ts", line: 2 }], note: "the giveaway" }], task: "Add the table" };
  const { world, evaluate } = await worldWith(t, {
    "giveaway.patch": patchOf("a"),
    "giveaway.json": JSON.stringify(label),
  });
  world.repo.commit({ "src/a.ts": "const giveaway = compute(2);\n", "src/b.ts": "const giveaway = compute(3);\n" });
  world.vendors.scripts.all = [
    asking(["file", "src/a.ts"], ["file", "src/b.ts"], ["search", "compute"]),
    ready(lineOf("a", 1), "src/a.ts"),
  ];
  await evaluate("--peers", "codex");
  const sent = world.vendors.calls.map(({ prompt }) => prompt);
  assert.deepEqual(
    [sent.length, sent.join().includes("Add the table"), /giveaway/.test(sent.join())],
    [2, true, false],
  );
});

test("case files read the same with CRLF, a BOM, UTF-16, blank lines and capital endings", async (t) => {
  const { world, evaluate } = await worldWith(t);
  const expected = sharesIn(await evaluate());
  const savings: ((text: string) => string | Buffer)[] = [
    (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`,
    (text) => Buffer.from(`\uFEFF${text}`, "utf16le"),
    (text) => `\n${text}\n\n`,
  ];
  for (const [nth, save] of savings.entries()) {
    const saved = Object.entries(CASES).map(([name, text]) => [
      name.replace(".patch", ".DIFF").replace(".json", ".JSON"),
      save(String(text)),
    ]);
    const { stdout, stderr } = await world.cli(
      "eval",
      folderOf(world, `saved-${nth}`, Object.fromEntries(saved)),
      "--format",
      "json",
    );
    assert.deepEqual(sharesIn(JSON.parse(stdout || assert.fail(stderr))), expected);
  }
});

test("a bad case is named before any other is paid for", async (t) => {
  const { world, cases } = await worldWith(t);
  world.repo.commit({ ".cross-review.json": '{ "exclude": ["src/hidden.ts"] }' });
  const labelled = (label: string): Files => ({ "z.patch": patchOf("z"), "z.json": label });
  const at = (place: object): Files =>
    labelled(JSON.stringify({ defects: [{ places: [{ path: "src/z.ts", ...place }] }] }));
  const bad: [Files, RegExp][] = [
    [{ "z.patch": patchOf("z") }, /^z\.patch has no z\.json/],
    [labelled(""), /^z\.json is not valid at "defects"/],
    [labelled('{\n"defects": [}'), /^z\.json is not valid JSON: .* line 2/],
    [labelled('{ "defects": [], "defect": [] }'), /^z\.json is not valid/],
    [at({ line: "7" }), /^z\.json is not valid at "defects", entry 1, "places", entry 1, "line"/],
    [at({ line: 41 }), /^z\.json names src\/z\.ts:41, which its patch does not show/],
    [at({ line: 9, endLine: 8 }), /^z\.json names src\/z\.ts:9/],
    [at({ path: "z.ts", line: 1 }), /^z\.json names z\.ts:1/],
    [{ ...caseOf("z"), "z.patch": "" }, /\bz\b/],
    [{ ...caseOf("z"), "z.patch": "Not a patch.\n" }, /\bz\b/],
    [{ ...caseOf("z"), "z.patch": patchOf("z").slice(0, 200) }, /\bz\b/],
    [{ ...caseOf("z"), "z.patch": patchOf("alpha") }, /^z and alpha are the same case/],
    [caseOf("hidden", 3), /^hidden\.json names src\/hidden\.ts, which its patch does not send/],
    [caseOf("hidden"), /^The patch of hidden holds nothing to review/],
  ];
  const refusal = (folder: string, message: RegExp) =>
    assert.rejects(world.engine.prepareEvaluation(folder, { folder: world.repo.root }), { name: "UserError", message });
  for (const [nth, [files, message]] of bad.entries())
    await refusal(folderOf(world, `bad-${nth}`, { ...caseOf("alpha", 5), ...files }), message);
  await refusal(folderOf(world, "none", { "notes.txt": "" }), /holds no \.patch file/);
  await refusal(`${cases}/alpha.patch`, /cannot be read \(a part of its path is not a folder\)/);

  const unbuilt = `${cases}-unbuilt`;
  for (const args of [
    [unbuilt],
    [cases, "--limit", "1"],
    [cases, "--format", "sarif"],
    [unbuilt, "--from-history", "--dry-run"],
  ]) {
    const { code, stdout, stderr } = await world.cli("eval", ...args);
    assert.deepEqual([code, stdout, stderr.split("\n").length], [3, "", 2], stderr);
  }
  assert.deepEqual([world.vendors.calls.length, existsSync(unbuilt)], [0, false]);
});
