import { basename, isAbsolute, join, relative } from "node:path";
import * as vscode from "vscode";
import { type Engine, type Report, splitAtMasks, UserError } from "../../engine";
import type { Documents } from "../documents";
import { uriOf } from "../spec/files";
import { codeColumn } from "./column";
import type { Place } from "./messages";

interface Needs {
  engine: Engine;
  documents: Documents;
}

export async function openEvidence(
  { engine, documents }: Needs,
  report: Report,
  id: string,
  line: number,
): Promise<void> {
  const { name, text } = engine.evidenceText(report.id, id);
  const selection = new vscode.Range(line - 1, 0, line - 1, 0);
  await vscode.window.showTextDocument(documents.add(`${id} ${name.replace(/[\\/]/g, " ")}.txt`, text), {
    selection,
    viewColumn: codeColumn(),
  });
}

/** Opens the user's file while it still has the cited lines, and otherwise the text that was reviewed. Removed lines open in the diff editor. */
export async function openPlace(needs: Needs, report: Report, place: Place): Promise<void> {
  const { engine, documents } = needs;
  const source = report.evidence.find(({ id }) => id === place.evidence);
  if (source && source.origin !== "repository") return openEvidence(needs, report, source.id, place.line ?? 1);

  const side =
    place.oldLine !== null || report.files.some(({ path, change }) => path === place.path && change === "deleted")
      ? "old"
      : "new";
  // A finding follows its code through the user's edits.
  const followed = (report.pipeline || side === "old" ? [] : await engine.place(report.id)).find(
    ({ finding: { path, line, endLine }, file, gone }) =>
      file !== null && !gone && path === place.path && line === place.line && endLine === place.endLine,
  );
  const first = ((followed ?? place).line ?? 1) - 1;
  const last = ((followed ?? place).endLine ?? first + 1) - 1;
  const reviewed = engine.reviewedText(report.id, place.path, side);

  const viewColumn = codeColumn();
  if (side === "old" && reviewed !== null) {
    const [before, after] = [
      documents.version(place.path, "old", reviewed),
      documents.version(place.path, "new", engine.reviewedText(report.id, place.path, "new") ?? ""),
    ];
    const selection = new vscode.Range((place.line ?? 1) - 1, 0, (place.line ?? 1) - 1, 0);
    return vscode.commands.executeCommand(
      "vscode.diff",
      before,
      after,
      `${basename(place.path)} (the reviewed change)`,
      {
        selection,
        viewColumn,
      },
    );
  }

  let document = await openOwnFile(report, place.path);
  if (reviewed !== null && (document === null || !(followed || stillHas(document, reviewed, first, last)))) {
    document = await vscode.workspace.openTextDocument(documents.version(place.path, "new", reviewed));
  }
  if (document === null && source) return openEvidence(needs, report, source.id, 1);
  if (document === null) throw new UserError(`${place.path} cannot be opened as text, or is no longer there.`);
  const selection = document.validateRange(
    new vscode.Range(first, 0, last, place.line === null ? 0 : Number.MAX_SAFE_INTEGER),
  );
  await vscode.window.showTextDocument(document, { selection, viewColumn });
}

/** A patch can name any path, so only the document under review and files in the repository are opened. A pull request is not checked out. */
async function openOwnFile({ repository, target, files }: Report, path: string): Promise<vscode.TextDocument | null> {
  if (target.kind === "document" && path === files[0]?.path)
    return vscode.workspace.openTextDocument(uriOf(target.file)).then(undefined, () => null);
  if (repository === null || target.kind === "text" || "pull" in target) return null;
  const file = join(repository, path);
  const inside = relative(repository, file);
  if (inside.split(/[\\/]/)[0] === ".." || isAbsolute(inside)) return null;
  return vscode.workspace.openTextDocument(vscode.Uri.file(file)).then(undefined, () => null);
}

function stillHas(document: vscode.TextDocument, reviewed: string, first: number, last: number): boolean {
  const cited = reviewed.split("\n").slice(first, last + 1);
  return (
    last < document.lineCount &&
    cited.every((text, index) => document.lineAt(first + index).text.startsWith(splitAtMasks(text)[0] ?? ""))
  );
}
