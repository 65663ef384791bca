// Peers quote with or without indentation, and write a fix as they quote. In Python or YAML, a wrong guess is a wrong edit.

interface Lines {
  /** The quote's lines that have text, and those same lines of the file from their margin. */
  quote: string[];
  actual: string[];
  fix: string[];
  startsLine: boolean;
  /** The fix changes nothing but white space. */
  isLayout: boolean;
}

/** From the peer's indentation to the file's: `remove` is taken off each line, and `add` put on. */
interface Shift {
  remove: string;
  add: string;
}

const NONE: Shift = { remove: "", add: "" };
const OPENS_BLOCK = /^(?!#|\/\/).*?([:{([]|=>|\b(do|then))\s*((#|\/\/).*)?$/;

const indentOf = (line = ""): string => line.slice(0, line.length - line.trimStart().length);

/** The fix's lines as they are to stand in the file. Null if that cannot be told. */
export function indentedAsFile({ quote, actual, fix, startsLine, isLayout }: Lines): string[] | null {
  const [first = "", ...tail] = fix;
  const margin = indentOf(actual[0]);
  const [said = "", meant = ""] = startsLine ? [indentOf(quote[0]), indentOf(first)] : [];
  const shift = shiftOf([said, ...quote.slice(1).map(indentOf)], actual.map(indentOf));

  if (said === "" && meant !== "" && margin !== "") return meant === margin ? fix : null;
  if (meant !== "" || (isLayout && said !== "")) {
    if (meant === said && tail.length === 0) return [margin + first.trimStart()];
    return shifted(fix, shift);
  }
  // The fix begins at its first letter, so only its other lines are in question.
  const isLikeQuote = said === "" && quote.length > 1;
  const rest = tail.length === 0 ? [] : shifted(tail, isLikeQuote ? shift : shiftByShape(first, tail, margin));
  return rest && [margin + first.trimStart(), ...rest];
}

function shifted(lines: string[], shift: Shift | null): string[] | null {
  if (shift === null || lines.some((line) => line.trim() !== "" && !line.startsWith(shift.remove))) return null;
  return lines.map((line) => (line.trim() === "" ? "" : shift.add + line.slice(shift.remove.length)));
}

/** The one shift that takes the quote's indentations to the file's. */
function shiftOf(said: string[], actual: string[]): Shift | null {
  // Copied from its first letter.
  if (said.length > 1 && said[0] === "" && said.slice(1).every((indent, index) => indent === actual[index + 1]))
    return NONE;
  const [from = "", to = ""] = [said[0], actual[0]];
  const shift = to.endsWith(from)
    ? { remove: "", add: to.slice(0, to.length - from.length) }
    : { remove: from.slice(0, from.length - to.length), add: "" };
  const fits = (indent: string, index: number): boolean =>
    indent.startsWith(shift.remove) && shift.add + indent.slice(shift.remove.length) === actual[index];
  return said.every(fits) ? shift : null;
}

/** Where the quote does not tell, the fix's other lines count either from its first letter or from the file's margin. */
function shiftByShape(first: string, tail: string[], margin: string): Shift | null {
  const indents = tail.filter((line) => line.trim() !== "").map(indentOf);
  const [second = ""] = indents;
  const fromFirstLetter = { remove: "", add: margin };
  if (margin === "") return NONE;
  if (indents.some((indent) => indent !== "" && indent[0] !== margin[0])) return null;
  if (indents.includes("")) return fromFirstLetter;
  if (OPENS_BLOCK.test(first.trim())) return second.length <= margin.length ? fromFirstLetter : NONE;
  // The keys of a YAML list's item stand deeper with nothing to open them.
  return second.length >= margin.length && !first.startsWith("- ") ? NONE : null;
}
