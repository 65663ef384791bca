import type { Finding, Review } from "../../model/review";

/** Each finding's last mark, by its origin: it may have been marked in any of the reviews that carried it. */
export function latestMarks(oldestFirst: readonly Review[]): Map<string, NonNullable<Finding["mark"]>> {
  const marked = oldestFirst.flatMap(({ findings }) =>
    findings.flatMap(({ origin, mark }) => (mark ? [[origin, mark] as const] : [])),
  );
  return new Map(marked.sort(([, a], [, b]) => a.at - b.at));
}

/** "Won't fix" is a real defect too. */
export function isConfirmed(mark: Finding["mark"] | undefined): boolean {
  return mark?.kind === "real" || mark?.kind === "wont_fix";
}
