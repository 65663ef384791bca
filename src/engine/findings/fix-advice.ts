// A "fix" that talks about the change, or says that there is none, in place of being the new text.
import { type Proposal, partsOf, trimmedLines, wordsOf } from "./fix-language";

const NO_FIX = new RegExp(
  `^(${[
    "n a|na|none|null|nil|undefined|nothing|unknown|empty|tbd|todo|fix|fixme|same|unchanged|omitted",
    "(delete|remove)d?( (it|this|(this |the |these )?(line|lines|code|block|text)))?",
    "not (applicable|available|needed|provided|sure)|none (needed|required|available|provided)",
    "no (\\w+ )?(fix|changes?|replacement|suggestion)( is)?( (needed|required|necessary|available|provided|suggested))?",
    "(see|as) (the )?(above|below|details?|description)",
    "(its|the) replacement|text to replace the quote|(your|fixed|corrected|new|replacement) (code|fix|text)( here)?",
  ].join("|")})$`,
);

/** Verbs that ask for other wording, and seldom begin a document's own sentence. */
const EDITORIAL =
  "clarify|specify|reword|rephrase|rewrite|state|say|mention|define|explain|describe|spell out|consider";
const VERBS = `${EDITORIAL}|add|adjust|apply|avoid|await|call|catch|change|check|close|compare|convert|correct|delete|do not|don't|drop|ensure|escape|extract|fix|guard|handle|implement|initiali[sz]e|insert|instead|keep|make|move|parameteri[sz]e|pass|please|prefer|refactor|remove|rename|replace|restore|return|revert|saniti[sz]e|see|set|should|swap|switch|try|update|use|validate|verify|wrap`;
const COMMAND = new RegExp(`^(?:${VERBS}),? +(?![-+*/|&:]?=|[({] )\\S`, "i");
const LABEL = /^(?:[-*] |\d\. |(?:Fix|Suggestion|Suggested fix|TODO|Note): )/;
/** English that is no keyword of a common language. */
const ENGLISH = /(?<= )(?:the|should|instead|rather than|because|(?:this|these|so that) [a-z]{3,})(?=[ .,]|$)/;
const IN_BLOCK_COMMENT = /^\/?\*+\s/;
const JOINT = / (?:an? [a-z]{3,}|to|with|for|before|after|here|it|this|that)(?= |\.?$)/;
const ABOUT_THE_TEXT =
  /\b(?:this|that|these|the (?:above|quoted))(?: (?:whole|entire))? (?:sentence|line|paragraph|section|passage|statement|requirement|wording|phrase|bullet|claim|text)s?\b|\ba (?:sentence|paragraph|section|note) (?:on|about|that|\w+ing)\b|^\w+ (?:this|it)(?: (?:to|with)\b|\.?$)|^(?:replace|change) (?:with|to)\b|^(?:replace|change) ["'`“].{1,200}["'`”] (?:with|to) /i;
const ASKS_FOR_WORDS = new RegExp(
  `^(?:(?:${EDITORIAL}|add|replace|change) (?:an?|the|this|that|how|what|wh\\w+|explicitly|to|as|\\w+ing)\\b|(?:the|this) (?:spec|plan|document|section|sentence|text) (?:should|must|needs to)\\b|should (?:say|read|state)\\b)`,
  "i",
);

/** Two where a type can stand beside a name. */
const MOST_NAMES_IN_A_ROW: [files: RegExp, most: number][] = [
  [/\.([cm]?[jt]sx?|pyi?)$/i, 1],
  [/\.(java|go|rs|c|h|cc|cpp|cs|php)$/i, 2],
];
const KEYWORDS = new Set(
  wordsOf(`abstract and as assert async await break case class const continue declare default defer del delete elif else
    enum except export extends extern final for from func function global go goto if impl implements import in
    instanceof interface internal is keyof lambda let long match mut namespace new nonlocal not of or out override
    package private protected pub public raise readonly ref return satisfies sealed static struct throw throws type
    typeof unsigned var void where while with yield`),
);

export function isAdvice({ path, quote, fix, isProse }: Proposal): boolean {
  if (saysNoFix(fix.trim(), quote.trim())) return true;
  // A quote from within a comment, a string or markup is prose too.
  if (isProse || readsAsProse(quote.trim(), fix.trim())) return isAboutText(fix.trim(), quote.trim());

  const [code, quoted] = [partsOf(fix).code, trimmedLines(partsOf(quote).code)];
  // A comment in place of code removes that code, unless it is that code.
  if (code.trim() === "") return quoted.some((line) => !fix.includes(line.split('""')[0] ?? ""));
  if (breaksGrammar(code.trim(), path) && !breaksGrammar(quoted.join("\n"), path)) return true;
  const openings = code.trim().split(/\n[ \t]*\n(?=\S)/);
  return openings.some((part) => isSentence((trimmedLines(part)[0] ?? "").replace(LABEL, ""), quoted));
}

function saysNoFix(fix: string, quote: string): boolean {
  if (/^n\/a\b(?! *[|,])/i.test(fix) || /^[-–—?]$/.test(fix)) return true;
  // With other punctuation it is code, such as `remove();` or `null,`.
  const isBare = /^[<[(]?[\w /-]+[>\])]?\.?$/.test(fix);
  return isBare && NO_FIX.test(wordsOf(fix).join(" ")) && !(fix === "None" && quote.startsWith("Some("));
}

function readsAsProse(quote: string, fix: string): boolean {
  if (IN_BLOCK_COMMENT.test(quote)) return IN_BLOCK_COMMENT.test(fix);
  const line = trimmedLines(partsOf(quote).code)[0] ?? "";
  const isWords = /^[\p{L}"]/u.test(line) && !/[=;]|[{(]$|^\S+:/.test(line);
  return isWords && (ENGLISH.test(line) || /^\p{Lu}\p{Ll}+( [\p{Ll}\d]+){2}| \p{Ll}+\.$/u.test(line));
}

/** Words in a row, with none of a statement's punctuation, are no code of the file's language. */
function breaksGrammar(code: string, path: string): boolean {
  if (code.endsWith("。")) return true;
  const most = MOST_NAMES_IN_A_ROW.find(([files]) => files.test(path))?.[1];
  if (most === undefined || /^[^\p{L}"]|[;{}\n]|\w\(|(?<![<>=!])=(?!=)|<\//u.test(code)) return false;
  const names = code.split(" ").map((word) => (/^\p{L}+\.?$/u.test(word) && !KEYWORDS.has(word) ? "n" : " "));
  return names.join("").includes("n".repeat(most + 1));
}

function isSentence(line: string, quoted: string[]): boolean {
  const [first = ""] = line.split(" ");
  const isCapitalised = /^\p{Lu}\p{Ll}*('\p{Ll}+)?,?$/u.test(first);
  if (!isCapitalised && !/^[a-z]+$/.test(first)) return false;
  if (isCapitalised && /^\S+( \S+){2,}(?<!\.)\.$/.test(line) && !/^\S+ \S?= /.test(line)) return true;
  if (ENGLISH.test(line) && !/^(echo|printf|print|puts|\S+ \S?=) /.test(line) && !/>[^<>]*</.test(line)) return true;
  if (!COMMAND.test(line) || quoted.some((other) => other.startsWith(`${first} `))) return false;
  // Where the code's own lines begin with a capital, as in Basic or SQL, a capital tells nothing.
  if (isCapitalised && !quoted.some((other) => /^\p{Lu}\p{L}* /u.test(other)))
    return !/^\S+ \w+( =.*;|[;,])$/.test(line);
  return JOINT.test(line) && !/^(return|await|set|try)\b/i.test(line);
}

function isAboutText(fix: string, quote: string): boolean {
  const [said, was] = [fix.replace(LABEL, ""), quote.replace(LABEL, "")];
  if (COMMAND.test(said) && ABOUT_THE_TEXT.test(said) && !ABOUT_THE_TEXT.test(was)) return true;
  // A plan's or a manual's own steps are commands, and a sentence that is mended keeps most of its words.
  const [words, known] = [wordsOf(said), new Set(wordsOf(was))];
  const isMended = words.filter((word) => known.has(word)).length > 0.6 * words.length;
  return ASKS_FOR_WORDS.test(said) && !COMMAND.test(was) && !ASKS_FOR_WORDS.test(was) && !isMended;
}
