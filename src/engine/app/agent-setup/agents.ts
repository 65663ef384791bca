// Where each coding agent reads its MCP servers, skills and hooks, and in what form.
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { UserError } from "../../base/errors";
import { KEY_VARIABLES } from "../../model/catalog";
import type { Endpoint } from "../../settings/endpoints";
import { settingNames } from "../../settings/settings";
import type { Launch } from "./launcher";

export const SERVER_NAME = "cross-review";
const HOOK_SECONDS = 600;
/** It answers before the agent would end it. */
export const HOOK_ARGUMENTS = `hook stop --wait ${HOOK_SECONDS - 30}`;

const RECIPIENTS_AND_CEILINGS = /^(base_urls|peer_enabled|budget)\.|^(peers|endpoints)$/;

/**
 * For agents that pass on only what is named. A key never goes without the variables that say who gets the code and how much
 * may be spent. Of the many other settings, those go that are in use.
 */
export function serverVariables(env: NodeJS.ProcessEnv, endpoints: readonly Endpoint[] = []): string[] {
  const settings = settingNames().flatMap(({ config, variable }) => {
    const name = `CROSS_REVIEW_${variable}`;
    return variable && (RECIPIENTS_AND_CEILINGS.test(config) || env[name]) ? name : [];
  });
  const keys = [...KEY_VARIABLES, ...endpoints.flatMap(({ key_variable }) => key_variable ?? [])];
  const proxies = ["HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY"].flatMap((name) => [name, name.toLowerCase()]);
  return [...new Set([...keys, ...settings, ...proxies, "NODE_EXTRA_CA_CERTS"])];
}

export interface AgentFiles {
  servers: string;
  skill: string;
  hooks: string;
}

export interface CodingAgent {
  id: string;
  label: string;
  files(home: string, env: NodeJS.ProcessEnv): AgentFiles;
  server(launch: Launch, variables: string[]): Record<string, unknown>;
  /** Its name for the moment at which it would stop. */
  stopEvent: string;
  hook(command: string): object;
  /** What its file of hooks must say beside them. */
  hooksVersion?: number;
  /** What runs its hooks on Windows. */
  windowsShell: "sh" | "powershell";
  /** What the user must still do for the hook to run. */
  hookNote?: string;
}

const skillIn = (folder: string): string => join(folder, "skills", "cr", "SKILL.md");
const commandGroup = (command: string, timeout: number): object => ({ hooks: [{ type: "command", command, timeout }] });

export const CODING_AGENTS: readonly CodingAgent[] = [
  {
    id: "claude",
    label: "Claude Code",
    files(home, { CLAUDE_CONFIG_DIR: named }) {
      const folder = resolve(named || join(home, ".claude"));
      const servers = resolve(named || home, ".claude.json");
      return { servers, skill: skillIn(folder), hooks: join(folder, "settings.json") };
    },
    server: (launch) => ({ ...launch }),
    stopEvent: "Stop",
    hook: (command) => commandGroup(command, HOOK_SECONDS),
    windowsShell: "sh",
  },
  {
    id: "codex",
    label: "Codex",
    files(home, { CODEX_HOME }) {
      const folder = resolve(CODEX_HOME || join(home, ".codex"));
      const skill = skillIn(join(home, ".agents"));
      return { servers: join(folder, "config.toml"), skill, hooks: join(folder, "hooks.json") };
    },
    // It passes on only the variables that are named.
    server: (launch, variables) => ({ ...launch, env_vars: variables }),
    stopEvent: "Stop",
    hook: (command) => commandGroup(command, HOOK_SECONDS),
    windowsShell: "powershell",
    hookNote: "Codex skips a new hook until you trust it: run /hooks in Codex.",
  },
  {
    id: "gemini",
    label: "Gemini CLI",
    files(home, { GEMINI_CLI_HOME }) {
      const folder = resolve(GEMINI_CLI_HOME || home, ".gemini");
      const settings = join(folder, "settings.json");
      return { servers: settings, skill: skillIn(folder), hooks: settings };
    },
    // It holds back variables that look like keys, unless they are named.
    server: (launch, variables) => ({
      ...launch,
      env: Object.fromEntries(variables.map((name) => [name, `$${name}`])),
    }),
    stopEvent: "AfterAgent",
    // It takes any code above 1 for "try again", so a launcher that is gone would keep it going.
    hook: (command) =>
      commandGroup(process.platform === "win32" ? command : `${command} || exit 1`, HOOK_SECONDS * 1000),
    windowsShell: "powershell",
  },
  {
    id: "cursor",
    label: "Cursor",
    files(home) {
      const folder = join(home, ".cursor");
      return { servers: join(folder, "mcp.json"), skill: skillIn(folder), hooks: join(folder, "hooks.json") };
    },
    server: (launch) => ({ ...launch }),
    stopEvent: "stop",
    hook: (command) => ({ command, timeout: HOOK_SECONDS }),
    hooksVersion: 1,
    windowsShell: "powershell",
  },
  {
    id: "copilot",
    label: "Copilot CLI",
    files(home, { COPILOT_HOME }) {
      const folder = resolve(COPILOT_HOME || join(home, ".copilot"));
      const hooks = join(folder, "hooks", "cross-review.json");
      return { servers: join(folder, "mcp-config.json"), skill: skillIn(folder), hooks };
    },
    server: (launch) => ({ type: "local", ...launch, tools: ["*"] }),
    stopEvent: "agentStop",
    hook: (command) => ({ type: "command", command, timeoutSec: HOOK_SECONDS }),
    hooksVersion: 1,
    windowsShell: "powershell",
  },
];

/** By its id or its label, as "claude", "claude-code" or "Claude Code". */
export function agentNamed(name: string): CodingAgent {
  const wanted = name.trim().toLowerCase().replaceAll("-", " ");
  const agent = CODING_AGENTS.find(({ id, label }) => wanted === id || wanted === label.toLowerCase());
  if (agent) return agent;
  throw new UserError(`There is no agent "${name}". Name one of ${CODING_AGENTS.map(({ id }) => id).join(", ")}.`);
}

export function filesOf(agent: CodingAgent, env: NodeJS.ProcessEnv): AgentFiles {
  return agent.files((process.platform === "win32" ? env.USERPROFILE : env.HOME) || homedir(), env);
}

/** JSON's strings and lists of them are TOML's too. */
export function serverTable(server: Record<string, unknown>): string {
  const rows = Object.entries(server).map(([name, value]) => `${name} = ${JSON.stringify(value)}\n`);
  return `[mcp_servers.${SERVER_NAME}]\n${rows.join("")}`;
}

/** For a user who adds the server to the agent's file by hand. */
export function serverConfiguration(agent: CodingAgent, launch: Launch): string {
  const server = agent.server(launch, serverVariables(process.env));
  return agent.id === "codex"
    ? serverTable(server)
    : JSON.stringify({ mcpServers: { [SERVER_NAME]: server } }, null, 2);
}
