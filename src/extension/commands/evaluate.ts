import * as vscode from "vscode";
import { builtSentence, count, renderEvaluation, UserError, usualCostLabel } from "../../engine";
import { asText } from "../notices";
import type { Parts } from "../parts";
import { chooseFolder, outsideRepository } from "./folder";
import { askFirstQuestions } from "./review";

const FIXES = 20;
const READING = { location: vscode.ProgressLocation.Window, title: "Cross Review: reading" };
const RUNNING = { location: vscode.ProgressLocation.Notification, title: "Cross Review", cancellable: true };

const WAYS = [
  {
    label: "Build cases from this repository's bug fixes",
    detail: "Takes the commits that later fixes name as their cause, then small fixes reversed. No reviewer is called.",
    title: "A folder for the cases",
    work: buildCases,
  },
  {
    label: "Run the panel on a folder of cases",
    detail: "Scores each reviewer and the whole panel. You see the cost first.",
    title: "The folder of cases",
    work: runCases,
  },
];

export async function evaluatePanel(parts: Parts): Promise<void> {
  const folder = await chooseFolder();
  const way =
    folder && (await vscode.window.showQuickPick(WAYS, { title: "Evaluate the panel", ignoreFocusOut: true }));
  if (!folder || !way) return;
  const dialog = { title: way.title, defaultUri: outsideRepository(), canSelectFiles: false, canSelectFolders: true };
  const [cases] = (await vscode.window.showOpenDialog(dialog)) ?? [];
  if (cases) await way.work(parts, folder, cases.fsPath);
}

async function buildCases(parts: Parts, folder: string, cases: string): Promise<void> {
  const built = await vscode.window.withProgress(READING, () => parts.engine.buildCases(folder, cases, FIXES));
  const message = `${builtSentence(built, asText(cases))} Read them first, and delete any that is no defect.`;
  if (await vscode.window.showInformationMessage(message, "Run the panel on them"))
    await runCases(parts, folder, cases);
}

async function runCases({ engine, documents }: Parts, folder: string, cases: string): Promise<void> {
  const evaluation = await vscode.window.withProgress(READING, () => engine.prepareEvaluation(cases, { folder }));
  const { first, plan } = evaluation;
  if (first.plan.cannotStart !== null) throw new UserError(first.plan.cannotStart);
  const detail = `Their first rounds should cost about ${usualCostLabel(plan)}. The ceiling for one review holds for all of them together.`;
  const isWanted = await vscode.window.showInformationMessage(
    `Review ${count(plan.cases, "case")}?`,
    { modal: true, detail },
    "Review",
  );
  const answers = isWanted && (await askFirstQuestions(engine, first));
  if (!answers) return;
  const result = await vscode.window.withProgress(RUNNING, (progress, cancellation) => {
    const stopper = new AbortController();
    cancellation.onCancellationRequested(() => stopper.abort());
    const onCase = (name: string, index: number): void =>
      progress.report({
        message: `case ${index + 1} of ${plan.cases}, ${asText(name)}`,
        increment: index === 0 ? 0 : 100 / plan.cases,
      });
    return evaluation.run({ answeredUsd: answers.ceilingUsd, signal: stopper.signal, onCase });
  });
  await documents.preview("The panel's evaluation", renderEvaluation(result, "markdown"));
}
