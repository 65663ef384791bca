import * as vscode from "vscode";
import { type Report, raiseLabel, UserError } from "../../engine";
import { askText } from "../ask-text";
import type { Given } from "../invocation";
import { asText, showError } from "../notices";
import type { Parts } from "../parts";
import { chooseFinding, requireAtRest } from "./choose";
import { runToEnd } from "./review";

export async function replyToFinding(parts: Parts, target: string | undefined, given: Given): Promise<void> {
  const chosen = await chooseFinding(parts, target, "open finding", ({ state }) => state === "open");
  if (chosen === undefined) return;
  const [{ id }, finding] = [chosen.report, chosen.finding.id];
  const send = (text: string): Promise<void> => sendReply(parts, id, finding, text);
  const prompt = "The reviewers that raised it withdraw it or answer.";
  await (given.text ? send(given.text) : askText({ title: `Your reply to ${finding}`, prompt }, send));
}

/** Resolves once the reply is stored. The box that held it is emptied then, and the user may be typing in it again by the answer. */
async function sendReply(parts: Parts, id: string, finding: string, text: string): Promise<void> {
  requireAtRest(parts, id);
  const prepared = await parts.engine.prepareResume(id, { replies: [{ finding, text }] });
  await new Promise<void>((stored, refused) => {
    let isStored = false;
    const onStart = (): void => {
      isStored = true;
      stored();
    };
    runToEnd(parts, prepared, { onStart })
      .then(() => {
        if (!isStored) throw new UserError("Your reply was not sent.");
        return tellOfReply(parts.engine.report(id), finding);
      })
      .catch((error: unknown) => (isStored ? showError(error) : refused(error)));
  });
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
