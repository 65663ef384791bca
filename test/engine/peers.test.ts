import assert from "node:assert/strict";
import { describe, type TestContext, test } from "node:test";
import { type ApiPeerId, PEER_IDS, PEERS, type PeerReport } from "../../src/engine";
import { effortFor, isSameModel } from "../../src/engine/model/model-names";
import { ready } from "../support/replies";
import { keyOf, type Received, type Script } from "../support/vendors";
import { type Json, typed } from "../support/wires";
import { until, World } from "../support/world";

async function ask(
  t: TestContext,
  peer: ApiPeerId,
  script: Script,
  env: Record<string, string> = {},
): Promise<PeerReport & { costUsd: number; calls: Received[] }> {
  const world = await World.withChange(t, [peer]);
  for (const [name, value] of Object.entries(env))
    world.env[`CROSS_REVIEW_${name.replace("<P>", PEERS[peer].variablePart)}`] = value;
  world.vendors.scripts.all = script;
  const { peers, costUsd } = await world.review();
  return { ...(peers[0] as PeerReport), costUsd, calls: world.vendors.calls };
}

const outcome = ({ status, problem, calls }: Awaited<ReturnType<typeof ask>>): unknown[] => [
  status,
  problem?.kind,
  calls.length,
];
const effortIn = (body: Json): string | undefined =>
  (
    body.reasoning?.effort ??
    body.output_config?.effort ??
    body.reasoning_effort ??
    body.generationConfig?.thinkingConfig?.thinkingLevel
  )?.toLowerCase();

/** For 10,000 tokens in, 4,000 of them read from the cache, and 1,000 out, at each vendor's listed rates. */
const PRICES: Record<ApiPeerId, number[]> = {
  codex: [0.0224],
  claude: [0.0448],
  gemini: [0.00855, 0.0171],
  deepseek: [0.012056, 0.006028],
  grok: [0.02],
  perplexity: [0.00425],
};

