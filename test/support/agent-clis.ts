// The makers' real CLIs, logged in with made-up credentials and pointed at loopback servers.
import { execFile } from "node:child_process";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { CLIS, type CliId } from "../../src/engine/model/catalog";
import { startProxy } from "./proxy";
import { Repository } from "./repository";
import type { Received } from "./vendors";
import { typed } from "./wires";
import { World } from "./world";

export type TestedCli = Exclude<CliId, "antigravity">;

/** Each CLI, and the peer as which the loopback server knows it. */
export const TESTED_CLIS = [
  ["codex-cli", "codex"],
  ["claude-cli", "claude"],
  ["gemini-cli", "gemini"],
] as const;

const token = (claims: object): string =>
  ["{}", JSON.stringify(claims), "unsigned"].map((part) => Buffer.from(part).toString("base64url")).join(".");
const CHATGPT = token({
  exp: 4_000_000_000,
  "https://api.openai.com/auth": { chatgpt_plan_type: "plus", chatgpt_account_id: "test" },
});
/** The Gemini CLI checks a saved login with Google, but not one in its environment. The launcher adds this one. */
const GOOGLE_LOGIN = "google-login.json";

export interface Launch {
  cli: TestedCli;
  args: string[];
  cwd: string;
  env: Record<string, string>;
  folder: string[];
  pid: number;
}

export interface CliWorld {
  world: World;
  home: Repository;
  /** How the engine started each CLI, before the test's own launcher added anything. */
  launches(): Launch[];
  /** Takes every CLI's login away. */
  logOut(): void;
}

/**
 * The engine passes no base URL on, so each CLI is started through a launcher that adds one. Whatever else a CLI tries to
 * reach ends at a loopback proxy that refuses it.
 */
export async function worldWithClis(t: Parameters<typeof World.empty>[0]): Promise<CliWorld> {
  const world = await World.withChange(t, []);
  const proxy = await startProxy(0);
  t.after(() => proxy.close());
  const home = new Repository(join(world.folder, "home"));
  const server = `http://127.0.0.1:${world.vendors.port}`;
  const log = join(world.folder, "launches");
  const additions: Record<TestedCli, { args?: string[]; env?: object }> = {
    "claude-cli": { env: { ANTHROPIC_BASE_URL: `${server}/claude` } },
    "codex-cli": {
      args: [
        "-c",
        `openai_base_url=${server}/codex`,
        "-c",
        `chatgpt_base_url=${server}/none`,
        "--disable",
        "enable_request_compression",
      ],
    },
    "gemini-cli": {
      env: {
        CODE_ASSIST_ENDPOINT: `${server}/gemini`,
      },
    },
  };
  for (const [cli, { args = [], env = {} }] of Object.entries(additions)) {
    const real = join(process.env.AGENT_CLIS as string, CLIS[cli as CliId].npmFile as string);
    const command = real.endsWith(".js") ? [process.execPath, real] : [real];
    home.write({
      [`${cli}.cjs`]: `const fs = require("node:fs");
const args = process.argv.slice(2);
const [file, ...first] = ${JSON.stringify(command)};
const all = args[0] === "exec" ? ["exec", ...${JSON.stringify(args)}, ...args.slice(1)] : args;
const login = ${cli === "gemini-cli"} && fs.existsSync(${JSON.stringify(home.path(GOOGLE_LOGIN))}) ? JSON.parse(fs.readFileSync(${JSON.stringify(home.path(GOOGLE_LOGIN))})) : {};
const folder = fs.readdirSync(".");
const child = require("node:child_process").spawn(file, [...first, ...all], { stdio: "inherit", env: { ...process.env, ...login, ...${JSON.stringify(env)} } });
fs.appendFileSync(${JSON.stringify(log)}, JSON.stringify({ cli: "${cli}", args, cwd: process.cwd(), env: process.env, folder, pid: child.pid }) + "\\n");
child.on("exit", (code) => process.exit(code ?? 1));`,
    });
    world.env[`CROSS_REVIEW_${cli.toUpperCase().replace("-", "_")}_COMMAND`] = home.path(`${cli}.cjs`);
  }
  // It is an agent here, and never a peer. With a provider of the user's own, it needs no login.
  const copilot = {
    COPILOT_OFFLINE: "true",
    COPILOT_PROVIDER_TYPE: "anthropic",
    COPILOT_PROVIDER_BASE_URL: `${server}/claude`,
    COPILOT_PROVIDER_API_KEY: "none",
    COPILOT_MODEL: "claude-sonnet-4.5",
  };
  home.write({
    "copilot-cli.cjs": `Object.assign(process.env, ${JSON.stringify(copilot)});
import(${JSON.stringify(join(process.env.COPILOT_MODULES ?? "", "@github/copilot/npm-loader.js"))});`,
    ".codex/auth.json": JSON.stringify({
      auth_mode: "chatgpt",
      tokens: { id_token: CHATGPT, access_token: CHATGPT, refresh_token: "none", account_id: "test" },
      last_refresh: new Date().toISOString(),
    }),
    [GOOGLE_LOGIN]: JSON.stringify({ GOOGLE_GENAI_USE_GCA: "true", GOOGLE_CLOUD_ACCESS_TOKEN: "none" }),
    ".gemini/settings.json": JSON.stringify({ security: { auth: { selectedType: "oauth-personal" } } }),
  });
  Object.assign(world.env, {
    HOME: home.root,
    CLAUDE_CODE_OAUTH_TOKEN: "made-up-subscription-login",
    GOOGLE_CLOUD_PROJECT: "test",
    HTTPS_PROXY: proxy.url,
    NO_PROXY: "127.0.0.1",
    CROSS_REVIEW_MAX_SESSION_COST_USD: undefined,
  });
  return {
    world,
    home,
    logOut() {
      for (const file of [".codex/auth.json", GOOGLE_LOGIN]) rmSync(home.path(file));
      world.env.CLAUDE_CODE_OAUTH_TOKEN = undefined;
    },
    launches: () =>
      (existsSync(log) ? readFileSync(log, "utf8") : "")
        .split("\n")
        .filter(Boolean)
        .map((line) => JSON.parse(line)),
  };
}

/** Runs a script in the repository, and gives its stdout. */
export async function runNode({ repo, env }: World, args: string[]): Promise<string> {
  const running = promisify(execFile)(process.execPath, args, { cwd: repo.root, env, timeout: 180_000 });
  running.child.stdin?.end();
  return (await running).stdout;
}

/** The frames of a turn in which a model of Anthropic's calls one tool. */
export function claudeCallsTool({ model }: Received, name: string, input: object, id = "toolu_1"): string {
  const message = { id: `m_${id}`, type: "message", role: "assistant", model, content: [], usage: { input_tokens: 1 } };
  return [
    { type: "message_start", message },
    { type: "content_block_start", index: 0, content_block: { type: "tool_use", id, name, input: {} } },
    { type: "content_block_delta", index: 0, delta: { type: "input_json_delta", partial_json: JSON.stringify(input) } },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: "tool_use" }, usage: { output_tokens: 1 } },
    { type: "message_stop" },
  ]
    .map((event) => typed(event))
    .join("");
}
