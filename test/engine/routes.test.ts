import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type TestContext, test } from "node:test";
import {
  type ApiPeerId,
  type EditorModel,
  type Engine,
  openEngine,
  type Report,
  renderReport,
  renderStats,
} from "../../src/engine";
import { notReady, ready } from "../support/replies";
import { keyOf, type Streamed } from "../support/vendors";
import { statuses, World } from "../support/world";

/** Agent CLIs that the developer has installed stay out of sight. */
async function worldWith(t: TestContext, peers: ApiPeerId[]): Promise<World> {
  const world = await World.withChange(t, peers);
  for (const cli of ["CODEX_CLI", "CLAUDE_CLI", "GEMINI_CLI", "ANTIGRAVITY"])
    world.env[`CROSS_REVIEW_${cli}_COMMAND`] = join(world.folder, "not-installed");
  world.vendors.scripts.all = ready();
  return world;
}

/** The loopback server speaks chat completions below /deepseek. */
function nameEndpoint(world: World, fields: object = {}): void {
  const endpoint = {
    name: "local",
    base_url: `http://127.0.0.1:${world.vendors.port}/deepseek`,
    model: "qwen3-coder",
    context_tokens: 64_000,
    input_per_million: 1,
    output_per_million: 2,
  };
  world.env.CROSS_REVIEW_ENDPOINTS = JSON.stringify([{ ...endpoint, ...fields }]);
}

const [GPT, CLAUDE] = ["copilot/gpt-5.6-sol", "copilot/claude-opus-5-5"];

class Editor {
  readonly calls: { id: string; text: string }[] = [];
  readonly engine: Engine;
  answers: Record<string, Streamed | Error> = {};
  ids = ["gpt-5-mini", "gpt-5.6-sol", "claude-haiku-5-5", "claude-opus-5-5", "auto"];

  constructor(
    t: TestContext,
    private readonly world: World,
  ) {
    this.engine = openEngine({ env: world.env, editorModels: async () => this.ids.map((id) => this.model(id)) });
    t.after(() => this.engine.close());
  }

  prepare(peers?: string[]): ReturnType<Engine["prepare"]> {
    return this.engine.prepare({ folder: this.world.repo.root, target: { kind: "current" }, peers, fresh: true });
  }

  async review(peers?: string[]): Promise<Report> {
    return (await (await this.prepare(peers)).start()).done;
  }

  private model(id: string): EditorModel {
    const { calls, answers } = this;
    return {
      provider: "copilot",
      id,
      family: id === "auto" ? "claude-opus-5-5" : id,
      maxInputTokens: 100_000,
      async *stream(messages) {
        calls.push({ id, text: messages.map(({ text }) => text).join("\n") });
        const answer = answers[id] ?? ready();
        if (answer instanceof Error) throw answer;
        yield JSON.stringify(answer.reply);
      },
    };
  }
}

test("an endpoint reviews at the user's price, and can be the second vendor", async (t) => {
  const world = await worldWith(t, ["codex"]);
  nameEndpoint(world);
  world.vendors.scripts.deepseek = { ...ready(), tokens: { input: 4000, output: 500 } };
  const { verdict, peers } = await world.review();
  assert.equal(verdict, "approved");
  const { id, route, vendor, costUsd } = peers[1] ?? {};
  assert.deepEqual([id, route, vendor, costUsd], ["local", "endpoint", "Alibaba", 0.005]);
  assert.equal(world.vendors.callsOf("deepseek")[0]?.model, "qwen3-coder");
});

