import * as vscode from "vscode";
import type { Parts } from "../parts";
import { documentAt, labelOf } from "../spec/choose-document";
import { requestFor } from "../spec/request";
import { review } from "./review";

const MODES = [
  {
    mode: "ship",
    label: "One writes, the others vote",
    detail: "A lead drawn at random revises until all the others approve. It takes three vendors.",
  },
  {
    mode: "circular",
    label: "Each takes a turn",
    detail: "The text passes from reviewer to reviewer until a full turn leaves it unchanged. It takes two vendors.",
  },
];

export async function refine(parts: Parts, address?: string): Promise<void> {
  const document = await documentAt(address);
  if (document === undefined) return;
  const { file, folder } = requestFor(parts.engine, document, undefined);
  const picked = await vscode.window.showQuickPick(MODES, {
    title: `Refine ${labelOf(document)} until unanimous`,
    ignoreFocusOut: true,
  });
  const prompt = "Leave it empty to have the text made correct, complete and clear.";
  const task =
    picked &&
    (await vscode.window.showInputBox({ title: "What must the text achieve?", prompt, ignoreFocusOut: true }));
  if (picked && task !== undefined) await review(parts, { protocol: "refine", file, folder, mode: picked.mode, task });
}
