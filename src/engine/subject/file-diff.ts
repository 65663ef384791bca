import { splitLines } from "../base/bytes";
import type { FileDiff, Hunk } from "../model/subject";
import { LINK_MODE } from "./git-objects";
import { diffMarkers, diffRows } from "./line-diff";

export type Names = Pick<FileDiff, "path" | "oldPath" | "change">;

/** One hunk that spans both texts. `isEdited` says that their bytes differ, though their lines may not. */
export function diffTexts(
  start: Omit<FileDiff, "hunks">,
  oldText: string,
  newText: string,
  isEdited: boolean,
): FileDiff {
  const [oldLines, newLines] = [splitLines(oldText), splitLines(newText)];
  const markers = diffMarkers(oldLines, newLines);
  const notes = isEdited ? formatChanges(oldText, newText) : [];
  if (isEdited && notes.length === 0 && markers.every((marker) => marker === " "))
    notes.push("only the encoding or line endings changed");
  const lines = diffRows(oldLines, newLines, markers);
  const hunks = lines.length === 0 ? [] : [{ oldStart: 1, newStart: 1, lines }];
  return { ...start, header: [...start.header, ...notes], hunks };
}

function formatChanges(oldText: string, newText: string): string[] {
  const [oldEndings, newEndings] = [lineEndings(oldText), lineEndings(newText)];
  const notes: string[] = [];
  if (oldEndings && newEndings && oldEndings !== newEndings) {
    notes.push(`line endings changed from ${oldEndings} to ${newEndings}`);
  }
  const [had, has] = [/[\r\n]$/.test(oldText), /[\r\n]$/.test(newText)];
  if (oldText && newText && had !== has) notes.push(`final line break ${has ? "added" : "removed"}`);
  return notes;
}

function lineEndings(text: string): string {
  const kinds = { CRLF: /\r\n/, LF: /(?<!\r)\n/, CR: /\r(?!\n)/ };
  return Object.entries(kinds)
    .flatMap(([name, pattern]) => (pattern.test(text) ? [name] : []))
    .join("+");
}

/** The lines that git prints for a new name or mode. */
export function gitHeader(names: Names, oldMode: string | undefined, newMode: string | undefined): string[] {
  const header: string[] = [];
  if (names.change === "added") header.push(`new file mode ${newMode ?? "100644"}`);
  else if (names.change === "deleted") header.push(`deleted file mode ${oldMode ?? "100644"}`);
  else if (oldMode !== newMode) header.push(`old mode ${oldMode}`, `new mode ${newMode}`);
  if (names.oldPath !== null)
    header.push(`rename from ${showPath(names.oldPath)}`, `rename to ${showPath(names.path)}`);
  if ((newMode ?? oldMode) === LINK_MODE) header.push("symbolic link: its one line is the path that it points to");
  return header;
}

/** A name with a line break in it must not pass for further lines. */
export function showPath(path: string): string {
  return /\p{Cc}/u.test(path) ? JSON.stringify(path) : path;
}

export interface Row {
  marker: string;
  text: string;
  /** On the side that lacks this row: the number of the line that follows. */
  oldLine: number;
  newLine: number;
}

export function rowsOf(hunk: Hunk): Row[] {
  let { oldStart: oldLine, newStart: newLine } = hunk;
  return hunk.lines.map((line) => {
    const row = { marker: line.charAt(0), text: line.slice(1), oldLine, newLine };
    if (row.marker !== "+") oldLine++;
    if (row.marker !== "-") newLine++;
    return row;
  });
}

/** One side of a file. Lines that a patch does not show are left empty, so that line numbers hold. */
export function sideText(file: FileDiff, side: "old" | "new"): string {
  const lines: string[] = [];
  for (const row of file.hunks.flatMap(rowsOf)) {
    if (row.marker !== (side === "old" ? "+" : "-")) lines[(side === "old" ? row.oldLine : row.newLine) - 1] = row.text;
  }
  return lines.join("\n");
}
