import { count, formatDuration, formatUsd, listed } from "../../base/format";
import { toJson } from "../../report/plain";
import { type ProseFormat, sentence, table } from "../../report/tables";
import type { EvaluationResult } from "./evaluation";
import type { BuiltCases } from "./history/build";
import type { Mean, Share } from "./score";

const HEADINGS = [
  "Reviewer",
  "Recall",
  "Precision",
  "False approvals",
  "False alarms",
  "Undecided",
  "Cost a case",
  "Time a case",
];

function formatShare({ count, of, interval }: Share): string {
  const percent = (value: number): number => Math.round(100 * value);
  return interval === null ? "-" : `${count}/${of} (${percent(interval[0])}-${percent(interval[1])}%)`;
}

function formatMean({ mean, interval }: Mean, format: (value: number) => string): string {
  return interval && interval[1] > 0 ? `${format(mean)} ± ${format(interval[1] - mean)}` : format(mean);
}

/** "4 cases are in ../cases: 1 commit that a later fix names, 1 reversed fix and 2 clean." */
export function builtSentence({ fixes, commits, cases }: BuiltCases, folder: string): string {
  const reversed = fixes - commits;
  const kinds = [
    commits > 0 && `${count(commits, "commit")} that a later fix names`,
    reversed > 0 && `${reversed} reversed ${reversed === 1 ? "fix" : "fixes"}`,
    cases > fixes && `${cases - fixes} clean`,
  ];
  return `${count(cases, "case")} ${cases === 1 ? "is" : "are"} in ${folder}: ${listed(kinds.flatMap((kind) => kind || []))}.`;
}

export function renderEvaluation(result: EvaluationResult, format: ProseFormat | "json"): string {
  if (format === "json") return toJson(result);
  const { scores, cases, models, left, stopped, costUsd } = result;
  const rows = scores.map((score) => [
    models[score.name] ? `${score.name} (${models[score.name]})` : score.name,
    ...[score.recall, score.precision, score.falseApprovals, score.falseAlarms, score.undecided].map(formatShare),
    [
      (score.costUsd.mean > 0 || score.subscriptionCalls === 0) && formatMean(score.costUsd, formatUsd),
      score.subscriptionCalls > 0 && `${(score.subscriptionCalls / cases.length).toFixed(1)} subscription calls`,
    ]
      .filter(Boolean)
      .join(" + "),
    formatMean(score.ms, formatDuration),
  ]);
  const faulty = cases.filter(({ defects }) => defects > 0).length;
  const blocks = [
    sentence(
      format,
      `${count(cases.length, "case")}: ${faulty} with a defect, ${cases.length - faulty} clean. Their reviews cost ${formatUsd(costUsd)}.`,
    ),
    rows.length > 0 && table(format, HEADINGS, rows),
    "Intervals are 95%. A finding counts if it blocks, and is right if its quote lies within 3 lines of a known defect, whatever it says.",
    stopped !== null && sentence(format, `${count(left, "case")} not scored. ${stopped}`),
  ];
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}
