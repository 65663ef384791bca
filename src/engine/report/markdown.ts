import { letteredOptions, openQuestionsOf, QUESTIONS_TITLE, questionIds, setupLabel } from "../protocols/spec/labels";
import { codeBlock, inertMarkdown, inline } from "./inert";
import type { FindingReport, Report } from "./json";
import { editsOf, findingGroups, STALE_NOTICE } from "./labels";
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

export function markdownTable(headings: readonly string[], rows: readonly (readonly string[])[]): string {
  return [headings, headings.map(() => "---"), ...rows.map((row) => row.map(inline))]
    .map((row) => `| ${row.join(" | ")} |`)
    .join("\n");
}

export function toMarkdown(report: Report): string {
  const files = report.files.map((file) => [
    file.path,
    file.change,
    unreadLabel(file) ?? (file.reason === null ? "sent" : `set aside: ${file.reason}`),
  ]);
  const diff = editsOf(report)?.diff;
  const blocks = [
    `# ${report.headline}${report.stale ? " (stale)" : ""}`,
    `Scope: ${inline(report.scope)}`,
    report.overview && `What it does: ${inline(report.overview)}`,
    report.pipeline && setupLabel(report.pipeline),
    report.stale && `**${STALE_NOTICE}**`,
    list(report.reasons),
    openQuestionsOf(report).length > 0 && `## ${QUESTIONS_TITLE}`,
    ...openQuestionsOf(report).flatMap((asked) => [
      `**${questionIds(asked)}${asked.blocking ? " (blocks)" : ""}:** ${inline(asked.question)}`,
      list(letteredOptions(asked.options)),
    ]),
    ...findingGroups(report.findings).flatMap(({ title, findings }) => [
      `## ${title}`,
      ...findings.flatMap(findingBlocks),
    ]),
    ...(report.opinion?.rawReplies ?? []).map((raw) => `## Raw reply\n\n${codeBlock(raw)}`),
    diff && `## Edits that your file does not have\n\n${codeBlock(diff)}`,
    report.rounds > 0 && `## Reviewers\n\n${markdownTable(PEER_HEADINGS, report.peers.map(peerRow))}`,
    ...recordTables(report).map(({ title, headings, rows }) => `## ${title}\n\n${markdownTable(headings, rows)}`),
    inline(lookUpLine(report) ?? ""),
    files.length > 0 && `## Files\n\n${markdownTable(["File", "Change", "Review"], files)}`,
    report.nextSteps.length > 0 && `## Next\n\n${list(report.nextSteps.map(({ text }) => text))}`,
    inline(footer(report)),
  ];
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}

function findingBlocks(finding: FindingReport): (string | false)[] {
  return [
    `### ${finding.id} (${finding.severity}): ${inline(finding.title)}`,
    inline(findingFacts(finding)),
    inertMarkdown(finding.detail),
    finding.quote !== "" && codeBlock(finding.quote),
    finding.fix !== null &&
      (finding.fix === "" ? "Suggested fix: remove it." : `Suggested fix:\n\n${codeBlock(finding.fix)}`),
    list(exchangeLines(finding)),
  ];
}

function list(items: string[]): string {
  return items.map((item) => `- ${inline(item)}`).join("\n");
}
