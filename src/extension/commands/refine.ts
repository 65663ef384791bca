import * as vscode from "vscode";
import { LIMITS, requireLength } from "../../engine";
import { askText } from "../ask-text";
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

/** If the review cannot start, the task is still there once that is mended. */
const lastTasks = new WeakMap<vscode.TextDocument, string>();

export async function refine(parts: Parts, address?: string): Promise<void> {
  const document = await documentAt(address);
  if (document === undefined) return;
  const { file, folder } = requestFor(parts.engine, document, undefined);
  const picked = await vscode.window.showQuickPick(MODES, {
    title: `Refine ${labelOf(document)} until unanimous`,
    ignoreFocusOut: true,
  });
  if (picked === undefined) return;
  const prompt = "Leave it empty to have the text made correct, complete and clear.";
  const box = { title: "What must the text achieve?", prompt, value: lastTasks.get(document) };
  const task = await askText(box, (typed) => {
    lastTasks.set(document, typed);
    requireLength("task", typed.trim(), LIMITS.taskChars);
    return typed;
  });
  if (task !== undefined) await review(parts, { protocol: "refine", file, folder, mode: picked.mode, task });
}
