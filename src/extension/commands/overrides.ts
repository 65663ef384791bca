// What a person decides about the panel's review. Each takes its target from the panel, or else asks which.
import * as vscode from "vscode";
import { LIMITS, type Report, STATUS_LABELS, UserError } from "../../engine";
import { asText } from "../notices";
import type { Parts } from "../parts";
import { currentReview } from "./history";

interface Choice {
  id: string;
  description: string;
}

export async function choose(what: string, choices: Choice[], target: string | undefined): Promise<Choice | undefined> {
  if (choices.length === 0) throw new UserError(`This review has no ${what}.`);
  const items = choices.map(({ id, description }) => ({ id, label: id, description: asText(description) }));
  return (
    items.find(({ id }) => id === target) ??
    vscode.window.showQuickPick(items, { title: `Which ${what}?`, matchOnDescription: true })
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

export async function dismissFinding(parts: Parts, target?: string): Promise<void> {
  const { id, findings } = parts.engine.report(await currentReview(parts));
  // A person can also confirm or overturn what a settler did.
  const open = findings.filter(({ state, fate }) => state === "open" || fate === "rejected");
  const finding = await choose(
    "open finding",
    open.map(({ id, title }) => ({ id, description: title })),
    target,
  );
  if (finding === undefined) return;
  const reason = await vscode.window.showInputBox({
    title: `Why is ${finding.id} dismissed?`,
    prompt: "The reason stays beside the verdict, and the finding does not come back while its code is unchanged.",
    ignoreFocusOut: true,
    validateInput: (text) =>
      text.trim() === "" || text.length > LIMITS.reasonChars
        ? `Give a reason of up to ${LIMITS.reasonChars} characters.`
        : null,
  });
  if (reason !== undefined) await parts.engine.override(id, { kind: "dismiss", finding: finding.id, reason });
}

export async function waiveAsk(parts: Parts, target?: string): Promise<void> {
  const report = parts.engine.report(await currentReview(parts));
  const ask = await chooseAsk(report, target);
  if (ask) await parts.engine.override(report.id, { kind: "waive", ask: ask.id });
}

export async function excusePeer(parts: Parts, target?: string): Promise<void> {
  const { id, peers } = parts.engine.report(await currentReview(parts));
  const failed = peers.filter(({ mayBeExcused }) => mayBeExcused);
  const peer = await choose(
    "peer that failed",
    failed.map(({ id, status }) => ({ id, description: STATUS_LABELS[status] })),
    target,
  );
  if (peer) await parts.engine.override(id, { kind: "excuse", peer: peer.id });
}
