// What a finding's fix makes of a file. Pure. Where the peer's meaning is in doubt, it refuses.
import { splitLines } from "../bytes";
import { withLineFeeds } from "../document/edits";
import { hasMask } from "../subject/secrets/mask";
import { indentedAsFile } from "./fix-indentation";
import { type Span, spanFinder } from "./place";

export type Fixed = { text: string } | { refused: string };

export const CODE_IS_GONE = "the code that it replaces has changed or is gone";
const IS_IN = "the file has it already";

const hasText = (line: string): boolean => line.trim() !== "";
const packed = (lines: string[]): string =>
  lines
    .filter(hasText)
    .map((line) => line.trim())
    .join("\n");

/** The file with the fix in place of the quote. `reviewed` is the file as the peer saw it. */
export function withFix(text: string, reviewed: string, { quote, fix }: { quote: string; fix: string }): Fixed {
  if (hasMask(quote) || hasMask(fix)) return { refused: "it touches a masked secret" };
  if (!fix.isWellFormed() || /(?![\t\n\r])[\p{Cc}\u202a-\u202e\u2066-\u2069]/u.test(fix))
    return { refused: "it holds a control character" };
  const find = spanFinder(text);
  const [span, other] = find(quote);
  if (span === undefined) return { refused: CODE_IS_GONE };
  if (other !== undefined) return { refused: "the code that it replaces stands in more than one place" };

  const file = cutAt(text, span);
  const code = withoutMarkers(splitLines(quote), splitLines(fix.trimEnd()), packed(splitLines(file.quoted)));
  if (code === null) return { refused: "it is written as a diff or as Markdown, and not as code" };

  // A fix that holds its own quote, or only moves it sideways, would apply again and again.
  const isLayout = packed(code.fix) === packed(code.quote);
  const isAround = ({ start, end }: Span): boolean => start <= span.start && span.end <= end;
  if (!isLayout && find(packed(code.fix)).some(isAround)) return { refused: IS_IN };
  if (isLayout && !spanFinder(reviewed)(quote).some((then) => cutAt(reviewed, then).lines === file.lines))
    return { refused: CODE_IS_GONE };
  if (repeatsRestOfLine(file, packed(code.quote), packed(code.fix)))
    return { refused: "it rewrites more of the line than its quote holds" };
  if (code.fix.length === 0) return replaced(text, file, withoutQuoted(file));

  const actual = splitLines(file.left + file.quoted).filter(hasText);
  const lines = indentedAsFile({ ...code, actual, startsLine: !hasText(file.left), isLayout });
  if (lines === null) return { refused: "it is not clear how it is to be indented" };
  const fixed = (hasText(file.left) ? file.left + lines.join("\n").trimStart() : lines.join("\n")) + file.right;
  return fixed === file.lines ? { refused: IS_IN } : replaced(text, file, fixed);
}

/** With line feeds: all that is `above` the quote's `lines`, which are `left + quoted + right`. */
type Cut = Record<"above" | "lines" | "left" | "quoted" | "right", string>;

function cutAt(text: string, { start, end }: Span): Cut {
  const plain = withLineFeeds(text);
  const [from, to] = [plain.lastIndexOf("\n", start) + 1, `${plain}\n`.indexOf("\n", end)];
  return {
    above: plain.slice(0, from),
    lines: plain.slice(from, to),
    left: plain.slice(from, start),
    quoted: plain.slice(start, end),
    right: plain.slice(end, to),
  };
}

/** Both as plain code from their first line with text. Null if the fix cannot be read as that. */
function withoutMarkers(quote: string[], fix: string[], found: string): { quote: string[]; fix: string[] } | null {
  const [said, meant] = [quote.filter(hasText), fix.slice(Math.max(0, fix.findIndex(hasText)))];
  const unmarked = (lines: string[]): string[] => lines.map((line) => line.replace(/^[+ ]/, ""));
  const has = (lines: string[], pattern: RegExp): boolean => lines.some((line) => pattern.test(line));
  if (has(meant, /^(```|@@ -\d)/) && !has(said, /^\s*(```|@@ -\d)/)) return null;

  if (packed(said) === found) {
    const removesQuoted = meant.some(
      (line) => line.startsWith("-") && found.split("\n").includes(line.slice(1).trim()),
    );
    const addsLines = has(meant, /^\+(?!\+)/) && !has(said, /^\s*\+/);
    return removesQuoted || addsLines ? null : { quote: said, fix: meant };
  }
  const code = unmarked(said.filter((line) => !/^@@ -\d/.test(line))).filter(hasText);
  if (packed(code) !== found || has(meant, /^-/)) return null;
  if (!has(meant, /^\+/)) return { quote: code, fix: meant };
  // A copy from the middle of a line has no marker on its first line.
  if (has(meant.slice(1), /^[^+ ]/)) return null;
  const lines = unmarked(meant);
  return { quote: code, fix: lines.slice(Math.max(0, lines.findIndex(hasText)), lines.findLastIndex(hasText) + 1) };
}

/** A peer that quotes a part of a line often writes all of it as the fix. A bracket alone is no sign of that. */
function repeatsRestOfLine({ left, right }: Cut, quote: string, fix: string): boolean {
  const [start, end] = [left.trim(), right.trim()];
  return (
    (/\w/.test(start) && fix.startsWith(start) && !quote.startsWith(start)) ||
    (/[\w{;:,]/.test(end) && fix.endsWith(end) && !quote.endsWith(end))
  );
}

/** Null if nothing is left of the lines. */
function withoutQuoted({ left, right }: Cut): string | null {
  if (!hasText(left + right)) return null;
  return hasText(right) ? left + (/(^|\s)$/.test(left) ? right.trimStart() : right) : left.trimEnd();
}

/** With null, the lines go, and one line break with them. Every other line keeps its own ending. */
function replaced(text: string, { above, lines }: Cut, by: string | null): Fixed {
  // Lines are at the even places, and their endings at the odd ones.
  const parts = text.split(/(\r\n|\r|\n)/);
  const from = 2 * (above.split("\n").length - 1);
  const to = from + 2 * lines.split("\n").length - 1;
  const ending = parts[to] ?? parts[1] ?? "\n";
  if (by !== null) parts.splice(from, to - from, by.replaceAll("\n", ending));
  else parts.splice(to < parts.length ? from : Math.max(0, from - 1), to - from + 1);
  return { text: parts.join("") };
}
