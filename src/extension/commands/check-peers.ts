import * as vscode from "vscode";
import { count, type Engine, formatRates, type Mend, renderDiagnosis } from "../../engine";
import { asText } from "../notices";
import type { Parts } from "../parts";
import { chooseReviewers } from "./choose-reviewers";
import { enterKey } from "./manage-keys";
import { enterWorkspace } from "./mend-reviewers";
import { saveModel } from "./save-panel";
import { seat, unseatRemoved } from "./seating";

const REPORT = "Reviewers";

/** Shows the result in the Reviewers view, and offers to mend the first problem. */
export async function checkPeers(parts: Parts, { withReport = true } = {}): Promise<void> {
  const { engine, documents } = parts;
  const options = {
    location: vscode.ProgressLocation.Notification,
    title: "Cross Review: checking reviewers, at no cost…",
  };
  const diagnosis = await vscode.window.withProgress(options, () => engine.checkPanel());
  await vscode.commands.executeCommand("crossReview.reviewers.focus", { preserveFocus: true });
  if (withReport) await documents.preview(REPORT, renderDiagnosis(diagnosis, "markdown"));

  const [panel, spare] = await Promise.all([engine.panel(), engine.spare()]);
  const troubled = panel.filter(({ mend }) => mend !== null);
  const first = troubled[0] ?? spare[0];
  if (!first?.mend) {
    if (panel.length > 0)
      void vscode.window.showInformationMessage(`${count(panel.length, "reviewer")} passed the check.`);
    return;
  }
  const { peer, problem, lastProblem, mend } = first;
  const others = troubled.length > 1 && `The Reviewers view has ${count(troubled.length - 1, "more problem")}.`;
  const message = [`${peer} ${problem ?? lastProblem ?? "is not on the panel"}.`, mend.advice, others]
    .filter(Boolean)
    .join(" ");
  const show = mend.action === "seat" ? vscode.window.showInformationMessage : vscode.window.showWarningMessage;
  void show(asText(message), mend.button).then(
    (answer) => answer && vscode.commands.executeCommand("crossReview.mendReviewer", peer),
  );
}

/** Does what the reviewer's state now calls for, and checks again if that may have helped. */
export async function mendReviewer(parts: Parts, peer: string | undefined): Promise<void> {
  const states = await Promise.all([parts.engine.panel(), parts.engine.spare()]);
  const mend = states.flat().find((state) => state.peer === peer)?.mend;
  // An older review can name a problem that the reviewer's state no longer has. A check tells whether it is gone.
  if (peer !== undefined && mend && !(await carryOut(parts, peer, mend))) return;
  const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
  await checkPeers(parts, { withReport: tabs.some(({ label }) => label.endsWith(` ${REPORT}.md`)) });
}

/** True if something has changed that a check can tell of. */
async function carryOut(parts: Parts, peer: string, { action, setting }: Mend): Promise<boolean> {
  const { engine } = parts;
  switch (action) {
    case "key": {
      const slots = await engine.keySlots();
      const slot = slots.find(({ name, label }) => name === peer.split(":")[0] || label === peer);
      return slot !== undefined && enterKey(parts, slot);
    }
    case "workspace":
      return enterWorkspace(engine);
    case "model":
      return (await takeOtherModel(engine, peer)) ?? chooseReviewers(parts);
    case "choose":
      return chooseReviewers(parts);
    case "seat":
      return seat(engine, [peer]).then(() => true);
    case "unseat":
      return unseatRemoved(engine).then(() => false);
    case "check":
      return true;
    case "access":
      await vscode.commands.executeCommand("workbench.action.chat.manageLanguageModelAuthentication");
      return false;
    case "file":
      await vscode.window.showTextDocument(vscode.Uri.file(setting as string));
      return false;
    case "setting":
      await vscode.commands.executeCommand("workbench.action.openSettings", setting);
      return false;
    case "endpoints":
      await vscode.commands.executeCommand("workbench.action.openSettingsJson", {
        revealSetting: { key: "crossReview.endpoints" },
      });
      return false;
  }
}

/** Null if the user would rather choose from all models, or the key has none to propose. */
async function takeOtherModel(engine: Engine, peer: string): Promise<boolean | null> {
  const other = await engine.modelToOffer(peer);
  if (other === null) return null;
  const use = { label: asText(`Use ${other.model}`), description: `${formatRates(other)} per million tokens` };
  const picked = await vscode.window.showQuickPick([use, { label: "Choose reviewers…" }], {
    title: `A model that the key of ${peer} has`,
  });
  if (picked !== use) return picked === undefined ? false : null;
  await saveModel(engine, other);
  return true;
}
