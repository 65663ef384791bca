// A command takes its finding, ask or peer from where it was called, or else asks which.
import * as vscode from "vscode";
import { type FindingReport, type Report, UserError } from "../../engine";
import { splitTarget } from "../invocation";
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

export async function chooseFinding(
  parts: Parts,
  target: string | undefined,
  what: string,
  isFit: (finding: FindingReport) => boolean,
): Promise<{ report: Report; finding: FindingReport } | undefined> {
  const report = parts.engine.report(await currentReview(parts, target));
  const fit = report.findings.filter(isFit);
  const chosen = await choose(
    what,
    fit.map(({ id, title }) => ({ id, description: title })),
    target,
  );
  const finding = fit.find(({ id }) => id === chosen?.id);
  return finding && { report, finding };
}
