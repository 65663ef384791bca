// What a finding's fix makes of a file. Pure. Where the peer's meaning is in doubt, it refuses.
import { splitLines } from "../base/bytes";
import { withLineFeeds } from "../subject/document/edits";
import { hasMask } from "../subject/secrets/mask";
import { indentedAsFile } from "./fix-indentation";
import { isProseFile, unbalances } from "./fix-language";
import { type Overlap, overlapOf } from "./fix-overlap";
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

/** The file with an offered fix in place of the quote. `reviewed` is the file as the peer saw it. */
export function withFix(text: string, reviewed: string, { path = "", ...edit }: Edit & { path?: string }): Fixed {
  const fixed = inPlaceOfQuote(text, reviewed, edit);
  const isBroken = "text" in fixed && !isProseFile(path) && unbalances(withLineFeeds(text), withLineFeeds(fixed.text));
  return isBroken ? { refused: "it opens or closes other brackets than the code that it replaces" } : fixed;
}

type Edit = Record<"quote" | "fix", string>;

function inPlaceOfQuote(text: string, reviewed: string, { quote, fix }: Edit): Fixed {
  if (hasMask(quote) || hasMask(fix)) return { refused: "it touches a masked secret" };
  if (!fix.isWellFormed() || /(?![\t\n\r])[\p{Cc}\u202a-\u202e\u2066-\u2069]/u.test(fix))
    return { refused: "it holds a control character" };
  const find = spanFinder(text);
  const [span, other] = find(quote);
  if (span === undefined) return { refused: CODE_IS_GONE };
  if (other !== undefined) return { refused: "the code that it replaces stands in more than one place" };

  const file = cutAt(text, span);
  const code = withoutMarkers(splitLines(quote), splitLines(fix.trimEnd()), packed(splitLines(file.quoted)));
  if (code === null) return { refused: "it is written as a diff, and not as code" };

  // A fix that holds its own quote, or only moves it sideways, would apply again and again.
  const isLayout = packed(code.fix) === packed(code.quote);
  const isAround = ({ start, end }: Span): boolean => start <= span.start && span.end <= end;
  if (!isLayout && find(packed(code.fix)).some(isAround)) return { refused: IS_IN };
  if (isLayout && !spanFinder(reviewed)(quote).some((then) => cutAt(reviewed, then).lines === file.lines))
    return { refused: CODE_IS_GONE };
  if (code.fix.length === 0) return replaced(text, file, withoutQuoted(file));

  const { repeatedBefore, from, to } = overlapIn(file, code);
  const whole = code.fix.join("\n");
  if (!hasText(whole.slice(from, to))) return { refused: "it only repeats the code beside its quote" };
  const [then, twin] = spanFinder(reviewed)(quote);
  const overlapThen = then && !twin ? overlapIn(cutAt(reviewed, then), code) : { from, to };
  if (overlapThen.from > from || overlapThen.to < to) return { refused: CODE_IS_GONE };
  const own = whole.slice(0, to).trimEnd().split("\n");
  if (runsOn(file, code.quote, own)) return { refused: "it rewrites more lines than its quote holds" };

  // What it repeats from before its quote stays in it, since its other lines are indented from there.
  const cut = cutAt(text, { ...span, start: span.start - repeatedBefore });
  const lines = indented(cut, { quote: repeatedBefore > 0 ? linesOf(cut) : code.quote, fix: own }, isLayout);
  const isMoved = repeatedBefore > 0 && !hasText(cut.left) && lines?.[0]?.search(/\S/) !== cut.left.length;
  if (lines === null || isMoved) return { refused: "it is not clear how it is to be indented" };
  const fixed = (hasText(cut.left) ? cut.left + lines.join("\n").trimStart() : lines.join("\n")) + cut.right;
  return fixed === cut.lines ? { refused: IS_IN } : replaced(text, cut, fixed);
}

type Code = Record<"quote" | "fix", string[]>;

const linesOf = ({ left, quoted }: Cut): string[] => splitLines(left + quoted).filter(hasText);
const lineAfter = ({ below }: Cut): string | undefined => /^.*\S.*$/m.exec(below)?.[0].trimEnd();

function indented(file: Cut, code: Code, isLayout = false): string[] | null {
  return indentedAsFile({ ...code, actual: linesOf(file), startsLine: !hasText(file.left), isLayout });
}

function overlapIn(file: Cut, code: Code): Overlap {
  const fix = code.fix.join("\n");
  const setting = { before: file.above + file.left, quote: file.quoted, after: file.right + file.below };
  return overlapOf(setting, fix, (offset) => {
    const placed = indented(file, code)?.[fix.slice(0, offset).split("\n").length - 1];
    // Deeper than its like, a line is in a block that the fix opens.
    return (
      !hasText(file.right) && (placed?.search(/\S/) ?? 0) > (lineAfter(file)?.search(/\S/) ?? 0) && !isFlush(offset)
    );
  });

  /** A fix that is written from its first letter has no way to put a line further out than its first. */
  function isFlush(offset: number): boolean {
    return fix[offset - 1] === "\n" && (lineAfter(file)?.search(/\S/) ?? 0) < file.lines.search(/\S/);
  }
}

/** The fix goes on with the line after its quote, and then differs from the file: where it ends there is not known. */
function runsOn(file: Cut, quote: string[], fix: string[]): boolean {
  const [said, meant, next] = [packed(quote).split("\n"), packed(fix).split("\n"), lineAfter(file)?.trim() ?? ""];
  const isAddition = meant.at(-1) === said.at(-1) || said.includes(next);
  const placed = indented(file, { quote, fix })?.filter(hasText)[said.length];
  return /\w\W+\w/.test(next) && !isAddition && placed?.trimEnd() === lineAfter(file);
}

/** With line feeds: all that is `above` and `below` the quote's `lines`, which are `left + quoted + right`. */
type Cut = Record<"above" | "below" | "lines" | "left" | "quoted" | "right", string>;

function cutAt(text: string, { start, end }: Span): Cut {
  const plain = withLineFeeds(text);
  const [from, to] = [plain.lastIndexOf("\n", start) + 1, `${plain}\n`.indexOf("\n", end)];
  return {
    above: plain.slice(0, from),
    below: plain.slice(to),
    lines: plain.slice(from, to),
    left: plain.slice(from, start),
    quoted: plain.slice(start, end),
    right: plain.slice(end, to),
  };
}

/** Both as plain code from their first line with text. Null if the fix cannot be read as that. */
function withoutMarkers(quote: string[], fix: string[], found: string): Code | null {
  const [said, meant] = [quote.filter(hasText), fix.slice(Math.max(0, fix.findIndex(hasText)))];
  const unmarked = (lines: string[]): string[] => lines.map((line) => line.replace(/^[+ ]/, ""));
  const has = (lines: string[], pattern: RegExp): boolean => lines.some((line) => pattern.test(line));
  if (has(meant, /^@@ -\d/) && !has(said, /^\s*@@ -\d/)) return null;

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
