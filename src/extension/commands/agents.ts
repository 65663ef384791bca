// Setting a coding agent up: its MCP configuration, and the skill that teaches it the loop.

import { homedir } from "node:os";
import { join } from "node:path";
import * as vscode from "vscode";
import type { Launch } from "../mcp/launcher";
import type { Parts } from "../parts";
import { userSetting } from "../settings";
import { chooseFolder } from "./folder";

const asJson = (launch: Launch): string => JSON.stringify({ mcpServers: { "cross-review": launch } }, null, 2);

/** JSON's strings and lists of them are TOML's too. */
const asToml = ({ command, args }: Launch): string =>
  `[mcp_servers.cross-review]\ncommand = ${JSON.stringify(command)}\nargs = ${JSON.stringify(args)}\n`;

const CLIENTS = [
  { label: "Claude Code", description: "the project's .mcp.json, or ~/.claude.json", write: asJson },
  { label: "Codex", description: "~/.codex/config.toml", write: asToml },
  { label: "Cursor", description: "~/.cursor/mcp.json", write: asJson },
  { label: "Gemini CLI", description: "~/.gemini/settings.json", write: asJson },
];

export async function copyMcpConfiguration({ launcher }: Parts): Promise<void> {
  const placeHolder = "This turns on crossReview.mcpServer, so that the agent can use this editor's reviewers";
  const client = await vscode.window.showQuickPick(CLIENTS, { title: "For which agent?", placeHolder });
  if (client === undefined) return;
  await vscode.env.clipboard.writeText(
    client.write(launcher.install("mcp", ...(userSetting("mcpTools") === "sessions" ? ["--tools", "sessions"] : []))),
  );
  await vscode.workspace.getConfiguration("crossReview").update("mcpServer", true, vscode.ConfigurationTarget.Global);
  void vscode.window.showInformationMessage(`Copied. Paste it into ${client.description}. It holds no key.`);
}

const SKILLS = [
  { label: "Claude Code", description: "~/.claude/skills/cr/SKILL.md", source: "SKILL.md" },
  { label: "Codex", description: "~/.agents/skills/cr/SKILL.md", source: "SKILL.md" },
  { label: "Copilot", description: ".github/prompts/cr.prompt.md", source: "cr.prompt.md" },
];

export async function installSkill({ extensionUri }: Parts): Promise<void> {
  const skill = await vscode.window.showQuickPick(SKILLS, { title: "Install the /cr skill for which agent?" });
  const folder = skill && (skill.description.startsWith("~") ? homedir() : await chooseFolder());
  if (!skill || !folder) return;
  const { fs } = vscode.workspace;
  const target = vscode.Uri.file(join(folder, skill.description.replace("~", "")));
  const exists = await fs.stat(target).then(Boolean, () => false);
  if (exists && !(await vscode.window.showWarningMessage(`Replace ${skill.description}?`, { modal: true }, "Replace")))
    return;
  await fs.writeFile(target, await fs.readFile(vscode.Uri.joinPath(extensionUri, "skills", "cr", skill.source)));
  await vscode.window.showTextDocument(target);
}
