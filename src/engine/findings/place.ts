// Where a finding's quote stands in a file as it is now, and what its fix makes of that file. Pure.
import { splitLines } from "../bytes";
import { applyEdits, type Edited, withLineFeeds } from "../document/edits";
import { readings } from "../evidence/quotes";
import { MASK } from "../subject/secrets/masker";

const MOST_PLACES = 1000;

/** Offsets into the text with line feeds, and lines from 1. */
export interface Span {
  start: number;
  end: number;
  line: number;
  endLine: number;
}

const indentOf = (line: string): string => /^[ \t]*/.exec(line)?.[0] ?? "";

/** Finds quotes with the quote check's leniency: line endings, indentation, blank lines and diff markers. */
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
  const spansOf = (needle: string): Span[] => {
    const spans: Span[] = [];
    let first = 0;
    for (
      let at = haystack.indexOf(needle);
      at !== -1 && spans.length < MOST_PLACES;
      at = haystack.indexOf(needle, at + 1)
    ) {
      while ((rows[first + 1]?.packed ?? Number.POSITIVE_INFINITY) <= at) first++;
      const [from, to] = [rows[first], rows[first + needle.split("\n").length - 1]];
      if (from && to)
        spans.push({
          start: from.start + at - from.packed,
          end: to.start + at + needle.length - to.packed,
          line: from.line,
          endLine: to.line,
        });
    }
    return spans;
  };
  return (quote) =>
    readings(quote)
      .map(spansOf)
      .find((spans) => spans.length > 0) ?? [];
}

/** The file with the fix in place of the quote, indented as the file is there. */
export function withFix(text: string, quote: string, fix: string): Edited {
  if (quote.includes(MASK) || fix.includes(MASK)) return { refused: "it touches a masked secret" };
  if (!fix.isWellFormed() || /(?![\t\n\r])[\p{Cc}\u202a-\u202e\u2066-\u2069]/u.test(fix))
    return { refused: "it holds a control character" };
  const [span, other] = spanFinder(text)(quote);
  if (span === undefined) return { refused: "the code that it replaces has changed or is gone" };
  if (other !== undefined) return { refused: "the code that it replaces stands in more than one place" };

  const plain = withLineFeeds(text);
  const lineStart = plain.lastIndexOf("\n", span.start - 1) + 1;
  const found = plain.slice(lineStart, span.end);
  const isMarked = !spanFinder(quote)(plain.slice(span.start, span.end)).some(
    ({ start }) => quote.slice(0, start).trim() === "",
  );
  const unmarked = (lines: string[]): string[] =>
    isMarked && lines.every((line) => /^[+ ]|^$/.test(line)) ? lines.map((line) => line.slice(1)) : lines;
  const [quoted, actual] = [unmarked(splitLines(quote)), splitLines(found)].map((lines) =>
    lines.filter((line) => line.trim() !== ""),
  );
  if (isMarked && splitLines(fix).some((line) => line.startsWith("-"))) return { refused: "it is written as a diff" };

  const lines = unmarked(splitLines(fix.trimEnd()));
  const shift = shiftOf(quoted ?? [], actual ?? [], lines);
  const startsLine = plain.slice(lineStart, span.start).trim() === "";
  const [head = "", ...rest] = lines.slice(
    Math.max(
      0,
      lines.findIndex((line) => line.trim() !== ""),
    ),
  );
  const isOutdented =
    startsLine && indentOf(quoted?.[0] ?? "") === indentOf(found) && indentOf(found) !== "" && indentOf(head) !== "";
  const before = isOutdented ? "" : plain.slice(lineStart, span.start);
  const replacement = [
    before + (isOutdented ? head : head.trimStart()),
    ...rest.map((line) => (line === "" ? line : shift(line))),
  ].join("\n");
  // A fix that removes whole lines leaves no empty one behind.
  const dropsLines = fix.trim() === "" && startsLine && plain[span.end] === "\n";
  // From the file's start, so that the edit can apply nowhere else.
  const lead = plain.slice(0, lineStart);
  return applyEdits(text, [
    { quote: lead + found + (dropsLines ? "\n" : ""), replacement: lead + (dropsLines ? "" : replacement) },
  ]);
}

/** A peer that quotes lines with less indentation than they have writes its fix that way too. */
function shiftOf(quoted: string[], actual: string[], fix: string[]): (line: string) => string {
  const [said, is] = [indentOf(quoted.at(-1) ?? ""), indentOf(actual.at(-1) ?? "")];
  // After one line quoted from its first letter, the fix's other lines may count from there or from the margin.
  const isFromMargin = quoted.length === 1 && fix.slice(1).every((line) => line === "" || line.startsWith(is));
  return said === is || isFromMargin
    ? (line) => line
    : (line) => is + (line.startsWith(said) ? line.slice(said.length) : line);
}
