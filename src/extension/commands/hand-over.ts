// Findings for a coding agent to fix.
import * as vscode from "vscode";
import { renderReport } from "../../engine";
import { splitTarget } from "../invocation";
import type { Parts } from "../parts";
import { currentReview } from "./history";

const OPEN_CHAT = "workbench.action.chat.open";

/** Of one finding, or of all that are open. */
async function promptFor(parts: Parts, target: string | undefined): Promise<string> {
  const report = parts.engine.report(await currentReview(parts, target));
  const { item } = splitTarget(target);
  const one = { ...report, findings: report.findings.filter(({ id }) => id === item), checks: [] };
  return renderReport(item === undefined ? report : one, "prompt");
}

export async function copyPrompt(parts: Parts, target?: string): Promise<void> {
  await vscode.env.clipboard.writeText(await promptFor(parts, target));
  void vscode.window.showInformationMessage("The findings are copied as a prompt. Paste it into your agent.");
}

/** The prompt is typed into the chat, and the user sends it. */
export async function fixWithAgent(parts: Parts, target?: string): Promise<void> {
  const isOff = vscode.workspace.getConfiguration("chat").get<boolean>("disableAIFeatures") === true;
  if (isOff || !(await vscode.commands.getCommands()).includes(OPEN_CHAT)) return copyPrompt(parts, target);
  await vscode.commands.executeCommand(OPEN_CHAT, {
    query: await promptFor(parts, target),
    isPartialQuery: true,
    mode: "agent",
  });
}
