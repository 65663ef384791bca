// Setting a coding agent up: its MCP configuration, and the skill that teaches it the loop.

import { homedir } from "node:os";
import { join } from "node:path";
import * as vscode from "vscode";
import { CLIENTS, SKILLS } from "../mcp/clients";
import type { Parts } from "../parts";
import { userSetting } from "../settings";
import { chooseFolder } from "./folder";

export async function copyMcpConfiguration({ launcher }: Parts): Promise<void> {
  const placeHolder = "This turns on crossReview.mcpServer, so that the agent can use this editor's reviewers";
  const client = await vscode.window.showQuickPick(CLIENTS, { title: "For which agent?", placeHolder });
  if (client === undefined) return;
  await vscode.env.clipboard.writeText(
    client.write(launcher.install("mcp", ...(userSetting("mcpTools") === "sessions" ? ["--tools", "sessions"] : []))),
  );
  await vscode.workspace.getConfiguration("crossReview").update("mcpServer", true, vscode.ConfigurationTarget.Global);
  void vscode.window.showInformationMessage(`Copied. Add it to ${client.description}. It holds no key.`);
}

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
