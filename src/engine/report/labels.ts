// Words and number formats that every view shares. The webview bundles this file, so it imports only types.

import { count, formatDuration, formatUsd } from "../base/format";
import type { CitationReport, VoteReport } from "../model/json";
import type { Ask, Mark, PeerStatus, Verdict } from "../model/review";
import type { OpinionStatus } from "../protocols/opinion/gate";
import type { FindingReport, Raise, Report, ReviewSummary } from "./json";

const VERDICT_LABELS: Record<Verdict, string> = {
  approved: "Approved",
  changes_requested: "Changes requested",
  undecided: "Undecided",
};

export const STATUS_LABELS: Record<PeerStatus, string> = {
  READY: "Ready",
  NOT_READY: "Not ready",
  NEEDS_EVIDENCE: "Needs evidence",
  ABSENT: "Absent",
  FAILED: "Failed",
  PENDING: "Reviewing",
};

/** A text's lead does not vote, so it is never called ready. */
export function statusLabel({ leads, problem }: Report["peers"][number], status: PeerStatus): string {
  const own: Partial<typeof STATUS_LABELS> = {
    READY: "Wrote",
    PENDING: "Writing",
    ...(!problem && { ABSENT: "Leads" }),
  };
  return (leads && own[status]) || STATUS_LABELS[status];
}

export const STALE_NOTICE =
  "The files, or something else that this verdict rests on, have changed since. Review again.";

/** A subscription's calls are counted, and never passed off as free. */
export function formatCost(
  cost: { costUsd: number | null; costEstimated: boolean; subscriptionCalls: number },
  ceilingUsd: number | null = null,
): string {
  const { costUsd, costEstimated, subscriptionCalls } = cost;
  const money =
    costUsd !== null &&
    (costUsd > 0 || subscriptionCalls === 0) &&
    `${costEstimated ? "up to " : ""}${formatUsd(costUsd)}${ceilingUsd === null ? "" : ` of ${formatUsd(ceilingUsd)}`}`;
  return [money, (subscriptionCalls > 0 || costUsd === null) && count(subscriptionCalls, "subscription call")]
    .filter(Boolean)
    .join(" + ");
}

/** Findings as every view groups them. Older and unverified ones are shown apart. */
export function findingGroups<T extends { state: string; verified: boolean; older: boolean }>(
  all: readonly T[],
): { title: string; findings: T[] }[] {
  const standing = all.filter(({ state, verified }) => state === "open" && verified);
  return [
    { title: "Findings", findings: standing.filter(({ older }) => !older) },
    { title: "Older defects", findings: standing.filter(({ older }) => older) },
    { title: "Unverified findings", findings: all.filter(({ state, verified }) => state === "open" && !verified) },
    { title: "Closed findings", findings: all.filter(({ state }) => state !== "open") },
  ].filter(({ findings }) => findings.length > 0);
}

const OPINION_LABELS: Record<OpinionStatus, string> = {
  findings: "Second opinion",
  clean: "Second opinion, clean",
  absent: "No opinion, the reviewer is absent",
  format_noncompliant: "No opinion, the reply is not in form",
  nothing_reviewed: "No opinion, nothing to review",
};

export function outcomeLabel(verdict: Verdict, opinion: OpinionStatus | null): string {
  return opinion === null ? VERDICT_LABELS[verdict] : OPINION_LABELS[opinion];
}

export function summaryLabel({ state, verdict, opinion, stale }: ReviewSummary): string {
  const label =
    state === "finished" ? outcomeLabel(verdict, opinion) : { running: "Running", interrupted: "Interrupted" }[state];
  return stale ? `${label} (stale)` : label;
}

