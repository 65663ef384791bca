// How rows and dialogs name a review: what changed, where and when.
import { basename } from "node:path";
import * as vscode from "vscode";
import { oneLine, type ReviewSummary } from "../engine";

function shortScope({ scope }: ReviewSummary): string {
  return oneLine(scope).replace(/^working tree of | \([0-9a-f]{7,}\)/g, "");
}

export function whatOf(review: ReviewSummary): string {
  return review.changed === null ? shortScope(review) : oneLine(review.changed);
}

/** Its scope, where `whatOf` has not said that. */
export function scopeOf(review: ReviewSummary): string | null {
  return review.changed === null ? null : shortScope(review);
}

export function whereOf(review: ReviewSummary): string {
  return [review.repository && oneLine(basename(review.repository)), scopeOf(review)].filter(Boolean).join(", ");
}

export function whenOf({ createdAt }: ReviewSummary): string {
  const date = new Date(createdAt);
  const day = date.toDateString() === new Date().toDateString() ? {} : ({ month: "short", day: "numeric" } as const);
  return date.toLocaleString(vscode.env.language, { ...day, hour: "numeric", minute: "2-digit" });
}
