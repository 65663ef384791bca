import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import type { Report } from "../../src/engine";
import { isSameModel } from "../../src/engine/model/model-names";
import { addressOf, type Endpoint } from "../../src/engine/settings/endpoints";
import { cloudWorld } from "../support/cloud-world";
import { CLOUD_KEY, CLOUD_TOKEN } from "../support/clouds";
import { ready } from "../support/replies";
import { statuses } from "../support/world";

const costs = ({ peers }: Report): object => Object.fromEntries(peers.map(({ id, costUsd }) => [id, costUsd]));

test("the clouds review at their own prices, and get nothing of a vendor's account", async (t) => {
  const { world, clouds, entries, list } = await cloudWorld(t);
  const { azure, bedrock, vertex } = entries;
  world.env.TOKEN = CLOUD_TOKEN;
  const ofAccounts = { ANTHROPIC_CUSTOM_HEADERS: "x-account: mine", OPENAI_ORG_ID: "mine" };
  Object.assign(process.env, ofAccounts);
  t.after(() => Object.keys(ofAccounts).map((name) => delete process.env[name]));
  list(
    { ...azure, headers: { "x-team": "payments" } },
    bedrock,
    { ...bedrock, name: "regional", model: "eu.anthropic.claude-opus-5-5" },
    {
      ...bedrock,
      name: "profile",
      model: "arn:aws:bedrock:eu-west-1:1:application-inference-profile/x",
      served_model: "claude-opus-5-5",
      input_per_million: 1,
      output_per_million: 10,
    },
    vertex,
    { ...vertex, name: "on-token", key_variable: "TOKEN", region: "europe-west4" },
    { ...vertex, name: "vertex-claude", key_variable: "TOKEN", model: "claude-haiku-4-5@20251001" },
  );
  assert.deepEqual(
    (await world.engine.doctor()).peers.filter(({ state }) => state === "problem"),
    [],
  );
  assert.equal(clouds.calls.length, 0);

  const report = await world.review();
  assert.equal(report.verdict, "approved");
  const flash = report.peers.find(({ id }) => id === "vertex")?.costUsd ?? 0;
  assert.ok(flash > 0);
  assert.deepEqual(costs(report), {
    ...{ azure: 0.036, bedrock: 0.06, regional: 0.066, profile: 0.02 },
    ...{ vertex: flash, "on-token": Number((flash * 1.1).toFixed(6)), "vertex-claude": 0.015 },
  });
  const [toAzure, toBedrock] = ["azure", "bedrock"].map((name) => clouds.calls.find(({ cloud }) => cloud === name));
  assert.deepEqual(
    [toAzure?.body.reasoning, toAzure?.body.store, toAzure?.headers["x-team"]],
    [{ effort: "medium" }, false, "payments"],
  );
  assert.match(JSON.stringify(toAzure?.body), /prompt_cache_breakpoint/);
  assert.deepEqual(toBedrock?.body.output_config, { effort: "medium" });
  assert.match(JSON.stringify(toBedrock?.body), /cache_control/);
  assert.doesNotMatch(JSON.stringify(clouds.requests.map(({ headers }) => headers)), /mine/);
});

test("a deployment counts as the model that Azure says it is, and a ceiling stops a cloud's call", async (t) => {
  const { world, clouds, entries, list } = await cloudWorld(t);
  list(
    { ...entries.azure, served_model: "gpt-5.4" },
    { ...entries.azure, name: "old", model: "older", served_model: "gpt-5.4" },
  );
  assert.match((await world.review({ maxCostUsd: 0.05 })).reasons.join(), /ceiling/);
  assert.equal(clouds.calls.length, 0);
  const report = await world.review();
  assert.deepEqual(statuses(report), { azure: "FAILED", old: "READY" });
  assert.match(report.reasons.join(), /was served gpt-6.2-sol-2026-11-03 in place of gpt-5.4/);
});

test("a deployment that takes no cache marks is asked without them", async (t) => {
  const { world, clouds, entries, list } = await cloudWorld(t);
  list({ ...entries.azure, model: "provisioned" });
  assert.deepEqual([statuses(await world.review()), clouds.calls.length], [{ azure: "READY" }, 1]);
});

test("Claude on Vertex goes without its schema where the organisation withholds that", async (t) => {
  const { world, clouds, entries, list } = await cloudWorld(t);
  world.env.CLOUD_KEY = CLOUD_TOKEN;
  clouds.withholdsSchemas = true;
  list({ ...entries.vertex, model: "claude-opus-5-5" });
  assert.deepEqual(statuses(await world.review()), { vertex: "READY" });
  assert.deepEqual(
    clouds.requests.map(({ status, body }) => [status, "format" in body.output_config]),
    [
      [400, true],
      [200, false],
    ],
  );
});

