// From a finding to fixed code.
import * as vscode from "vscode";
import { hasFix, renderReport } from "../../engine";
import type { Marker } from "../code/findings-in-code";
import { findingTarget, splitTarget } from "../invocation";
import { codeColumn } from "../panel/column";
import { openPlace } from "../panel/open-place";
import type { Parts } from "../parts";
import { ProposedEdits } from "../spec/proposed-edits";
import { chooseFinding } from "./choose";
import { currentReview } from "./history";

const OPEN_CHAT = "workbench.action.chat.open";

let lastVisited: string | undefined;

async function visit(parts: Parts, marker: Marker): Promise<void> {
  const { finding, report, uri, range, target, file } = marker;
  lastVisited = target;
  await parts.inCode.expandOnly(target);
  if (finding.side === "old" && file !== null) return openPlace(parts, report, finding);
  const editor = await vscode.window.showTextDocument(uri, {
    selection: new vscode.Range(range.start, range.start),
    viewColumn: codeColumn(),
  });
  // The thread hangs below its lines, and needs the room.
  editor.revealRange(range, vscode.TextEditorRevealType.AtTop);
}

/** From a thread or else the cursor, and round again at the end. */
export async function stepToFinding(parts: Parts, step: 1 | -1, from?: string): Promise<void> {
  const markers = await parts.inCode.all();
  if (markers.length === 0) return void vscode.window.showInformationMessage("No open finding is in the code.");
  const editor = vscode.window.activeTextEditor;
  const order = ({ uri, range }: Marker): number =>
    editor ? uri.path.localeCompare(editor.document.uri.path) || range.start.line - editor.selection.active.line : step;
  // Two findings can share a line, and one on removed lines is shown in another document.
  const last = markers.findIndex((marker) =>
    from
      ? marker.target === from
      : marker.target === lastVisited && (order(marker) === 0 || editor?.document.uri.scheme !== "file"),
  );
  const nearest =
    step === 1
      ? Math.max(
          0,
          markers.findIndex((marker) => order(marker) > 0),
        )
      : markers.findLastIndex((marker) => order(marker) < 0);
  await visit(parts, markers.at(last === -1 ? nearest : (last + step) % markers.length) as Marker);
}

export async function showRemovedLines(parts: Parts, target?: string): Promise<void> {
  const chosen = await chooseFinding(parts, target, "finding on removed lines", ({ side }) => side === "old");
  if (chosen) await openPlace(parts, chosen.report, chosen.finding);
}

export async function previewFix(parts: Parts, target?: string): Promise<void> {
  const chosen = await chooseFinding(parts, target, "finding with a fix", hasFix);
  if (chosen) await parts.edits.show(findingTarget(chosen.report.id, chosen.finding.id));
}

export async function applyFix(parts: Parts, address?: string): Promise<void> {
  const chosen = await chooseFinding(parts, ProposedEdits.reviewAt(address), "finding with a fix", hasFix);
  if (chosen) await parts.edits.accept(findingTarget(chosen.report.id, chosen.finding.id));
}

/** Of one finding, or of all that are open. */
async function promptFor(parts: Parts, target: string | undefined): Promise<string> {
  const report = parts.engine.report(await currentReview(parts, target));
  const { item } = splitTarget(target);
  const one = { ...report, findings: report.findings.filter(({ id }) => id === item), checks: [] };
  return renderReport(item === undefined ? report : one, "prompt");
}

export async function copyPrompt(parts: Parts, target?: string): Promise<void> {
  await vscode.env.clipboard.writeText(await promptFor(parts, target));
  void vscode.window.showInformationMessage("The findings are copied as a prompt. Paste it into your agent.");
}

/** The prompt is typed into the chat, and the user sends it. */
export async function fixWithAgent(parts: Parts, target?: string): Promise<void> {
  const isOff = vscode.workspace.getConfiguration("chat").get<boolean>("disableAIFeatures") === true;
  if (isOff || !(await vscode.commands.getCommands()).includes(OPEN_CHAT)) return copyPrompt(parts, target);
  await vscode.commands.executeCommand(OPEN_CHAT, {
    query: await promptFor(parts, target),
    isPartialQuery: true,
    mode: "agent",
  });
}
