import * as vscode from "vscode";
import { type Attachment, type PreparedReview, readAttachment } from "../../engine";
import { askText } from "../ask-text";
import type { Parts } from "../parts";
import { chooseAsk } from "./choose";
import { currentReview } from "./history";
import { runToEnd, startable } from "./review";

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
  const prepareWith = async (attachments: Attachment[]): Promise<PreparedReview | undefined> =>
    attachments.length > 0
      ? startable(await parts.engine.prepareResume(report.id, { ask: ask.id, attachments }))
      : undefined;
  const prepared =
    how === inWords
      ? await askText({ title: `Your answer to ${ask.id}` }, (text) =>
          prepareWith(text.trim() ? [{ name: "answer", bytes: Buffer.from(text) }] : []),
        )
      : how && (await prepareWith(await chooseAttachments()));
  if (prepared) await runToEnd(parts, prepared);
}
