import * as vscode from "vscode";
import type { Parts } from "../parts";
import { currentReview } from "./history";

async function confirm(question: string, detail: string): Promise<boolean> {
  return (await vscode.window.showWarningMessage(question, { modal: true, detail }, "Delete")) !== undefined;
}

export async function deleteReview(parts: Parts, target?: string): Promise<void> {
  const id = await currentReview(parts, target);
  if (
    !(await confirm(
      `Delete review ${id}?`,
      "Its findings and its copy of your code go for good. What it cost stays counted.",
    ))
  )
    return;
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
