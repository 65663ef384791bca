import { realpath, stat } from "node:fs/promises";
import { setTimeout } from "node:timers/promises";
import * as vscode from "vscode";
import type { EditorError, EditorState } from "../../engine";
import { fileOf } from "../spec/files";
import { OUR_SOURCE } from "./problems";

/** Servers answer an edit some time later, and do not say when they are done. */
const SETTLE_MS = 1500;

/** The errors that language servers and other extensions report, as far as they can be told to be up to date. */
export class LanguageErrors implements vscode.Disposable {
  private readonly startedAt = Date.now();
  private editedAt = 0;
  /** For each error, and not each file: our own findings change a file's diagnostics too. */
  private readonly reportedAt = new WeakMap<vscode.Diagnostic, number>();
  private readonly listeners = vscode.Disposable.from(
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      if (document.uri.scheme === "file" && contentChanges.length > 0) this.editedAt = Date.now();
    }),
    vscode.languages.onDidChangeDiagnostics(({ uris }) => {
      for (const diagnostic of uris.flatMap((uri) => vscode.languages.getDiagnostics(uri)))
        if (!this.reportedAt.has(diagnostic)) this.reportedAt.set(diagnostic, Date.now());
    }),
  );

  async read(): Promise<EditorState> {
    await setTimeout(Math.min(SETTLE_MS, Math.max(0, this.editedAt + SETTLE_MS - Date.now())));
    const open = vscode.workspace.textDocuments.filter(({ uri }) => uri.scheme === "file");
    const openTexts = new Map(open.map((document) => [fileOf(document), document.getText()]));
    const errors = await Promise.all(
      vscode.languages.getDiagnostics().flatMap(([uri, diagnostics]) => {
        const theirs = diagnostics.filter(isTheirError);
        // The file may be gone.
        return uri.scheme === "file" && theirs.length > 0 ? this.upToDate(uri, theirs, openTexts).catch(() => []) : [];
      }),
    );
    return { errors: errors.flat(), openTexts };
  }

  dispose(): void {
    this.listeners.dispose();
  }

  /** The errors of a closed file, such as a build's, stay after an agent has rewritten it. */
  private async upToDate(
    { fsPath }: vscode.Uri,
    errors: vscode.Diagnostic[],
    openTexts: EditorState["openTexts"],
  ): Promise<EditorError[]> {
    const file = await realpath(fsPath);
    const writtenAt = openTexts.has(file) ? 0 : (await stat(file)).mtimeMs;
    return errors
      .filter((error) => writtenAt <= (this.reportedAt.get(error) ?? this.startedAt))
      .map(({ range, source, code, message }) => ({
        ...{ file, line: range.start.line + 1, message },
        source: [source, typeof code === "object" ? code.value : code].filter(Boolean).join(" "),
      }));
  }
}

function isTheirError({ severity, source }: vscode.Diagnostic): boolean {
  return severity === vscode.DiagnosticSeverity.Error && source !== OUR_SOURCE;
}
