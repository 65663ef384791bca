import * as vscode from "vscode";
import { count, MARK_LABELS } from "../../engine";
import { askText } from "../ask-text";
import { asText } from "../notices";
import type { Parts } from "../parts";
import { chooseFinding } from "./choose";
import { chooseFolder } from "./folder";

export async function markFinding(parts: Parts, target?: string): Promise<void> {
  const chosen = await chooseFinding(parts, target, "finding", () => true);
  if (chosen === undefined) return;
  const {
    report: { id },
    finding,
  } = chosen;
  const marks = Object.entries(MARK_LABELS).map(([mark, label]) => ({ mark, label }));
  const placeHolder = "It goes into the reviewers' track record, and changes no verdict";
  const title = `What was ${finding.id}?`;
  const picked = await vscode.window.showQuickPick(marks, { title, placeHolder, ignoreFocusOut: true });
  if (picked === undefined) return;
  const mark = (reason: string): Promise<unknown> => parts.engine.mark(id, finding.id, picked.mark, reason);
  const why = { title: "Why is it noise?", prompt: "For the ledger. You may leave it empty." };
  await (picked.mark === "noise" ? askText(why, mark) : mark(""));
}

export async function markReal(parts: Parts, target?: string): Promise<void> {
  const chosen = await chooseFinding(parts, target, "finding", () => true);
  if (chosen) await parts.engine.mark(chosen.report.id, chosen.finding.id, "real");
}

export async function exportLedger({ engine }: Parts): Promise<void> {
  const folder = await chooseFolder();
  if (folder === undefined) return;
  const { file, added, updated } = await engine.exportLedger(folder);
  void vscode.window.showInformationMessage(asText(`Ledger: ${count(added, "row")} added, ${updated} updated.`));
  if (added + updated > 0) await vscode.window.showTextDocument(vscode.Uri.file(file));
}
