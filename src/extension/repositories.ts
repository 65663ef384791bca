import { sep } from "node:path";
import * as vscode from "vscode";
import { realFile } from "../engine";

/** A repository belongs to the window if it lies in one of its folders, or one of them lies in it. */
export function isInWorkspace(root: string | null): boolean {
  const holds = (outer: string, inner: string): boolean => (inner + sep).startsWith(outer + sep);
  const folders = (vscode.workspace.workspaceFolders ?? []).map(({ uri }) => realFile(uri.fsPath));
  return root !== null && folders.some((folder) => holds(folder, root) || holds(root, folder));
}