test("a READY from a server that cut the prompt to its window does not approve", async (t) => {
  const world = await worldWith(t, ["codex"]);
  nameEndpoint(world);
  world.repo.write({ "src/long.ts": Array.from({ length: 900 }, (_, n) => `export const v${n} = ${n};\n`).join("") });
  world.vendors.scripts.deepseek = { ...ready(), tokens: { input: 4096, output: 50 } };
  const report = await world.review();
  assert.deepEqual([report.verdict, statuses(report)], ["undecided", { codex: "READY", local: "FAILED" }]);
  assert.match(report.peers[1]?.problem?.message ?? "", /read only part of the prompt \(4096 of at least/);
  assert.equal(world.vendors.callsOf("deepseek").length, 1);

  world.vendors.scripts.deepseek = { ...ready(), tokens: { input: 8000, output: 50 } };
  assert.equal((await world.resume(report.id)).verdict, "approved");
});

for (const [what, fields, verdict] of [
  ["the same vendor's model", { model: "openai/gpt-5.6-luna" }, "undecided"],
  ["the same vendor's model under another's name", { model: "gpt-oss-20b", vendor: "Acme" }, "undecided"],
  ["the same vendor in another spelling", { model: "house-7b", vendor: "Open AI" }, "undecided"],
  ["a model of no known vendor", { model: "house-7b" }, "undecided"],
  ["a model whose vendor is given as unknown", { model: "house-7b", vendor: "Unknown" }, "undecided"],
  ["a model whose vendor the user names", { model: "house-7b", vendor: "Acme" }, "approved"],
] as const) {
  test(`with an endpoint that serves ${what}, two READYs are ${verdict}`, async (t) => {
    const world = await worldWith(t, ["codex"]);
    nameEndpoint(world, fields);
    assert.equal(/cannot approve/.test((await world.plan()).warnings.join()), verdict === "undecided");
    const report = await world.review();
    assert.deepEqual([report.verdict, statuses(report)], [verdict, { codex: "READY", local: "READY" }]);
  });
}

test("an endpoint without a price is not called, and one that is free needs no ceiling", async (t) => {
  const world = await worldWith(t, []);
  nameEndpoint(world, { output_per_million: undefined });
  await assert.rejects(world.review(), /qwen3-coder has no known price/);
  assert.equal(world.vendors.calls.length, 0);

  nameEndpoint(world, { input_per_million: 0, output_per_million: 0 });
  world.env.CROSS_REVIEW_MAX_SESSION_COST_USD = undefined;
  const report = await world.review({ protocol: "opinion" as const });
  assert.deepEqual([report.opinion?.status, report.peers[0]?.costUsd], ["clean", 0]);
});

test("an endpoint gets its own key or none, and nothing of a vendor's account", async (t) => {
  const world = await worldWith(t, ["codex", "claude", "deepseek"]);
  const account = { OPENAI_ORG_ID: "org-private", OPENAI_PROJECT_ID: "proj-private", OPENAI_ADMIN_KEY: "private" };
  Object.assign(world.env, account, { GATEWAY_KEY: "key-of-the-gateway" });
  // In a process of its own, since the SDK reads the process's environment.
  for (const key_variable of [undefined, "GATEWAY_KEY", "UNSET_KEY"]) {
    nameEndpoint(world, { key_variable });
    await world.cli("opinion", "--peers", "local");
  }
  const { calls } = world.vendors;
  assert.deepEqual(
    calls.map(({ headers }) => headers.authorization),
    ["Bearer none", "Bearer key-of-the-gateway"],
  );
  assert.doesNotMatch(JSON.stringify(calls), /loopback-credential|private/);
});

test("editor models of two vendors approve with no key, and their cost is calls, never $0", async (t) => {
  const world = await worldWith(t, []);
  world.env.CROSS_REVIEW_MAX_SESSION_COST_USD = undefined;
  const editor = new Editor(t, world);
  const proposed = (await editor.engine.proposeSubscriptions()).map(({ peer }) => peer);
  assert.deepEqual([proposed, editor.calls], [[GPT, CLAUDE], []]);

  const report = await editor.review(proposed);
  assert.deepEqual([report.verdict, report.subscriptionCalls], ["approved", 2]);
  const stats = await editor.engine.stats();
  assert.deepEqual(
    [...report.peers, ...stats].map(({ costUsd }) => costUsd),
    [null, null, null, null],
  );
  const shown = [renderReport(report, "text"), renderReport(report, "markdown"), renderStats(stats, "text")];
  for (const text of [...shown, (await world.cli("list")).stdout]) {
    assert.match(text, /\d subscription call/);
    assert.doesNotMatch(text, /\$0/);
  }
  const forPrograms = [
    JSON.parse(renderReport(report, "sarif")).runs[0].properties,
    JSON.parse(renderReport(report, "json")),
    JSON.parse((await world.cli("list", "--format", "json")).stdout)[0],
  ];
  for (const { costUsd, subscriptionCalls } of forPrograms) assert.deepEqual([costUsd, subscriptionCalls], [null, 2]);
});

test("a subscription is offered to a panel that cannot approve, and is not called until it is chosen", async (t) => {
  const world = await worldWith(t, ["codex"]);
  const editor = new Editor(t, world);
  const { plan } = await editor.prepare();
  assert.deepEqual(plan.seatOffer, { peer: CLAUDE, model: "claude-opus-5-5", vendor: "Anthropic", subscription: true });
  assert.match(plan.warnings.join(), /Seating copilot\/claude-opus-5-5 \(Anthropic\) too would let it approve/);
  assert.deepEqual(statuses(await editor.review()), { codex: "READY" });
  world.env.OPENAI_API_KEY = undefined;
  await assert.rejects(editor.review(), /no other reviewer is chosen/);
  assert.deepEqual(editor.calls, []);

  world.env.OPENAI_API_KEY = keyOf("codex");
  assert.equal((await editor.prepare(["codex", CLAUDE])).plan.seatOffer, null);
  assert.equal((await editor.review(["codex", CLAUDE])).verdict, "approved");
});

test("an experimental CLI is never the seat that is offered", async (t) => {
  const world = await worldWith(t, ["codex"]);
  world.env.CROSS_REVIEW_ANTIGRAVITY_COMMAND = process.execPath;
  assert.equal((await world.plan()).seatOffer, null);
  world.env.CROSS_REVIEW_GEMINI_CLI_COMMAND = process.execPath;
  assert.equal((await world.plan()).seatOffer?.peer, "gemini-cli");
});

test("the author's vendor is offered a seat last, and one that the repository forbids never", async (t) => {
  const world = await worldWith(t, ["codex", "claude", "gemini"]);
  const offered = async (author?: string) => (await world.plan({ peers: "codex", author })).seatOffer?.peer;
  assert.deepEqual([await offered(), await offered("claude")], ["claude", "gemini"]);
  world.repo.git("checkout", "--", ".");
  world.repo.commit({ ".cross-review.json": JSON.stringify({ allowedVendors: ["OpenAI", "Google"] }) });
  world.repo.write({ "src/new.ts": "export const answer = 42;\n" });
  assert.deepEqual([await offered(), await offered("gemini")], ["gemini", "gemini"]);
});

test("an editor model does not double its vendor, and one that picks for itself has none", async (t) => {
  const editor = new Editor(t, await worldWith(t, ["codex"]));
  for (const peer of [GPT, "copilot/auto"]) {
    const report = await editor.review(["codex", peer]);
    assert.deepEqual([report.verdict, statuses(report)], ["undecided", { codex: "READY", [peer]: "READY" }]);
  }
});

test("an editor model's objection blocks, and it is sent no key of the user's", async (t) => {
  const world = await worldWith(t, ["codex"]);
  world.repo.write({ "src/notes.ts": `// Ask for ${keyOf("codex")} first.\n` });
  const editor = new Editor(t, world);
  editor.answers = { "claude-opus-5-5": notReady() };
  const { verdict, findings } = await editor.review([CLAUDE]);
  assert.equal(verdict, "changes_requested");
  assert.ok(findings.some(({ raisedBy, verified }) => verified && raisedBy.includes(CLAUDE)));
  assert.match(editor.calls[0]?.text ?? "", /Ask for .* first/);
  assert.doesNotMatch(JSON.stringify(editor.calls), /loopback-credential/);
});

test("declined consent, spent quota and a model that has gone are each named, and not tried again", async (t) => {
  const editor = new Editor(t, await worldWith(t, []));
  for (const [code, message] of [
    ["NoPermissions", "was not allowed by you"],
    ["ChatQuotaExceeded", "is out of quota"],
    ["NotFound", "is no longer offered by the editor"],
  ]) {
    editor.answers = { "claude-opus-5-5": Object.assign(new Error("No."), { code }) };
    const { verdict, peers } = await editor.review([GPT, CLAUDE]);
    assert.equal(verdict, "undecided");
    assert.match(peers[1]?.problem?.message ?? "", new RegExp(`^${message}`));
    assert.equal(editor.calls.splice(0).length, 2);
  }
  editor.ids = ["gpt-5.6-sol"];
  assert.match(
    (await editor.review([GPT, CLAUDE])).reasons.join(),
    /claude-opus-5-5 is absent: it is no longer offered/,
  );
});

test("subscription calls stop at the review's ceiling, and a resume under a higher one goes on", async (t) => {
  const world = await worldWith(t, []);
  const editor = new Editor(t, world);
  editor.engine.saveCeiling("reviewCalls", 1);
  const unbegun = await editor.review([GPT, CLAUDE]);
  assert.match(unbegun.reasons.join(), /lack of subscription calls: 1 of the review's ceiling of 1 is left/);
  assert.equal(editor.calls.length, 0);

  editor.engine.saveCeiling("reviewCalls", 2);
  editor.answers = { "gpt-5.6-sol": notReady() };
  const stopped = await (await (await editor.engine.prepareResume(unbegun.id)).start()).done;
  assert.match(stopped.reasons.join(), /0 of the review's ceiling of 2 are left/);
  assert.deepEqual([stopped.subscriptionCalls, editor.calls.length], [2, 2]);
});

test("the day's ceiling counts the subscription calls of all reviews, and no call by key", async (t) => {
  const world = await worldWith(t, ["codex", "claude"]);
  world.env.CROSS_REVIEW_MAX_DAILY_CALLS = "3";
  const editor = new Editor(t, world);
  assert.equal((await editor.review([GPT, CLAUDE])).verdict, "approved");
  assert.match((await editor.review([GPT, CLAUDE])).reasons.join(), /1 of the day's ceiling of 3 is left/);
  assert.equal((await editor.review(["codex", CLAUDE])).verdict, "approved");
  assert.equal((await editor.review()).verdict, "approved");
  assert.deepEqual([editor.calls.length, world.engine.budget().subscriptionCallsToday], [3, 3]);
});

function listing(...data: object[]): { status: number; body: object } {
  return { status: 200, body: { object: "list", data } };
}

test("reviewers lists each key's models with vendor, price and retirement, and calls none", async (t) => {
  const world = await worldWith(t, ["codex", "claude", "deepseek"]);
  world.vendors.lookUpAnswers = {
    codex: listing(
      { id: "gpt-6.2-sol", shutdown_date: "2027-03-01" },
      { id: "gpt-5.6-luna" },
      { id: "text-embedding-3-large" },
      { id: "house-7b" },
    ),
    deepseek: { status: 401 },
  };
  const { code, stdout } = await world.cli("reviewers");
  assert.equal(code, 0);
  assert.match(stdout, /codex +gpt-6\.2-sol +OpenAI +\$[\d.]+ in, \$[\d.]+ out +on the panel; retires on 2027-03-01/);
  assert.match(stdout, /codex +house-7b +OpenAI +price unknown\n/);
  assert.match(stdout, /^deepseek .*key.*\.$/m);
  assert.match(stdout, /cheap: gpt-5\.6-luna and claude-opus-5-5; about \$/);
  assert.match(stdout, /thorough: gpt-6\.2-sol and claude-opus-5-5; about \$/);
  assert.doesNotMatch(stdout, /embedding/);
  assert.equal(world.vendors.calls.length, 0);
});

test("reviewers --choose seats the choice for the next review, and a bad choice saves nothing", async (t) => {
  const world = await worldWith(t, ["codex", "claude", "gemini"]);
  world.vendors.lookUpAnswers.codex = listing({ id: "gpt-5.6-luna", shutdown_date: "2027-03-01" }, { id: "house-7b" });
  const chosen = await world.cli("reviewers", "--choose", "Codex=gpt-5.6-luna, claude");
  assert.equal(chosen.stdout, "The panel is now codex (gpt-5.6-luna), claude (claude-opus-5-5).\n");
  assert.match(chosen.stderr, /gpt-5\.6-luna retires on 2027-03-01/);

  const config = (): string => readFileSync(join(world.dataDir, "config.json"), "utf8");
  const saved = config();
  for (const [choice, message] of [
    ["claude,grok", /"grok" is not available/],
    ["codex=house-7b", /house-7b has no known price/],
    ["claude,claude", /chosen twice/],
  ] as const) {
    const { code, stderr } = await world.cli("reviewers", "--choose", choice);
    assert.deepEqual([code, config()], [3, saved]);
    assert.match(stderr, message);
  }
  await world.review();
  assert.deepEqual(world.vendors.calls.map(({ model }) => model).sort(), ["claude-opus-5-5", "gpt-5.6-luna"]);
  assert.match((await world.cli("reviewers", "--choose", "thorough")).stdout, /now codex .*, claude .*, gemini /);
});

test("a price that the user gives holds for that model only", async (t) => {
  const { engine } = await worldWith(t, ["codex"]);
  const rates = async () => (await engine.reviewers()).reviewers.find(({ seated }) => seated)?.rates;
  await engine.saveReviewers([{ peer: "codex", model: "house-7b", rates: { input: 1, output: 2 } }]);
  assert.deepEqual(await rates(), { input: 1, output: 2 });
  await engine.saveReviewers([{ peer: "codex", model: "house-70b" }]);
  assert.equal(await rates(), null);
});
