// As much of any language as it takes to tell a fix's code from its comments and strings.

export interface Proposal {
  path: string;
  quote: string;
  fix: string;
  isProse: boolean;
}

export interface Comment {
  words: string;
  /** It runs from behind code to the end of the line. */
  trails: boolean;
}

const PROSE_FILE = /\.(md|markdown|mdx|txt|rst|adoc|org|tex)$|(^|[/-])(readme|changelog|licen[cs]e|notice)$/i;
const CODE_AS_TXT = /(^|\/)(cmakelists|requirements[^/]*|constraints|robots)\.txt$/i;

const STRING = /"""[\s\S]*?(?:"""|$)|'''[\s\S]*?(?:'''|$)|`[^`]*`|"(?:\\.|[^"\\\n])*"|(?<!\w)'(?:\\.|[^'\\\n])*'/;
const BLOCK_COMMENT = /(?<![\w*])\/\*([\s\S]*?)(?:\*\/|$)|<!--([\s\S]*?)(?:-->|$)/;
const LINE_COMMENT = /(?:(?<![^\s;,{(])\/\/+|(?<!\S)(?:#+|--)(?=[ \t]|\.{3}|…)|(?<=(?:^|\n)[ \t]{0,80})[;%]+ )(.*)/;
const NOT_CODE = new RegExp([STRING, BLOCK_COMMENT, LINE_COMMENT].map(({ source }) => source).join("|"), "g");

export function isProseFile(path: string): boolean {
  return PROSE_FILE.test(path) && !CODE_AS_TXT.test(path);
}

/** The code, with each string emptied, and the comments that were taken out of it. */
export function partsOf(text: string): { code: string; comments: Comment[] } {
  const comments: Comment[] = [];
  const code = text.replace(NOT_CODE, (_, block?: string, markup?: string, line?: string, at = 0) => {
    const words = block ?? markup ?? line;
    if (words === undefined) return '""';
    const trails = line !== undefined && text.slice(text.lastIndexOf("\n", at) + 1, at).trim() !== "";
    comments.push({ words: words.trim(), trails });
    return "";
  });
  return { code, comments };
}

/** How many more of each kind of bracket a text opens than it closes. */
function openBrackets(text: string): number[] {
  // Escaped ones, those in a class of a regular expression, and the patterns of a shell's `case` stand alone.
  const plain = text.replace(/\\.|\[\^?[(){}]{1,4}\]/g, "");
  const paired = /^[ \t]*esac\b/m.test(text) ? plain.replace(/^[ \t]*[^\s()][^()\n]*\)/gm, "") : plain;
  return ["()", "[]", "{}"].map(([open = "", close = ""]) => paired.split(open).length - paired.split(close).length);
}

/** Whether a file's brackets pair up worse after a change. A bracket in a string or a comment counts for nothing. */
export function unbalances(before: string, after: string): boolean {
  const differs = (was: number[], is: number[]): boolean => is.some((open, kind) => open !== was[kind] && open !== 0);
  // Strings are told only roughly, so the plain count must say so too.
  return (
    openBrackets(before).join() !== openBrackets(after).join() &&
    differs(openBrackets(partsOf(before).code), openBrackets(partsOf(after).code))
  );
}

export function wordsOf(text: string): string[] {
  return text.toLowerCase().match(/[\p{L}\p{N}_]+/gu) ?? [];
}

/** Those that have text, without their margins. */
export function trimmedLines(text: string): string[] {
  return text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
}
