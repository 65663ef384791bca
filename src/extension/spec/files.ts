// How the engine names the editor's documents.
import picomatch from "picomatch";
import * as vscode from "vscode";
import { realFile, UserError } from "../../engine";

export function isReviewable({ uri }: vscode.TextDocument): boolean {
  return uri.scheme === "file" || uri.scheme === "untitled";
}

export function fileOf({ uri }: vscode.TextDocument): string {
  return uri.scheme === "untitled" ? `untitled:${uri.path}` : realFile(uri.fsPath);
}

export function uriOf(file: string): vscode.Uri {
  const open = vscode.workspace.textDocuments.find((document) => isReviewable(document) && fileOf(document) === file);
  return open?.uri ?? vscode.Uri.file(file);
}

/** A document with nothing unsaved is read from the disk, which the editor can lag behind. */
export function unsavedText(file: string): string | undefined {
  return vscode.workspace.textDocuments
    .find(
      (document) => (document.isDirty || document.isUntitled) && isReviewable(document) && fileOf(document) === file,
    )
    ?.getText();
}

function specGlobs(uri?: vscode.Uri): string[] {
  return vscode.workspace.getConfiguration("crossReview", uri).get<string[]>("specFiles", []).filter(Boolean);
}

export function isSpecFile(uri: vscode.Uri): boolean {
  const path = vscode.workspace.asRelativePath(uri, false).replaceAll("\\", "/");
  return picomatch(specGlobs(uri), { nocase: true, dot: true })(path);
}

/** The document that a lens or a menu names, or else the one in view. */
export async function documentAt(address: string | undefined): Promise<vscode.TextDocument> {
  const document = address
    ? await vscode.workspace.openTextDocument(vscode.Uri.parse(address))
    : (vscode.window.activeTextEditor ?? vscode.window.visibleTextEditors[0])?.document;
  if (document === undefined) throw new UserError("No document is open. Open the spec or plan first.");
  return document;
}
