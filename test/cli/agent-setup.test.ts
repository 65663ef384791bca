import assert from "node:assert/strict";
import { existsSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { type TestContext, test } from "node:test";
import fc from "fast-check";
import { parse } from "jsonc-parser";
import { CODING_AGENTS, type SetupPlan } from "../../src/engine";
import { appendTo, removeAt } from "../../src/engine/app/agent-setup/json-edit";
import type { SetupRequest } from "../../src/engine/app/agent-setup/plan";
import { shellWords } from "../../src/engine/app/agent-setup/shell-command";
import { Repository } from "../support/repository";
import { PROJECT, World } from "../support/world";

async function homeWith(t: TestContext, files: Record<string, string | Buffer>) {
  const world = await World.empty(t);
  const home = new Repository(join(world.folder, "home"));
  home.write({ ".profile": "", ...files });
  Object.assign(world.env, { HOME: home.root, USERPROFILE: home.root });
  const plan = (agent: string, more: Partial<SetupRequest> = {}): SetupPlan =>
    world.engine.planAgentSetup({ agent, packageDir: PROJECT, env: world.env, ...more });
  const read = (name: string): string => readFileSync(home.path(name), "utf8");
  const contents = (): Record<string, string> =>
    Object.fromEntries(
      readdirSync(home.root, { recursive: true, encoding: "utf8" })
        .filter((name) => statSync(home.path(name)).isFile())
        .map((name) => [name, read(name)]),
    );
  return { world, home, plan, read, contents };
}

const SETTINGS = `{
\t// Mine.
\t"version": 1,
\t"mcpServers": { "other": { "command": "x", "env": { "TOKEN": "private" } } },
\t"hooks": {
\t\t"Stop": [
\t\t\t{ "hooks": [{ "type": "command", "command": "say done" }] } // aloud
\t\t],
\t\t"AfterAgent": [],
\t},
\t"größe": 1.0
}`;
const TOML = `# Mine.\nmodel = "x"\n\n[mcp_servers.other]\ncommand = "x" # this one\nargs = [\n  "a",\n]`;
const asSaved = (text: string): string => `\uFEFF${text.replaceAll("\n", "\r\n")}`;
const everyFile = (json: string, toml: string): Record<string, string> => ({
  ...Object.fromEntries(
    [".claude.json", ".claude/settings.json", ".codex/hooks.json", ".gemini/settings.json", ".cursor/mcp.json"]
      .concat(".cursor/hooks.json", ".copilot/mcp-config.json")
      .map((name) => [name, json]),
  ),
  ".codex/config.toml": toml,
});

for (const [name, files] of Object.entries({
  "no files": {},
  "empty settings": everyFile("{}\n", ""),
  "settings on one line": everyFile('{"a":1,"hooks":{}}', "a = 1\n"),
  "settings with comments": everyFile(SETTINGS, TOML),
  "a BOM and CRLF": everyFile(asSaved(SETTINGS), asSaved(`${TOML}\n`)),
})) {
  test(`with ${name}, each agent is set up once, and undoing restores every byte`, async (t) => {
    const { plan, contents } = await homeWith(t, files);
    const before = contents();
    for (const { id } of CODING_AGENTS) {
      const first = plan(id, { hook: true });
      assert.deepEqual(first.steps.map(({ part }) => part).slice(0, 3), ["server", "hook", "skill"]);
      assert.doesNotMatch(JSON.stringify(first.steps), /private"/);
      first.write();
      assert.deepEqual([plan(id, { hook: true }).steps, plan(id).steps], [[], []]);
    }
    for (const [file, text] of Object.entries(contents()))
      if (before[file]?.includes("\r\n")) assert.doesNotMatch(text, /^[^\uFEFF]|[^\r]\n/);
    for (const { id } of CODING_AGENTS) plan(id, { undo: true }).write();
    assert.deepEqual(contents(), before);
  });
}

test("a member is added to any JSON and removed again without another change", () => {
  const layouts = fc.constantFrom("", "\t", "    ");
  const property = fc.property(
    fc.dictionary(fc.stringMatching(/^[a-z]$/), fc.jsonValue()),
    layouts,
    (object, indent) => {
      const text = JSON.stringify(object, null, indent);
      const added = appendTo(text, [], "ours", { list: [1] });
      assert.deepEqual(JSON.parse(added), { ...JSON.parse(text), ours: { list: [1] } });
      assert.equal(removeAt(added, ["ours"]), text);
    },
  );
  fc.assert(property, { seed: 17 });
});

test("undoing keeps what the user has added since", async (t) => {
  const { plan, home, read } = await homeWith(t, {});
  for (const agent of ["claude", "codex"]) plan(agent, { hook: true }).write();
  const settings = JSON.parse(read(".claude/settings.json"));
  const mine = { type: "command", command: "cross-review hook stop && say done" };
  settings.hooks.Stop[0].hooks.push(mine);
  home.write({
    ".claude/settings.json": JSON.stringify(settings),
    ".claude/skills/cr/SKILL.md": "My own words.",
    ".codex/config.toml": `${read(".codex/config.toml")}[mcp_servers.cross-review.env]\nA = "b"\n# Next.\n[tui]\nx = 1\n`,
  });
  assert.match(plan("claude").notes.join(), /SKILL.md is yours or has your edits/);
  for (const agent of ["claude", "codex"]) plan(agent, { undo: true }).write();
  assert.deepEqual(JSON.parse(read(".claude/settings.json")), { hooks: { Stop: [{ hooks: [mine] }] } });
  assert.equal(read(".claude/skills/cr/SKILL.md"), "My own words.");
  assert.equal(read(".codex/config.toml"), "# Next.\n[tui]\nx = 1\n");
});

test("a file that cannot be edited safely is refused, and no file is touched", async (t) => {
  const refusals: [agent: string, file: string, content: string | Buffer, cause: RegExp][] = [
    ["claude", ".claude/settings.json", '{\n"hooks": ', /settings.json is not valid JSON.*line 2/],
    ["claude", ".claude/settings.json", '{"hooks": {"Stop": {}}}', /"hooks.Stop" in .* is not a list/],
    ["claude", ".claude/settings.json", '{"hooks": null}', /"hooks" in .* is not an object/],
    ["claude", ".claude.json", '{"mcpServers": {}, "mcpServers": {}}', /twice/],
    ["claude", ".claude.json", '{"mcpServers": {"cross-review": {"command": "x"}}}', /another server/],
    ["claude", ".claude.json", '{"mcpServers": {"cross-review": {"command": "x", "args": ["mcp"]}}}', /another server/],
    ["gemini", ".gemini/settings.json", Buffer.from("\uFEFF{}", "utf16le"), /not UTF-8/],
    ["codex", ".codex/config.toml", "a = 1\nb = = 2", /not valid TOML on line 2/],
    ["codex", ".codex/config.toml", 'mcp_servers = { other = { command = "x" } }', /cannot be edited safely/],
  ];
  for (const [agent, file, content, cause] of refusals) {
    const { plan, contents } = await homeWith(t, { [file]: content });
    const before = contents();
    assert.throws(() => plan(agent, { hook: true }).write(), cause);
    assert.deepEqual(contents(), before);
  }
});

test("a link stays a link, and what the agent saved after the plan was shown is kept", async (t) => {
  if (process.platform === "win32") return t.skip("a link takes a privilege");
  const { plan, home, read } = await homeWith(t, { "dotfiles/claude.json": "{}" });
  symlinkSync(home.path("dotfiles/claude.json"), home.path(".claude.json"));
  const shown = plan("claude");
  home.write({ "dotfiles/claude.json": '{"numStartups": 2}' });
  shown.write();
  assert.ok(lstatSync(home.path(".claude.json")).isSymbolicLink());
  assert.deepEqual(Object.keys(parse(read("dotfiles/claude.json"))), ["numStartups", "mcpServers"]);
});

test("the command writes only with --write, and never for an agent", async (t) => {
  const { world, contents, read } = await homeWith(t, {});
  const before = contents();
  const shown = await world.cli("setup", "Claude-Code", "--hook");
  assert.match(shown.stdout, /settings.json: add the hook[\s\S]*hook stop --wait 570/);
  assert.match(shown.stderr, /Nothing was written/);
  world.env.CLAUDECODE = "1";
  assert.match((await world.cli("setup", "claude", "--hook", "--write")).stderr, /An agent cannot/);
  assert.deepEqual(contents(), before);
  delete world.env.CLAUDECODE;
  assert.equal((await world.cli("setup", "claude", "--hook", "--write")).code, 0);
  assert.match(read(".claude/settings.json"), /hook stop/);
  const { steps } = JSON.parse((await world.cli("setup", "claude", "--no-hook", "--format", "json")).stdout);
  assert.deepEqual(
    steps.map(({ action, part }: SetupPlan["steps"][0]) => `${action} ${part}`),
    ["remove hook"],
  );
});

test("agents that pass on only named variables get every key, recipient and ceiling, and the settings in use", async (t) => {
  const { world, plan } = await homeWith(t, {});
  const endpoint = { name: "own", base_url: "http://127.0.0.1:1/v1", model: "m", context_tokens: 9000 };
  world.env.CROSS_REVIEW_ENDPOINTS = JSON.stringify([{ ...endpoint, key_variable: "OWN_KEY" }]);
  world.env.CROSS_REVIEW_BLOCKING_SEVERITY = "medium";
  const settings = ["OPENROUTER_BASE_URL", "PEER_GROK", "PEERS", "MAX_DAILY_CALLS", "BLOCKING_SEVERITY"];
  for (const agent of ["codex", "gemini"])
    for (const name of ["OPENROUTER_API_KEY", "OWN_KEY", ...settings.map((name) => `CROSS_REVIEW_${name}`)])
      assert.ok(plan(agent).steps[0]?.text?.includes(`"${name}"`), `${agent} lacks ${name}`);
});

test("a server or a hook that the user wrote is kept and named, and so is the end of their later text", async (t) => {
  const own = '{"mcpServers": {"cross-review": {"command": "cross-review", "args": ["mcp"], "env": {"K": "key"}}}}';
  const { plan, home, read } = await homeWith(t, {
    ".claude.json": own,
    ".claude/settings.json": '{"hooks": {"Stop": [{"hooks": [{"command": "/gone/cross-review hook stop"}]}]}}',
    ".codex/config.toml": "a = 1",
  });
  assert.match(plan("claude", { hook: true }).notes.join(), /another command line.*starts another program/);
  plan("codex").write();
  home.write({ ".codex/config.toml": `${read(".codex/config.toml")}[tui]\nx = 1\n` });
  for (const agent of ["claude", "codex"]) plan(agent, { undo: true }).write();
  assert.deepEqual([read(".claude.json"), read(".codex/config.toml")], [own, "a = 1\n[tui]\nx = 1\n"]);
});

test("a link to nothing fails the whole set-up, and undoing leaves a linked skill", async (t) => {
  if (process.platform === "win32") return t.skip("a link takes a privilege");
  const { world, plan, home, read } = await homeWith(t, { ".claude/skills/cr/notes.md": "" });
  const skill = home.path(".claude/skills/cr/SKILL.md");
  symlinkSync(home.path("skill.md"), skill);
  assert.throws(() => plan("claude").write(), /SKILL.md cannot be written .*nothing was changed/);
  assert.deepEqual([home.path(".claude.json"), join(world.dataDir, "bin/cross-review")].filter(existsSync), []);
  home.write({ "skill.md": readFileSync(join(PROJECT, "skills/cr/SKILL.md")) });
  plan("claude").write();
  assert.match(readFileSync(join(world.dataDir, "agent-setup.json"), "utf8"), /SKILL.md/);
  plan("claude", { undo: true }).write();
  assert.equal(read(".claude/skills/cr/SKILL.md"), read("skill.md"));
});

test("on Windows, a program whose path needs quotes is started as the agent's shell wants it", () => {
  const paths = ["C:\\Program Files\\node.exe", "C:\\it's\\cli.js"];
  assert.equal(shellWords(paths, "powershell", "win32"), "& 'C:/Program Files/node.exe' 'C:/it''s/cli.js'");
  assert.equal(shellWords(paths, "sh", "win32"), "'C:/Program Files/node.exe' 'C:/it'\\''s/cli.js'");
});
