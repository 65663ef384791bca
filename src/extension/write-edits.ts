import { basename } from "node:path";
import { setTimeout } from "node:timers/promises";
import { diffArrays } from "diff";
import * as vscode from "vscode";
import { type Revision, UserError } from "../engine";
import { codeColumn } from "./panel/column";
import { uriOf } from "./spec/files";

const REWRITING_ON_SAVE = [
  "editor.formatOnSave",
  "editor.codeActionsOnSave",
  "files.trimTrailingWhitespace",
  "files.trimFinalNewlines",
  "files.insertFinalNewline",
];

const [RELOAD_MS, LOOK_MS] = [3000, 50];

/** One edit of all the documents, and so one step to undo. The editor keeps their line endings and encodings. */
export async function writeRevisions(revisions: Revision[]): Promise<void> {
  const documents = await Promise.all(revisions.map(upToDate));
  const edit = new vscode.WorkspaceEdit();
  const toSave: vscode.TextDocument[] = [];
  for (const [index, document] of documents.entries()) {
    const revision = revisions[index] as Revision;
    edit.set(document.uri, editsOf(document, revision));
    // Saving would also save what the user has not, or put a mark in place of each byte that could not be read.
    if (!document.isDirty && !document.isUntitled && !revision.before.includes("\uFFFD")) toSave.push(document);
  }
  if (!(await vscode.workspace.applyEdit(edit)))
    throw new UserError(
      "The editor refused the edit, so nothing was written. A file is read-only, or has just changed.",
    );
  await Promise.all(toSave.filter((document) => !isRewrittenOnSave(document)).map((document) => document.save()));
  for (const document of toSave.filter(isRewrittenOnSave)) await saveAsItIs(document);
}

/** A document in no tab can have missed a change on the disk. Showing it has the editor read it again, some time later. */
async function upToDate({ file, before }: Revision): Promise<vscode.TextDocument> {
  const document = await vscode.workspace.openTextDocument(uriOf(file));
  const lags = (): boolean => !document.isDirty && document.getText() !== withLineBreaksOf(document, before);
  if (lags())
    await vscode.window.showTextDocument(document, { viewColumn: codeColumn(), preserveFocus: true, preview: false });
  for (let waited = 0; lags() && waited < RELOAD_MS; waited += LOOK_MS) await setTimeout(LOOK_MS);
  return document;
}

function withLineBreaksOf({ eol }: vscode.TextDocument, text: string): string {
  return text.replace(/\r\n?|\n/g, eol === vscode.EndOfLine.CRLF ? "\r\n" : "\n");
}

/** Only the lines that differ, which leaves the cursor, the folds and the threads alone. */
function editsOf(document: vscode.TextDocument, { file, ...texts }: Revision): vscode.TextEdit[] {
  const [before = [], after = []] = [texts.before, texts.after].map((text) =>
    withLineBreaksOf(document, text).split(/(?<=\n)/),
  );
  if (document.getText() !== before.join(""))
    throw new UserError(`${basename(file)} has just changed, so nothing was written. Look at the edits again.`);
  const edits: vscode.TextEdit[] = [];
  let offset = 0;
  for (const { value, added, removed } of diffArrays(before, after)) {
    const [text, start] = [value.join(""), document.positionAt(offset)];
    if (added) edits.push(vscode.TextEdit.insert(start, text));
    else offset += text.length;
    if (removed) edits.push(vscode.TextEdit.delete(new vscode.Range(start, document.positionAt(offset))));
  }
  return edits;
}

function isRewrittenOnSave(document: vscode.TextDocument): boolean {
  const settings = vscode.workspace.getConfiguration(undefined, document);
  return REWRITING_ON_SAVE.map((name) => settings.get(name)).some(
    (value) => value === true || Object.keys(value ?? {}).length > 0,
  );
}

/** A formatter would write what was not shown, as a second step to undo. Only the active editor can be saved without it. */
async function saveAsItIs(document: vscode.TextDocument): Promise<void> {
  await vscode.window.showTextDocument(document, { viewColumn: codeColumn(), preview: false });
  await vscode.commands.executeCommand("workbench.action.files.saveWithoutFormatting");
}