test("a repository must allow the cloud as well as the maker", async (t) => {
  const { world, entries, list } = await cloudWorld(t);
  world.repo.write({ ".cross-review.json": JSON.stringify({ allowedVendors: ["openai", "anthropic", "amazon"] }) });
  list(entries.azure, entries.bedrock);
  assert.deepEqual(
    (await world.plan()).peers.map(({ id }) => id),
    ["bedrock"],
  );
  await assert.rejects(world.plan({ peers: "azure" }), /does not allow azure, since Microsoft would get the code/);
});

test("a key's command runs once, outside the repository, and what it prints is sent only as the key", async (t) => {
  const { world, clouds, entries, list, command } = await cloudWorld(t, ["codex"]);
  const log = join(world.folder, "runs");
  world.env.PATH = [join(world.repo.root, "node_modules", ".bin"), world.env.PATH].join(
    process.platform === "win32" ? ";" : ":",
  );
  const key_command = command(`
    require("fs").appendFileSync(${JSON.stringify(log)}, JSON.stringify([process.cwd(), process.env]) + "\\n");
    console.error("A newer version is available.");
    process.stdout.write("${CLOUD_TOKEN}\\r\\n");`);
  const own = { key_variable: undefined, key_command };
  list({ ...entries.vertex, ...own }, { ...entries.azure, ...own });
  world.repo.write({ "notes.md": `Try ${CLOUD_TOKEN} for now.\n` });
  clouds.script = ready(undefined, undefined, { summary: `I was called with ${CLOUD_TOKEN}.` });

  const report = await world.review();
  assert.equal(report.peers.filter(({ status }) => status === "READY").length, 3);
  const [run, second] = readFileSync(log, "utf8").trim().split("\n");
  assert.equal(second, undefined);
  assert.doesNotMatch(run ?? "", /OPENAI_API_KEY/);
  assert.ok(!run?.includes(JSON.stringify(world.repo.root).slice(1, -1)));
  assert.ok(clouds.calls.every(({ prompt }) => prompt.includes("Try [masked")));
  assert.ok(!(JSON.stringify(report) + world.storedBytes()).includes(CLOUD_TOKEN));
});

test("a command that gives no key makes its reviewer absent, and none of its output is shown", async (t) => {
  const { world, clouds, entries, list, command } = await cloudWorld(t, ["codex"]);
  const entry = (name: string, script: string): object => ({
    ...entries.azure,
    name,
    key_variable: undefined,
    key_command: command(script),
  });
  const endpoints = [
    entry("fails", 'console.error("hush-hush"); process.exit(3)'),
    entry("talks", 'console.log("token: hush-hush")'),
  ];
  list(...endpoints);
  const report = await world.review();
  assert.deepEqual([statuses(report), clouds.requests], [{ codex: "READY", fails: "ABSENT", talks: "ABSENT" }, []]);
  assert.match(JSON.stringify(report), /exit code 3.*the key alone/);
  assert.doesNotMatch(JSON.stringify(report), /hush/);

  world.env.CROSS_REVIEW_ENDPOINTS = JSON.stringify(endpoints);
  assert.match((await world.engine.panel())[1]?.problem ?? "", /"key_command" is run only from config.json/);
});

test("a refused token is asked for again", async (t) => {
  const { world, entries, list, command } = await cloudWorld(t);
  const key_command = command("console.log(process.env.SIGNED_IN)");
  list({ ...entries.bedrock, key_variable: undefined, key_command });
  delete world.env.CLOUD_KEY;
  world.env.SIGNED_IN = "expired-token";
  for (const time of ["first", "second"])
    assert.match(JSON.stringify(await world.engine.doctor()), /was refused for its key/, time);
  world.env.SIGNED_IN = CLOUD_KEY;
  assert.equal((await world.engine.doctor()).ok, true);
});

test("a gateway gets the limit in the field that it takes, and may answer under an alias's model", async (t) => {
  const { world, clouds, entries, list } = await cloudWorld(t);
  const house = { ...entries.gateway, model: "house", key_header: "api-key" };
  list(entries.gateway, { ...house, name: "alias", served_model: "gpt-5.4" }, { ...house, name: "unnamed" });
  assert.deepEqual(statuses(await world.review()), { gateway: "READY", alias: "READY", unnamed: "FAILED" });
  assert.ok(clouds.calls.every(({ body }) => body.max_completion_tokens === 16_000));
  assert.ok(clouds.requests.every(({ status, body }) => status === 200 || body.model === "house"));
  assert.ok(clouds.calls.every(({ body, headers }) => (body.model === "house") === !headers.authorization));
});