for (const peer of PEER_IDS) {
  describe(peer, () => {
    test("reports usage with cached and reasoning tokens, at its price", async (t) => {
      const tokens = { input: 10_000, cacheRead: 4000, cacheWrite: 0, output: 1000, reasoning: 600 };
      const { status, rounds, costUsd, costEstimated, calls } = await ask(t, peer, { ...ready(), tokens });
      assert.deepEqual([status, rounds[0]?.tokens, costEstimated], ["READY", tokens, false]);
      assert.ok(PRICES[peer].includes(costUsd), String(costUsd));
      assert.ok(JSON.stringify(calls[0]?.headers).includes(keyOf(peer)));
      assert.doesNotMatch(Object.keys(calls[0]?.body).join(), /tools|preset|temperature|thinking/);
    });

    test("is charged its reservation when it reports no usage", async (t) => {
      const { status, costUsd, costEstimated } = await ask(t, peer, { ...ready(), tokens: null });
      assert.deepEqual([status, costEstimated, costUsd > 0.01], ["READY", true, true]);
    });

    test("may be served under a dated name, but not by a sibling", async (t) => {
      const model = PEERS[peer].defaultModel;
      assert.equal((await ask(t, peer, { ...ready(), model: `${model}-2026-10-01` })).status, "READY");
      const swapped = await ask(t, peer, { ...ready(), model: `${model}-mini` });
      assert.deepEqual([...outcome(swapped), swapped.costUsd > 0], ["FAILED", "other_model", 1, true]);
      const unnamed = await ask(t, peer, { ...ready(), model: null });
      assert.deepEqual([unnamed.status, unnamed.modelUnconfirmed], ["READY", true]);
    });

    test("is not accepted without the vendor's sign of success, even if its JSON is whole", async (t) => {
      for (const how of [{ breakOff: "close" }, { breakOff: "drop" }, { ending: "strange" }] as const) {
        const report = await ask(t, peer, { ...ready(), ...how });
        assert.deepEqual([...outcome(report), report.costEstimated], ["FAILED", "broken_stream", 2, "breakOff" in how]);
      }
    });

    test("fails on a refusal, without a retry", async (t) => {
      assert.deepEqual(outcome(await ask(t, peer, { ...ready(), ending: "refusal" })), ["FAILED", "refusal", 1]);
    });

    test("is asked once more at lower effort when it is cut off", async (t) => {
      const report = await ask(t, peer, { ...ready(), ending: "cut_off" });
      const efforts = { deepseek: ["high", "low"], perplexity: [undefined] }[peer as string] ?? ["medium", "low"];
      assert.deepEqual(
        [report.status, report.problem?.kind, report.calls.map(({ body }) => effortIn(body))],
        ["FAILED", "cut_off", efforts],
      );
    });

    test("is retried by the engine alone, at no cost, and is then absent", async (t) => {
      const report = await ask(t, peer, { status: 503 });
      assert.deepEqual([...outcome(report), report.costUsd], ["ABSENT", "unavailable", 3, 0]);
    });

    test("is asked again after Retry-After, unless that is too far off", async (t) => {
      const limited = (wait: string) => [{ status: 429, headers: { "retry-after": wait } }, ready()];
      // With this base delay, only a retry that obeys the header ends within the test.
      assert.deepEqual(
        outcome(await ask(t, peer, limited("0"), { RETRY_BASE_MS: "3600000", RETRY_MAX_MS: "3600000" })),
        ["READY", undefined, 2],
      );
      assert.deepEqual(outcome(await ask(t, peer, limited(new Date(Date.now() + 7_200_000).toUTCString()))), [
        "ABSENT",
        "rate_limit",
        1,
      ]);
    });

    test("times out on a stream that goes silent", async (t) => {
      const report = await ask(t, peer, { ...ready(), breakOff: "hang" }, { TIMEOUT_MS: "700" });
      assert.deepEqual([report.status, report.problem?.kind, report.costEstimated], ["FAILED", "timeout", true]);
    });

    test("has its request aborted by a cancel", async (t) => {
      const world = await World.withChange(t, [peer]);
      world.vendors.scripts.all = { ...ready(), breakOff: "hang" };
      const { id, done } = await world.start();
      await until(() => world.engine.report(id).peers[0]?.rounds[0]?.streamingTokens);
      assert.equal(world.engine.cancel(id), true);
      const { state, verdict, reasons } = await done;
      await world.vendors.calls[0]?.closed;
      assert.deepEqual(
        [state, verdict, reasons, world.vendors.calls.length],
        ["cancelled", "undecided", ["The review was cancelled."], 1],
      );
      assert.equal(world.engine.cancel(id), false);
    });
  });
}

