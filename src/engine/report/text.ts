import { findingGroups, formatPlace, STALE_NOTICE } from "../wording";
import type { FindingReport } from "./findings";
import { columns, oneLine, plain } from "./plain";
import type { Report } from "./report";
import { footer, PEER_HEADINGS, peerRow } from "./sections";

export function toText(report: Report): string {
  const aside = report.files.filter(({ sent }) => !sent).map(({ path, reason }) => [path, reason ?? ""]);
  const resumeHint = (action: string): string => {
    const command = `cross-review resume ${report.id}`;
    return { resume: ` (${command})`, raise_ceiling: ` (${command} --max-cost USD)` }[action] ?? "";
  };
  const blocks = [
    [
      `${report.headline}${report.stale ? " (stale)" : ""}`,
      `Scope: ${oneLine(report.scope)}`,
      ...indent([...(report.stale ? [STALE_NOTICE] : []), ...report.reasons].map(oneLine)),
    ],
    ...findingGroups(report.findings).map(({ title, findings }) => [
      title,
      ...indent(findings.flatMap(findingLines).slice(1)),
    ]),
    titled("Peers", report.rounds === 0 ? [] : columns([PEER_HEADINGS, ...report.peers.map(peerRow)])),
    titled("Set aside", columns(aside)),
    titled(
      "Next",
      report.nextSteps.map(({ action, text }) => oneLine(text) + resumeHint(action)),
    ),
    [footer(report)],
  ];
  return `${blocks
    .filter((block) => block.length > 0)
    .map((block) => block.join("\n"))
    .join("\n\n")}\n`;
}

function findingLines(finding: FindingReport): string[] {
  const block = (lead: string, text: string): string[] =>
    plain(text)
      .trimEnd()
      .split("\n")
      .map((line) => lead + line);
  const facts = [formatPlace(finding), `by ${finding.raisedBy.join(", ")}`, ...finding.labels, finding.problem];
  return [
    "",
    `${finding.id} [${finding.severity}] ${oneLine(finding.title)}`,
    ...indent([
      oneLine(facts.filter(Boolean).join(" · ")),
      ...(finding.detail ? block("", finding.detail) : []),
      ...(finding.quote ? block("| ", finding.quote) : []),
      ...(finding.fix === null ? [] : ["Suggested fix:", ...block("| ", finding.fix)]),
    ]),
  ];
}

function titled(title: string, lines: string[]): string[] {
  return lines.length === 0 ? [] : [title, ...indent(lines)];
}

function indent(lines: string[]): string[] {
  return lines.map((line) => (line === "" ? line : `  ${line}`));
}
