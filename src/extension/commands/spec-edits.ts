// What the user does with a spec's findings and edits.
import * as vscode from "vscode";
import { type FindingReport, type Ruling, UserError } from "../../engine";
import { askText } from "../ask-text";
import { findingTarget } from "../invocation";
import { asText, notify } from "../notices";
import type { Parts } from "../parts";
import { locateDocument } from "../spec/follow";
import { ProposedEdits } from "../spec/proposed-edits";
import { choose } from "./choose";
import { currentReview } from "./history";
import { dismissFinding } from "./overrides";
import { runToEnd } from "./review";
import { answerQuestion } from "./spec-questions";

export async function showEdits(parts: Parts, target?: string): Promise<void> {
  const id = await currentReview(parts, target);
  await parts.edits.show(id);
}

export async function acceptEdits(parts: Parts, target?: string): Promise<void> {
  const id = await currentReview(parts, ProposedEdits.reviewAt(target) ?? parts.edits.reviewInView());
  if (!(await parts.edits.accept(id)) || !(await parts.engine.isStale(id))) return;
  const button = parts.engine.report(id).pipeline
    ? { label: "Go on with my changes", command: "takeChanges", target: id }
    : { label: "Refine again", command: "reviewAgain", target: id };
  notify("Information", { text: "Edits accepted; your own changes are not reviewed.", button });
}

export async function takeChanges(parts: Parts, target?: string): Promise<void> {
  const id = await currentReview(parts, target);
  if (await locateDocument(parts.engine, id))
    await runToEnd(parts, await parts.engine.prepareResume(id, { takeChanges: true }));
}

/** An input box holds one line, so a line break is typed as \n. */
const BREAKS = "Type \\n for a line break, and \\\\ for a backslash.";
const asLine = (text: string): string => text.replaceAll("\\", "\\\\").replaceAll("\n", "\\n");
const fromLine = (line: string): string => line.replace(/\\([n\\])/g, (_, escaped) => (escaped === "n" ? "\n" : "\\"));

/** If `accept` refuses the edit, both boxes come back as they were. */
function askEdit({ id, quote, lineage }: FindingReport, accept: (edits: Ruling["edits"]) => unknown): Promise<unknown> {
  const earlier = lineage?.findLast(({ edits }) => edits?.length)?.edits?.[0];
  let typed: string | undefined;
  const first = { title: `${id}: the text to replace`, prompt: BREAKS, value: asLine(earlier?.quote ?? quote) };
  return askText(first, async (line) => {
    const old = fromLine(line);
    const value = typed ?? (old === earlier?.quote ? asLine(earlier.replacement) : line);
    typed = await vscode.window.showInputBox({
      title: `${id}: its new text`,
      prompt: BREAKS,
      value,
      ignoreFocusOut: true,
    });
    if (typed !== undefined) await accept([{ quote: old, replacement: fromLine(typed) }]);
  });
}

export async function settleFinding(parts: Parts, target?: string): Promise<void> {
  const { engine } = parts;
  const { id, findings, pipeline } = engine.report(await currentReview(parts));
  if (pipeline === null)
    throw new UserError("Only the findings of a spec or a plan are settled. Fix this one, or dismiss it.");
  const open = findings.filter(({ state }) => state !== "withdrawn");
  const chosen = await choose(
    "finding",
    open.map(({ id, title }) => ({ id, description: title })),
    target,
  );
  const finding = open.find((known) => known.id === chosen?.id);
  if (finding === undefined) return;

  const accept = async (edits: Ruling["edits"]): Promise<unknown> =>
    engine.settle(id, [{ finding: finding.id, verdict: "accept", edits }]);
  const ways = [
    finding.lineage?.some(({ event }) => event === "asked") === true && {
      label: finding.fate === "asked" ? "Answer its question…" : "Change my answer…",
      run: () => answerQuestion(parts, findingTarget(id, finding.id)),
    },
    finding.fix !== null && { label: "Accept with the auditor's fix", run: () => accept("suggested") },
    { label: "Accept with my own edit…", run: () => askEdit(finding, accept) },
    {
      label: "I have fixed it in the file",
      run: async () => {
        if (await engine.isStale(id)) await takeChanges(parts, id);
        const fate = engine.report(id).findings.find((known) => known.id === finding.id)?.fate;
        if (fate !== "resolved" && fate !== "withdrawn") await accept([]);
      },
    },
    finding.fate !== "dismissed" && { label: "Reject…", run: () => dismissFinding(parts, finding.id) },
  ].filter((way) => way !== false);
  const placeHolder = "Edits go to the working copy. Resuming has them verified";
  await (
    await vscode.window.showQuickPick(ways, {
      title: `Settle ${finding.id}: ${asText(finding.title)}`,
      placeHolder,
      ignoreFocusOut: true,
    })
  )?.run();
}
