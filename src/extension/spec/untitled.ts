// The editor gives a closed untitled document's name to the next one, so the engine gets a name that is never used again.
import { createHash, randomBytes } from "node:crypto";
import * as vscode from "vscode";
import { realFile } from "../../engine";

/** What is remembered of an untitled document that was up for review. */
interface Note {
  /** Tells it again after a reload, and in the file that it is saved as. */
  hash: string;
  savedAs?: string;
}

const PREFIX = "untitled:";
const MEMORY_KEY = "untitled";
const MOST_NOTES = 50;

const names = new WeakMap<vscode.TextDocument, string>();
const notes = new Map<string, Note>();
let memory: vscode.Memento | undefined;
const saving = new vscode.EventEmitter<{ name: string; file: string }>();
export const onSavedAs = saving.event;

/** Saving can trim or add white space. */
const hashOf = (document: vscode.TextDocument): string =>
  createHash("sha256").update(document.getText().replace(/\s/g, "")).digest("hex");

function note(name: string, value: Note): void {
  notes.set(name, value);
  void memory?.update(MEMORY_KEY, [...notes].slice(-MOST_NOTES));
}

export function untitledName(document: vscode.TextDocument): string {
  const known = names.get(document);
  if (known !== undefined) return known;
  const stem = `${PREFIX}${document.uri.path}#`;
  const isSame = ([name, { hash, savedAs }]: [string, Note]): boolean =>
    name.startsWith(stem) && savedAs === undefined && hash === hashOf(document);
  const name = [...notes].findLast(isSame)?.[0] ?? stem + randomBytes(8).toString("hex");
  // One that is being restored may not have its text yet.
  if (document.getText() !== "") names.set(document, name);
  return name;
}

/** Null for a file's path. */
export function untitledLabel(name: string): string | null {
  return name.startsWith(PREFIX) ? name.slice(PREFIX.length).replace(/#\w+$/, "") : null;
}

export function savedAs(name: string): string | undefined {
  return notes.get(name)?.savedAs;
}

/** From now on, it is followed through a reload and into a file. */
export function follow(document: vscode.TextDocument): void {
  // The editor empties an untitled document as it closes it.
  if (document.getText().trim() !== "") note(untitledName(document), { hash: hashOf(document) });
}

export function watchUntitled(workspaceState: vscode.Memento): vscode.Disposable {
  memory = workspaceState;
  for (const [name, value] of workspaceState.get<[string, Note][]>(MEMORY_KEY, [])) notes.set(name, value);
  const isFollowed = (document: vscode.TextDocument): boolean =>
    document.isUntitled && notes.has(names.get(document) ?? "");
  const nameRestored = (document: vscode.TextDocument): unknown => document.isUntitled && untitledName(document);
  vscode.workspace.textDocuments.forEach(nameRestored);
  return vscode.Disposable.from(
    vscode.workspace.onDidOpenTextDocument(nameRestored),
    vscode.workspace.onDidChangeTextDocument(({ document }) => {
      if (isFollowed(document)) follow(document);
    }),
    vscode.workspace.onDidSaveTextDocument((saved) => {
      const open = vscode.workspace.textDocuments.filter(isFollowed);
      if (saved.uri.scheme !== "file" || open.length === 0) return;
      const hash = hashOf(saved);
      const file = realFile(saved.uri.fsPath);
      for (const name of open.map(untitledName).filter((known) => notes.get(known)?.hash === hash)) {
        note(name, { hash, savedAs: file });
        saving.fire({ name, file });
      }
    }),
  );
}
