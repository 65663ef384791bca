import * as vscode from "vscode";
import { canBecomeRule, realFile, UserError } from "../../engine";
import { codeColumn } from "../panel/column";
import type { Parts } from "../parts";
import { chooseFinding } from "./choose";

export async function makeRule(parts: Parts, target?: string): Promise<void> {
  const chosen = await chooseFinding(parts, target, "finding that is dismissed or marked real", canBecomeRule);
  if (chosen === undefined) return;
  const [{ engine }, { report, finding }] = [parts, chosen];
  const draft = engine.draftRule(report.id, finding.id);
  const requireSaved = (): void => {
    if (vscode.workspace.textDocuments.some(({ isDirty, uri }) => isDirty && realFile(uri.fsPath) === draft.file))
      throw new UserError(".cross-review.json has unsaved changes. Save it, and make the rule again.");
  };
  requireSaved();

  const text = await ask("Word the rule", "Reviewers read it with every change to its files.", draft.text);
  const path = text && (await ask("Which files does it cover?", "A file, a folder or a glob.", draft.paths[0]));
  if (!text || !path) return;
  requireSaved();
  await engine.makeRule(report.id, finding.id, { text, paths: [path] });
  await vscode.window.showTextDocument(vscode.Uri.file(draft.file), { viewColumn: codeColumn() });
  void vscode.window.showInformationMessage("The rule is added. Commit it: it holds once it is on the default branch.");
}

function ask(title: string, prompt: string, value: string | undefined): Thenable<string | undefined> {
  const validateInput = (typed: string): string | null => (typed.trim() === "" ? "It cannot be empty." : null);
  return vscode.window.showInputBox({ title, prompt, value, validateInput, ignoreFocusOut: true });
}
