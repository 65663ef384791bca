import type { FileDiff } from "../model/subject";
import { type Row, rowsOf, showPath } from "./file-diff";

/** Unchanged lines shown on each side of a change where the code's structure is not known, as in a patch. */
export const CONTEXT_LINES = 20;

export function renderHeader({ path, oldPath, header }: FileDiff): string {
  return [`diff --git a/${showPath(oldPath ?? path)} b/${showPath(path)}`, ...header].join("\n");
}

/** The runs of rows that a peer is shown. */
export function shownRows(file: FileDiff, context = CONTEXT_LINES): Row[][] {
  if (file.shown === undefined) return file.hunks.flatMap((hunk) => rowsAroundChanges(rowsOf(hunk), context));
  const shown = new Set(file.shown);
  const runs: Row[][] = [];
  let at = 0;
  for (const hunk of file.hunks) {
    for (const [index, row] of rowsOf(hunk).entries()) {
      if (shown.has(at) && (index === 0 || !shown.has(at - 1))) runs.push([]);
      if (shown.has(at++)) runs.at(-1)?.push(row);
    }
  }
  return runs;
}

/** Each change with its surroundings. */
export function rowsAroundChanges<T extends { marker: string }>(rows: T[], context = CONTEXT_LINES): T[][] {
  const windows: [start: number, end: number][] = [];
  for (const [index, row] of rows.entries()) {
    if (row.marker === " ") continue;
    const last = windows.at(-1);
    if (last && index - context <= last[1]) last[1] = index + context + 1;
    else windows.push([Math.max(0, index - context), index + context + 1]);
  }
  return windows.map(([start, end]) => rows.slice(start, end));
}

function renderRows(rows: readonly Row[]): string {
  const range = (start: number, leftOut: string): string => {
    const length = rows.filter((row) => row.marker !== leftOut).length;
    return `${length === 0 ? start - 1 : start},${length}`;
  };
  const { oldLine, newLine } = rows[0] as Row;
  return [`@@ -${range(oldLine, "+")} +${range(newLine, "-")} @@`, ...rows.map((row) => row.marker + row.text)].join(
    "\n",
  );
}

export function renderFile(file: FileDiff, runs: readonly Row[][] = shownRows(file)): string {
  if (runs.length === 0) return renderHeader(file);
  const from = file.change === "added" ? "/dev/null" : `a/${showPath(file.oldPath ?? file.path)}`;
  const to = file.change === "deleted" ? "/dev/null" : `b/${showPath(file.path)}`;
  return [renderHeader(file), `--- ${from}`, `+++ ${to}`, ...runs.map(renderRows)].join("\n");
}
