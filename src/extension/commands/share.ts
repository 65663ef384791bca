// A review for people and programs outside the panel.

import * as vscode from "vscode";
import { type Format, readBundle } from "../../engine";
import type { Parts } from "../parts";
import { gitRepositories } from "../repositories";
import { chooseFolder, outsideRepository } from "./folder";
import { currentReview } from "./history";

const FILES: { label: string; format: Format; ending: string; description?: string }[] = [
  { label: "HTML", format: "html", ending: "html", description: "the panel as one page" },
  { label: "Markdown", format: "markdown", ending: "md" },
  { label: "JSON", format: "json", ending: "json" },
  { label: "SARIF", format: "sarif", ending: "sarif", description: "for code scanning" },
  { label: "RDJSONL", format: "rdjsonl", ending: "jsonl", description: "for reviewdog" },
  { label: "Text", format: "text", ending: "txt" },
];

const BUNDLE = { label: "For another store", format: null, ending: "review.json", description: "to be imported there" };

export async function openReport(parts: Parts, target?: string): Promise<void> {
  const report = await parts.engine.show(await currentReview(parts, target));
  const file = await vscode.window.showQuickPick(
    FILES.filter(({ format }) => format !== "html"),
    { title: "Open the review as", ignoreFocusOut: true },
  );
  // The editor knows a SARIF file as JSON only by that ending.
  const ending = file?.format === "sarif" ? "sarif.json" : file?.ending;
  if (file)
    await vscode.window.showTextDocument(
      parts.documents.add(`review-${report.id}.${ending}`, parts.engine.render(report, file.format)),
    );
}

export async function exportReview(parts: Parts, target?: string): Promise<void> {
  const report = await parts.engine.show(await currentReview(parts, target));
  const file = await vscode.window.showQuickPick([...FILES, BUNDLE], {
    title: "Export the review as",
    ignoreFocusOut: true,
  });
  const defaultUri = outsideRepository(`review-${report.id}.${file?.ending}`);
  const uri = file && (await vscode.window.showSaveDialog({ title: "Export the review", defaultUri }));
  if (!file || !uri) return;
  await vscode.workspace.fs.writeFile(
    uri,
    Buffer.from(file.format === null ? parts.engine.exportReview(report.id) : parts.engine.render(report, file.format)),
  );
  void vscode.window.showInformationMessage("The review is exported. It quotes your code.");
}

export async function copySummary(parts: Parts, target?: string): Promise<void> {
  await vscode.env.clipboard.writeText(
    parts.engine.render(await parts.engine.show(await currentReview(parts, target)), "summary"),
  );
  void vscode.window.showInformationMessage("The summary is copied, as Markdown for a pull request.");
}

export async function importReview({ engine, panel }: Parts): Promise<void> {
  const [file] =
    (await vscode.window.showOpenDialog({ title: "An exported review, from a source that you trust" })) ?? [];
  if (file === undefined) return;
  const bytes = await readBundle(file.fsPath);
  const open = (await gitRepositories()).map(({ rootUri }) => rootUri);
  const [only, other] = await engine.repositoriesOf(
    bytes,
    open.map(({ fsPath }) => fsPath),
  );
  // The active file says nothing of where the review belongs.
  const folder = only !== undefined && other === undefined ? only : await chooseFolder(vscode.Uri.file(""));
  if (folder !== undefined) panel.show(await engine.importReview(folder, bytes));
}
