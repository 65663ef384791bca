import { decodeText, splitLines } from "../bytes";
import { binaryReason } from "./file-kinds";
import { LINK_MODE } from "./git-objects";
import { diffMarkers, diffRows } from "./line-diff";
import type { AsideReason, FileDiff, Hunk } from "./model";

export interface Version {
  mode: string;
  bytes: Buffer;
}

type Names = Pick<FileDiff, "path" | "oldPath" | "change">;

/** The diff of two versions of a file, or the reason why there is no text to compare. */
export function diffVersions(names: Names, before: Version | null, after: Version | null): FileDiff | AsideReason {
  let oldText = before ? decodeText(before.bytes) : "";
  const newText = after ? decodeText(after.bytes) : "";
  const header = gitHeader(names, before?.mode, after?.mode);
  const sameBytes = before !== null && after !== null && before.bytes.equals(after.bytes);
  const binary = binaryReason(names.path, after ? newText : oldText);
  if (binary === "looks binary" && sameBytes) return { ...names, header, hunks: [] };
  if (binary) return binary;

  if (binaryReason(names.oldPath ?? names.path, oldText)) {
    header.push("the old version was binary and is not shown");
    oldText = "";
  }
  const oldLines = splitLines(oldText);
  const newLines = splitLines(newText);
  const markers = diffMarkers(comparable(oldLines, before), comparable(newLines, after));
  if (before && after && !sameBytes) {
    const notes = formatChanges(oldText, newText);
    if (notes.length === 0 && markers.every((marker) => marker === " "))
      notes.push("only the encoding or line endings changed");
    header.push(...notes);
  }
  if (`${oldText}${newText}`.includes("\uFFFD")) header.push("bytes that are not UTF-8 are shown as \uFFFD");
  const lines = diffRows(oldLines, newLines, markers);
  return { ...names, header, hunks: lines.length === 0 ? [] : [{ oldStart: 1, newStart: 1, lines }] };
}

/** Different bytes can decode to the same replacement character, so such lines are compared by their bytes too. */
function comparable(lines: string[], version: Version | null): string[] {
  if (version === null || !lines.some((line) => line.includes("\uFFFD"))) return lines;
  const raw = splitLines(version.bytes.toString("latin1"));
  return lines.map((line, index) => (line.includes("\uFFFD") ? line + raw[index] : line));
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
