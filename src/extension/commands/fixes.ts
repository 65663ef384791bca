// Previewing fixes, applying them, and taking that back.
import { basename } from "node:path";
import * as vscode from "vscode";
import { count, hasFix, type Revision, UserError } from "../../engine";
import { findingTarget, type Given, splitTarget } from "../invocation";
import type { Parts } from "../parts";
import { uriOf } from "../spec/files";
import { writeRevisions } from "../write-edits";
import { chooseFinding } from "./choose";
import { isPanelActive, offerReviewAgain, visit, visitEnded, wayOnFrom } from "./findings";
import { currentReview } from "./history";

/** Where the current finding has no fix, a picker would offer those of findings that the user has not read. */
async function chooseFix(parts: Parts, target: string | undefined): Promise<string | undefined> {
  const chosen = await chooseFinding(parts, target ?? parts.inCode.current, "finding with a fix", hasFix);
  return chosen && findingTarget(chosen.report.id, chosen.finding.id);
}

export async function previewFix(parts: Parts, named: string | undefined, { keepFocus }: Given): Promise<void> {
  await visitEnded();
  const target = await chooseFix(parts, named);
  const { review, item } = splitTarget(target);
  if (!target || !review || !item) return;
  parts.worklist.select(review, item);
  await parts.preview.show(target, keepFocus || isPanelActive());
}

export async function applyAllFixes(parts: Parts, named?: string): Promise<void> {
  await visitEnded();
  await parts.preview.show(await currentReview(parts, named ?? parts.inCode.current), false);
}

/** By a key or from the panel it goes on to the next finding. In the code, the user sees the result first. */
export async function applyFix(parts: Parts, named?: string): Promise<void> {
  const target = (named === undefined && parts.preview.inView) || (await chooseFix(parts, named));
  if (target) await apply(parts, target, named === undefined || isPanelActive());
}

export async function applyPreview(parts: Parts): Promise<void> {
  const target = parts.preview.inView;
  if (target === undefined) throw new UserError("No preview of a fix is open.");
  await apply(parts, target, false);
}

async function apply(parts: Parts, target: string, goesOn: boolean): Promise<void> {
  const { review = target, item } = splitTarget(target);
  const { revisions, fixed } = await parts.preview.toWrite(target);
  const goOn = item !== undefined && goesOn && (await wayOnFrom(parts, target));
  const isInPanel = await write(parts, revisions);
  await parts.preview.close();
  parts.worklist.record({ review, findings: fixed, kind: "fix", takeBack: () => revert(parts, revisions) });
  if (goOn) return goOn(isInPanel);
  // With one of the files in front, the editor's own Undo works too.
  await visit(parts, findingTarget(review, fixed[0] ?? ""), isInPanel);
  if (item === undefined)
    offerReviewAgain(`Applied ${count(fixed.length, "fix", "fixes")} in ${count(revisions.length, "file")}.`);
}

/** Saving can take the focus from the panel, which gets it back. Resolves to whether the user is in the panel. */
async function write({ panel, inCode }: Parts, revisions: Revision[]): Promise<boolean> {
  const isInPanel = isPanelActive();
  await writeRevisions(revisions);
  if (isInPanel && !isPanelActive()) panel.show();
  await inCode.all();
  return isInPanel;
}

/** All files or none, and what the user has written since stays. */
async function revert(parts: Parts, revisions: Revision[]): Promise<void> {
  const back = revisions.map(async (revision): Promise<Revision> => {
    const { file } = revision;
    const before = await vscode.workspace.openTextDocument(uriOf(file)).then(
      (document) => document.getText(),
      () => "",
    );
    const after = parts.engine.reverted(revision, before);
    if (after === null)
      throw new UserError(
        `${basename(file)} has changed at the fix since, so nothing was undone. Use Undo in that file.`,
      );
    return { file, before, after };
  });
  await write(parts, await Promise.all(back));
}

export async function undo(parts: Parts): Promise<void> {
  await parts.inCode.all();
  const step = parts.worklist.lastStep;
  if (step === undefined) return void vscode.window.showInformationMessage("There is no fix or dismissal to undo.");
  const isInPanel = isPanelActive();
  // Also if it fails, or no earlier step could be reached.
  parts.worklist.forget(step);
  await step.takeBack();
  await visit(parts, findingTarget(step.review, step.findings[0] ?? ""), isInPanel);
}