test("content in parts counts without its reasoning, and eos is an end", async (t) => {
  const { world, clouds, entries, list } = await cloudWorld(t);
  list(entries.gateway);
  const reply = JSON.stringify(ready().reply);
  const thought = { type: "thinking", thinking: [{ type: "text", text: '{"status":"NOT_READY"}' }] };
  const choices = [
    { delta: { content: [thought, { type: "text", text: reply.slice(0, 9) }] } },
    { delta: { content: reply.slice(9) }, finish_reason: "eos" },
  ];
  clouds.script = { frames: choices.map((choice) => `data: ${JSON.stringify({ choices: [choice] })}\n\n`).join("") };
  assert.deepEqual([statuses(await world.review()), clouds.calls.length], [{ gateway: "READY" }, 1]);
});

test("a wrong endpoint says what is wrong, and stops nothing else", async (t) => {
  const { world, entries, list } = await cloudWorld(t, ["codex", "claude"]);
  const { gateway, vertex } = entries;
  const faults: [unknown, RegExp][] = [
    [{ ...gateway, name: "My Ollama" }, /the name "My Ollama" must be up to 40 of a-z, 0-9/],
    [{ ...gateway, name: "claude" }, /not the name of a vendor/],
    [{ ...gateway, key_variable: "sk-pasted-by-mistake" }, /and not the key itself$/],
    [gateway, /another endpoint is named gateway too/],
    [{ ...gateway, name: "a", context_tokens: undefined }, /it needs "context_tokens"/],
    [{ ...gateway, name: "b", modle: "x" }, /unknown field "modle"/],
    [{ ...vertex, model: "llama-4" }, /only models of Anthropic and Google/],
    [{ ...entries.azure, input_per_million: 1 }, /both "input_per_million" and/],
    [null, /must be an object/],
  ];
  list(...faults.map(([entry]) => entry));
  const panel = (await world.engine.panel()).slice(2);
  for (const [index, [, words]] of faults.entries()) assert.match(panel[index]?.problem ?? "", words);
  const report = await world.review();
  assert.deepEqual([report.verdict, statuses(report)["endpoint#1"]], ["approved", "ABSENT"]);
  assert.doesNotMatch(JSON.stringify([report, await world.engine.doctor(), await world.engine.reviewers()]), /pasted/);
});

test("a login page in place of the API is a problem of the network, and costs nothing", async (t) => {
  const { world, entries, list } = await cloudWorld(t);
  const page = createServer((_, response) => response.setHeader("content-type", "text/html").end("<p>Sign in</p>"));
  await new Promise<void>((listening) => page.listen(0, "127.0.0.1", listening));
  t.after(() => page.close());
  const base_url = `http://127.0.0.1:${(page.address() as AddressInfo).port}/v1`;
  list(...Object.values(entries).map((entry) => ({ ...entry, base_url })));
  const kinds = (await world.engine.doctor()).peers.flatMap(({ problems }) => problems.map(({ kind }) => kind));
  assert.deepEqual(kinds, Array(4).fill("network"));
  const report = await world.review();
  assert.deepEqual([report.costUsd, Object.values(statuses(report))], [0, Array(4).fill("ABSENT")]);
});

test("each cloud's address follows from what its console shows", () => {
  const azure = "https://r.openai.azure.com";
  const vertex = { service: "vertex", project: "p" } as const;
  const cases: [Partial<Endpoint>, string][] = [
    ...[
      "",
      "/",
      "/openai/v1/",
      "/openai/responses?api-version=2025-04-01-preview",
      "/openai/deployments/d/chat/completions",
    ].map((path): [Partial<Endpoint>, string] => [{ service: "azure", base_url: azure + path }, `${azure}/openai/v1`]),
    [{ service: "azure", base_url: "https://openai/" }, "https://openai/openai/v1"],
    [{ service: "bedrock", region: "eu-west-1" }, "https://bedrock-runtime.eu-west-1.amazonaws.com/anthropic"],
    [{ service: "vertex" }, "https://aiplatform.googleapis.com/v1"],
    [vertex, "https://aiplatform.googleapis.com/v1/projects/p/locations/global"],
    [{ ...vertex, region: "eu" }, "https://aiplatform.eu.rep.googleapis.com/v1/projects/p/locations/eu"],
    [{ ...vertex, region: "us-east5" }, "https://us-east5-aiplatform.googleapis.com/v1/projects/p/locations/us-east5"],
  ];
  for (const [fields, address] of cases) assert.equal(addressOf({ name: "n", model: "m", ...fields }), address);
});

test("a route's spelling of a model is that model, and a sibling is not", () => {
  assert.ok(isSameModel("us.anthropic.claude-opus-4-6-v1", "claude-opus-4-6"));
  assert.ok(isSameModel("global.anthropic.claude-haiku-4-5-20251001-v1:0", "claude-haiku-4-5-20251001"));
  assert.ok(isSameModel("anthropic/claude-opus-4.6", "claude-opus-4-6"));
  assert.ok(!isSameModel("global.anthropic.claude-opus-5", "claude-opus-5-5"));
});
