// Telling the same code in two changes: by its lines, and by the lines around them. Pure.
import { readings } from "../evidence/quotes";
import type { Citation, Site } from "../review/model";
import { type Row, rowsOf } from "../subject/file-diff";
import type { FileDiff } from "../subject/model";
import { splitAtMasks } from "../subject/secrets/mask";

const NEIGHBOURS = 3;
const LONGEST_NEIGHBOUR = 120;

/** A line as it is compared. Indentation and the number in a mask are no difference. */
function plain(text: string): string {
  return splitAtMasks(text).join("").trim();
}

/** A lone bracket is everybody's neighbour. */
function hasWord(text: string): boolean {
  return /[\p{L}\p{N}]/u.test(text);
}

function sideRows(file: FileDiff, side: Site["side"]): Row[] {
  return file.hunks.flatMap(rowsOf).filter(({ marker }) => marker !== (side === "new" ? "-" : "+"));
}

/** The nearest lines with a word in them, from `start` on in that direction. */
function neighbours(rows: readonly Row[], start: number, step: 1 | -1): string[] {
  const found: string[] = [];
  for (let at = start; found.length < NEIGHBOURS && rows[at] !== undefined; at += step) {
    const text = plain((rows[at] as Row).text);
    if (hasWord(text)) found.push(text.slice(0, LONGEST_NEIGHBOUR).toWellFormed());
  }
  return found;
}

/** Null unless the quote is on lines that the change adds or removes. */
export function siteOf(file: FileDiff, { anchor, quote }: Citation): Site | null {
  if (!anchor?.inChange || anchor.side === "header" || anchor.evidence !== null) return null;
  const { side, line, endLine, oldLine } = anchor;
  const rows = sideRows(file, side);
  const first = rows.findIndex((row) => (side === "new" ? row.newLine === line : row.oldLine === oldLine));
  if (first === -1) return null;
  const lines = side === "new" ? endLine - line + 1 : quote.trim().split("\n").length;
  return { side, above: neighbours(rows, first - 1, -1), below: neighbours(rows, first + lines, 1) };
}

/** One of the two nearest lines is the same, or any two of the others are. Without neighbours, any place is it. */
function isAt(site: Site, rows: readonly Row[], start: number, end: number): boolean {
  const [above, below] = [neighbours(rows, start - 1, -1), neighbours(rows, end, 1)];
  const [then, now] = [
    [...site.above, ...site.below],
    [...above, ...below],
  ];
  const sharesNearest = (a: string[], b: string[]): boolean => a[0] !== undefined && a[0] === b[0];
  return (
    then.length === 0 ||
    now.length === 0 ||
    sharesNearest(site.above, above) ||
    sharesNearest(site.below, below) ||
    then.filter((text) => now.includes(text)).length >= 2
  );
}

/** Whether the quote stands at its site: `changed` on lines that the file's change adds or removes, `kept` on others. */
export function quoteAt(site: Site, quote: string, file: FileDiff): "changed" | "kept" | null {
  const rows = sideRows(file, site.side);
  const filled = rows.flatMap((row, index) => (row.text.trim() === "" ? [] : { index, text: plain(row.text) }));
  let found: "kept" | null = null;
  for (const lines of readings(quote).map((reading) => reading.split("\n").map(plain))) {
    for (const [at, { index }] of filled.entries()) {
      if (!lines.every((line, offset) => filled[at + offset]?.text.includes(line))) continue;
      const end = (filled[at + lines.length - 1]?.index ?? index) + 1;
      if (!isAt(site, rows, index, end)) continue;
      if (rows.slice(index, end).some(({ marker }) => marker !== " ")) return "changed";
      found = "kept";
    }
  }
  return found;
}

/** The file's change puts other lines at the site. */
export function isRewritten(site: Site, file: FileDiff): boolean {
  const rows = sideRows(file, site.side);
  return rows.some(({ marker }, index) => marker !== " " && isAt(site, rows, index, index + 1));
}

/** For each line with a word that a change adds, or else removes: that line with the one above, and with the one below. */
export function changedLines(file: FileDiff): [above: string, below: string][] {
  const side = file.hunks.some(({ lines }) => lines.some((line) => line.startsWith("+"))) ? "new" : "old";
  const rows = sideRows(file, side).flatMap(({ marker, text }) => (hasWord(text) ? { marker, text: plain(text) } : []));
  return rows.flatMap(({ marker, text }, at) =>
    marker === " "
      ? []
      : [[`${rows[at - 1]?.text ?? ""}\n${marker}${text}`, `${marker}${text}\n${rows[at + 1]?.text ?? ""}`]],
  );
}

/** The share of one file's lines that another has too. */
export function shareOfLines(file: FileDiff, other: FileDiff): number {
  const [lines, others] = [distinctLines(file), distinctLines(other)];
  return [...lines].filter((line) => others.has(line)).length / Math.max(1, lines.size);
}

const distinctLinesOfFiles = new WeakMap<FileDiff, Set<string>>();

function distinctLines(file: FileDiff): Set<string> {
  const lines =
    distinctLinesOfFiles.get(file) ??
    new Set(
      sideRows(file, "new")
        .map(({ text }) => plain(text))
        .filter(hasWord),
    );
  distinctLinesOfFiles.set(file, lines);
  return lines;
}
