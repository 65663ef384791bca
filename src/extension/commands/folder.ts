import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import * as vscode from "vscode";
import { UserError } from "../../engine";
import { asText } from "../notices";
import { gitRepositories, holds } from "../repositories";

/** The repository that the user means, or `near`'s; undefined if they would not say. */
export async function chooseFolder(near = vscode.window.activeTextEditor?.document.uri): Promise<string | undefined> {
  const opened = (vscode.workspace.workspaceFolders ?? []).map(({ uri }) => uri.fsPath);
  if (opened.length === 0) throw new UserError("No folder is open. Open a git repository first.");
  const repositories = (await gitRepositories()).map(({ rootUri }) => rootUri.fsPath);
  const unknown = opened.filter((folder) => !repositories.some((root) => holds(root, folder) || holds(folder, root)));
  const folders = [...repositories, ...unknown];
  const around = folders.filter((folder) => near && holds(folder, near.fsPath)).sort((a, b) => b.length - a.length);
  const obvious = folders.length === 1 ? folders[0] : around[0];
  const items = folders.map((folder) => ({
    folder,
    label: asText(basename(folder)),
    description: asText(dirname(folder)),
  }));
  return (
    obvious ?? (await vscode.window.showQuickPick(items, { title: "Which repository?", ignoreFocusOut: true }))?.folder
  );
}

/** Where a dialog proposes to write. Inside the repository, a new file would become part of the change. */
export function outsideRepository(name = ""): vscode.Uri {
  return vscode.Uri.file(join(homedir(), name));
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