test("each vendor gets its own form of the request, and is not asked to keep it", async (t) => {
  const world = await World.withChange(t, PEER_IDS);
  world.vendors.scripts.all = ready();
  await world.review();
  const [codex, claude, gemini, deepseek, grok, perplexity] = PEER_IDS.map(
    (peer) => world.vendors.callsOf(peer)[0]?.body,
  );
  const { schema } = codex.text.format;
  assert.deepEqual(
    [codex.store, codex.service_tier, codex.max_output_tokens, codex.text.format.strict],
    [false, "default", 32_000, true],
  );
  assert.deepEqual(
    [codex.prompt_cache_options, codex.input[1].content[0].prompt_cache_breakpoint],
    [{ mode: "explicit" }, { mode: "explicit" }],
  );
  assert.deepEqual(
    [claude.output_config.format, claude.messages[0].content[0].cache_control.type],
    [{ type: "json_schema", schema }, "ephemeral"],
  );
  assert.deepEqual(
    [gemini.store, gemini.generationConfig.responseJsonSchema, gemini.generationConfig.maxOutputTokens],
    [false, schema, 32_000],
  );
  assert.deepEqual(
    [deepseek.response_format, deepseek.stream_options],
    [{ type: "json_object" }, { include_usage: true }],
  );
  assert.deepEqual(Object.keys(grok).sort(), [
    "input",
    "max_output_tokens",
    "model",
    "prompt_cache_key",
    "reasoning",
    "store",
    "stream",
    "text",
  ]);
  assert.deepEqual(Object.keys(perplexity).sort(), [
    "input",
    "instructions",
    "max_output_tokens",
    "model",
    "response_format",
    "store",
    "stream",
  ]);
  assert.deepEqual(
    [grok.store, perplexity.store, perplexity.response_format.json_schema.schema],
    [false, false, schema],
  );

  const requirePlain = (node: Json): void => {
    assert.deepEqual(
      Object.keys(node).filter(
        (key) => !["type", "properties", "required", "additionalProperties", "items", "enum", "anyOf"].includes(key),
      ),
      [],
    );
    if (node.properties)
      assert.deepEqual([node.required, node.additionalProperties], [Object.keys(node.properties), false]);
    for (const child of [
      ...Object.values(node.properties ?? {}),
      ...(node.anyOf ?? []),
      ...(node.items ? [node.items] : []),
    ])
      requirePlain(child);
  };
  requirePlain(schema);
  assert.deepEqual(schema.required, ["status", "summary", "findings", "evidence", "asks", "votes", "overview"]);
});

test("searching and keeping are the user's to turn on", async (t) => {
  const { calls } = await ask(t, "perplexity", ready(), { PERPLEXITY_WEB_SEARCH: "on", "<P>_VENDOR_MAY_STORE": "on" });
  assert.deepEqual([calls[0]?.body.tools, calls[0]?.body.store], [[{ type: "web_search" }], true]);
});

test("a fallback is used only if the user listed it", async (t) => {
  const script: Script = ({ model }) => (model === "claude-opus-5-5" ? { status: 404 } : ready());
  assert.deepEqual(outcome(await ask(t, "claude", script)), ["ABSENT", "model", 1]);
  const report = await ask(t, "claude", script, { "<P>_FALLBACK_MODELS": "claude-unpriced, claude-sonnet-5-5" });
  assert.deepEqual([report.status, report.model, report.calls.length], ["READY", "claude-sonnet-5-5", 2]);
});

const error = (fields: object): object => ({ error: fields });
const FINAL: [ApiPeerId, Script, string, string][] = [
  ["codex", { status: 429, body: error({ type: "insufficient_quota", message: "No." }) }, "ABSENT", "quota"],
  [
    "codex",
    { frames: typed({ type: "error", error: { type: "insufficient_quota", message: "No." } }) },
    "ABSENT",
    "quota",
  ],
  ["codex", { status: 400, body: error({ code: "invalid_prompt", message: "Flagged." }) }, "FAILED", "refusal"],
  ["codex", { status: 307, headers: { location: "/claude/elsewhere" } }, "ABSENT", "rejected"],
  [
    "claude",
    { status: 429, body: error({ type: "rate_limit_error", details: { error_code: "enforced_spend_limit_reached" } }) },
    "ABSENT",
    "quota",
  ],
  ["gemini", { status: 400, body: error({ code: 400, message: "API key not valid." }) }, "ABSENT", "key"],
  [
    "gemini",
    { status: 429, body: error({ code: 429, details: [{ violations: [{ quotaId: "RequestsPerDayPerProject" }] }] }) },
    "ABSENT",
    "quota",
  ],
  ["gemini", { status: 429, body: error({ code: 429, details: [{ retryDelay: "900s" }] }) }, "ABSENT", "rate_limit"],
  ["deepseek", { status: 402 }, "ABSENT", "quota"],
  ["grok", { status: 403, body: { code: "denied", error: "Your team has no credits." } }, "ABSENT", "quota"],
  ["perplexity", { status: 401, body: error({ type: "insufficient_quota", message: "No." }) }, "ABSENT", "quota"],
];