/** Such as "claude withdrew it in round 3". */
export function voteLabel(
  { id, reports }: Pick<FindingReport, "id" | "reports">,
  { peer, vote, round, verified, of, severity }: VoteReport,
): string {
  const own = reports.find(({ by }) => by === peer);
  const isTakenBack = own?.state !== "open" && (verified || !own?.verified);
  const words = {
    uphold: "upheld it",
    reject: own === undefined ? "rejected it" : isTakenBack ? "withdrew it" : "asked to withdraw it",
    fixed: own?.state === "open" ? "called it fixed" : "found it fixed",
    unsure: "was unsure",
    duplicate: of === id ? "joined its own report to it" : `took it for ${of}`,
  };
  return `${peer} ${words[vote]}${severity ? ` and rated it ${severity}` : ""} in round ${round}`;
}

export function askState({ state, answers }: Pick<Ask, "state" | "answers">): string {
  const answer = answers.at(-1);
  if (answer === undefined) return state;
  return `${state}; ${"declined" in answer ? `declined: ${answer.declined}` : `answered by ${answer.evidence}`}`;
}

export function formatBusyTime({ ms, busySince }: { ms: number; busySince: number | null }): string {
  return formatDuration(ms + Math.max(0, busySince === null ? 0 : Date.now() - busySince));
}

export const MARK_LABELS: Record<Mark, string> = { real: "Real", noise: "Noise", wont_fix: "Won't fix" };

/** What all stages of a spec's review should cost, if nothing is found. */
export function usualCostLabel({
  usualUsd,
  subscriptionCalls,
}: {
  usualUsd: number;
  subscriptionCalls: number;
}): string {
  return formatCost({ costUsd: usualUsd, costEstimated: false, subscriptionCalls });
}

/** A finding's votes, and the replies of the user or their agent, in the order in which they came. */
export function exchangeOf(finding: FindingReport): { who: string; words: string; citation: CitationReport | null }[] {
  const entries = [
    ...finding.votes.map((vote) => ({
      at: vote.round,
      who: voteLabel(finding, vote),
      words: vote.reason,
      citation: vote,
    })),
    ...finding.replies.map(({ by, from, text, round }) => ({
      at: round + 0.5,
      who: `${from ?? { user: "You", agent: "Your agent", lead: "The lead" }[by]} replied`,
      words: text,
      citation: null,
    })),
  ];
  return entries.sort((a, b) => a.at - b.at);
}

/** Whether a finding has a fix for lines that the file has. */
export function ruleLabel({ path, quote }: NonNullable<FindingReport["rule"]>): string {
  return path === null ? `Cites a rule that was not found for this file: ${quote}` : `Rule in ${path}: ${quote}`;
}

export function canBecomeRule({ dismissal, mark }: FindingReport): boolean {
  return dismissal !== null || mark === "real";
}

export function hasFix({ fix, side, state }: FindingReport): boolean {
  return fix !== null && side === "new" && state === "open";
}

export function raiseLabel({ ceiling, unit, to }: Raise): string {
  const whose = ceiling === "day" ? "the daily ceiling" : unit === "money" ? "this review's ceiling" : "the ceiling";
  return `Raise ${whose} to ${unit === "money" ? formatUsd(to) : count(to, "call")} and resume`;
}

export function formatSaving(usd: number): string {
  return usd < 0 ? `-${formatUsd(-usd)}` : formatUsd(usd);
}

/** Overrides, replies and evidence go to a review that has ended, is the newest of its branch, and is no opinion. */
export function isChangeable({ state, continuedBy, opinion, drafting }: Report): boolean {
  return !drafting?.closed && state !== "running" && continuedBy === null && opinion === null;
}

/** What a review would change in the user's document. */
export function editsOf({
  pipeline,
  drafting,
}: Pick<Report, "pipeline" | "drafting">): { path: string; diff: string; verified: boolean } | null {
  return pipeline ?? drafting;
}

/** The lesser defects of an approved change that a second reviewer has confirmed, and that nobody has waved through. */
export function leftToFix(report: Pick<Report, "verdict" | "findings" | "pipeline" | "drafting">): FindingReport[] {
  if (report.verdict !== "approved" || editsOf(report) !== null) return [];
  return report.findings.filter(
    ({ state, support, older, mark }) =>
      state === "open" && support === "confirmed" && !older && (mark ?? "real") === "real",
  );
}
