import { existsSync } from "node:fs";
import { dirname } from "node:path";
import * as vscode from "vscode";
import { type Engine, type Outline, type Report, type SpecRequest, UserError } from "../../engine";
import { fileOf, isReviewable } from "./files";
import { follow } from "./untitled";

/** The document's newest review. */
export function outlineOf(engine: Engine, document: vscode.TextDocument): Promise<Outline | null> {
  return engine.outline(fileOf(document), () => document.getText());
}

/** With the choices of the document's last review. */
export function requestFor(engine: Engine, document: vscode.TextDocument, last: Report | undefined): SpecRequest {
  if (!isReviewable(document)) throw new UserError("This text is not a document of yours. Open the spec itself.");
  if (document.isUntitled) follow(document);
  const { uri } = document;
  const folder = vscode.workspace.getWorkspaceFolder(uri) ?? vscode.workspace.workspaceFolders?.[0];
  const earlier = last && (engine.requestOf(last.id) as SpecRequest);
  return {
    ...earlier,
    protocol: "spec",
    parent: earlier?.parent && !existsSync(earlier.parent) ? undefined : earlier?.parent,
    file: fileOf(document),
    folder: folder?.uri.fsPath ?? dirname(uri.fsPath),
  };
}
