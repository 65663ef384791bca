// Editor models as Copilot Chat offers them. All replies are scripted.

import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import { calcPrice } from "@pydantic/genai-prices";
import { type EditorModel, type Engine, formatPreset, formatRates, openEngine, type Report } from "../../src/engine";
import { ready } from "../support/replies";
import { statuses, World } from "../support/world";

const [GPT, CLAUDE] = ["copilot/gpt-5.5", "copilot/claude-opus-4.7"];
const OWN_CLAUDE = "anthropic/claude-opus-4-7";
const READY = JSON.stringify(ready().reply);
const BLOCKED = Object.assign(new Error("Temporarily blocked after too many requests."), { code: "Blocked" });

/** A letter of the alphabet is a quarter of a token, and anything else a whole one. */
const tokensIn = (text: string): number => Math.ceil(text.length - 0.75 * text.replace(/[^a-z ]/gi, "").length);

class Chat {
  readonly calls: { peer: string; text: string; wasCut: boolean }[] = [];
  readonly engine: Engine;
  /** By peer, one for each call. After those it approves. */
  answers: Record<string, (string | Error)[]> = {};
  maxInputTokens = 100_000;

  private constructor(
    readonly world: World,
    offered: string[],
  ) {
    this.engine = openEngine({ env: world.env, editorModels: async () => offered.map((peer) => this.model(peer)) });
  }

  static async offering(t: TestContext, ...offered: string[]): Promise<Chat> {
    const chat = new Chat(await World.withChange(t, []), offered);
    t.after(() => chat.engine.close());
    return chat;
  }

  prepare(...peers: string[]): ReturnType<Engine["prepare"]> {
    return this.engine.prepare({ folder: this.world.repo.root, target: { kind: "current" }, peers, fresh: true });
  }

  async review(...peers: string[]): Promise<Report> {
    return (await (await this.prepare(...peers)).start()).done;
  }

  async proposal(): Promise<string[]> {
    return (await this.engine.proposeSubscriptions()).map(({ peer }) => peer);
  }

  private model(peer: string): EditorModel {
    const [provider, id] = peer.split(/\/(.*)/) as [string, string];
    const { calls, answers, maxInputTokens } = this;
    return {
      ...{ provider, id, family: id, maxInputTokens },
      countTokens: async (text) => tokensIn(text),
      async *stream(messages) {
        const text = messages.map((message) => message.text).join("\n");
        calls.push({ peer, text, wasCut: tokensIn(text) > maxInputTokens - 200 });
        const answer = answers[peer]?.shift() ?? READY;
        if (answer instanceof Error) throw answer;
        yield answer;
      },
    };
  }
}

