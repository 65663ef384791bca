import * as vscode from "vscode";
import { count, pipelineCost, renderEvaluation, UserError } from "../../engine";
import { asText } from "../notices";
import type { Parts } from "../parts";
import { chooseFolder } from "./folder";
import { askFirstQuestions } from "./review";

const FIXES = 20;

export async function evaluatePanel({ engine, documents }: Parts): Promise<void> {
  const [build, use] = ["Build cases from this repository's bug fixes", "Run the panel on a folder of cases"];
  const folder = await chooseFolder();
  const way = folder && (await vscode.window.showQuickPick([use, build], { title: "Evaluate the panel" }));
  const title = way === build ? "A folder for the cases" : "The folder of cases";
  const [cases] =
    (way && (await vscode.window.showOpenDialog({ title, canSelectFiles: false, canSelectFolders: true }))) || [];
  if (!folder || !cases) return;
  const notified = { location: vscode.ProgressLocation.Notification, title: "Cross Review" };
  if (way === build) {
    const fixes = await vscode.window.withProgress(notified, () => engine.buildCases(folder, cases.fsPath, FIXES));
    return void vscode.window.showInformationMessage(
      `${count(2 * fixes, "case")} are built. Read them before you run the panel on them.`,
    );
  }

  const evaluation = await vscode.window.withProgress(notified, () =>
    engine.prepareEvaluation(cases.fsPath, { folder }),
  );
  const { first, plan } = evaluation;
  if (first.plan.cannotStart !== null) throw new UserError(first.plan.cannotStart);
  const detail = `Their first rounds should cost about ${pipelineCost(plan)}.`;
  const isWanted = await vscode.window.showInformationMessage(
    `Review ${count(plan.cases, "case")}?`,
    { modal: true, detail },
    "Review",
  );
  const answers = isWanted && (await askFirstQuestions(engine, first));
  if (!answers) return;
  const result = await vscode.window.withProgress({ ...notified, cancellable: true }, (progress, cancellation) => {
    const stopper = new AbortController();
    cancellation.onCancellationRequested(() => stopper.abort());
    const onCase = (name: string): void => progress.report({ message: asText(name), increment: 100 / plan.cases });
    return evaluation.run({ answeredUsd: answers.ceilingUsd, signal: stopper.signal, onCase });
  });
  await documents.preview("The panel's evaluation", renderEvaluation(result, "markdown"));
}
