// The makers' CLIs and the MCP Inspector as clients. The agents' own turns are scripted, like the peers' replies.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { claudeCallsTool, runNode, worldWithClis } from "../support/agent-clis";
import { AS_OUTSIDER, SERVER, startListener } from "../support/mcp";
import { notReady } from "../support/replies";
import type { Behaviour, Received } from "../support/vendors";
import { typed } from "../support/wires";
import { World } from "../support/world";

const ARGUMENTS = JSON.stringify(AS_OUTSIDER);

const AGENTS = [
  {
    label: "Claude Code",
    peer: "claude",
    agent: "claude",
    args: ["-p", "/cr", "--allowedTools", "mcp__cross-review"],
    skillText: "Paste no diff",
    callsTool: (call: Received) => [claudeCallsTool(call, "mcp__cross-review__review_diff", AS_OUTSIDER)],
  },
  {
    label: "Codex",
    peer: "codex",
    agent: "codex",
    args: ["exec", "-c", "mcp_servers.cross-review.default_tools_approval_mode=approve", "$cr"],
    skillText: "Paste no diff",
    callsTool: () => [
      typed({
        type: "response.output_item.done",
        item: {
          type: "function_call",
          call_id: "c",
          namespace: "mcp__cross_review",
          name: "review_diff",
          arguments: ARGUMENTS,
        },
      }),
      typed({ type: "response.completed", response: { id: "r" } }),
    ],
  },
  {
    label: "Gemini CLI",
    peer: "gemini",
    agent: "gemini",
    args: [
      "--skip-trust",
      "--model",
      "gemini-3.1-pro-preview",
      "--allowed-tools",
      "mcp_cross-review_review_diff",
      "-p",
      "Review",
    ],
    skillText: null,
    callsTool: () => {
      const parts = [{ functionCall: { name: "mcp_cross-review_review_diff", args: AS_OUTSIDER } }];
      const candidates = [{ content: { role: "model", parts }, finishReason: "STOP" }];
      return [`data: ${JSON.stringify({ response: { candidates } })}\n\n`];
    },
  },
  {
    label: "Copilot CLI",
    peer: "claude",
    agent: "copilot",
    args: ["--allow-tool", "cross-review", "-p", "Review"],
    skillText: null,
    callsTool: (call: Received) => [claudeCallsTool(call, "cross-review-review_diff", { model: "claude-sonnet-4.5" })],
  },
] as const;

for (const { label, peer, agent, args, skillText, callsTool } of AGENTS) {
  test(`${label} reads its set-up, gets a verdict with the environment's keys, and is known as the author`, async (t) => {
    const { world, home } = await worldWithClis(t);
    const { vendors } = world;
    Object.assign(world.env, vendors.env(["deepseek", "grok"]), { CROSS_REVIEW_MAX_SESSION_COST_USD: "50" });
    assert.equal((await world.cli("setup", agent, "--write")).code, 0);

    const hasVerdict = ({ body }: Received): boolean => JSON.stringify(body).includes("Loop reads past the end");
    vendors.scripts.all = notReady();
    vendors.scripts[peer] = (call): Behaviour =>
      hasVerdict(call) || call.nth > 2 ? { reply: "Done." } : { frames: callsTool(call).join("") };
    await runNode(world, [home.path(`${agent}-cli.cjs`), ...args]);

    const turns = vendors.callsOf(peer);
    assert.ok(turns.some(hasVerdict), "the result did not reach the agent's model");
    if (skillText) assert.ok(JSON.stringify(turns[0]?.body).includes(skillText), "the skill was not read");
    const { author, verdict, peers } = world.engine.report(world.engine.recent(1)[0]?.id ?? "");
    assert.deepEqual([author, verdict, peers.map(({ id }) => id)], [peer, "changes_requested", ["deepseek", "grok"]]);
  });
}

test("the MCP Inspector's CLI lists the tools and gets a verdict, on stdio and over HTTP", async (t) => {
  const world = await World.withChange(t);
  world.vendors.scripts.all = notReady();
  const inspector = join(process.env.MCP_INSPECTOR as string, "@modelcontextprotocol/inspector/cli/build/cli.js");
  const inspect = async (...args: string[]) => JSON.parse(await runNode(world, [inspector, "--cli", ...args]));
  const check = async (...server: string[]): Promise<void> => {
    assert.equal((await inspect(...server, "--method", "tools/list")).tools.length, 7);
    const call = ["--method", "tools/call", "--tool-name", "review_diff", "--tool-arg", "model=house-model"];
    assert.equal((await inspect(...server, ...call)).structuredContent.verdict, "changes_requested");
  };
  await check(SERVER.command, ...SERVER.args);
  const { port, token } = await startListener(t, world);
  await check(`http://127.0.0.1:${port}/mcp`, "--transport", "http", "--header", `Authorization: Bearer ${token}`);
});
