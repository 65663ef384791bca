// The makers' real CLIs, logged in with made-up credentials and pointed at loopback servers.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { CLIS, type CliId } from "../../src/engine/peers/catalog";
import { startProxy } from "./proxy";
import { Repository } from "./repository";
import { World } from "./world";

export type TestedCli = Exclude<CliId, "antigravity">;

const token = (claims: object): string =>
  ["{}", JSON.stringify(claims), "unsigned"].map((part) => Buffer.from(part).toString("base64url")).join(".");
const CHATGPT = token({
  exp: 4_000_000_000,
  "https://api.openai.com/auth": { chatgpt_plan_type: "plus", chatgpt_account_id: "test" },
});

export interface Launch {
  args: string[];
  env: Record<string, string>;
  folder: string[];
  pid: number;
}

export interface CliWorld {
  world: World;
  home: Repository;
  /** How the engine started each CLI, before the test's own launcher added anything. */
  launches(): Launch[];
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
        GOOGLE_GENAI_USE_GCA: "true",
        GOOGLE_CLOUD_ACCESS_TOKEN: "none",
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
const child = require("node:child_process").spawn(file, [...first, ...all], { stdio: "inherit", env: { ...process.env, ...${JSON.stringify(env)} } });
fs.appendFileSync(${JSON.stringify(log)}, JSON.stringify({ args, env: process.env, folder: fs.readdirSync("."), pid: child.pid }) + "\\n");
child.on("exit", (code) => process.exit(code ?? 1));`,
    });
    world.env[`CROSS_REVIEW_${cli.toUpperCase().replace("-", "_")}_COMMAND`] = home.path(`${cli}.cjs`);
  }
  home.write({
    ".codex/auth.json": JSON.stringify({
      auth_mode: "chatgpt",
      tokens: { id_token: CHATGPT, access_token: CHATGPT, refresh_token: "none", account_id: "test" },
      last_refresh: new Date().toISOString(),
    }),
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
    launches: () =>
      readFileSync(log, "utf8")
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line)),
  };
}
