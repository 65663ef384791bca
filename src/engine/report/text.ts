import type { NextStep } from "../model/review";
import { letteredOptions, openQuestionsOf, QUESTIONS_TITLE, questionIds, setupLabel } from "../protocols/spec/labels";
import type { FindingReport, Report } from "./json";
import { editsOf, findingGroups, STALE_NOTICE } from "./labels";
import { columns, oneLine, plain } from "./plain";
import {
  exchangeLines,
  findingFacts,
  footer,
  lookUpLine,
  PEER_HEADINGS,
  peerRow,
  recordTables,
  unreadLabel,
} from "./sections";

export function toText(report: Report): string {
  // An opinion shows its whole manifest, since it has no gate to vouch for what was read.
  const files = report.files
    .filter(({ sent, unread }) => !sent || unread || report.opinion)
    .map((file) => [file.path, unreadLabel(file) ?? file.reason ?? "sent"]);
  const hints: Partial<Record<NextStep["action"], string>> = {
    resume: "resume ID",
    waive: "waive ID PATH",
    raise_ceiling: "resume ID --max-cost USD",
    more_rounds: "resume ID --max-rounds N",
    fix: "dismiss ID FINDING --reason TEXT",
    dismiss: "dismiss ID FINDING --reason TEXT",
    answer: report.pipeline ? "answer ID FINDING TEXT" : "answer ID ASK TEXT, or waive ID ASK",
    excuse: "excuse ID REVIEWER",
    settle: "accept ID FINDING --quote TEXT --with TEXT, or dismiss ID FINDING --reason TEXT",
    accept_edits: "resume ID --write",
    take_changes: "resume ID --take-changes",
  };
  const hint = ({ action }: NextStep): string =>
    hints[action] ? ` (cross-review ${hints[action].replaceAll(/\bID\b/g, report.id)})` : "";
  const diff = editsOf(report)?.diff;
  const blocks = [
    [
      `${report.headline}${report.stale ? " (stale)" : ""}`,
      `Scope: ${oneLine(report.scope)}`,
      ...(report.overview ? [`What it does: ${oneLine(report.overview)}`] : []),
      ...(report.pipeline ? [setupLabel(report.pipeline)] : []),
      ...indent([...(report.stale ? [STALE_NOTICE] : []), ...report.reasons].map(oneLine)),
    ],
    titled(
      QUESTIONS_TITLE,
      openQuestionsOf(report).flatMap((asked) => [
        `${questionIds(asked)}${asked.blocking ? " [blocks]" : ""}: ${oneLine(asked.question)}`,
        ...indent(letteredOptions(asked.options).map(oneLine)),
      ]),
    ),
    ...findingGroups(report.findings).map(({ title, findings }) => [
      title,
      ...indent(findings.flatMap(findingLines).slice(1)),
    ]),
    ...(report.opinion?.rawReplies ?? []).map((raw) => titled("Raw reply", block("| ", raw))),
    titled("Edits that your file does not have", diff ? block("", diff) : []),
    titled("Reviewers", report.rounds === 0 ? [] : columns([PEER_HEADINGS, ...report.peers.map(peerRow)])),
    ...recordTables(report).map(({ title, rows }) => titled(title, columns(rows))),
    [lookUpLine(report) ?? []].flat().map(oneLine),
    titled(report.opinion ? "Files" : "Set aside", columns(files)),
    titled(
      "Next",
      report.nextSteps.map((step) => oneLine(step.text) + hint(step)),
    ),
    [footer(report)],
  ];
  return `${blocks
    .filter((block) => block.length > 0)
    .map((block) => block.join("\n"))
    .join("\n\n")}\n`;
}

function findingLines(finding: FindingReport): string[] {
  return [
    "",
    `${finding.id} [${finding.severity}] ${oneLine(finding.title)}`,
    ...indent([
      oneLine(findingFacts(finding)),
      ...(finding.detail ? block("", finding.detail) : []),
      ...(finding.quote ? block("| ", finding.quote) : []),
      ...(finding.fix === null || (finding.lineage?.length ?? 0) > finding.reports.length
        ? []
        : finding.fix === ""
          ? ["Suggested fix: remove it."]
          : ["Suggested fix:", ...block("| ", finding.fix)]),
      ...exchangeLines(finding).map((line) => `- ${oneLine(line)}`),
    ]),
  ];
}

function block(lead: string, text: string): string[] {
  return plain(text)
    .trimEnd()
    .split("\n")
    .map((line) => lead + line);
}

function titled(title: string, lines: string[]): string[] {
  return lines.length === 0 ? [] : [title, ...indent(lines)];
}

function indent(lines: string[]): string[] {
  return lines.map((line) => (line === "" ? line : `  ${line}`));
}
