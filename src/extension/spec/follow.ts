// A document's review follows it through an undo, a save and a new name.
import { join, relative } from "node:path";
import * as vscode from "vscode";
import { type Engine, realPlace } from "../../engine";
import { showError } from "../notices";
import { holds, reviewsHere } from "../repositories";
import { fileOf, isReviewable } from "./files";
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

export function followDocuments(engine: Engine): vscode.Disposable {
  const follow = (document: vscode.TextDocument): void => {
    // A store that cannot be read is reported by the meter.
    if (isReviewable(document)) engine.followDocument(fileOf(document)).catch(() => {});
  };
  /** What was renamed may be a folder around the document. */
  const rename = async (from: string, to: string): Promise<void> => {
    const reviews = reviewsHere(engine, MOST_REVIEWS).filter(({ kind }) => kind === "document");
    for (const file of new Set(reviews.flatMap(({ id }) => documentOf(engine, id) ?? [])))
      if (holds(realPlace(from), file)) await engine.moveDocument(file, join(to, relative(realPlace(from), file)));
  };
  return vscode.Disposable.from(
    vscode.workspace.onDidSaveTextDocument(follow),
    // A change that leaves it with nothing unsaved came from the disk.
    vscode.workspace.onDidChangeTextDocument(
      ({ document, reason }) => (reason !== undefined || !document.isDirty) && follow(document),
    ),
    vscode.workspace.onDidRenameFiles(({ files }) =>
      Promise.all(files.map(({ oldUri, newUri }) => rename(oldUri.fsPath, newUri.fsPath))).catch(showError),
    ),
    onSavedAs(({ name, file }) => engine.moveDocument(name, file).catch(showError)),
  );
}
