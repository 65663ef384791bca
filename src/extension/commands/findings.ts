// Going from finding to finding.
import { basename } from "node:path";
import * as vscode from "vscode";
import type { Marker } from "../code/findings-in-code";
import { findingTarget, type Given, splitTarget } from "../invocation";
import { codeColumn } from "../panel/column";
import type { Parts } from "../parts";
import { chooseFinding } from "./choose";

/** A thread hangs below its lines, so of a longer quote only the end is brought into view. */
const MOST_LINES_ABOVE = 10;
const CONTEXT_LINES = 3;

export function isPanelActive(): boolean {
  return codeColumn() !== vscode.window.tabGroups.activeTabGroup.viewColumn;
}

let lastVisit: Promise<void> = Promise.resolve();

/** A visit that is under way would cover whatever is opened meanwhile. */
export function visitEnded(): Promise<void> {
  return lastVisit.catch(() => {});
}

/** Makes a finding the current one, and puts its lines on screen with its thread below them. */
export function visit(parts: Parts, target: string, preserveFocus: boolean): Promise<void> {
  lastVisit = bringIntoView(parts, target, preserveFocus);
  return lastVisit;
}

async function bringIntoView(parts: Parts, target: string, preserveFocus: boolean): Promise<void> {
  const { review = "", item = "" } = splitTarget(target);
  const markers = await parts.inCode.open(review, item);
  // The user has gone on meanwhile.
  if (parts.worklist.current !== target) return;
  parts.worklist.lastOrder = inOrder(parts, markers, target);
  const marker = markers.find((known) => known.target === target);
  // Only the panel can show a finding that has no place.
  if (marker === undefined) return parts.panel.show(review, { preserveFocus: true });

  const { inDiff, finding } = marker;
  const { uri, range } = inDiff ?? marker;
  const options = { selection: new vscode.Range(range.start, range.start), viewColumn: codeColumn(), preserveFocus };
  const title = `${basename(finding.path)} (the reviewed change)`;
  if (inDiff) await vscode.commands.executeCommand("vscode.diff", inDiff.before, uri, title, options);
  const editor = inDiff
    ? vscode.window.visibleTextEditors.find(({ document }) => document.uri.toString() === uri.toString())
    : await vscode.window.showTextDocument(uri, options);
  // With sticky scroll, the editor leaves room above by itself. Removed lines lie above their line.
  const isSticky = vscode.workspace.getConfiguration("editor", editor?.document).get("stickyScroll.enabled") === true;
  const above = (isSticky ? 0 : CONTEXT_LINES) + (inDiff ? 1 : 0);
  const top = Math.max(range.start.line - above, range.end.line - MOST_LINES_ABOVE, 0);
  editor?.revealRange(new vscode.Range(top, 0, top, 0), vscode.TextEditorRevealType.AtTop);
}

export async function showFinding(parts: Parts, target: string | undefined, { keepFocus }: Given): Promise<void> {
  const chosen = await chooseFinding(parts, target, "finding", () => true);
  if (chosen) await visit(parts, findingTarget(chosen.report.id, chosen.finding.id), keepFocus);
}

/** The open findings as the panel lists them, or else by file and line. */
function inOrder({ engine, worklist, panel }: Parts, markers: Marker[], from: string): string[] {
  const review = splitTarget(from).review ?? panel.reviewId;
  const listed = review === null ? undefined : worklist.orderOf(review);
  if (!review || !listed) return markers.map(({ target }) => target);
  const open = new Set(engine.report(review).findings.flatMap(({ id, state }) => (state === "open" ? id : [])));
  return listed.flatMap((id) => (open.has(id) ? findingTarget(review, id) : []));
}

/** Those from the cursor on, in the file that the user is in. */
function nearCursor(markers: Marker[], step: 1 | -1): string[] {
  const editor = vscode.window.activeTextEditor;
  const ahead = markers.filter(
    ({ uri, range }) =>
      uri.toString() === editor?.document.uri.toString() &&
      (range.start.line - editor.selection.active.line) * step >= 0,
  );
  return (step === 1 ? ahead : ahead.reverse()).map(({ target }) => target);
}

/** The others from `from` on, and round again at the end. */
function onward(order: string[], from: string, step: 1 | -1): string[] {
  const at = order.indexOf(from);
  const others = [...order.slice(at + 1), ...order.slice(0, Math.max(0, at))];
  return step === 1 ? others : others.reverse();
}

/** From the current finding, or else from the cursor. */
export async function stepToFinding(parts: Parts, step: 1 | -1, named?: string): Promise<void> {
  const markers = await parts.inCode.all();
  const from = (splitTarget(named).item === undefined ? parts.inCode.current : named) ?? "";
  const order = inOrder(parts, markers, from);
  const known = [order, parts.worklist.lastOrder].find((targets) => targets.includes(from));
  const ahead = known ? onward(known, from, step) : nearCursor(markers, step);
  const next = ahead.find((target) => order.includes(target)) ?? order.at(step === 1 ? 0 : -1);
  if (next === undefined) return void vscode.window.showInformationMessage("There is no open finding to go to.");
  await visit(parts, next, isPanelActive());
}

/** Ask before a finding is dealt with, while it has its place in the order. The answer goes on to the next that needs the user. */
export async function wayOnFrom(parts: Parts, from: string): Promise<(preserveFocus: boolean) => Promise<void>> {
  const others = onward(inOrder(parts, await parts.inCode.all(), from), from, 1);
  return async (preserveFocus) => {
    const markers = await parts.inCode.all();
    const done = new Set(markers.flatMap(({ target, fix }) => (fix === "applied" ? target : [])));
    const next = others.find((target) => !done.has(target));
    if (next !== undefined) return visit(parts, next, preserveFocus);
    if (done.has(from)) await visit(parts, from, preserveFocus);
    if (done.size > 0) offerReviewAgain("That was the last finding.");
  };
}

export function offerReviewAgain(news: string): void {
  void vscode.window
    .showInformationMessage(`${news} Review again to have the fixes checked.`, "Review again")
    .then((answer) => answer && vscode.commands.executeCommand("crossReview.reviewAgain"));
}

export async function showRemovedLines(parts: Parts, target?: string): Promise<void> {
  const chosen = await chooseFinding(parts, target, "finding on removed lines", ({ side }) => side === "old");
  if (chosen) await visit(parts, findingTarget(chosen.report.id, chosen.finding.id), false);
}
