// The program of `npm run test:live`, with every vendor's address on loopback.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { type TestContext, test } from "node:test";
import { type ApiPeerId, PEER_IDS, PEERS } from "../../src/engine";
import { readyForAnything } from "../support/replies";
import { BARE_ENV } from "../support/repository";
import { Vendors } from "../support/vendors";
import { PROJECT } from "../support/world";

async function runLive(t: TestContext, withKeys: readonly ApiPeerId[], scripts: Vendors["scripts"] = {}) {
  const vendors = await Vendors.start();
  t.after(() => vendors.close());
  vendors.scripts = { all: readyForAnything, ...scripts };
  const options = { cwd: PROJECT, env: { ...BARE_ENV, ...vendors.env(withKeys) } };
  return new Promise<{ code: unknown; lines: string[]; called: string[] }>((done) =>
    execFile(process.execPath, ["--import", "tsx", "test/live/vendors.ts"], options, (error, stdout) =>
      done({
        code: error?.code ?? 0,
        lines: stdout.trimEnd().split("\n"),
        called: vendors.calls.map(({ peer, model }) => `${peer} ${model}`),
      }),
    ),
  );
}

test("each vendor with a key gets one call, to its cheap model", async (t) => {
  const { code, lines, called } = await runLive(t, PEER_IDS);
  assert.deepEqual([code, lines.at(-1)], [0, "6 passed, 0 failed, 0 skipped."], lines.join("\n"));
  assert.deepEqual(
    called,
    PEER_IDS.map((peer) => `${peer} ${PEERS[peer].otherModels.at(-1) ?? PEERS[peer].defaultModel}`),
  );
});

test("a vendor that fails fails the run, and one without a key is named", async (t) => {
  const { code, lines, called } = await runLive(t, ["codex", "claude", "gemini", "deepseek", "grok"], {
    codex: { status: 500 },
    gemini: { reply: "Fine." },
    deepseek: (call) => ({ ...readyForAnything(call), tokens: null }),
    grok: (call) => ({ ...readyForAnything(call), model: "another-model" }),
  });
  assert.deepEqual(
    [code, called.length, ...lines.slice(-2)],
    [1, 5, "perplexity: skipped, PERPLEXITY_API_KEY is not set", "1 passed, 4 failed, 1 skipped."],
  );
  assert.deepEqual(lines.filter((line) => /FAILED\. \w/.test(line)).length, 4);
});

test("with no key at all it says so, and does not pass", async (t) => {
  const { code, lines, called } = await runLive(t, []);
  assert.deepEqual([code, lines.at(-1), called], [1, "No vendor has a key, so nothing was tested.", []]);
});
