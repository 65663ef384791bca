import { existsSync } from "node:fs";
import { dirname } from "node:path";
import * as vscode from "vscode";
import { type Engine, type Outline, type Report, type SpecRequest, UserError } from "../../engine";
import { fileOf, isReviewable } from "./files";

/** The editor gives an untitled document's name to the next one, which may so find another's review waiting. */
const foreign = new WeakMap<vscode.TextDocument, string | null>();

/** The document's newest review. */
export async function outlineOf(engine: Engine, document: vscode.TextDocument): Promise<Outline | null> {
  const outline = await engine.outline(fileOf(document), () => document.getText());
  if (!document.isUntitled) return outline;
  if (!outline?.report.stale) foreign.set(document, null);
  else if (!foreign.has(document)) foreign.set(document, outline.report.id);
  return foreign.get(document) === outline?.report.id ? null : outline;
}

/** With the choices of the document's last review. */
export function requestFor(engine: Engine, document: vscode.TextDocument, last: Report | undefined): SpecRequest {
  if (!isReviewable(document)) throw new UserError("This text is not a document of yours. Open the spec itself.");
  const { uri } = document;
  const folder = vscode.workspace.getWorkspaceFolder(uri) ?? vscode.workspace.workspaceFolders?.[0];
  const earlier = last && (engine.requestOf(last.id) as SpecRequest);
  return {
    ...earlier,
    parent: earlier?.parent && !existsSync(earlier.parent) ? undefined : earlier?.parent,
    file: fileOf(document),
    folder: folder?.uri.fsPath ?? dirname(uri.fsPath),
  };
}
