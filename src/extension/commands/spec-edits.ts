// What the user does with a spec's findings and edits.
import * as vscode from "vscode";
import { type FindingReport, type Ruling, UserError } from "../../engine";
import { findingTarget } from "../invocation";
import { asText } from "../notices";
import type { Parts } from "../parts";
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
  await parts.edits.accept(id);
  if (await parts.engine.isStale(id))
    void vscode.window.showInformationMessage("Edits accepted; your own changes are not reviewed.");
}

export async function takeChanges(parts: Parts, target?: string): Promise<void> {
  await runToEnd(parts, await parts.engine.prepareResume(await currentReview(parts, target), { takeChanges: true }));
}

/** An input box holds one line, so a line break is typed as \n. */
async function askEdit({ id, quote, lineage }: FindingReport): Promise<Ruling["edits"]> {
  const earlier = lineage?.findLast(({ edits }) => edits?.length)?.edits?.[0];
  const ask = async (title: string, value: string): Promise<string | undefined> => {
    const shown = value.replaceAll("\\", "\\\\").replaceAll("\n", "\\n");
    const prompt = "Type \\n for a line break, and \\\\ for a backslash.";
    const answer = await vscode.window.showInputBox({ title, value: shown, prompt, ignoreFocusOut: true });
    return answer?.replace(/\\([n\\])/g, (_, escaped) => (escaped === "n" ? "\n" : "\\"));
  };
  const old = await ask(`${id}: the text to replace`, earlier?.quote ?? quote);
  const replacement = old && (await ask(`${id}: its new text`, old === earlier?.quote ? earlier.replacement : old));
  return old && replacement !== undefined ? [{ quote: old, replacement }] : undefined;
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
    edits && engine.settle(id, [{ finding: finding.id, verdict: "accept", edits }]);
  const ways = [
    finding.lineage?.some(({ event }) => event === "asked") === true && {
      label: finding.fate === "asked" ? "Answer its question…" : "Change my answer…",
      run: () => answerQuestion(parts, findingTarget(id, finding.id)),
    },
    finding.fix !== null && { label: "Accept with the auditor's fix", run: () => accept("suggested") },
    { label: "Accept with my own edit…", run: async () => accept(await askEdit(finding)) },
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
    await vscode.window.showQuickPick(ways, { title: `Settle ${finding.id}: ${asText(finding.title)}`, placeHolder })
  )?.run();
}