test("providers that answer nothing are neither proposed nor listed, nor called if they were saved", async (t) => {
  const mute = ["copilotcli/gpt-5.5", "claude-code/claude-opus-4.7"];
  const chat = await Chat.offering(t, ...mute, GPT, CLAUDE);
  assert.deepEqual(await chat.proposal(), [GPT, CLAUDE]);
  assert.deepEqual(
    (await chat.engine.reviewers()).reviewers.map(({ peer }) => peer),
    [GPT, CLAUDE],
  );
  const { reasons } = await chat.review(GPT, ...mute);
  assert.match(reasons.join(), /claude-code.*answers only in Copilot's own chat/);
  assert.deepEqual(
    chat.calls.map(({ peer }) => peer),
    [GPT],
  );
});

test("the proposal leaves out the dearest models, and those on the user's own key", async (t) => {
  const others = ["copilot/claude-fable-5.1", "copilot/gpt-6-astra", "anthropic/claude-opus-5-5", "xai/grok-4.7"];
  const chat = await Chat.offering(t, ...others, GPT, CLAUDE);
  assert.deepEqual(await chat.proposal(), [CLAUDE, GPT]);
  const thorough = (await chat.engine.reviewers()).presets.find(({ name }) => name === "thorough");
  assert.deepEqual(
    thorough?.reviewers.map(({ peer }) => peer),
    [CLAUDE, GPT, "xai/grok-4.7"],
  );
});

test("a free plan is proposed its auto, and not the helpers that Copilot hides", async (t) => {
  const chat = await Chat.offering(t, "copilot/gpt-4o-mini", "copilot/copilot-fast", "copilot/auto");
  assert.deepEqual(await chat.proposal(), ["copilot/auto"]);
  assert.deepEqual((await chat.engine.reviewers()).presets, []);
});

test("a model of Ollama's, which may not have read all, is no vendor towards an approval", async (t) => {
  const chat = await Chat.offering(t, GPT, "ollama/qwen3-coder:30b");
  const report = await chat.review(GPT, "ollama/qwen3-coder:30b");
  assert.deepEqual([report.verdict, Object.values(statuses(report))], ["undecided", ["READY", "READY"]]);
});

test("Copilot's models show the rates that it bills, and the cheap panel goes by them", async (t) => {
  const names = ["claude-opus-5.5", "gpt-5.5", "gemini-3.8-flash", "grok-4.7", "claude-haiku-4.5"];
  const chat = await Chat.offering(t, ...names.map((name) => `copilot/${name}`));
  const { reviewers, presets } = await chat.engine.reviewers();
  assert.equal(reviewers.length, names.length);
  for (const { model, credits } of reviewers) {
    const billed = calcPrice({ input_tokens: 1000, output_tokens: 100 }, model, { providerId: "github-copilot" });
    const ours = credits && (credits.input * 1000 + credits.output * 100) / 1e6;
    assert.equal(ours?.toFixed(6), billed?.total_price.toFixed(6), model);
  }
  assert.equal(reviewers.map(formatRates)[0], "$4.00 in, $20.00 out, in Copilot's credits");
  assert.match(
    presets.map(formatPreset).join(),
    /^gemini-3.8-flash and grok-4.7; about 2 subscription calls \(\$0\.0\d+ of Copilot's credits\)/,
  );
});

test("a model on the user's own key needs a ceiling in dollars, which holds its longest reply", async (t) => {
  const own = [OWN_CLAUDE, "openrouter/anthropic/claude-opus-4.7", "gemini/models/gemini-3.8-flash", "azure/gpt-5.5"];
  const chat = await Chat.offering(t, GPT, ...own);
  chat.world.env.CROSS_REVIEW_MAX_SESSION_COST_USD = undefined;
  for (const peer of own) {
    const { needsCeiling, plan } = await chat.prepare(peer);
    assert.deepEqual([needsCeiling, plan.subscriptionCalls], [true, 0], peer);
  }
  // 128,000 tokens at $25 a million.
  assert.ok((await chat.prepare(OWN_CLAUDE)).plan.leastCeilingUsd > 3.2);
  chat.engine.saveCeiling("review", 3);
  await chat.review(GPT, OWN_CLAUDE).catch(() => {});
  assert.deepEqual(chat.calls, []);

  chat.engine.saveCeiling("review", 4);
  const { verdict, costUsd, costEstimated, subscriptionCalls } = await chat.review(GPT, OWN_CLAUDE);
  assert.deepEqual([verdict, costEstimated, subscriptionCalls], ["approved", true, 1]);
  assert.ok(costUsd !== null && costUsd > 0.01 && costUsd < 1, `${costUsd}`);
  assert.equal(chat.engine.budget().spentTodayUsd, costUsd);
});

test("one on the user's own key is not called until it has a price", async (t) => {
  const peer = "customoai/house/Coder-9";
  const chat = await Chat.offering(t, peer);
  assert.match((await chat.prepare(peer)).plan.cannotStart ?? "", /no known price\. Give its price in/);
  await chat.engine.saveReviewers([{ peer, rates: { input: 1, output: 2 } }]);
  assert.deepEqual((await chat.engine.reviewers()).reviewers[0]?.rates, { input: 1, output: 2 });
  assert.deepEqual(statuses(await chat.review(peer)), { [peer]: "READY" });
});

test("dense text is cut by the model's own count, so that every line is read", async (t) => {
  const chat = await Chat.offering(t, GPT);
  chat.maxInputTokens = 16_000;
  const rows = Array.from({ length: 700 }, (_, row) => `[${row},${row * 7919},${row * 104_729},${row * 1_299_709}],`);
  chat.world.repo.write({ "src/table.ts": `export const table = [\n${rows.join("\n")}\n];\n` });
  await chat.review(GPT);
  assert.deepEqual(
    chat.calls.filter(({ wasCut }) => wasCut),
    [],
  );
  assert.deepEqual(
    rows.filter((row) => !chat.calls.some(({ text }) => text.includes(row))),
    [],
  );
});

test("a conversation that has outgrown the window is not sent, and approves nothing", async (t) => {
  const chat = await Chat.offering(t, GPT, CLAUDE);
  chat.maxInputTokens = 16_000;
  chat.answers = { [CLAUDE]: ["0123456789".repeat(1600)] };
  const { verdict, peers } = await chat.review(GPT, CLAUDE);
  assert.equal(verdict, "undecided");
  assert.match(peers[1]?.problem?.message ?? "", /too small a window.*\d+ tokens, with room for 15\d{3}/);
  assert.deepEqual(
    chat.calls.map(({ wasCut }) => wasCut),
    [false, false],
  );
});

test("a reply in the Markdown that Copilot asks for counts at once", async (t) => {
  const chat = await Chat.offering(t, GPT, CLAUDE);
  const fenced = `\`\`\`json\n${READY}\n\`\`\``;
  chat.answers = { [GPT]: [`Here is my review:\n\n${fenced}`], [CLAUDE]: [`## Review\n\n${fenced}\n`] };
  assert.deepEqual([(await chat.review(GPT, CLAUDE)).verdict, chat.calls.length], ["approved", 2]);
});

test("a block is waited out and costs no call, and one that lasts is named for what it is", async (t) => {
  const chat = await Chat.offering(t, GPT, CLAUDE);
  chat.answers = { [CLAUDE]: [BLOCKED, BLOCKED] };
  const { verdict, subscriptionCalls } = await chat.review(GPT, CLAUDE);
  assert.deepEqual([verdict, subscriptionCalls], ["approved", 2]);
  chat.answers = { [CLAUDE]: [BLOCKED, BLOCKED, BLOCKED] };
  const { reasons, nextSteps } = await chat.review(GPT, CLAUDE);
  assert.match(reasons.join(), /blocked for a while, after too many requests/);
  assert.match(nextSteps.map(({ text }) => text).join(), /Wait a few minutes/);
});
