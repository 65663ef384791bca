// The makers' CLIs and the MCP Inspector as clients. The agents' own turns are scripted, like the peers' replies.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { CLIENTS, SKILLS } from "../../src/extension/mcp/clients";
import { Launcher } from "../../src/extension/mcp/launcher";
import { worldWithClis } from "../support/agent-clis";
import { AS_OUTSIDER, SERVER, startListener } from "../support/mcp";
import { notReady } from "../support/replies";
import type { Behaviour, Received } from "../support/vendors";
import { typed } from "../support/wires";
import { PROJECT, World } from "../support/world";

async function run({ repo, env }: World, args: string[]): Promise<string> {
  const running = promisify(execFile)(process.execPath, args, { cwd: repo.root, env, timeout: 120_000 });
  running.child.stdin?.end();
  return (await running).stdout;
}

const ARGUMENTS = JSON.stringify(AS_OUTSIDER);

const AGENTS = [
  {
    label: "Claude Code",
    peer: "claude",
    args: ["-p", "/cr", "--allowedTools", "mcp__cross-review"],
    skillText: "Paste no diff",
    callsTool: ({ model }: Received) => [
      typed({
        type: "message_start",
        message: { id: "m", type: "message", role: "assistant", model, content: [], usage: { input_tokens: 1 } },
      }),
      typed({
        type: "content_block_start",
        index: 0,
        content_block: { type: "tool_use", id: "toolu_1", name: "mcp__cross-review__review_diff", input: {} },
      }),
      typed({ type: "content_block_delta", index: 0, delta: { type: "input_json_delta", partial_json: ARGUMENTS } }),
      typed({ type: "content_block_stop", index: 0 }),
      typed({ type: "message_delta", delta: { stop_reason: "tool_use" }, usage: { output_tokens: 1 } }),
      typed({ type: "message_stop" }),
    ],
  },
  {
    label: "Codex",
    peer: "codex",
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
] as const;

for (const { label, peer, args, skillText, callsTool } of AGENTS) {
  test(`${label} reads the copied configuration, gets a verdict with the environment's keys, and is known as the author`, async (t) => {
    const { world, home } = await worldWithClis(t);
    const { vendors } = world;
    Object.assign(world.env, vendors.env(["deepseek", "grok"]), { CROSS_REVIEW_MAX_SESSION_COST_USD: "50" });
    const client = CLIENTS.find((known) => known.label === label);
    const skill = SKILLS.find((known) => known.label === label);
    assert.ok(client);
    const configuration = client.write(new Launcher(world.dataDir, PROJECT).install("mcp"));
    home.write({ [client.description.replace("~/", "")]: configuration });
    if (skill)
      home.write({ [skill.description.replace("~/", "")]: readFileSync(join(PROJECT, "skills/cr", skill.source)) });

    const hasVerdict = ({ body }: Received): boolean => JSON.stringify(body).includes("Loop reads past the end");
    vendors.scripts.all = notReady();
    vendors.scripts[peer] = (call): Behaviour =>
      hasVerdict(call) || call.nth > 2 ? { reply: "Done." } : { frames: callsTool(call).join("") };
    await run(world, [home.path(`${peer}-cli.cjs`), ...args]);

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
  const inspect = async (...args: string[]) => JSON.parse(await run(world, [inspector, "--cli", ...args]));
  const check = async (...server: string[]): Promise<void> => {
    assert.equal((await inspect(...server, "--method", "tools/list")).tools.length, 7);
    const call = ["--method", "tools/call", "--tool-name", "review_diff", "--tool-arg", "model=house-model"];
    assert.equal((await inspect(...server, ...call)).structuredContent.verdict, "changes_requested");
  };
  await check(SERVER.command, ...SERVER.args);
  const { port, token } = await startListener(t, world);
  await check(`http://127.0.0.1:${port}/mcp`, "--transport", "http", "--header", `Authorization: Bearer ${token}`);
});
