import { splitLines } from "../../base/bytes";
import { diffMarkers, diffRows } from "../line-diff";
import { renderFile, shownRows } from "../render";

const CONTEXT_LINES = 3;

/** A unified diff, or "" if no line differs. */
export function diffOf(path: string, before: string, after: string): string {
  const hunks = [{ oldStart: 1, newStart: 1, lines: diffRows(splitLines(before), splitLines(after)) }];
  const file = { path, oldPath: null, change: "modified" as const, header: [], hunks };
  const runs = shownRows(file, CONTEXT_LINES);
  return runs.length === 0 ? "" : renderFile(file, runs);
}

/** For each line of `from`, the line of `to` that it became or whose place it had. Both count from 1. */
export function lineMap(from: string, to: string): (line: number) => number {
  const target = splitLines(to);
  const lines: number[] = [];
  let next = 1;
  for (const marker of diffMarkers(splitLines(from), target)) {
    if (marker !== "+") lines.push(next);
    if (marker !== "-") next++;
  }
  return (line) => Math.max(1, Math.min(lines[line - 1] ?? next, target.length));
}
