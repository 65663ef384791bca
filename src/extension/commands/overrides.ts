// What a person decides about the panel's review. Each takes its target from the panel, or else asks which.

import * as vscode from "vscode";
import { LIMITS, STATUS_LABELS } from "../../engine";
import type { Given } from "../invocation";
import type { Parts } from "../parts";
import { choose, chooseFinding } from "./choose";
import { currentReview } from "./history";

export async function dismissFinding(parts: Parts, target?: string, given?: Given): Promise<void> {
  // A person can also confirm or overturn what a settler did.
  const chosen = await chooseFinding(
    parts,
    target,
    "open finding",
    ({ state, fate }) => state === "open" || fate === "rejected",
  );
  if (chosen === undefined) return;
  const {
    report: { id },
    finding,
  } = chosen;
  const reason =
    given?.text ??
    (await vscode.window.showInputBox({
      title: `Why is ${finding.id} dismissed?`,
      prompt: "Reviewers are told the reason. The finding comes back on no branch while its function is unchanged.",
      ignoreFocusOut: true,
      validateInput: (text) =>
        text.trim() === "" || text.length > LIMITS.reasonChars
          ? `Give a reason of up to ${LIMITS.reasonChars} characters.`
          : null,
    }));
  if (reason !== undefined) await parts.engine.override(id, { kind: "dismiss", finding: finding.id, reason });
}

export async function reopenFinding(parts: Parts, target?: string): Promise<void> {
  const chosen = await chooseFinding(parts, target, "dismissed finding", ({ remembered }) => remembered);
  if (chosen) await parts.engine.reopen(chosen.report.id, chosen.finding.id);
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
