import * as vscode from "vscode";
import {
  count,
  type Engine,
  FORMATS,
  type Format,
  formatCost,
  type ReviewSummary,
  renderReport,
  summaryLabel,
  UserError,
} from "../../engine";
import { asText } from "../notices";
import type { Parts } from "../parts";

const EXTENSIONS: Record<Format, string> = { text: "txt", markdown: "md", json: "json", sarif: "sarif.json" };

/** The reviews of this window's repositories, newest first. */
async function reviewsHere(engine: Engine, limit: number): Promise<ReviewSummary[]> {
  const folders = (vscode.workspace.workspaceFolders ?? []).map(({ uri }) => uri.fsPath);
  // A folder that is no repository has no reviews.
  const lists = await Promise.all(folders.map((folder) => engine.list({ limit, folder }).catch(() => [])));
  return [...new Map(lists.flat().map((review) => [review.id, review])).values()].sort((a, b) =>
    b.createdAt.localeCompare(a.createdAt),
  );
}

/** The review that is named, else the one in the panel, else the newest. */
export async function currentReview({ panel, engine }: Parts, named?: string): Promise<string> {
  const id = named ?? panel.reviewId ?? (await reviewsHere(engine, 1))[0]?.id;
  if (id === undefined) throw new UserError('There is no review yet. Run "Cross-review current diff".');
  return id;
}

export async function showPanel({ panel, engine }: Parts): Promise<void> {
  const [newest] = await reviewsHere(engine, 1);
  panel.show(newest?.state === "running" ? newest.id : (panel.reviewId ?? newest?.id ?? null));
}

export async function openReview({ panel, engine }: Parts, id?: string): Promise<void> {
  if (id !== undefined) return panel.show(id);
  const items = reviewsHere(engine, 50).then((reviews) =>
    reviews.map((review) => ({
      id: review.id,
      label: summaryLabel(review),
      description: asText(review.scope),
      detail: `${new Date(review.createdAt).toLocaleString()} · ${count(review.findings, "finding")} · ${formatCost(review)}`,
    })),
  );
  const picked = await vscode.window.showQuickPick(items, {
    title: "Reviews of this repository",
    matchOnDescription: true,
  });
  if (picked) panel.show(picked.id);
}

export async function openReport(parts: Parts): Promise<void> {
  const report = await parts.engine.show(await currentReview(parts));
  const format = (await vscode.window.showQuickPick(FORMATS, { title: "Open the review as" })) as Format | undefined;
  if (format)
    await vscode.window.showTextDocument(
      parts.documents.add(`review-${report.id}.${EXTENSIONS[format]}`, renderReport(report, format)),
    );
}

export async function cancel(parts: Parts, id?: string): Promise<void> {
  if (!parts.engine.cancel(await currentReview(parts, id)))
    void vscode.window.showInformationMessage("The review is not running.");
}
