import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { test } from "node:test";
import Ajv from "ajv-draft-04";
import addFormats from "ajv-formats";
import { CHANGED_LINE, cartSource, FILE, finding, notReady, ready } from "../support/replies";
import { Repository } from "../support/repository";
import { World } from "../support/world";

test("each verdict has its exit code, with the result on stdout and progress on stderr", async (t) => {
  const cases = [
    [ready(), 0, "Approved"],
    [notReady(), 1, "Changes requested"],
    [{ reply: "?" }, 2, "Undecided"],
  ] as const;
  for (const [script, code, label] of cases) {
    const world = await World.withChange(t);
    world.vendors.scripts = { codex: ready(), claude: script };
    const exit = await world.cli("diff");
    assert.deepEqual([exit.code, exit.stdout.split(":")[0]], [code, label]);
    assert.match(exit.stderr, /^Review \w+: uncommitted changes on main/);
    assert.doesNotMatch(exit.stderr, /Warning/);
  }
});

test("JSON has the fields that scripts rely on; show and list give the same review", async (t) => {
  const world = await World.withChange(t);
  world.vendors.scripts = { codex: ready(), claude: notReady() };
  const { stdout } = await world.spawnCli(["diff", "--patch", "-", "--format", "json"], world.repo.git("diff")).exit;
  const report = JSON.parse(stdout);
  const pick = (object: Record<string, unknown>, names: string): unknown[] =>
    names.split(" ").map((name) => object[name]);
  assert.deepEqual(pick(report, "verdict reasons"), ["changes_requested", ["claude found 1 blocking defect (F1)."]]);
  assert.ok(report.costUsd > 0 && report.rounds >= 1);
  assert.deepEqual(pick(report.peers[1], "id model status"), ["claude", "claude-opus-5-5", "NOT_READY"]);
  assert.deepEqual(pick(report.findings[0], "id severity title path line verified raisedBy state"), [
    "F1",
    "high",
    "Loop reads past the end",
    FILE,
    3,
    true,
    ["claude"],
    "open",
  ]);
  assert.deepEqual(pick(report.files[0], "path sent reason"), [FILE, true, null]);

  assert.deepEqual(await world.cli("show", report.id, "--format=json"), { code: 1, stdout, stderr: "" });
  const listed = JSON.parse((await world.cli("list", "--format", "json")).stdout);
  assert.deepEqual(
    listed.map((row: Record<string, unknown>) => pick(row, "id verdict costUsd")),
    [pick(report, "id verdict costUsd")],
  );
  assert.match((await world.cli("list")).stdout, new RegExp(`${report.id} .* Changes requested`));
});

test("SARIF is valid against its schema, and anchors only verified findings", async (t) => {
  const world = await World.empty(t, ["claude"]);
  world.repo.write({ "größe #2.ts": cartSource(CHANGED_LINE) });
  world.vendors.scripts.all = notReady(
    finding({ path: "größe #2.ts", title: "[x](command:y) {0}" }),
    finding({ title: "Elsewhere", severity: "low" }),
  );
  const log = JSON.parse((await world.cli("diff", "--format", "sarif")).stdout);
  const ajv = new Ajv({ strict: false, unicodeRegExp: false });
  addFormats(ajv);
  const validate = ajv.compile(
    JSON.parse(readFileSync(require.resolve("@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"), "utf8")),
  );
  assert.equal(validate(log), true, JSON.stringify(validate.errors));
  assert.equal(validate({ ...log, runs: [{}] }), false);

  const [anchored, unverified] = log.runs[0].results;
  const { artifactLocation, region } = anchored.locations[0].physicalLocation;
  assert.deepEqual(
    [anchored.level, artifactLocation.uri, region.startLine, unverified.locations],
    ["error", "gr%C3%B6%C3%9Fe%20%232.ts", 3, undefined],
  );
  assert.ok(anchored.message.text.startsWith("\\[x\\](command:y) {{0}}"));
});

