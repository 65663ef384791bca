import * as vscode from "vscode";
import { UserError } from "../../engine";

/** The workspace folder that the user means; undefined if they would not say. */
export async function chooseFolder(): Promise<string | undefined> {
  const folders = vscode.workspace.workspaceFolders ?? [];
  if (folders.length === 0) throw new UserError("No folder is open. Open a git repository first.");
  const active = vscode.window.activeTextEditor?.document.uri;
  const obvious = folders.length === 1 ? folders[0] : active && vscode.workspace.getWorkspaceFolder(active);
  return (obvious ?? (await vscode.window.showWorkspaceFolderPick({ placeHolder: "Which repository?" })))?.uri.fsPath;
}

/** A review reads the disk, so it would miss unsaved edits. False if the user backs out. */
export async function settleUnsavedFiles(): Promise<boolean> {
  const unsaved = vscode.workspace.textDocuments.filter(
    ({ isDirty, uri }) => isDirty && vscode.workspace.getWorkspaceFolder(uri),
  );
  if (unsaved.length === 0) return true;
  const [save, skip] = ["Save and review", "Review what is saved"];
  const detail = unsaved.map(({ uri }) => vscode.workspace.asRelativePath(uri)).join("\n");
  const answer = await vscode.window.showWarningMessage(
    "Some files have unsaved edits.",
    { modal: true, detail },
    save,
    skip,
  );
  if (answer !== save) return answer === skip;
  return (await Promise.all(unsaved.map((document) => document.save()))).every(Boolean);
}
