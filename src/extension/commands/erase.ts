import * as vscode from "vscode";
import { summaryLabel } from "../../engine";
import type { Parts } from "../parts";
import { whatOf, whenOf, whereOf } from "../past-reviews";
import { currentReview } from "./history";

async function confirm(question: string, detail: string): Promise<boolean> {
  return (await vscode.window.showWarningMessage(question, { modal: true, detail }, "Delete")) !== undefined;
}

export async function deleteReview(parts: Parts, target?: string): Promise<void> {
  const id = await currentReview(parts, target);
  const review = parts.engine.summary(id);
  const facts = [whereOf(review), whenOf(review), summaryLabel(review)].filter(Boolean).join(" · ");
  const detail = `${facts}\n\nIts findings and its copy of your code go for good. What it cost stays counted.`;
  if (!(await confirm(`Delete the review of ${whatOf(review)}?`, detail))) return;
  parts.engine.deleteReview(id);
  if (parts.panel.reviewId === id) parts.panel.forget();
}

export async function deleteAllData({ engine, panel }: Parts): Promise<void> {
  const detail =
    "The reviews of all repositories go for good, with your marks, your consents and earlier days' spend. Settings, keys and today's spend stay.";
  if (!(await confirm("Delete all that Cross Review has stored?", detail))) return;
  engine.deleteAll();
  panel.forget();
}
