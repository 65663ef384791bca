// How the engine names the editor's documents.
import picomatch from "picomatch";
import * as vscode from "vscode";
import { realFile } from "../../engine";
import { untitledName } from "./untitled";

export function isReviewable({ uri }: Pick<vscode.TextDocument, "uri">): boolean {
  return uri.scheme === "file" || uri.scheme === "untitled";
}

export function fileOf(document: vscode.TextDocument): string {
  return document.isUntitled ? untitledName(document) : realFile(document.uri.fsPath);
}

export function openDocument(file: string, among = vscode.workspace.textDocuments): vscode.TextDocument | undefined {
  return among.find((document) => isReviewable(document) && fileOf(document) === file);
}

export function uriOf(file: string): vscode.Uri {
  return openDocument(file)?.uri ?? vscode.Uri.file(file);
}

/** A document with nothing unsaved is read from the disk, which the editor can lag behind. */
export function unsavedText(file: string): string | undefined {
  const unsaved = vscode.workspace.textDocuments.filter(({ isDirty, isUntitled }) => isDirty || isUntitled);
  return openDocument(file, unsaved)?.getText();
}

function specGlobs(uri?: vscode.Uri): string[] {
  return vscode.workspace.getConfiguration("crossReview", uri).get<string[]>("specFiles", []).filter(Boolean);
}

export function isSpecFile(uri: vscode.Uri): boolean {
  const path = vscode.workspace.asRelativePath(uri, false).replaceAll("\\", "/");
  return picomatch(specGlobs(uri), { nocase: true, dot: true })(path);
}
