// Where a finding's quote stands in a file as it is now. Pure.
import { splitLines } from "../base/bytes";
import { readings } from "../evidence/quotes";
import { lineMap } from "../subject/document/changes";
import { withLineFeeds } from "../subject/document/edits";
import { hasMask, splitAtMasks } from "../subject/secrets/mask";

const MOST_PLACES = 1000;
/** As in the quote check, a shorter quote is a whole line. */
const SHORTEST_FRAGMENT = 12;

/** Offsets into the text with line feeds, and lines from 1. */
export interface Span {
  start: number;
  end: number;
  line: number;
  endLine: number;
}

export interface Place {
  line: number;
  endLine: number;
  /** The quoted code is no longer there. The lines are then those that took its place. */
  gone: boolean;
}

/** What the peers saw of a file. Of a patch or a look-up, that is only some of its lines. */
export interface Seen {
  text: string;
  isWhole: boolean;
}

/** Finds quotes as leniently as the quote check, but never in a part of a word. A mask stands for any text in its line. */
export function spanFinder(text: string): (quote: string) => Span[] {
  let [offset, packed] = [0, 0];
  const rows = withLineFeeds(text)
    .split("\n")
    .flatMap((line, index) => {
      const row = { text: line.trim(), line: index + 1, start: offset + line.length - line.trimStart().length, packed };
      offset += line.length + 1;
      if (row.text !== "") packed += row.text.length + 1;
      return row.text === "" ? [] : [row];
    });
  const haystack = rows.map((row) => row.text).join("\n");
  const rowAt = (at: number, from: number): number => {
    let index = from;
    while ((rows[index + 1]?.packed ?? Number.POSITIVE_INFINITY) <= at) index++;
    return index;
  };
  const spansOf = (needle: string): Span[] => {
    let first = 0;
    return matchesIn(haystack, needle).flatMap(([at, end]) => {
      first = rowAt(at, first);
      const [from, to] = [rows[first], rows[rowAt(end - 1, first)]];
      if (!from || !to) return [];
      return {
        start: from.start + at - from.packed,
        end: to.start + end - to.packed,
        line: from.line,
        endLine: to.line,
      };
    });
  };
  return (quote) =>
    readings(quote)
      .map(spansOf)
      .find((spans) => spans.length > 0) ?? [];
}

function matchesIn(haystack: string, needle: string): [start: number, end: number][] {
  const [head, ...others] = splitAtMasks(needle).filter((part) => part.trim() !== "");
  if (head === undefined) return [];
  const splitsWord = (at: number): boolean => at > 0 && /^\w\w$/.test(haystack.slice(at - 1, at + 1));
  const isLineEdge = (at: number): boolean => (haystack[at] ?? "\n") === "\n";
  const fits = (at: number, end: number): boolean =>
    hasMask(needle) ||
    (needle.length < SHORTEST_FRAGMENT ? isLineEdge(at - 1) && isLineEdge(end) : !splitsWord(at) && !splitsWord(end));
  const pastMask = (from: number, part: string): number => {
    const at = from === -1 ? -1 : haystack.indexOf(part, from);
    return at === -1 || haystack.slice(from, at).includes("\n") ? -1 : at + part.length;
  };
  const matches: [number, number][] = [];
  for (
    let at = haystack.indexOf(head);
    at !== -1 && matches.length < MOST_PLACES;
    at = haystack.indexOf(head, at + 1)
  ) {
    const end = others.reduce(pastMask, at + head.length);
    if (end !== -1 && fits(at, end)) matches.push([at, end]);
  }
  return matches;
}

/** Follows a quote from its line in the file as it was seen into `text`. Removed lines have no quote to follow. */
export function follower(seen: Seen, text: string): (line: number, quote: string | null) => Place {
  const [spansThen, spansNow] = [spanFinder(seen.text), spanFinder(text)];
  const [linesThen, linesNow] = [splitLines(seen.text), splitLines(text)];
  const moved = seen.isWhole
    ? lineMap(seen.text, text)
    : (line: number) => Math.max(1, Math.min(line, linesNow.length));

  return (reviewedLine, quote) => {
    const line = moved(reviewedLine);
    const [then, now] = quote === null ? [[], []] : [spansThen(quote), spansNow(quote)];
    const own = nearest(then, reviewedLine);
    // A quote of removed and added lines together stands in neither version.
    if (own === undefined && seen.text !== "") return { line, endLine: line, gone: false };

    const isOwn = (span: Span): boolean => {
      if (own === undefined) return span.line === line;
      // Lines that nobody saw can hold another copy, so only its line or its neighbours tell that this is the one.
      if (!seen.isWhole)
        return span.line === own.line || shareNeighbour(neighboursOf(linesThen, own), neighboursOf(linesNow, span));
      if (span.line <= line && line <= span.endLine) return true;
      // It has moved, unless this is another copy, or there is a copy fewer than there were.
      return now.length >= then.length && !then.some((other) => other !== own && moved(other.line) === span.line);
    };
    const span = nearest(now.filter(isOwn), line);
    return { line: span?.line ?? line, endLine: span?.endLine ?? line, gone: quote !== null && !span };
  };
}

function nearest(spans: Span[], line: number): Span | undefined {
  return spans.toSorted((a, b) => Math.abs(a.line - line) - Math.abs(b.line - line))[0];
}

/** The nearest lines above and below that hold a word: a lone bracket is everybody's neighbour. */
function neighboursOf(lines: string[], { line, endLine }: Span): (string | undefined)[] {
  const hasWord = (text: string): boolean => /[\p{L}\p{N}]/u.test(text);
  return [
    lines
      .slice(0, line - 1)
      .findLast(hasWord)
      ?.trim(),
    lines.slice(endLine).find(hasWord)?.trim(),
  ];
}

function shareNeighbour(then: (string | undefined)[], now: (string | undefined)[]): boolean {
  return then.every((line) => !line) || then.some((line, side) => line !== undefined && line === now[side]);
}
