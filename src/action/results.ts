// A review as a job's summary, annotations, SARIF file and outputs.
import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Log } from "sarif";
import { type Report, renderReport } from "../engine";
import type { Job } from "./job";
import { waysOut } from "./summary";

/** GitHub drops a step's summary past 1 MiB. */
const LARGEST_SUMMARY_BYTES = 1_000_000;

export type Outcome = Report["verdict"] | "nothing_to_review";

export function outcomeOf({ nothingToReview, verdict }: Report): Outcome {
  return nothingToReview ? "nothing_to_review" : verdict;
}

/** Code scanning refuses the whole file over one result without a location. */
function sarifForGitHub(report: Report): string {
  const log: Log = JSON.parse(renderReport(report, "sarif"));
  for (const run of log.runs) run.results = run.results?.filter(({ locations }) => locations);
  return JSON.stringify(log);
}

/** GitHub keeps a step's first ten of each level, so these come last, and the gravest first. */
export function annotateFindings(job: Job, { findings }: Report): void {
  const open = findings.filter(({ state }) => state === "open");
  for (const { id, severity, title, detail, blocking, verified, path, line, endLine, raisedBy } of open) {
    const place = line !== null && { file: path, line, endLine: endLine ?? line };
    job.annotate(
      !verified ? "notice" : blocking ? "error" : "warning",
      `${detail || title}\n\nRaised by ${raisedBy.join(", ")}.`,
      { title: `${id} (${severity}): ${title}`, ...place },
    );
  }
}

export function publish(job: Job, report: Report): void {
  // The engine's next steps are those of a terminal.
  const shown = { ...report, nextSteps: [] };
  const steps = waysOut(report);
  const whole = renderReport(shown, "markdown");
  const summary = Buffer.byteLength(whole) < LARGEST_SUMMARY_BYTES ? whole : renderReport(shown, "summary");
  const sarif = join(job.env.RUNNER_TEMP ?? "", "cross-review.sarif");
  writeFileSync(sarif, sarifForGitHub(report));
  appendFileSync(job.env.GITHUB_STEP_SUMMARY ?? "", `${summary}\n${steps && `## Next\n\n${steps}\n`}`);
  job.setOutputs({ outcome: outcomeOf(report), sarif });
}
