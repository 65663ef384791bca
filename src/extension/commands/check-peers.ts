import * as vscode from "vscode";
import { renderDiagnosis } from "../../engine";
import type { Parts } from "../parts";

export async function checkPeers({ engine, documents }: Parts): Promise<void> {
  const options = {
    location: vscode.ProgressLocation.Notification,
    title: "Cross Review: checking reviewers, at no cost…",
  };
  const diagnosis = await vscode.window.withProgress(options, () => engine.doctor());
  await documents.preview("Reviewers", renderDiagnosis(diagnosis, "markdown"));
}
