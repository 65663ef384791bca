// Setting a coding agent up: the server, the skill that teaches it the loop, and the stop hook.

import { homedir } from "node:os";
import { join } from "node:path";
import * as vscode from "vscode";
import { CODING_AGENTS, filesOf, renderSetupPlan, serverConfiguration } from "../../engine";
import { asText } from "../notices";
import type { Parts } from "../parts";
import { userSetting } from "../settings";
import { chooseFolder } from "./folder";

const WAYS = [
  { label: "Review when asked", detail: "The MCP server and the /cr skill, with no stop hook", hook: false },
  {
    label: "Review whenever it finishes",
    detail: "Also a stop hook, which hands findings back to the agent. It keeps to half of the day's ceiling.",
    hook: true,
  },
  { label: "Undo the set-up", detail: "Removes the server, the skill and the hook", undo: true },
];

const serverArguments = (): string[] => (userSetting("mcpTools") === "sessions" ? ["--tools", "sessions"] : []);
const fromHome = (file: string): string => file.replace(homedir(), "~");

function agentItems() {
  return CODING_AGENTS.map((agent) => {
    const files = filesOf(agent, process.env);
    return { label: agent.label, description: fromHome(files.servers), agent, files };
  });
}

async function serveAgents(): Promise<void> {
  await vscode.workspace.getConfiguration("crossReview").update("mcpServer", true, vscode.ConfigurationTarget.Global);
}

export async function setUpAgent(parts: Parts): Promise<void> {
  const others = [
    { label: "This editor's own agent", description: "turns on crossReview.mcpServer", run: serveOwnAgent },
    { label: "Only copy the MCP configuration…", run: copyMcpConfiguration },
    { label: "Only install the /cr skill…", run: installSkill },
  ];
  const picked = await vscode.window.showQuickPick([...agentItems(), ...others], { title: "Set up which agent?" });
  if (picked === undefined) return;
  if ("run" in picked) return picked.run(parts);
  const way = await vscode.window.showQuickPick(WAYS, { title: `Set up ${picked.label}` });
  if (way === undefined) return;
  const plan = parts.engine.planAgentSetup({
    ...{ agent: picked.agent.id, hook: way.hook, undo: way.undo, serverArguments: serverArguments() },
    ...{ packageDir: parts.extensionUri.fsPath, env: process.env },
  });
  const turnsOn = !way.undo && userSetting("mcpServer") !== true;
  const tell = (what: string): void =>
    void vscode.window.showInformationMessage(asText([what, ...plan.notes].join(" ")));
  if (plan.steps.length === 0 && !turnsOn) return tell("There is nothing to change.");

  const setting = "crossReview.mcpServer is turned on, so that the agent can use this editor's reviewers.";
  const shown = renderSetupPlan({ steps: plan.steps, notes: [...plan.notes, ...(turnsOn ? [setting] : [])] });
  await vscode.window.showTextDocument(parts.documents.add(`Changes for ${plan.agent}.txt`, shown));
  // A modal dialog would keep the user from scrolling through it.
  const question = `Change the settings of ${plan.agent} as shown?`;
  if ((await vscode.window.showInformationMessage(question, "Write", "Cancel")) !== "Write") return;
  plan.write();
  if (turnsOn) await serveAgents();
  tell(`Written. Restart ${plan.agent} for it to take effect.`);
}

async function serveOwnAgent(): Promise<void> {
  await serveAgents();
  void vscode.window.showInformationMessage("This editor's agent now has the server Cross Review among its tools.");
}

export async function copyMcpConfiguration({ launcher }: Parts): Promise<void> {
  const placeHolder = "This turns on crossReview.mcpServer, so that the agent can use this editor's reviewers";
  const client = await vscode.window.showQuickPick(agentItems(), { title: "For which agent?", placeHolder });
  if (client === undefined) return;
  await vscode.env.clipboard.writeText(
    serverConfiguration(client.agent, launcher.install("mcp", ...serverArguments())),
  );
  await serveAgents();
  void vscode.window.showInformationMessage(asText(`Copied. Add it to ${client.description}. It holds no key.`));
}

export async function installSkill({ extensionUri }: Parts): Promise<void> {
  const prompt = ".github/prompts/cr.prompt.md";
  const skills = [
    ...agentItems().map(({ label, files }) => ({ label, description: fromHome(files.skill), file: files.skill })),
    { label: "Copilot in this editor", description: prompt, file: null },
  ];
  const skill = await vscode.window.showQuickPick(skills, { title: "Install the /cr skill for which agent?" });
  const file = skill && (skill.file ?? (await chooseFolder().then((folder) => folder && join(folder, prompt))));
  if (!skill || !file) return;
  const { fs } = vscode.workspace;
  const target = vscode.Uri.file(file);
  const exists = await fs.stat(target).then(Boolean, () => false);
  if (exists && !(await vscode.window.showWarningMessage(`Replace ${skill.description}?`, { modal: true }, "Replace")))
    return;
  const source = vscode.Uri.joinPath(extensionUri, "skills", "cr", skill.file ? "SKILL.md" : "cr.prompt.md");
  await fs.writeFile(target, await fs.readFile(source));
  await vscode.window.showTextDocument(target);
}
