// A "fix" that shows code to a reader, in a notation that no compiler takes. Its signs hold whatever tongue the peer writes in.
import { type Proposal, partsOf, trimmedLines, wordsOf } from "./fix-language";

/** Languages whose text outside strings and comments is all code. */
const PLAIN_CODE = /\.([cm]?[jt]sx?|pyi?|java|kts?|go|rs|c|h|cc|cpp|hpp|cs|swift|php|rb|dart|scala)$/i;
const SCRIPT = /\.[cm]?[jt]sx?$/i;
const TAG = /<\/[a-z]|\/>/i;
const REGEX_LITERAL = /(?<=[(=,:~[] ?)\/(?:\\.|[^\\/\n]){1,300}\//g;

/** Each counts where the fix's code has it, and the quote's has not. */
const SIGNS = [
  // Escaped once too often, for HTML or for JSON.
  /&(?:lt|gt|amp|quot|#39|#x27);/,
  /[;{}:),]\\[nr]|\\n(?: {2}|\\t)|[(= ]\\"/,
  // "This for that", or a sentence in another script.
  /[→⇒⟶➔➜“”]|(?:^| )[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Cyrillic}]+(?: |$)/u,
  /^[^\n]* (?:<=?|>=|[=!]==?)$/,
  // A remark behind the code, or a choice between two.
  /; +\(\p{L}+,? \p{L}[^()\n]*\)\.?$|(?:^|\s)\((?:or|alternatively,?|e\.g\.,?) /mu,
  /^[^\w\n]*(?:OR|Or|Alternatively|(?:Option|Alternative) \w)[^\w\n]*$|[;}]\s+(?:OR|or)\s/m,
  // A blank to fill in.
  /[=(,:] ?<[a-z][\w -]{0,40}>(?=[,);])|[=(,:] ?<(?:your|insert|the)[ _-][\w -]{1,40}>/i,
];
const BLANK_IN_STRING = /["']<(?:your|insert)[ _-][\w -]{1,40}>["']/i;
const OTHER_CHOICE = /^(?:or|alternatively|(?:option|alternative) [2b]|after)\W*$/i;
const LINE_NUMBER = /^(?:L|Line |[\w./-]+\.\w+:)?\d+(?: ?[:|] |\t)/;
const IN_QUOTES = /^(["'])(?!\1)(.*)\1$/s;
const STATEMENT = /[;{:]$|^[\w .,]+ :?= |^(?:return|import|raise|throw) /;

export function isNotation({ path, quote, fix, isProse }: Proposal): boolean {
  if (isProse) return false;
  const [said, meant] = [codeOf(quote), codeOf(fix)];
  // A quote from within a comment, a string or markup can be followed by anything.
  const isStatement = STATEMENT.test(said);
  if (isStatement && (isNumbered(quote, fix) || isInQuotes(quote.trim(), fix.trim()))) return true;
  if (!PLAIN_CODE.test(path) || !/[=(<;{]|:$/.test(said) || /^\*/.test(said)) return false;

  const isNew = (sign: RegExp, was: string, is: string): boolean => sign.test(is) && !sign.test(was);
  const offersChoice = (text: string): boolean => partsOf(text).comments.some(({ words }) => OTHER_CHOICE.test(words));
  if (isNew(BLANK_IN_STRING, quote, fix) || (offersChoice(fix) && !offersChoice(quote))) return true;
  return !TAG.test(meant) && (SIGNS.some((sign) => isNew(sign, said, meant)) || isFragment(said, meant, path));
}

function codeOf(text: string): string {
  return trimmedLines(partsOf(text).code.replace(REGEX_LITERAL, '""')).join("\n");
}

function isNumbered(quote: string, fix: string): boolean {
  return (
    LINE_NUMBER.test(fix.trim()) && !trimmedLines(quote).some((line) => /^\d/.test(line) || LINE_NUMBER.test(line))
  );
}

/** Quotes around the very same text can be the fix, as in YAML. */
function isInQuotes(quote: string, fix: string): boolean {
  const inner = IN_QUOTES.exec(fix)?.[2];
  return inner !== undefined && !/^["'`]/.test(quote) && inner !== quote && wordsOf(inner)[0] === wordsOf(quote)[0];
}

/** In place of one whole statement stands a part of it, or a phrase: it neither starts nor ends as the statement does. */
function isFragment(said: string, meant: string, path: string): boolean {
  if (`${said}${meant}`.includes("\n") || !/^[\p{L}\d"]/u.test(meant) || /[;:,{}]$/.test(meant)) return false;
  const [first] = wordsOf(meant);
  if (first === wordsOf(said)[0] && / /.test(meant) === / /.test(said)) return false;
  const value = /^[\w .,:$<>[\]]+? :?= (.+?);?$/.exec(said)?.[1];
  // The value alone drops a variable that nothing uses. Another value alone was meant to be assigned.
  if (value && value !== meant && !/(?<![=!<>])=(?!=)/.test(meant.replace(/\(.*/, "")) && wordsOf(value)[0] === first)
    return true;
  const needsNoEnding = SCRIPT.test(path) || /\.(pyi?|kts?|go|swift|rb|scala)$/i.test(path);
  const isWhole =
    /^(?:(?:const|let|var|return|throw|await|import|export|break|continue|delete)\b|[\w.?!:]+(?:\(.*\)$| \S{0,2}(?<![=!<>])= |\+\+|--))/;
  // In Rust, a block's last expression has no semicolon.
  if (said.endsWith(";")) return !(needsNoEnding && isWhole.test(meant)) && !/\.rs$/i.test(path);
  return /^(?:if|elif|while|for|with|def|class|except)\b.*:$/.test(said) && wordsOf(said).includes(first ?? "");
}