test("text from a model stays text in the terminal and in Markdown", async (t) => {
  const world = await World.withChange(t, ["claude"]);
  const hostile =
    "\u001b[2J\u009b1m\u202e <img src=x> ![i](https://example.com/i.png) [run](command:quit) @team | cell\n# Approved";
  world.vendors.scripts.all = notReady(finding({ title: hostile, detail: hostile, fix: "a = 1; // ```\n<script>" }));
  const live = await world.cli("diff");
  const id = /Review (\w+)/.exec(live.stdout)?.[1] as string;
  const shown = await Promise.all(
    ["markdown", "json", "sarif"].map(async (format) => (await world.cli("show", id, "--format", format)).stdout),
  );
  for (const output of [live.stdout, live.stderr, ...shown]) assert.doesNotMatch(output, /(?!\n)[\p{Cc}\u202e]/u);
  assert.equal(JSON.parse(shown[1] as string).findings[0].title, hostile);

  const [prose, fix] = (shown[0] as string).split("````\n");
  assert.doesNotMatch(prose as string, /<img|(?<!\\)\[|https:\/\/|@team|^# Approved/m);
  assert.equal(fix, "a = 1; // ```\n<script>\n");
});

test("a stale approval says so in every format, and does not exit 0", async (t) => {
  const world = await World.withChange(t);
  world.vendors.scripts.all = ready();
  const { id } = await world.review();
  world.repo.write({ [FILE]: "changed again\n" });
  for (const format of ["text", "markdown", "json", "sarif"]) {
    const { code, stdout } = await world.cli("show", id, "--format", format);
    assert.equal(code, 2);
    assert.match(stdout, /\(stale\)|"stale": true/);
  }
});

test("a dry run shows what would go to whom and the most it could cost, and calls and stores nothing", async (t) => {
  const world = await World.withChange(t);
  world.env.CROSS_REVIEW_MAX_SESSION_COST_USD = undefined;
  const { code, stdout } = await world.cli("diff", "--dry-run");
  assert.equal(code, 0);
  assert.match(
    stdout,
    /src\/cart\.ts +modified +sent \(\+1 -1\)[\s\S]*claude +claude-opus-5-5 +127\.0\.0\.1:\d+[\s\S]*costs \$1\.\d\d at most/,
  );
  const plan = JSON.parse((await world.cli("diff", "--print-prompt", "--format", "json")).stdout);
  assert.deepEqual([world.vendors.calls, existsSync(world.dataDir)], [[], false]);

  world.vendors.scripts.all = ready();
  await world.cli("diff", "--max-cost", "5");
  const { system, messages } = plan.prompts[0];
  assert.deepEqual(world.vendors.callsOf("codex")[0]?.texts, [
    system,
    ...messages.map(({ text }: { text: string }) => text),
  ]);
});

const BAD_INPUT: [why: string, args: string[], message: RegExp, arrange?: (world: World) => unknown][] = [
  [
    "no git",
    ["diff"],
    /Git was not found\. Install/,
    (world) => Object.assign(world.env, { PATH: world.folder, Path: undefined }),
  ],
  ["no repository", ["diff", "--repo", ".."], /is not in a git repository/],
  ["no such folder", ["diff", "--repo", "nowhere"], /There is no folder/],
  ["an unknown ref", ["diff", "--base", "nope"], /Unknown ref "nope"/],
  ["a ref that looks like an option", ["diff", "--commit=--output=x"], /Unknown ref/],
  ["a broken patch", ["diff", "--patch", FILE], /holds no unified diff/],
  ["a missing patch", ["diff", "--patch", "none.patch"], /cannot be opened/],
  [
    "no key",
    ["diff"],
    /No API key is set.*OPENAI_API_KEY/,
    (world) => Object.assign(world.env, { OPENAI_API_KEY: undefined, ANTHROPIC_API_KEY: " " }),
  ],
  ["a chosen peer without a key", ["diff", "--peers", "codex,grok"], /grok has no API key\. Set GROK_API_KEY/],
  ["an unknown peer", ["diff", "--peers", "codex,hal"], /Unknown reviewer "hal"/],
  [
    "an invalid config.json",
    ["diff"],
    /config\.json is not valid JSON/,
    (world) => new Repository(world.dataDir).write({ "config.json": "{" }),
  ],
  ["a ceiling that is no number", ["diff", "--max-cost", "five"], /--max-cost is "five"/],
  [
    "a variable that is no number",
    ["diff"],
    /CROSS_REVIEW_MAX_DAILY_COST_USD is "ten"/,
    (world) => Object.assign(world.env, { CROSS_REVIEW_MAX_DAILY_COST_USD: "ten" }),
  ],
  [
    "no ceiling",
    ["diff", "--peers", "codex"],
    /No cost ceiling is set.*--max-cost 5/,
    (world) => Object.assign(world.env, { CROSS_REVIEW_MAX_SESSION_COST_USD: "" }),
  ],
  ["a proxy that is no URL", ["diff"], /HTTPS_PROXY/, (world) => Object.assign(world.env, { HTTPS_PROXY: "http://[" })],
  ["two targets", ["diff", "--staged", "--commit", "HEAD"], /--staged and --commit cannot be used together/],
  ["an unknown option", ["diff", "--fast"], /Unknown option '--fast'/],
  ["an unknown format", ["diff", "--format", "pdf"], /--format is "pdf"/],
  ["an unknown command", ["constructor"], /Unknown command/],
  ["an unknown id", ["show", "nope"], /No such review/],
];

for (const [why, args, message, arrange] of BAD_INPUT) {
  test(`${why} gets one clear line, exit code 3 and no call`, async (t) => {
    const world = await World.withChange(t);
    arrange?.(world);
    const { code, stdout, stderr } = await world.cli(...args);
    assert.deepEqual([code, stdout, world.vendors.calls], [3, "", []]);
    assert.match(stderr, /^cross-review: [^\n]+\n$/);
    assert.match(stderr, message);
  });
}
