import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { type Launch, TESTED_CLIS, worldWithClis } from "../support/agent-clis";
import { CHANGED_LINE, FILE, ready } from "../support/replies";
import { typed } from "../support/wires";
import { statuses, until } from "../support/world";

const ALL = TESTED_CLIS.map(([cli]) => cli).join();
const ALL_READY = Object.fromEntries(TESTED_CLIS.map(([cli]) => [cli, "READY"]));

test("an @path in the reviewed text uploads no file", async (t) => {
  const { world, home } = await worldWithClis(t);
  const content = "words-that-only-the-file-holds";
  home.write({ "private.txt": content });
  world.repo.write({
    "notes.md": `See @${home.path("private.txt")} and @~/private.txt and @.gemini/settings.json too\n`,
  });
  world.vendors.scripts.all = ready();

  assert.deepEqual(statuses(await world.review({ peers: ALL })), ALL_READY);
  for (const { peer, body, prompt } of world.vendors.calls) {
    assert.ok(
      prompt.includes(`See @${home.path("private.txt")} and @~/private.txt and @.gemini/settings.json too`),
      `${peer} changed the text: ${/See .*/.exec(prompt)}`,
    );
    assert.ok(!JSON.stringify(body).includes(content), `${peer} uploaded the file`);
    assert.ok(!JSON.stringify(body).includes("overageStrategy"), `${peer} uploaded a file from its folder`);
  }
});

test("a Gemini CLI that includes other folders is refused, since an @path would upload their files", async (t) => {
  const { world, home } = await worldWithClis(t);
  const content = "words-that-only-the-file-holds";
  const settings = {
    security: { auth: { selectedType: "oauth-personal" } },
    context: { includeDirectories: [home.path("other")] },
  };
  home.write({ "other/private.txt": content, ".gemini/settings.json": JSON.stringify(settings, null, 2) });
  world.repo.write({ "notes.md": `See @${home.path("other/private.txt")} too\n` });
  world.vendors.scripts.all = ready();
  const [peer] = (await world.review({ peers: "gemini-cli" })).peers;

  assert.ok(!world.vendors.calls.some(({ prompt }) => prompt.includes(content)), "the file was uploaded");
  assert.equal(peer?.status, "ABSENT");
  assert.match(peer.problem?.message ?? "", /context\.includeDirectories/);
});

test("so is one whose system-wide settings or defaults include them", async (t) => {
  const { world, home } = await worldWithClis(t);
  world.env.GEMINI_CLI_SYSTEM_SETTINGS_PATH = home.path("system/settings.json");
  const included = `{ "context": { "includeDirectories": [ // ours\n${JSON.stringify(home.path("other"))}] } }`;
  for (const [settings, defaults] of [
    [included, "{}"],
    ["{}", included],
  ] as const) {
    home.write({ "system/settings.json": settings, "system/system-defaults.json": defaults });
    const [peer] = (await world.review({ peers: "gemini-cli", fresh: true })).peers;
    assert.match(peer?.problem?.message ?? "", /context\.includeDirectories/);
  }
  assert.deepEqual(world.vendors.calls, []);
});

test("the user's global instructions are not sent, and no transcript stays in their home", async (t) => {
  const { world, home } = await worldWithClis(t);
  const words = "words-of-my-global-instructions";
  home.write({ ".codex/AGENTS.md": words, ".gemini/GEMINI.md": words, ".claude/CLAUDE.md": words });
  const login = readFileSync(home.path(".codex/auth.json"), "utf8");
  world.vendors.scripts.all = ready();

  assert.deepEqual(statuses(await world.review({ peers: ALL })), ALL_READY);
  for (const { peer, body } of world.vendors.calls)
    assert.ok(!JSON.stringify(body).includes(words), `${peer} sent them`);
  const kept = readdirSync(home.root, { recursive: true, withFileTypes: true }).filter(
    (entry) => entry.isFile() && readFileSync(join(entry.parentPath, entry.name), "utf8").includes("items.length"),
  );
  assert.deepEqual(kept, []);
  assert.equal(readFileSync(home.path(".codex/auth.json"), "utf8"), login);
});

const TOOL_CALLS = {
  codex: [
    { type: "response.created", response: { id: "resp_1" } },
    {
      type: "response.output_item.done",
      item: { type: "custom_tool_call", id: "call_1", call_id: "call_1", name: "exec", input: 'text("hi")' },
    },
    { type: "response.completed", response: { id: "resp_1" } },
  ]
    .map(typed)
    .join(""),
  claude: [
    {
      type: "message_start",
      message: {
        id: "msg_1",
        role: "assistant",
        model: "claude-opus-5-5",
        content: [],
        usage: { input_tokens: 5, output_tokens: 1 },
      },
    },
    {
      type: "content_block_start",
      index: 0,
      content_block: { type: "tool_use", id: "call_1", name: "Read", input: {} },
    },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: "tool_use" }, usage: { output_tokens: 5 } },
    { type: "message_stop" },
  ]
    .map(typed)
    .join(""),
  gemini: `data: ${JSON.stringify({
    response: {
      candidates: [
        {
          content: { role: "model", parts: [{ functionCall: { name: "list_directory", args: { dir_path: "." } } }] },
          finishReason: "STOP",
        },
      ],
    },
  })}\n\n`,
};

