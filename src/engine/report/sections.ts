// What the text and Markdown reports both say, before either escapes it.

import { count, formatDuration, formatPlace, formatTokens, listed } from "../base/format";
import { isLookUp } from "../evidence/look-up-tools";
import { saysTheSame } from "../findings/meaning";
import { ORIGIN_LABELS } from "../model/origins";
import { lineageLabel, STAGE_TITLES, stageNote } from "../protocols/spec/labels";
import type { AskReport, FindingReport, PeerReport, Report } from "./json";
import { askState, exchangeOf, formatCost, ruleLabel, statusLabel } from "./labels";

export const PEER_HEADINGS = ["Reviewer", "Model", "Status", "Time", "Tokens", "Cost"];

export function peerRow(peer: PeerReport): string[] {
  const sum = (value: (round: PeerReport["rounds"][number]) => number): number =>
    peer.rounds.reduce((total, round) => total + value(round), 0);
  const [input, output] = [sum(({ tokens }) => tokens.input), sum(({ tokens }) => tokens.output)];
  const time = sum(({ ms }) => ms);
  return [
    peer.id,
    peer.modelUnconfirmed ? `${peer.model} (unconfirmed)` : peer.model,
    (peer.rounds.length === 0 && peer.status === "ABSENT" ? "Not called" : statusLabel(peer, peer.status)) +
      (peer.excused ? " (excused)" : ""),
    time > 0 ? formatDuration(time) : "-",
    input > 0 ? `${formatTokens(input)} in, ${formatTokens(output)} out` : "-",
    formatCost(peer),
  ];
}

export function footer(report: Report): string {
  return [
    `Review ${report.id}`,
    !report.pipeline && count(report.rounds, "round"),
    report.shards > 1 && count(report.shards, "shard"),
    `cost ${formatCost(report, report.ceilingUsd)}`,
    report.opinion?.selfReview && "reviewed by the author's own vendor",
    report.continuedBy && `continued by ${report.continuedBy}`,
    report.imported && "imported",
    report.author && `author ${report.author}`,
    report.maskedSecrets > 0 && `${count(report.maskedSecrets, "secret")} masked`,
  ]
    .filter(Boolean)
    .join(" · ");
}

export function findingFacts(finding: FindingReport): string {
  return [
    formatPlace(finding),
    `by ${finding.raisedBy.join(", ")}`,
    ...finding.labels,
    finding.state === "open" && finding.problem,
  ]
    .filter(Boolean)
    .join(" · ");
}

/** The votes, any dismissal, and other raisers' titles that say something else. Whoever fixes it gets all their words. */
export function exchangeLines(finding: FindingReport, withDetails = false): string[] {
  const others = finding.reports.filter(({ title, detail }) =>
    withDetails ? title !== finding.title || detail !== finding.detail : !saysTheSame(title, finding.title),
  );
  if (finding.lineage)
    return finding.lineage.map((entry) => [lineageLabel(entry), entry.reason].filter(Boolean).join(": "));
  return [
    ...(finding.rule ? [ruleLabel(finding.rule)] : []),
    ...others.map(
      ({ by, title, detail }) => `${by} put it: ${[title, withDetails && detail].filter(Boolean).join(". ")}`,
    ),
    ...exchangeOf(finding).map(({ who, words, citation }) =>
      citation
        ? `${who}: ${words} (${citation.verified ? formatPlace(citation) : "no quote that checks"})`
        : `${who}: ${words}`,
    ),
    ...(finding.whyItStands === null ? [] : [finding.whyItStands]),
    ...(finding.dismissal === null
      ? []
      : [`${finding.state === "withdrawn" ? "Withdrawn" : "Dismissed"}: ${finding.dismissal}`]),
  ];
}

/** Stages, asks, checks and evidence, as titled tables. Empty ones are left out. */
export function recordTables({
  pipeline,
  drafting,
  asks,
  checks,
  evidence,
}: Report): { title: string; headings: string[]; rows: string[][] }[] {
  return [
    {
      title: "Stages",
      headings: ["Stage", "State", "By", "Result"],
      rows: (pipeline?.stages ?? []).map((stage) => [
        `${stage.stage} ${STAGE_TITLES[stage.stage]}`,
        stage.state,
        [...new Set(stage.tasks.map(({ peer }) => peer))].join(", ") || "-",
        stageNote(stage),
      ]),
    },
    {
      title: "Revisions",
      headings: ["Round", "By", "Result"],
      rows: (drafting?.revisions ?? []).map(({ round, by, note, changed }) => [
        String(round),
        by,
        `${changed ? "revised" : "unchanged"}${note && `: ${note}`}`,
      ]),
    },
    {
      title: "Asks",
      headings: ["Id", "Reviewer", "For", "State"],
      rows: asks
        .filter((ask) => !isAnsweredLookUp(ask))
        .map((ask) => [ask.id, ask.peer, `${ask.kind}: ${ask.target}`, askState(ask)]),
    },
    {
      title: "Checks",
      headings: ["Command", "Result"],
      rows: checks.map(({ command, state, detail }) => [command, [state, detail].filter(Boolean).join(": ")]),
    },
    {
      title: "Evidence",
      headings: ["Id", "What", "Origin", "SHA-256"],
      rows: evidence
        .filter(
          ({ id }) =>
            !asks.some(
              (ask) =>
                isAnsweredLookUp(ask) && ask.answers.some((answer) => "evidence" in answer && answer.evidence === id),
            ),
        )
        .map(({ id, name, origin, sha256 }) => [id, name, ORIGIN_LABELS[origin], sha256.slice(0, 12)]),
    },
  ].filter(({ rows }) => rows.length > 0);
}

/** One that was declined may wait for the user, and so stays among the asks. */
function isAnsweredLookUp({ kind, answers }: AskReport): boolean {
  return isLookUp(kind) && answers.length === 1 && answers.some((answer) => "evidence" in answer);
}

export function lookUpLine({ asks }: Report): string | null {
  const targets = asks
    .filter(isAnsweredLookUp)
    .map(({ kind, target }) => (kind === "file" ? target.trim() : `"${target.trim()}"`));
  return targets.length === 0 ? null : `Looked up: ${listed([...new Set(targets)])}.`;
}

export function unreadLabel({ unread, waived, reason }: Report["files"][number]): string | null {
  return unread ? `${waived ? "waived" : "unread"}: ${reason}` : null;
}
