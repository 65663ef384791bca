import * as vscode from "vscode";
import { canBecomeRule, realFile, UserError } from "../../engine";
import { askText } from "../ask-text";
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

  const wording = { title: "Word the rule", prompt: "Reviewers read it with every change to its files." };
  const reach = { title: "Which files does it cover?", prompt: "A file, a folder or a glob." };
  const text = await askText({ ...wording, value: draft.text, validateInput }, async (typed) => {
    // Any path that is sound will do to try the words.
    await engine.ruleRevision(report.id, finding.id, { text: typed, paths: ["**"] });
    return typed;
  });
  if (text === undefined) return;
  const isMade = await askText({ ...reach, value: draft.paths[0], validateInput }, async (path) => {
    requireSaved();
    await engine.makeRule(report.id, finding.id, { text, paths: [path] });
    return true;
  });
  if (!isMade) return;
  await vscode.window.showTextDocument(vscode.Uri.file(draft.file), { viewColumn: codeColumn() });
  void vscode.window.showInformationMessage("The rule is added. Commit it: it holds once it is on the default branch.");
}

function validateInput(typed: string): string | null {
  return typed.trim() === "" ? "It cannot be empty." : null;
}
