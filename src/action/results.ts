// A review as a job's summary, annotations, SARIF file and outputs.
import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Log } from "sarif";
import { plain, type Report, renderReport } from "../engine";

/** GitHub drops a step's summary past 1 MiB. */
const LARGEST_SUMMARY_BYTES = 1_000_000;

export type Outcome = Report["verdict"] | "nothing_to_review";

export function outcomeOf({ nothingToReview, verdict }: Report): Outcome {
  return nothingToReview ? "nothing_to_review" : verdict;
}

const percent = (character: string): string =>
  `%${character.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`;

/** One line, in which no text can start another command. */
export function annotate(
  level: "error" | "warning" | "notice",
  message: string,
  properties: Record<string, string | number> = {},
): void {
  const data = (text: string): string => plain(text).replaceAll("##[", "## [").replace(/[%\n]/g, percent);
  const named = Object.entries(properties).map(
    ([name, value]) => `${name}=${data(String(value)).replace(/[:,]/g, percent)}`,
  );
  process.stdout.write(`::${level}${named.length > 0 ? ` ${named.join(",")}` : ""}::${data(message)}\n`);
}

/** Code scanning refuses the whole file over one result without a location. */
function sarifForGitHub(report: Report): string {
  const log: Log = JSON.parse(renderReport(report, "sarif"));
  for (const run of log.runs) run.results = run.results?.filter(({ locations }) => locations);
  return JSON.stringify(log);
}

export function publish(report: Report, env: NodeJS.ProcessEnv): void {
  const open = report.findings.filter(({ state }) => state === "open");
  for (const { id, severity, title, detail, blocking, verified, path, line, endLine, raisedBy } of open) {
    const place = line !== null && { file: path, line, endLine: endLine ?? line };
    annotate(
      !verified ? "notice" : blocking ? "error" : "warning",
      `${detail || title}\n\nRaised by ${raisedBy.join(", ")}.`,
      { title: `${id} (${severity}): ${title}`, ...place },
    );
  }
  const whole = renderReport(report, "markdown");
  const commands = [
    ...(open.length > 0 ? ["`/cross-review dismiss F1 REASON`"] : []),
    ...(report.verdict !== "approved" && report.files.some(({ unread }) => unread)
      ? ["`/cross-review waive PATH`"]
      : []),
  ];
  const how = commands.length === 0 ? "" : `\nA maintainer can comment ${commands.join(" or ")}.\n`;
  const summary = Buffer.byteLength(whole) < LARGEST_SUMMARY_BYTES ? whole : renderReport(report, "summary");
  const sarif = join(env.RUNNER_TEMP ?? "", "cross-review.sarif");
  writeFileSync(sarif, sarifForGitHub(report));
  appendFileSync(env.GITHUB_STEP_SUMMARY ?? "", summary + how);
  setOutputs(env, { outcome: outcomeOf(report), sarif });
}

export function setOutputs(env: NodeJS.ProcessEnv, outputs: Record<string, string | number>): void {
  appendFileSync(
    env.GITHUB_OUTPUT ?? "",
    Object.entries(outputs)
      .map(([name, value]) => `${name}=${value}\n`)
      .join(""),
  );
}