test("an error that is final is named, not retried, and costs nothing", async (t) => {
  for (const [peer, script, status, kind] of FINAL) {
    const report = await ask(t, peer, script);
    assert.deepEqual([...outcome(report), report.costUsd], [status, kind, 1, 0], JSON.stringify(script));
  }
});

test("an error inside a stream is retried, and both calls are charged", async (t) => {
  const overloaded = {
    ...ready(),
    breakOff: { frames: typed({ type: "error", error: { type: "overloaded_error", message: "Busy." } }) },
  };
  const report = await ask(t, "claude", [overloaded, ready()]);
  assert.deepEqual(
    [...outcome(report), report.costEstimated, report.costUsd > 0.04],
    ["READY", undefined, 2, true, true],
  );
});

test("a prompt that Gemini blocks is a refusal", async (t) => {
  const frames = `data: ${JSON.stringify({ promptFeedback: { blockReason: "OTHER" }, usageMetadata: { promptTokenCount: 900 } })}\n\n`;
  assert.deepEqual(outcome(await ask(t, "gemini", { frames })), ["FAILED", "refusal", 1]);
});

test("a reply past the size limit is given up", async (t) => {
  assert.deepEqual(outcome(await ask(t, "deepseek", { reply: "x".repeat(4_100_000), breakOff: "hang" })), [
    "FAILED",
    "unreadable",
    1,
  ]);
});

test("cache writes, long prompts, reasoning beside the output and a vendor's own figure are priced", async (t) => {
  const cost = async (peer: ApiPeerId, rest: object, env = {}): Promise<number> =>
    (await ask(t, peer, { ...ready(), ...rest }, env)).costUsd;
  assert.equal(await cost("claude", { tokens: { input: 1000, cacheWrite: 1000, output: 0 } }), 0.005);
  assert.equal(await cost("codex", { tokens: { input: 300_000, output: 1000 } }), 1.215);
  assert.equal(await cost("grok", { tokens: { input: 1000, output: 100 }, extraUsage: { total_tokens: 2000 } }), 0.008);
  const reported = { tokens: { input: 1000, output: 100 }, extraUsage: { cost: { total_cost: 0.0042 } } };
  assert.equal(await cost("perplexity", reported), 0.0042);
  assert.equal(
    await cost("perplexity", reported, { "<P>_INPUT_USD_PER_MILLION": "1", "<P>_OUTPUT_USD_PER_MILLION": "10" }),
    0.002,
  );
});

test("the served model is the one asked for only by date or documented alias", () => {
  const same = [
    "claude-fable-5 claude-fable-5-20260601",
    "gpt-5.6 gpt-5.6-sol",
    "grok-4.5-latest grok-4.5",
    "deepseek-v4-pro DeepSeek-V4-Pro-0813",
    "gemini-3.1-pro-preview models/gemini-3.1-pro-preview",
  ];
  const other = [
    "claude-fable-5 claude-fable-5-1",
    "gpt-5.6 gpt-5.6-luna",
    "gpt-5-2025-08-07 gpt-5-2026-01-01",
    "perplexity/sonar sonar-pro",
    "deepseek-v4-pro deepseek-flash",
  ];
  const matching = (pairs: string[]): string[] =>
    pairs.filter((pair) => isSameModel(...(pair.split(" ") as [string, string])));
  assert.deepEqual([matching(same), matching(other)], [same, []]);
});

test("an effort becomes the nearest that each model accepts", () => {
  const mapped = (effort: "minimal" | "xhigh") => PEER_IDS.map((peer) => effortFor(PEERS[peer].defaultModel, effort));
  assert.deepEqual(mapped("minimal"), ["low", "low", "low", "low", "low", null]);
  assert.deepEqual(mapped("xhigh"), ["xhigh", "xhigh", "high", "max", "xhigh", null]);
});
