import * as vscode from "vscode";
import { messageOf, oneLine, UserError } from "../engine";

/** A notification turns [text](command:…) into a link, and a quick pick turns $(name) into an icon. */
export function asText(text: string): string {
  return oneLine(text).replaceAll("](", "] (").replaceAll("$(", "$ (");
}

export function editorMessage(error: unknown): { text: string } {
  return { text: error instanceof UserError ? error.message : `Unexpected error: ${messageOf(error)}` };
}

export function showError(error: unknown): void {
  void vscode.window.showErrorMessage(`Cross Review: ${asText(editorMessage(error).text)}`);
}
