// A document's review follows it through an undo, a save and a new name.
import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import * as vscode from "vscode";
import { type Engine, realPlace } from "../../engine";
import { showError } from "../notices";
import { holds, reviewsHere } from "../repositories";
import { fileNow } from "./choose-document";
import { fileOf, isReviewable, unsavedText } from "./files";
import { onSavedAs, savedAs } from "./untitled";

const MOST_REVIEWS = 100;

export function documentOf(engine: Engine, id: string): string | null {
  const { target } = engine.report(id);
  return target.kind === "document" ? target.file : null;
}

/** Makes up for what happened while the review was running, or while no window watched. */
export async function catchUpWithDocument(engine: Engine, id: string): Promise<void> {
  const file = documentOf(engine, id);
  if (file === null) return;
  const saved = savedAs(file);
  await (saved === undefined ? engine.followDocument(file) : engine.moveDocument(file, saved).catch(() => {}));
}

export function hasDocument(engine: Engine, id: string): boolean {
  const file = documentOf(engine, id);
  return file !== null && (existsSync(file) || unsavedText(file) !== undefined);
}

/** Asks where a review's document is now, if it is gone. False if the user backs out. */
export async function locateDocument(engine: Engine, id: string): Promise<boolean> {
  await catchUpWithDocument(engine, id);
  const named = documentOf(engine, id);
  if (named === null || hasDocument(engine, id)) return true;
  const file = await fileNow(named);
  if (file !== undefined) await engine.moveDocument(named, file);
  return file !== undefined;
}

export function followDocuments(engine: Engine): vscode.Disposable {
  let queue = Promise.resolve();
  const follow = (document: vscode.TextDocument): void => {
    // A store that cannot be read is reported by the meter.
    if (isReviewable(document)) queue = queue.then(() => engine.followDocument(fileOf(document))).catch(() => {});
  };
  /** What was renamed may be a folder around the document. */
  const rename = async (from: string, to: string): Promise<void> => {
    const reviews = reviewsHere(engine, MOST_REVIEWS).filter(({ kind }) => kind === "document");
    for (const file of new Set(reviews.flatMap(({ id }) => documentOf(engine, id) ?? [])))
      if (holds(realPlace(from), file)) await engine.moveDocument(file, join(to, relative(realPlace(from), file)));
  };
  return vscode.Disposable.from(
    vscode.workspace.onDidSaveTextDocument(follow),
    // An undo, a text from the disk, or the news that it has unsaved edits, which comes apart from the first of them.
    vscode.workspace.onDidChangeTextDocument(
      ({ document, reason, contentChanges }) =>
        (reason !== undefined || !document.isDirty || contentChanges.length === 0) && follow(document),
    ),
    vscode.workspace.onDidRenameFiles(({ files }) =>
      Promise.all(files.map(({ oldUri, newUri }) => rename(oldUri.fsPath, newUri.fsPath))).catch(showError),
    ),
    onSavedAs(({ name, file }) => engine.moveDocument(name, file).catch(showError)),
  );
}
