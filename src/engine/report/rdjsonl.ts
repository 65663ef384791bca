// Reviewdog's diagnostics, one a line. Its reporters post a message as it is, as Markdown.

import { forOthers } from "./hand-over";
import { codeBlock, holdsCommand, inertMarkdown, inline } from "./inert";
import type { FindingReport, Report } from "./json";
import { ruleLabel, STALE_NOTICE } from "./labels";
import { oneLine, toJsonLine } from "./plain";

/** One longer line, and reviewdog reads none of them. */
const MOST_LINE_BYTES = 65_000;
const MOST_TITLE_CHARS = 1000;
const source = { name: "Cross Review" };

/** A finding's fix as the lines that take the place of whole lines. */
export type FixedLines = (finding: string) => { line: number; endLine: number; lines: string[] } | null;

/** Whole lines, from 1, with the last one. There are no columns: some reporters would put a part in a whole line's place. */
interface Range {
  start: { line: number };
  end: { line: number };
}

interface Diagnostic {
  message: string;
  /** Reporters that post need one, even if its path is empty. */
  location: { path: string; range?: Range };
  severity: "ERROR" | "WARNING" | "INFO";
  source: { name: string };
  suggestions?: { range: Range; text: string }[];
}

export function toRdjsonl(own: Report, fixedLines: FixedLines): string {
  const report = forOthers(own);
  const open = report.findings.filter(({ state }) => state === "open");
  const diagnostics = open.map((finding) => diagnosticOf(finding, report, fixedLines));
  return [...diagnostics, ...verdictOf(report, diagnostics)].map(toJsonLine).join("");
}

/** An output without errors must not read as a clean bill when it is none. */
function verdictOf(report: Report, diagnostics: Diagnostic[]): Diagnostic[] {
  const { verdict, opinion, nothingToReview, stale, headline, reasons } = report;
  const isClear =
    verdict === "approved" ||
    nothingToReview ||
    ["clean", "findings"].includes(opinion?.status ?? "") ||
    diagnostics.some(({ severity }) => severity === "ERROR");
  if (isClear && !stale) return [];
  const message = inline([`${headline}.`, ...(stale ? [STALE_NOTICE] : []), ...reasons].join(" ").slice(0, 5000));
  return [{ message, location: { path: "" }, severity: "ERROR", source }];
}

/** Reviewdog knows a posted comment by its text, so that holds no id, vote or raiser: they change between runs. */
function diagnosticOf(finding: FindingReport, { evidence, files }: Report, fixedLines: FixedLines): Diagnostic {
  const { id, severity, title, detail, path, line, endLine, quote, side, fix, rule, verified, older } = finding;
  const isInRepository = evidence.every((item) => item.id !== finding.evidence || item.origin === "repository");
  const fixed = fixedLines(id);
  const text = fixed?.lines.join("\n") ?? "";
  // An empty text removes its lines, so one blank line cannot be suggested.
  const suggested = fixed && !holdsCommand(text) && (text !== "" || fixed.lines.length === 0) ? fixed : null;
  // GitLab counts a suggestion's lines from its comment's.
  const place = suggested ?? (line !== null && isInRepository ? { line, endLine: endLine ?? line } : null);
  const range = place && { start: { line: place.line }, end: { line: place.endLine } };
  const remark = older ? ", older than this change" : verified ? "" : ", with no quote that checks";
  const heading = inertMarkdown(`**${severity}${remark}:** ${oneLine(title).slice(0, MOST_TITLE_CHARS)}`);
  const brief: Diagnostic = {
    message: `${heading}\n\nThe rest is too long to post. See the review.`,
    // A path that did not check is a model's word.
    location: range ? { path, range } : { path: files.some((file) => file.path === path) ? path : "" },
    severity: finding.blocking ? "ERROR" : verified && !older && severity !== "low" ? "WARNING" : "INFO",
    source,
  };
  const blocks = [
    heading,
    inertMarkdown(detail),
    rule && inline(ruleLabel(rule)),
    side === "old" && `The removed code:\n\n${codeBlock(quote)}`,
    !suggested && fix !== null && (fix === "" ? "Suggested fix: remove it." : `Suggested fix:\n\n${codeBlock(fix)}`),
  ];
  const whole = {
    ...brief,
    message: blocks.filter(Boolean).join("\n\n"),
    ...(suggested && range && { suggestions: [{ range, text }] }),
  };
  return Buffer.byteLength(toJsonLine(whole)) > MOST_LINE_BYTES ? brief : whole;
}
