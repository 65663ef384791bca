import { count, formatBytes, formatPlace, formatUsd } from "../base/format";
import { ORIGIN_LABELS } from "../model/origins";
import type { ManifestEntry } from "../model/subject";
import type { Plan } from "../protocols/shared/plan";
import { setupLabel } from "../protocols/spec/labels";
import { remedyFor } from "../subject/manifest";
import { codeBlock } from "./inert";
import { usualCostLabel } from "./labels";
import { plain, toJson } from "./plain";
import { type ProseFormat, sentence, table } from "./tables";

/** `reworded` is for a front end that has other words for the engine's own sentences. */
export function renderDryRun(
  plan: Plan,
  format: ProseFormat | "json",
  withPrompts: boolean,
  reworded = (text: string): string => text,
): string {
  const { prompts, ...facts } = plan;
  if (format === "json") return toJson({ dryRun: true, ...facts, ...(withPrompts && { prompts }) });

  const say = (text: string): string => sentence(format, reworded(text));
  const files = plan.files.map((file) => [file.path, file.change, fileLabel(file)]);
  const context = plan.context.map(({ path, lines }) => [
    path,
    lines.map(([first, last]) => (first === last ? first : `${first}-${last}`)).join(", "),
  ]);
  const evidence = plan.evidence.map(({ name, origin, bytes }) => [name, ORIGIN_LABELS[origin], formatBytes(bytes)]);
  const peers = plan.peers.map(({ id, model, host, problem, calls, promptBytes, usualUsd, worstUsd, subscription }) =>
    problem
      ? [id, model, "not called", "-", "-", "-"]
      : [
          id,
          model,
          host,
          formatBytes(promptBytes),
          ...[usualUsd, worstUsd].map((usd) => (subscription ? count(calls, "subscription call") : formatUsd(usd))),
        ],
  );
  const texts = withPrompts
    ? prompts.map(({ system, messages }) => [system, ...messages.map(({ text }) => text)].join("\n\n"))
    : [];
  const blocks = [
    say(`Dry run: nothing is sent. Scope: ${plan.scope}`),
    files.length === 0 ? "The diff is empty." : table(format, ["File", "Change", "Review"], files),
    context.length > 0 && table(format, ["Sent as context", "Lines"], context),
    evidence.length > 0 && table(format, ["Sent as evidence", "Origin", "Size"], evidence),
    plan.rules.length > 0 && say(`Review rules are sent from ${plan.rules.join(", ")}.`),
    ...plan.notes.map(say),
    ...unreadSentences(plan.files).map(say),
    plan.maskedSecrets > 0 && `${count(plan.maskedSecrets, "secret")} would be masked.`,
    ...plan.addedSecrets.map((secret) =>
      say(
        `${secret.commit ? `Commit ${secret.commit}` : "The change"} adds a secret (${secret.kind}) at ${formatPlace(secret)}.`,
      ),
    ),
    peers.length > 0 && table(format, ["Reviewer", "Model", "Goes to", "Size", "Usual cost", "At most"], peers),
    plan.peers.some(({ problem }) => problem === null) && say(costSentence(plan)),
    plan.pipeline && say(plan.cannotStart ? setupLabel(plan.pipeline) : pipelineSentence(plan.pipeline)),
    ...plan.checks.map((command) => say(`Would run: ${command}`)),
    plan.carriedFindings > 0 &&
      `${count(plan.carriedFindings, "open finding")} of this ${plan.pipeline?.kind ?? "branch"} would go along.`,
    plan.storedAnswer &&
      say(`Nothing has changed since review ${plan.storedAnswer}, whose verdict would be returned at no cost.`),
    ...plan.warnings.map(say),
    plan.cannotStart && say(plan.cannotStart),
    ...texts.map((text) => (format === "markdown" ? codeBlock(text) : plain(text))),
  ];
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}

function fileLabel({ sent, reason, unread, form, added, removed }: ManifestEntry): string {
  if (unread) return `${sent ? "sent, but " : ""}unread: ${reason}`;
  return sent ? `sent${form ? ` as a ${form}` : ""} (+${added} -${removed})` : `set aside: ${reason}`;
}

function unreadSentences(files: ManifestEntry[]): string[] {
  const remedies = new Map(files.filter(({ unread }) => unread).map((file) => [file.reason, remedyFor(file)]));
  return [...remedies].map(
    ([reason, remedy]) => `An unread file (${reason}) bars approval until you waive it. ${remedy}`,
  );
}

function pipelineSentence(pipeline: NonNullable<Plan["pipeline"]>): string {
  const { calls, settler } = pipeline;
  const cost = usualCostLabel(pipeline);
  return `With nothing to fix, all stages take ${count(calls, "call")}, and about ${cost}. ${settler ? `${settler} settles. ` : ""}${setupLabel(pipeline)}`;
}

function costSentence(plan: Plan): string {
  const { worstUsd, subscriptionCalls, callCeiling } = plan;
  const calls =
    subscriptionCalls > 0 &&
    `The first round takes ${count(subscriptionCalls, "subscription call")}, and the whole review ${callCeiling} at most.`;
  const credits =
    plan.peers.some(({ id }) => id.startsWith("copilot/")) &&
    "Copilot bills its calls by the token, outside the ceiling in dollars.";
  return [(worstUsd > 0 || !calls) && moneySentence(plan), calls, credits].filter(Boolean).join(" ");
}

function moneySentence({ shards, worstUsd, leastCeilingUsd, ceilingUsd }: Plan): string {
  if (worstUsd === 0) return "At the rates that you gave, it costs nothing.";
  if (ceilingUsd !== null && ceilingUsd < leastCeilingUsd)
    return `It would not begin: that takes a ceiling of ${formatUsd(leastCeilingUsd)}, and yours is ${formatUsd(ceilingUsd)}.`;
  const first = `The first round${shards > 1 ? `, in ${shards} shards,` : ""} costs ${formatUsd(Math.min(worstUsd, ceilingUsd ?? worstUsd))} at most.`;
  if (ceilingUsd === null)
    return `${first} No ceiling is set yet: pass --max-cost, or answer the first review's question.`;
  return `${first} The whole review never passes its ceiling of ${formatUsd(ceilingUsd)}.`;
}
