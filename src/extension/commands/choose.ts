// A command takes its finding, ask or peer from where it was called, or else asks which.
import * as vscode from "vscode";
import { type FindingReport, type Report, UserError } from "../../engine";
import { plainTitle } from "../code/wording";
import { findingTarget, splitTarget } from "../invocation";
import { asText } from "../notices";
import type { Parts } from "../parts";
import { currentReview } from "./history";

interface Choice {
  id: string;
  description: string;
}

export async function choose(what: string, choices: Choice[], target: string | undefined): Promise<Choice | undefined> {
  const { item } = splitTarget(target);
  const items = choices.map(({ id, description }) => ({ id, label: id, description: asText(description) }));
  if (items.length === 0) throw new UserError(`This review has no ${what}.`);
  return (
    items.find(({ id }) => id === item) ??
    vscode.window.showQuickPick(items, { title: `Which ${what}?`, ignoreFocusOut: true, matchOnDescription: true })
  );
}

export function chooseAsk({ asks }: Report, target: string | undefined): Promise<Choice | undefined> {
  const open = asks.filter(({ state }) => state === "open");
  return choose(
    "open ask",
    open.map(({ id, peer, target }) => ({ id, description: `${peer} asks for ${target}` })),
    target,
  );
}

/** The one that is named, else the current one if it fits, else the one that the user picks. */
export async function chooseFinding(
  parts: Parts,
  target: string | undefined,
  what: string,
  isFit: (finding: FindingReport) => boolean,
): Promise<{ report: Report; finding: FindingReport } | undefined> {
  const { current } = parts.inCode;
  const report = parts.engine.report(await currentReview(parts, target ?? current));
  const fit = report.findings.filter(isFit);
  const { item } = splitTarget(target);
  const meant = fit.find(({ id }) => (item ? id === item : findingTarget(report.id, id) === current));
  if (item && !meant) throw new UserError(`${item} is not ${/^[aeiou]/.test(what) ? "an" : "a"} ${what}.`);
  const choices = fit.map((finding) => ({ id: finding.id, description: plainTitle(finding) }));
  const chosen = await choose(what, choices, meant?.id);
  const finding = fit.find(({ id }) => id === chosen?.id);
  return finding && { report, finding };
}

export function requireAtRest({ engine }: Parts, id: string): void {
  if (engine.report(id).state === "running")
    throw new UserError("The reviewers are still at work. Your text is kept: send it when they have finished.");
}
