// Where in GitHub's diff a finding can stand. GitHub refuses a whole review over one comment that is outside it.
import { type FindingReport, holdsCommand, type Suggestion } from "../engine";
import type { LineComment } from "./github";

const LONGEST_SUGGESTION = 10_000;

/** The lines of each side, by their numbers. */
type Hunk = Record<"old" | "new", Map<number, string>>;

export interface Placement {
  place: Omit<LineComment, "body">;
  /** What takes the place of exactly those lines, if the fix can be committed there. */
  lines: string[] | null;
}

function hunksOf(patch: string): Hunk[] {
  const hunks: Hunk[] = [];
  const next = { old: 0, new: 0 };
  for (const row of patch.split(/\r?\n|\r$/)) {
    const [, oldStart, newStart] = /^@@ -(\d+)\S* \+(\d+)/.exec(row) ?? [];
    if (oldStart !== undefined) {
      hunks.push({ old: new Map(), new: new Map() });
      Object.assign(next, { old: Number(oldStart), new: Number(newStart) });
    }
    if (/^[ -]/.test(row)) hunks.at(-1)?.old.set(next.old++, row.slice(1));
    if (/^[ +]/.test(row)) hunks.at(-1)?.new.set(next.new++, row.slice(1));
  }
  return hunks;
}

/** The reviewers' text of a file is decoded and masked, so its lines are held to those that GitHub would replace. */
function canBeCommitted({ line, replaced, lines }: Suggestion, hunks: Hunk[]): boolean {
  const text = lines.join("\n");
  // GitHub reads an empty block as a removal.
  const isClear = text !== "" || lines.length === 0;
  const isThere = hunks.some((hunk) => replaced.every((old, index) => hunk.new.get(line + index) === old));
  return isThere && isClear && text.length <= LONGEST_SUGGESTION && !holdsCommand(text);
}

/** Null if the diff shows none of its lines. */
export function placementOf(finding: FindingReport, patch: string, suggestion: Suggestion | null): Placement | null {
  const { path, side, line, endLine, oldLine } = finding;
  const hunks = hunksOf(patch);
  const onLines = (first: number, last: number): Placement["place"] => ({
    ...{ path, side: "RIGHT", line: last },
    ...(first < last && { start_side: "RIGHT", start_line: first }),
  });
  if (suggestion && canBeCommitted(suggestion, hunks))
    return { place: onLines(suggestion.line, suggestion.endLine), lines: suggestion.lines };
  if (side === "old" && oldLine !== null && hunks.some(({ old }) => old.has(oldLine)))
    return { place: { path, side: "LEFT", line: oldLine }, lines: null };
  if (side !== "new" || line === null) return null;
  // A comment's lines must lie in one hunk.
  const shown = hunks
    .map((hunk) => [...hunk.new.keys()].filter((number) => line <= number && number <= (endLine ?? line)))
    .find((numbers) => numbers.length > 0);
  return shown ? { place: onLines(shown[0] ?? line, shown.at(-1) ?? line), lines: null } : null;
}
