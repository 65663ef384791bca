import type { Engine, Format, Report } from "../engine";
import { usageError } from "./arguments";

export const EXIT = { approved: 0, changes_requested: 1, undecided: 2, could_not_start: 3 } as const;

export function print(text: string): void {
  process.stdout.write(text);
}

/** An approval of files that have changed since must not pass a gate. */
export function printReport(engine: Engine, report: Report, format: Format): number {
  print(engine.render(report, format));
  if (report.opinion) return 0;
  return report.stale && report.verdict === "approved" ? EXIT.undecided : EXIT[report.verdict];
}

/** The other formats hold the findings of one review. */
export function plainFormat(format: Format): "text" | "markdown" | "json" {
  if (format === "text" || format === "markdown" || format === "json") return format;
  throw usageError(`${format.toUpperCase()} holds the findings of one review. Use text, markdown or json here`);
}
