// What a person decides about the panel's review. Each takes its target from the panel, or else asks which.

import * as vscode from "vscode";
import { type Report, STATUS_LABELS } from "../../engine";
import { askText } from "../ask-text";
import { findingTarget, type Given } from "../invocation";
import type { Parts } from "../parts";
import { choose, chooseFinding, requireAtRest } from "./choose";
import { isPanelActive, visit, wayOnFrom } from "./findings";
import { currentReview } from "./history";

export async function dismissFinding(parts: Parts, named: string | undefined, given?: Given): Promise<void> {
  // A person can also confirm or overturn what a settler did.
  const chosen = await chooseFinding(
    parts,
    named,
    "open finding",
    ({ state, fate }) => state === "open" || fate === "rejected",
  );
  if (chosen === undefined) return;
  const [{ id, pipeline }, finding] = [chosen.report, chosen.finding.id];
  const target = findingTarget(id, finding);
  const isInPanel = isPanelActive();
  const goOn = !pipeline && target === parts.inCode.current && (await wayOnFrom(parts, target));
  const dismiss = async (reason: string): Promise<Report> => {
    requireAtRest(parts, id);
    return parts.engine.override(id, { kind: "dismiss", finding, reason });
  };
  const prompt = "Reviewers are told the reason. The finding comes back on no branch while its function is unchanged.";
  const report = await (given?.text
    ? dismiss(given.text)
    : askText({ title: `Why is ${finding} dismissed?`, prompt }, dismiss));
  // A spec's finding is settled, which cannot be taken back.
  if (!report || pipeline) return;

  await parts.inCode.all();
  parts.worklist.record({
    review: id,
    findings: [finding],
    kind: "dismissal",
    takeBack: () => parts.engine.reopen(id, finding),
  });
  // The panel has Reopen beside the finding.
  if (!isInPanel)
    void vscode.window
      .showInformationMessage(`${finding} is dismissed.`, "Reopen")
      .then((answer) => answer && vscode.commands.executeCommand("crossReview.reopenFinding", target));
  if (goOn) await goOn(isInPanel);
}

export async function reopenFinding(parts: Parts, target?: string): Promise<void> {
  const chosen = await chooseFinding(parts, target, "dismissed finding", ({ remembered }) => remembered);
  if (chosen === undefined) return;
  await parts.engine.reopen(chosen.report.id, chosen.finding.id);
  await visit(parts, findingTarget(chosen.report.id, chosen.finding.id), isPanelActive());
}

export async function waiveAsk(parts: Parts, target?: string): Promise<void> {
  const { id, asks, files } = parts.engine.report(await currentReview(parts));
  const choices = [
    ...asks.flatMap((ask) =>
      ask.state === "open" ? { id: ask.id, description: `${ask.peer} asks for ${ask.target}` } : [],
    ),
    ...files.flatMap(({ path, unread, waived, reason }) =>
      unread && !waived ? { id: path, description: `unread: ${reason}` } : [],
    ),
  ];
  const chosen = await choose("open ask or unread file", choices, target);
  if (chosen) await parts.engine.override(id, { kind: "waive", ask: chosen.id });
}

export async function excusePeer(parts: Parts, target?: string): Promise<void> {
  const { id, peers } = parts.engine.report(await currentReview(parts));
  const failed = peers.filter(({ mayBeExcused }) => mayBeExcused);
  const peer = await choose(
    "reviewer that failed",
    failed.map(({ id, status }) => ({ id, description: STATUS_LABELS[status] })),
    target,
  );
  if (peer) await parts.engine.override(id, { kind: "excuse", peer: peer.id });
}
