import * as vscode from "vscode";
import { type EditorMessage, inEditorWords, messageOf, oneLine, UserError } from "../engine";

/** A notification turns [text](command:…) into a link, and a quick pick turns $(name) into an icon. */
export function asText(text: string): string {
  return oneLine(text).replaceAll("](", "] (").replaceAll("$(", "$ (");
}

export function editorMessage(error: unknown): EditorMessage {
  return error instanceof UserError
    ? inEditorWords(error.message)
    : { text: `Unexpected error: ${messageOf(error)}`, button: { label: "Show the log", command: "showLog" } };
}

export async function press({ command, target }: NonNullable<EditorMessage["button"]>): Promise<void> {
  const id = command.includes(".") ? command : `crossReview.${command}`;
  await vscode.commands.executeCommand(id, ...(target === undefined ? [] : [target]));
}

/** A notification with its button. It waits for nobody. */
export function notify(kind: "Information" | "Warning" | "Error", { text, button }: EditorMessage): void {
  void vscode.window[`show${kind}Message`](asText(text), ...(button ? [button.label] : [])).then((answer) =>
    answer && button ? press(button) : undefined,
  );
}

/** For the engine's own words. */
export function showWarning(message: string): void {
  notify("Warning", inEditorWords(message));
}

export function showError(error: unknown): void {
  const message = editorMessage(error);
  notify("Error", { ...message, text: `Cross Review: ${message.text}` });
}
