// Where each coding agent reads its MCP servers and skills, and in what form.
import { PEERS } from "../../engine";
import type { Launch } from "./launcher";

/** A key never goes without the variables that say where it may be sent, and how much it may spend. */
const VARIABLES = [
  ...Object.values(PEERS).flatMap(({ keyVariables, variablePart }) => [
    ...keyVariables,
    `CROSS_REVIEW_${variablePart}_BASE_URL`,
  ]),
  ...["CROSS_REVIEW_MAX_SESSION_COST_USD", "CROSS_REVIEW_MAX_DAILY_COST_USD"],
  ...["HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY"].flatMap((name) => [name, name.toLowerCase()]),
  "NODE_EXTRA_CA_CERTS",
];

const asJson = (server: object): string => JSON.stringify({ mcpServers: { "cross-review": server } }, null, 2);

/** Codex passes on only the variables that are named. JSON's strings and lists of them are TOML's too. */
const forCodex = (launch: Launch): string =>
  [
    "[mcp_servers.cross-review]\n",
    ...Object.entries({ ...launch, env_vars: VARIABLES }).map(
      ([name, value]) => `${name} = ${JSON.stringify(value)}\n`,
    ),
  ].join("");

/** The Gemini CLI holds back variables that look like keys, unless they are named. */
const forGemini = (launch: Launch): string =>
  asJson({ ...launch, env: Object.fromEntries(VARIABLES.map((name) => [name, `$${name}`])) });

export const CLIENTS = [
  { label: "Claude Code", description: "~/.claude.json", write: asJson },
  { label: "Codex", description: "~/.codex/config.toml", write: forCodex },
  { label: "Cursor", description: "~/.cursor/mcp.json", write: asJson },
  { label: "Gemini CLI", description: "~/.gemini/settings.json", write: forGemini },
];

export const SKILLS = [
  { label: "Claude Code", description: "~/.claude/skills/cr/SKILL.md", source: "SKILL.md" },
  { label: "Codex", description: "~/.agents/skills/cr/SKILL.md", source: "SKILL.md" },
  { label: "Copilot", description: ".github/prompts/cr.prompt.md", source: "cr.prompt.md" },
];
