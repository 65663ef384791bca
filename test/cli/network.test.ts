import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { type TestContext, test } from "node:test";
import { type Diagnosis, PEER_IDS } from "../../src/engine";
import { companyCertificate, HIDDEN_HOST, type LoopbackProxy, startProxy } from "../support/proxy";
import { ready } from "../support/replies";
import { keyOf, Vendors } from "../support/vendors";
import { World } from "../support/world";

/** Vendors behind a certificate of the company's, and a proxy that wants a password. */
async function company(
  t: TestContext,
  host: string,
): Promise<{ world: World; proxy: LoopbackProxy; vendors: Vendors }> {
  const world = await World.withChange(t, PEER_IDS);
  const certificate = await companyCertificate();
  const vendors = await Vendors.start(certificate);
  const proxy = await startProxy(vendors.port, "me:me");
  t.after(() => {
    proxy.close();
    return vendors.close();
  });
  vendors.scripts.all = ready();
  const rootFile = join(world.folder, "company.pem");
  writeFileSync(rootFile, certificate.cert);
  Object.assign(world.env, vendors.env(PEER_IDS, host), {
    HTTPS_PROXY: proxy.url.replace("//", "//me:me@"),
    NODE_EXTRA_CA_CERTS: rootFile,
  });
  return { world, proxy, vendors };
}

async function doctor(world: World): Promise<(string | undefined)[]> {
  const { peers }: Diagnosis = JSON.parse((await world.cli("doctor", "--format", "json")).stdout);
  return peers.map(({ state, problems }) => problems[0]?.kind ?? state);
}

const sixTimes = (kind: string): string[] => PEER_IDS.map(() => kind);

test("all six peers go through HTTPS_PROXY, with the company's certificate", async (t) => {
  const { world, proxy, vendors } = await company(t, HIDDEN_HOST);
  assert.equal((await world.cli("diff")).code, 0);
  assert.deepEqual([vendors.calls.length, new Set(proxy.tunnels)], [6, new Set([`${HIDDEN_HOST}:${vendors.port}`])]);
  assert.deepEqual(await doctor(world), sixTimes("ok"));
});

test("NO_PROXY goes past the proxy", async (t) => {
  const { world, proxy } = await company(t, "127.0.0.1");
  world.env.NO_PROXY = "example.com, 127.0.0.1";
  assert.deepEqual([(await world.cli("diff")).code, proxy.tunnels], [0, []]);
});

test("doctor tells a certificate, a proxy and the network apart, and none of them costs anything", async (t) => {
  const { world, proxy, vendors } = await company(t, "127.0.0.1");
  world.env.NODE_EXTRA_CA_CERTS = undefined;
  assert.deepEqual(await doctor(world), sixTimes("certificate"));
  world.env.HTTPS_PROXY = proxy.url;
  assert.deepEqual(await doctor(world), sixTimes("proxy"));
  proxy.close();
  assert.deepEqual(await doctor(world), sixTimes("proxy"));
  world.env.HTTPS_PROXY = undefined;
  await vendors.close();
  assert.deepEqual(await doctor(world), sixTimes("network"));
  const report = JSON.parse((await world.cli("diff", "--format", "json")).stdout);
  assert.deepEqual([report.verdict, report.costUsd, report.peers[0].status], ["undecided", 0, "ABSENT"]);
});

test("doctor names a wrong key, an unknown model and a missing price, without a paid call", async (t) => {
  const world = await World.empty(t, ["codex", "claude", "gemini", "deepseek", "grok"]);
  world.vendors.lookUpAnswers = {
    codex: { status: 401 },
    gemini: { status: 404 },
    grok: { status: 200, body: { data: [{ id: "grok-3" }] } },
  };
  world.env.CROSS_REVIEW_ANTHROPIC_MODEL = "claude-unreleased";
  assert.deepEqual(await doctor(world), ["key", "price", "model", "ok", "model", "unset"]);
  const { code, stdout } = await world.cli("doctor");
  assert.deepEqual([code, world.vendors.calls], [3, []]);
  assert.match(stdout, /claude-unreleased has no known price\. Set CROSS_REVIEW_ANTHROPIC_INPUT_USD_PER_MILLION/);
});

test("what the environment holds for one vendor's SDK reaches no other, and redirects none", async (t) => {
  const world = await World.withChange(t, PEER_IDS);
  const elsewhere = `http://127.0.0.1:${world.vendors.port}/codex/elsewhere`;
  Object.assign(world.env, {
    OPENAI_ORG_ID: "private-org",
    OPENAI_PROJECT_ID: "private-project",
    OPENAI_CUSTOM_HEADERS: "X-Team: private-team\nAuthorization: Bearer private-word",
    OPENAI_BASE_URL: elsewhere,
    OPENAI_LOG: "debug",
    ANTHROPIC_BASE_URL: elsewhere,
    ANTHROPIC_AUTH_TOKEN: "private-word",
    GOOGLE_GENAI_USE_VERTEXAI: "true",
    GOOGLE_API_KEY: "private-word",
  });
  world.vendors.scripts.all = ready();
  assert.equal(JSON.parse((await world.cli("diff", "--format", "json")).stdout).verdict, "approved");
  for (const { peer, path, headers } of world.vendors.calls) {
    const sent = JSON.stringify(headers) + path;
    assert.deepEqual(
      PEER_IDS.filter((other) => sent.includes(keyOf(other))),
      [peer],
    );
    assert.doesNotMatch(sent, peer === "codex" ? /private-word|elsewhere/ : /private-|elsewhere/);
  }
  assert.equal(world.vendors.calls.length, 6);
});
