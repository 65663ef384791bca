// Telling the same code in two changes: by its lines, and by the lines around them. Pure.
import { splitLines } from "../base/bytes";
import { withoutComment } from "../evidence/code-lines";
import { readings } from "../evidence/quotes";
import type { Citation, Site } from "../model/review";
import type { FileDiff } from "../model/subject";
import { type Row, rowsOf } from "../subject/file-diff";
import { splitAtMasks } from "../subject/secrets/mask";

const NEIGHBOURS = 3;
const LONGEST_NEIGHBOUR = 120;
const LONGEST_LINES = 2000;
const MOST_RENAMED = 2;
/** A name that still stands this near has not been renamed. */
const LINES_OF_A_NAME = 5;

/** A line as it is compared. Indentation and the number in a mask are no difference. */
function plain(text: string): string {
  return splitAtMasks(text).join("").trim();
}

/** A lone bracket is everybody's neighbour. */
function hasWord(text: string): boolean {
  return /[\p{L}\p{N}]/u.test(text);
}

/** Words and operators, without what formatters add and drop. "<" is not "<=". */
function tokensOf(text: string): string[] {
  return text.match(/[\p{L}\p{N}_$]+|[^\s;,(){}[\]'"`]/gu) ?? [];
}

function wording(text: string): string {
  return tokensOf(text).join(" ");
}

interface Line extends Row {
  /** Without its comment. */
  code: string;
  tokens: string[];
}

const linesOfSides = { new: new WeakMap<FileDiff, Line[]>(), old: new WeakMap<FileDiff, Line[]>() };

function sideRows(file: FileDiff, side: Site["side"]): Line[] {
  const lines =
    linesOfSides[side].get(file) ??
    file.hunks
      .flatMap(rowsOf)
      .filter(({ marker }) => marker !== (side === "new" ? "-" : "+"))
      .map((row) => {
        const code = plain(withoutComment(file.path, row.text));
        return { ...row, code, tokens: tokensOf(code) };
      });
  linesOfSides[side].set(file, lines);
  return lines;
}

export function asUnchanged(path: string, text: string): FileDiff {
  const hunks = [{ oldStart: 1, newStart: 1, lines: splitLines(text).map((line) => ` ${line}`) }];
  return { path, oldPath: null, change: "modified", header: [], hunks };
}

/** The nearest lines of code with a word in them, from `start` on in that direction. */
function neighbours(rows: readonly Line[], start: number, step: 1 | -1): string[] {
  const found: string[] = [];
  for (let at = start; found.length < NEIGHBOURS && rows[at] !== undefined; at += step) {
    const { code } = rows[at] as Line;
    if (hasWord(code)) found.push(code.slice(0, LONGEST_NEIGHBOUR).toWellFormed());
  }
  return found;
}

function siteAt(rows: readonly Line[], side: Site["side"], start: number, end: number): Site {
  const lines = rows.slice(start, end).flatMap(({ code }) => code || []);
  const [above, below] = [neighbours(rows, start - 1, -1), neighbours(rows, end, 1)];
  return { side, above, below, ...(lines.join("").length <= LONGEST_LINES && { lines }) };
}

/** Of lines of a whole file, counted from 1. */
export function siteOfLines(file: FileDiff, { line, endLine }: { line: number; endLine: number }): Site {
  return siteAt(sideRows(file, "new"), "new", line - 1, endLine);
}

/** Null unless the quote is on lines of that file. */
export function siteOf(file: FileDiff, { anchor, quote }: Citation): Site | null {
  if (!anchor || anchor.side === "header" || anchor.evidence !== null) return null;
  const { side, line, endLine, oldLine } = anchor;
  const rows = sideRows(file, side);
  const first = rows.findIndex((row) => (side === "new" ? row.newLine === line : row.oldLine === oldLine));
  if (first === -1) return null;
  const lines = side === "new" ? endLine - line + 1 : quote.trim().split("\n").length;
  const site = siteAt(rows, side, first, first + lines);
  if (!anchor.inChange) return { ...site, beside: nearestChange(file, line) };
  return side === "new" && quoteAt({ ...site, side: "old" }, quote, file) ? { ...site, resemblesBase: true } : site;
}

function nearestChange(file: FileDiff, line: number): Site | undefined {
  let nearest: { side: Site["side"]; index: number; distance: number } | undefined;
  for (const side of ["new", "old"] as const) {
    for (const [index, { marker, code, newLine }] of sideRows(file, side).entries()) {
      // Of a line that was replaced, the new one tells more.
      const distance = Math.abs(newLine - line) + (side === "old" ? 1 : 0);
      if (marker !== " " && hasWord(code) && (!nearest || distance < nearest.distance))
        nearest = { side, index, distance };
    }
  }
  return nearest && siteAt(sideRows(file, nearest.side), nearest.side, nearest.index, nearest.index + 1);
}

/** The changed lines that a finding goes with: those that it quotes, or else the nearest. */
export function changeBehind(site: Site, quote: string): [site: Site, quote: string] {
  return site.beside ? [site.beside, site.beside.lines?.join("\n") ?? ""] : [site, quote];
}

/** One of the two nearest lines is the same, or any two of the others are. Without neighbours, any place is it. */
function isAt(site: Site, rows: readonly Line[], start: number, end: number): boolean {
  const [above, below] = [neighbours(rows, start - 1, -1), neighbours(rows, end, 1)];
  const [then, now] = [
    [...site.above, ...site.below],
    [...above, ...below],
  ];
  const sharesNearest = (a: string[], b: string[]): boolean => countShared(a.slice(0, 1), b.slice(0, 1)) === 1;
  return (
    then.length === 0 ||
    now.length === 0 ||
    sharesNearest(site.above, above) ||
    sharesNearest(site.below, below) ||
    countShared(then, now) >= 2
  );
}

function countShared(lines: readonly string[], others: readonly string[]): number {
  const known = new Set(others.map(wording));
  return lines.filter((line) => known.has(wording(line))).length;
}

/** Stricter than `isAt`, for what lets code pass: most of the neighbours are the same, or all three on one side. */
export function isSameSite(then: Site, now: Site): boolean {
  const [above, below] = [countShared(then.above, now.above), countShared(then.below, now.below)];
  const known = Math.min(then.above.length, now.above.length) + Math.min(then.below.length, now.below.length);
  return known === 0 || above + below > known / 2 || Math.max(above, below) === NEIGHBOURS;
}

type Span = [start: number, end: number];

function* placesOfQuote(quote: string, rows: readonly Line[]): Generator<Span> {
  const filled = rows.flatMap((row, index) => (row.text.trim() === "" ? [] : { index, text: plain(row.text) }));
  for (const lines of readings(quote).map((reading) => reading.split("\n").map(plain))) {
    for (const [at, { index }] of filled.entries()) {
      if (lines.every((line, offset) => filled[at + offset]?.text.includes(line)))
        yield [index, (filled[at + lines.length - 1]?.index ?? index) + 1];
    }
  }
}

/** Where a site's lines stand, however they are laid out, and with a name or two changed throughout. */
function* placesOfLines({ lines = [] }: Site, rows: readonly Line[]): Generator<Span> {
  const wanted = lines.flatMap(tokensOf);
  const names = new Set(wanted.filter(isName));
  for (const [start, { tokens }] of wanted.some(hasWord) ? rows.entries() : []) {
    if (tokens.length === 0) continue;
    const renamed = new Set<string>();
    let [end, at] = [start, 0];
    const fits = (token: string): boolean => {
      const was = wanted[at++] ?? "";
      if (token === was) return true;
      return names.has(was) && isName(token) && !names.has(token) && renamed.add(was).size <= MOST_RENAMED;
    };
    let isAlike = true;
    while (isAlike && at < wanted.length) isAlike = rows[end++]?.tokens.every(fits) ?? false;
    if (!isAlike || renamed.size > names.size / 2) continue;
    const around = rows.slice(Math.max(0, start - LINES_OF_A_NAME), end + LINES_OF_A_NAME);
    if (!around.some((row) => row.tokens.some((token) => renamed.has(token)))) yield [start, end];
  }
}

function isName(token: string): boolean {
  return /^[\p{L}_$]/u.test(token);
}

/**
 * Whether the quote stands at its site, as it was or reformatted: `changed` on lines that the file's change adds or
 * removes, `kept` on others.
 */
export function quoteAt(site: Site, quote: string, file: FileDiff): "changed" | "kept" | null {
  const rows = sideRows(file, site.side);
  const isChanged = (span: Span): boolean => rows.slice(...span).some(({ marker }) => marker !== " ");
  const alike = [...placesOfLines(site, rows)].filter((span) => !site.resemblesBase || isChanged(span));
  const places = [...placesOfQuote(quote, rows), ...alike].filter((span) => isAt(site, rows, ...span));
  if (places.length === 0) return null;
  return places.some(isChanged) ? "changed" : "kept";
}

/** The quote's very lines stand at its site. */
export function standsIn(site: Site, quote: string, file: FileDiff): boolean {
  const rows = sideRows(file, site.side);
  const isWhole = (span: Span): boolean =>
    site.lines === undefined || String(siteAt(rows, site.side, ...span).lines) === String(site.lines);
  return [...placesOfQuote(quote, rows)].some((span) => isAt(site, rows, ...span) && isWhole(span));
}

/** Anywhere in the file, its change adds the quoted lines or two of their neighbours: the code may have moved here. */
export function addsPartOf(site: Site, quote: string, file: FileDiff): boolean {
  const added = sideRows(file, "new").filter(({ marker }) => marker === "+");
  const code = added.map((row) => row.code.slice(0, LONGEST_NEIGHBOUR));
  return (
    !placesOfQuote(quote, added).next().done ||
    !placesOfLines(site, added).next().done ||
    countShared([...site.above, ...site.below], code) >= 2
  );
}

/** The file's change puts other lines at the site. */
export function isRewritten(site: Site, file: FileDiff): boolean {
  const rows = sideRows(file, site.side);
  return rows.some(({ marker }, index) => marker !== " " && isAt(site, rows, index, index + 1));
}

/** For each line with a word that a change adds, or else removes: that line with the one above, and with the one below. */
export function changedLines(file: FileDiff): [above: string, below: string][] {
  const side = file.hunks.some(({ lines }) => lines.some((line) => line.startsWith("+"))) ? "new" : "old";
  const rows = sideRows(file, side).flatMap(({ marker, text }) =>
    hasWord(text) ? { marker, text: wording(plain(text)) } : [],
  );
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
