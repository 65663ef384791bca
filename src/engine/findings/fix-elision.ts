// A fix that leaves text out, and says so where the text belongs.
import { standInsIn } from "../subject/document/placeholders";
import { type Comment, type Proposal, partsOf, trimmedLines, wordsOf } from "./fix-language";

/** A note of an omission has one of the first, and no words but these. A real comment speaks of something. */
const OMISSION =
  /^(rest|remainder|remaining|existing|unchanged|omitted|same|before|snip|etc|here|previous|original|other)$/;
const FILLER = new Set(
  wordsOf(`the of this your all everything else and as is are remain remains stay stays keep kept leave left goes go
    continue continues follows above below with for more code function functions method methods class file body logic
    implementation loop block line lines imports fields properties props cases tests handler handlers config
    configuration content contents component module query statements options settings routes steps`),
);
const SAYS_OMITTED =
  /\bfor brevity\b|^(keep )?(the )?(existing|remaining|other) \w+ (code|logic|unchanged|omitted|as before|here)\W*$|^(the )?(rest|remainder) of( \S+){1,3}(?<! is| are) (unchanged|as before|omitted|(remains|stays) the same)\W*$/i;
/** Not "...args are passed on", nor the second half of a comment: "... and then stop". */
const LEADING_DOTS = /^\W{0,2}\.{3}(\W*$|.*\.{3}\W*$| (?!(and|or|but|then|so|unless|except|which)\b))/;
/** In these, three dots never stand alone between brackets. */
const NO_BARE_DOTS = /\.([cm]?[jt]sx?|vue|svelte|java|kt|go|rs|cs|swift|jsonc?|css|sql)$/i;
const PYTHON_STUB = /^(pass|\.{3}|raise NotImplementedError.*|return( None)?|"")$/;

export function leavesOut({ path, isProse, ...texts }: Proposal): boolean {
  const [quote = "", fix = ""] = [texts.quote, texts.fix].map((text) => text.replaceAll("…", "..."));
  if (isProse) return gapsInProse(fix) > gapsInProse(quote);
  const gapsIn = (text: string): number => {
    const { code, comments } = partsOf(text);
    return comments.filter(isNoteOfOmission).length + gapsInCode(code, path, partsOf(quote).code);
  };
  return gapsIn(fix) > gapsIn(quote);
}

function gapsInProse(text: string): number {
  return standInsIn(text).length + (text.trim().match(/^\.{3}|\.{3}$/g)?.length ?? 0);
}

function isNoteOfOmission({ words: text, trails }: Comment): boolean {
  if (LEADING_DOTS.test(text) || SAYS_OMITTED.test(text)) return true;
  const words = wordsOf(text);
  // Behind code, "unchanged" describes that code.
  if (trails && !/\b(rest|remainder|remaining|existing)\b|\.{3}/i.test(text)) return false;
  const isMarked = text.includes("...") || words.some((word) => OMISSION.test(word));
  return isMarked && words.every((word) => OMISSION.test(word) || FILLER.has(word));
}

function gapsInCode(code: string, path: string, quoted: string): number {
  const lines = code.split("\n").filter((line) => line.trim() !== "");
  const isPython = /\.pyi?$/i.test(path);
  const betweenBrackets = NO_BARE_DOTS.test(path) ? /[({,]\s*\.{3}\s*[,)};]|\[\s*\.{3}\s*\](?![\w*[])/ : /\{ \.{3} \}/;
  return lines.filter((whole, index) => {
    const line = whole.trim();
    if (isPython && /(^|: *)\.{3}$/.test(line)) return !isStubBody(lines, index, trimmedLines(quoted));
    if (/^\.{3}[,;]?$|^\.{3} |[{;] *\.{3}$/.test(line) || betweenBrackets.test(line)) return true;
    const isNote = /^[[(<.][\w .]+[\])>]?$/.test(line) && wordsOf(line).length > 1;
    return isNote && isNoteOfOmission({ words: line, trails: false });
  }).length;
}

/** Python's `...` is code where it is all of a block's body, unless the quote has a real body for that block. */
function isStubBody(lines: string[], index: number, quoted: string[]): boolean {
  const line = lines[index] ?? "";
  if (lines.length === 1 && line.trim() === "...") return quoted.every((other) => PYTHON_STUB.test(other));
  const isInline = line.trim() !== "...";
  const header = isInline ? line : (lines.slice(0, index).findLast((other) => other.trim() !== '""') ?? "");
  const goesOn = (lines[index + 1]?.search(/\S/) ?? -1) >= line.search(/\S/);
  if (!isInline && (!header.trimEnd().endsWith(":") || goesOn)) return false;
  const nameOf = (text: string): string | undefined => /^(?:async )?(?:(?:def|class) )?\w+/.exec(text.trim())?.[0];
  const at = quoted.findIndex((other) => other.endsWith(":") && nameOf(other) === nameOf(header));
  const body = at === -1 ? [] : quoted.slice(at + 1).filter((other) => !PYTHON_STUB.test(other));
  return body.length === 0 || lines.some((other) => other.trim() === body.at(-1));
}