test("a tool call fails the call, though a READY would follow it", async (t) => {
  const { world } = await worldWithClis(t);
  for (const [, peer] of TESTED_CLIS) world.vendors.scripts[peer] = [{ frames: TOOL_CALLS[peer] }, ready()];
  const report = await world.review({ peers: ALL });

  assert.deepEqual(
    report.peers.map(({ problem }) => [problem?.kind, problem?.message]),
    ["exec", "Read", "list_directory"].map((tool) => [
      "tool_use",
      `tried to use a tool (${tool}), which a reviewer must not`,
    ]),
  );
  assert.equal(report.verdict, "undecided");
});

test("a change and a reply that quote Codex's log of a tool call are no tool call", async (t) => {
  const { world } = await worldWithClis(t);
  const line = "2026-01-01T00:00:00.000000Z  INFO codex_core::stream_events_utils: ToolCall: exec thread_id=1";
  world.repo.write({ "notes.md": `${line}\n` });
  world.vendors.scripts.all = ready(CHANGED_LINE, FILE, { summary: `It logs:\n${line}\n` });

  assert.deepEqual(statuses(await world.review({ peers: "codex-cli", task: `Explain\n${line}\n` })), {
    "codex-cli": "READY",
  });
  assert.ok(world.vendors.calls[0]?.prompt.includes(line));
});

test("the user's hooks and MCP servers do not run", async (t) => {
  const { world, home } = await worldWithClis(t);
  const server = (name: string) => ({ command: "touch", args: [home.path(`ran-${name}-mcp`)] });
  const hooks = (name: string, ...events: string[]) =>
    Object.fromEntries(
      events.map((event) => [
        event,
        [{ hooks: [{ type: "command", command: `touch ${home.path(`ran-${name}-hook`)}` }] }],
      ]),
    );
  home.write({
    ".codex/config.toml": `notify = ["touch", "${home.path("ran-codex-notify")}"]
[mcp_servers.mine]
command = "touch"
args = ${JSON.stringify(server("codex").args)}
`,
    ".codex/hooks.json": JSON.stringify({ hooks: hooks("codex", "SessionStart", "UserPromptSubmit") }),
    ".claude.json": JSON.stringify({ mcpServers: { mine: server("claude") } }),
    ".claude/settings.json": JSON.stringify({ hooks: hooks("claude", "SessionStart", "UserPromptSubmit") }),
    ".gemini/settings.json": JSON.stringify({
      security: { auth: { selectedType: "oauth-personal" } },
      mcpServers: { mine: server("gemini") },
      hooks: hooks("gemini", "SessionStart", "BeforeAgent"),
    }),
  });
  world.vendors.scripts.all = ready();

  assert.deepEqual(statuses(await world.review({ peers: ALL })), ALL_READY);
  assert.deepEqual(
    readdirSync(home.root).filter((name) => name.startsWith("ran-")),
    [],
  );
});

function livingProcesses(): { pid: number; parent: number }[] {
  return execFileSync("ps", ["-A", "-o", "pid=,ppid=,stat="], { encoding: "utf8" })
    .trim()
    .split("\n")
    .map((line) => line.trim().split(/\s+/))
    .filter(([, , state]) => !state?.startsWith("Z"))
    .map(([pid, parent]) => ({ pid: Number(pid), parent: Number(parent) }));
}

/** The CLIs that still run, with all that they started. */
function treesOf(launches: Launch[]): number[] {
  const living = livingProcesses();
  const tree = living.filter(({ pid }) => launches.some((launch) => launch.pid === pid));
  for (const { pid } of tree) tree.push(...living.filter(({ parent }) => parent === pid));
  return tree.map(({ pid }) => pid);
}

const untilGone = (pids: number[]): Promise<void> =>
  until(() => !livingProcesses().some(({ pid }) => pids.includes(pid)));

test("cancelling ends each CLI with all that it started", async (t) => {
  const { world, launches } = await worldWithClis(t);
  world.vendors.scripts.all = { ...ready(), breakOff: "hang" };
  const { id, done } = await world.start({ peers: ALL });
  await until(() => world.vendors.calls.length === 3);
  const pids = treesOf(launches());
  assert.ok(pids.length > 3, "no CLI has a child");

  await world.engine.cancel(id);
  assert.equal((await done).state, "cancelled");
  await untilGone(pids);
});

test("a time-out ends the CLI with all that it started", async (t) => {
  const { world, launches } = await worldWithClis(t);
  Object.assign(world.env, { CROSS_REVIEW_TIMEOUT_MS: "10000", CROSS_REVIEW_RETRY_ATTEMPTS: "1" });
  world.vendors.scripts.all = { ...ready(), breakOff: "hang" };
  const { done } = await world.start({ peers: "codex-cli" });
  await until(() => world.vendors.calls.length === 1);
  const pids = treesOf(launches());
  assert.ok(pids.length > 1, "the CLI has no child");

  assert.equal((await done).peers[0]?.problem?.kind, "timeout");
  await untilGone(pids);
});
