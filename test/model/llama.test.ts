// A real llama.cpp server with a real, very small model. What it says is not known, so only what must always hold is asserted.
import assert from "node:assert/strict";
import { test } from "node:test";
// @ts-expect-error The start script's own launcher is plain JavaScript.
import { serveModel } from "../../scripts/starter/llama.mjs";
import type { Report } from "../../src/engine";
import { FILE, ready } from "../support/replies";
import { statuses, World } from "../support/world";

const CONTEXT_TOKENS = 8192;
/** The ways in which a model can fail, as against the server refusing our request. */
const MODEL_FAULTS = ["cut_off", "unreadable", "unsupported"];

function assertModelAnswered({ peers }: Report): void {
  const local = peers.find(({ id }) => id === "local");
  const fault = local?.problem?.kind;
  assert.ok(fault === undefined || MODEL_FAULTS.includes(fault), JSON.stringify(local?.problem));
  assert.ok((local?.rounds[0]?.tokens?.output ?? 0) > 0, "The server reported no tokens.");
}

test("a local model behind llama.cpp", async (t) => {
  const { LLAMA_SERVER, MODEL_FILE } = process.env;
  const server = await serveModel(LLAMA_SERVER, MODEL_FILE, { alias: "tiny", contextTokens: CONTEXT_TOKENS });
  t.after(server.stop);
  const endpoints = (overrides: object = {}): string =>
    JSON.stringify([
      {
        name: "local",
        base_url: server.baseUrl,
        model: "tiny",
        context_tokens: CONTEXT_TOKENS,
        max_output_tokens: 400,
        input_per_million: 0,
        output_per_million: 0,
        ...overrides,
      },
    ]);

  await t.test("gives a second opinion through the command line", async (t) => {
    const world = await World.withChange(t, []);
    world.env.CROSS_REVIEW_ENDPOINTS = endpoints();
    const { code, stdout, stderr } = await world.cli("opinion", "--format", "json");
    assert.equal(code, 0, stderr);
    const report: Report = JSON.parse(stdout);
    t.diagnostic(`Status: ${report.opinion?.status}`);
    assertModelAnswered(report);
    assert.deepEqual([report.verdict, report.files.map(({ path }) => path)], ["undecided", [FILE]]);
  });

  await t.test("never makes up the second vendor", async (t) => {
    const world = await World.withChange(t, ["claude"]);
    Object.assign(world.env, { CROSS_REVIEW_ENDPOINTS: endpoints(), CROSS_REVIEW_MAX_ROUNDS: "2" });
    world.vendors.scripts.all = ready();
    const report = await world.review({ peers: "claude,local" });
    t.diagnostic(`Peers: ${JSON.stringify(statuses(report))}`);
    assertModelAnswered(report);
    assert.notEqual(report.verdict, "approved");
  });

  await t.test("says so when the window is smaller than the user stated", async (t) => {
    const world = await World.withChange(t, []);
    world.env.CROSS_REVIEW_ENDPOINTS = endpoints({ context_tokens: 100_000 });
    world.repo.write({ "long.txt": Array.from({ length: 3000 }, (_, line) => `Line ${line}\n`).join("") });
    const report = await world.review({ protocol: "opinion" as const });
    assert.equal(report.opinion?.status, "absent");
    assert.match(JSON.stringify(report.peers[0]?.problem), /context/);
  });
});
