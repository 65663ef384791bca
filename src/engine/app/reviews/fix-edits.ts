// A fix as the lines that it replaces: to show it, to join it with others, to know it again and to take it back. Pure.
import { applyPatch, structuredPatch } from "diff";
import { splitLines } from "../../base/bytes";
import { withFix } from "../../findings/fix";
import { follower, type Place, type Seen } from "../../findings/place";
import type { FindingReport } from "../../report/json";
import { withLineFeeds } from "../../subject/document/edits";
import { diffRows } from "../../subject/line-diff";
import type { Revision } from "./accept";

/** `start` counts from 0, and each line has its own ending. */
export interface LineEdit {
  start: number;
  removed: string[];
  added: string[];
}

const withEndings = (text: string): string[] => text.split(/(?<=\n|\r(?!\n))/);
const packed = (lines: string[]): string => lines.flatMap((line) => line.trim() || []).join("\n");

/** It takes in all of the quote's lines, changed or not: a fix was written for them as they stand. */
export function editBetween(before: string, after: string, quoted: Omit<Place, "gone">): LineEdit {
  const [from, to] = [withEndings(before), withEndings(after)];
  let [head, tail] = [0, 0];
  while (head < quoted.line - 1 && from[head] === to[head]) head++;
  while (tail < Math.min(from.length - quoted.endLine, to.length - head) && from.at(-1 - tail) === to.at(-1 - tail))
    tail++;
  return { start: head, removed: from.slice(head, from.length - tail), added: to.slice(head, to.length - tail) };
}

/** What a fix makes of the file as it was seen. */
export function editAsReviewed({ path, quote, fix, line, endLine }: FindingReport, text: string): LineEdit | null {
  const fixed = fix !== null && withFix(text, text, { path, quote, fix });
  return fixed && "text" in fixed
    ? editBetween(text, fixed.text, { line: line ?? 1, endLine: endLine ?? line ?? 1 })
    : null;
}

export function overlap(a: LineEdit, b: LineEdit): boolean {
  return a.start < b.start + b.removed.length && b.start < a.start + a.removed.length;
}

/** No two of them may overlap. */
export function withEdits(text: string, edits: LineEdit[]): string {
  const lines = withEndings(text);
  for (const { start, removed, added } of edits.toSorted((a, b) => b.start - a.start))
    lines.splice(start, removed.length, added.join(""));
  return lines.join("");
}

/** The rows of a diff, without the indentation that all of them have. */
export function rowsOfEdit({ removed, added }: Omit<LineEdit, "start">): string[] {
  const depth = [...removed, ...added].reduce(
    (least, line) => (line.trim() === "" ? least : Math.min(least, line.search(/\S/))),
    Number.POSITIVE_INFINITY,
  );
  const flush = (lines: string[]): string[] => lines.map((line) => line.slice(depth).trimEnd());
  return diffRows(flush(removed), flush(added));
}

/** Where `text` has what an edit makes of the file as it was seen, if it has. */
export function placeOfEdit(seen: Seen, edit: LineEdit, text: string): Place | null {
  const [now, added] = [splitLines(text), packed(edit.added)];
  const follow = follower({ ...seen, text: withEdits(seen.text, [edit]) }, text);
  const place = follow(edit.start + 1, added || null);
  if (added !== "") return !place.gone && packed(now.slice(place.line - 1, place.endLine)) === added ? place : null;

  // Of deleted lines, nothing is left but that their neighbours meet.
  const then = splitLines(seen.text);
  const above = packed(then.slice(0, edit.start)).split("\n").at(-1);
  const [below] = packed(then.slice(edit.start + edit.removed.length)).split("\n");
  return `\n\n${packed(now)}\n\n`.includes(`\n${above}\n${below}\n`) ? place : null;
}

/** `text` without a revision, and with whatever was written since. Null if that touched the revised lines or those beside them. */
export function reverted({ before, after }: Revision, text: string): string | null {
  if (withLineFeeds(text) === withLineFeeds(before)) return text;
  const patch = structuredPatch("", "", withLineFeeds(after), withLineFeeds(before), "", "", { context: 2 });
  const result = applyPatch(withLineFeeds(text), patch);
  return result === false ? null : result;
}
