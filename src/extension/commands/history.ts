import * as vscode from "vscode";
import { count, formatCost, summaryLabel, UserError } from "../../engine";
import { splitTarget } from "../invocation";
import { asText } from "../notices";
import type { Parts } from "../parts";
import { whatOf, whenOf, whereOf } from "../past-reviews";
import { comparedReviews, reviewsHere } from "../repositories";

/** The review that is named, else the one in the panel, else the newest. */
export async function currentReview({ panel, engine }: Parts, named?: string): Promise<string> {
  const id = splitTarget(named).review ?? panel.reviewId ?? reviewsHere(engine, 1)[0]?.id;
  if (id === undefined) throw new UserError("There is no review yet.");
  return id;
}

export async function showPanel({ panel, engine }: Parts): Promise<void> {
  const [newest] = reviewsHere(engine, 1);
  panel.show(newest?.state === "running" ? newest.id : (panel.reviewId ?? newest?.id ?? null));
}

export async function openReview({ panel, engine }: Parts, id?: string): Promise<void> {
  if (id !== undefined) return panel.show(id);
  const items = comparedReviews(engine, 50).then((reviews) =>
    reviews.map((review) => ({
      id: review.id,
      label: asText(whatOf(review)),
      description: asText(whereOf(review)),
      detail: `${whenOf(review)} · ${summaryLabel(review)} · ${count(review.findings, "open finding")} · ${formatCost(review)}`,
    })),
  );
  const picked = await vscode.window.showQuickPick(items, {
    title: "Past reviews",
    matchOnDetail: true,
    matchOnDescription: true,
  });
  if (picked) panel.show(picked.id);
}

export async function cancel(parts: Parts, id?: string): Promise<void> {
  if (!parts.engine.cancel(await currentReview(parts, id)))
    void vscode.window.showInformationMessage("The review is not running.");
}
