import * as vscode from "vscode";
import { type Attachment, type Report, raiseLabel, readAttachment } from "../../engine";
import type { Given } from "../invocation";
import { asText } from "../notices";
import type { Parts } from "../parts";
import { chooseAsk, chooseFinding } from "./choose";
import { currentReview } from "./history";
import { runToEnd } from "./review";

export async function chooseAttachments(): Promise<Attachment[]> {
  const files = await vscode.window.showOpenDialog({
    title: "A log or another text file for the reviewers",
    canSelectMany: true,
    openLabel: "Attach",
  });
  return Promise.all((files ?? []).map(({ fsPath }) => readAttachment(fsPath)));
}

export async function attach(parts: Parts): Promise<void> {
  const id = await currentReview(parts);
  const attachments = await chooseAttachments();
  if (attachments.length > 0) await runToEnd(parts, await parts.engine.prepareResume(id, { attachments }));
}

export async function answerAsk(parts: Parts, target?: string): Promise<void> {
  const report = parts.engine.report(await currentReview(parts));
  const ask = await chooseAsk(report, target);
  if (ask === undefined) return;
  const [inWords, withFile] = ["Answer in words", "Attach a file"];
  const how = await vscode.window.showQuickPick([inWords, withFile], {
    title: `${ask.id}: ${ask.description}`,
    ignoreFocusOut: true,
  });
  const text =
    how === inWords
      ? await vscode.window.showInputBox({ title: `Your answer to ${ask.id}`, ignoreFocusOut: true })
      : undefined;
  const attachments =
    how === withFile ? await chooseAttachments() : text?.trim() ? [{ name: "answer", bytes: Buffer.from(text) }] : [];
  if (attachments.length > 0)
    await runToEnd(parts, await parts.engine.prepareResume(report.id, { ask: ask.id, attachments }));
}

export async function replyToFinding(parts: Parts, target: string | undefined, given: Given): Promise<void> {
  const chosen = await chooseFinding(parts, target, "open finding", ({ state }) => state === "open");
  if (chosen === undefined) return;
  const finding = chosen.finding.id;
  const prompt = "The reviewers that raised it withdraw it or answer.";
  const text =
    given.text ??
    (await vscode.window.showInputBox({ title: `Your reply to ${finding}`, prompt, ignoreFocusOut: true }));
  if (!text) return;
  const prepared = await parts.engine.prepareResume(chosen.report.id, { replies: [{ finding, text }] });
  await runToEnd(parts, prepared, { preserveFocus: true });
  void tellOfReply(parts.engine.report(chosen.report.id), finding);
}

/** What the thread cannot show: that it has gone with its finding, or that nobody has answered. */
async function tellOfReply({ id, findings, peers, raise }: Report, name: string): Promise<void> {
  const finding = findings.find((known) => known.id === name);
  const replied = finding?.replies.at(-1);
  if (!finding || !replied) return;
  const answer = finding.votes.findLast(({ peer, round }) => finding.raisedBy.includes(peer) && round > replied.round);
  if (answer) {
    if (finding.state === "withdrawn")
      await vscode.window.showInformationMessage(asText(`${answer.peer} withdrew ${name}: ${answer.reason}`));
    return;
  }
  const hindered = peers.find((peer) => finding.raisedBy.includes(peer.id) && peer.problem);
  const message = `Your reply to ${name} has no answer.`;
  if (!hindered) return void (await vscode.window.showInformationMessage(message));
  const [button, command] = raise ? [raiseLabel(raise), "raiseCeiling"] : ["Resume", "resume"];
  if (await vscode.window.showWarningMessage(asText(`${message} ${hindered.id} ${hindered.problem?.message}.`), button))
    await vscode.commands.executeCommand(`crossReview.${command}`, id);
}
