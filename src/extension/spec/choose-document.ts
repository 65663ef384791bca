// Which document a command means. Where that is not sure, the user is asked: the answer is sent to the vendors.
import { existsSync } from "node:fs";
import { basename } from "node:path";
import * as vscode from "vscode";
import { UserError } from "../../engine";
import { asText } from "../notices";
import { fileOf, isReviewable, openDocument } from "./files";
import { savedAs, untitledLabel } from "./untitled";

let lastActive: vscode.TextDocument | undefined;

/** While the panel has the focus, the editor knows no active document. */
export function watchActiveDocument(): vscode.Disposable {
  const remember = (editor: vscode.TextEditor | undefined): void => {
    if (editor && isReviewable(editor.document)) lastActive = editor.document;
  };
  remember(vscode.window.activeTextEditor);
  return vscode.window.onDidChangeActiveTextEditor(remember);
}

export function labelOf({ uri }: Pick<vscode.TextDocument, "uri">): string {
  return asText(uri.scheme === "untitled" ? uri.path : vscode.workspace.asRelativePath(uri));
}

function urisInTabs(): vscode.Uri[] {
  const uris = vscode.window.tabGroups.all
    .flatMap(({ tabs }) => tabs)
    .flatMap(({ input }) =>
      input instanceof vscode.TabInputText
        ? [input.uri]
        : input instanceof vscode.TabInputTextDiff
          ? [input.original, input.modified]
          : [],
    );
  return [...new Map(uris.map((uri) => [uri.toString(), uri])).values()].filter((uri) => isReviewable({ uri }));
}

async function askDocument(title: string, among: vscode.Uri[]): Promise<vscode.TextDocument | undefined> {
  const items: { label: string; uri?: vscode.Uri }[] = among.map((uri) => ({ label: labelOf({ uri }), uri }));
  const picked = await vscode.window.showQuickPick([...items, { label: "Another file…" }], {
    title,
    ignoreFocusOut: true,
  });
  const uri = picked && (picked.uri ?? (await vscode.window.showOpenDialog({ title }))?.[0]);
  return uri && vscode.workspace.openTextDocument(uri);
}

/** The document that a lens or a menu names, else the active one, else the one that was last. Undefined if the user backs out. */
export async function documentAt(address: string | undefined): Promise<vscode.TextDocument | undefined> {
  if (address) return vscode.workspace.openTextDocument(vscode.Uri.parse(address));
  const active = vscode.window.activeTextEditor?.document;
  if (active && isReviewable(active)) return active;
  const open = urisInTabs().map(String);
  if (open.length === 0) throw new UserError("No document is open. Open the spec or plan first.");
  // An editor with another kind of text, such as a file's old version, may be what the user means.
  const last = (active === undefined || active.uri.scheme.startsWith("cross-review")) && lastActive;
  if (!last || last.isClosed || !open.includes(last.uri.toString()))
    return askDocument("Which document is to be reviewed?", urisInTabs());
  void vscode.window.showInformationMessage(`${labelOf(last)} was last active, so Cross Review takes it.`);
  return last;
}

/** The file that holds an earlier review's document now. Undefined if the user backs out. */
export async function fileNow(file: string): Promise<string | undefined> {
  const label = untitledLabel(file);
  if (label === null ? existsSync(file) : openDocument(file)) return file;
  const saved = savedAs(file);
  if (saved !== undefined && existsSync(saved)) return saved;
  // Its namesake is not offered: one key would send it.
  const files = urisInTabs().filter(({ scheme, fsPath }) => scheme === "file" && existsSync(fsPath));
  const fate = label === null ? `${basename(file)} has been moved or deleted` : `${label} has been closed`;
  const chosen = await askDocument(asText(`The reviewed ${fate}. Which file holds its text now?`), files);
  return chosen && fileOf(chosen);
}
