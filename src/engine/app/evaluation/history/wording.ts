// What a commit's message says of defects, and of the commits that caused them. Pure.

export const FIX = /\b(fix(e[sd]|ing)?|bug(fix)?|regression|crash(es)?)\b/i;
const NO_DEFECT =
  /\b(typos?|spelling|docs?|documentation|readme|comments?|lint(ing|er)?|format(ting)?|style|cosmetics?|indent(ation)?|whitespace|tests?|ci|warnings?|bump|changelog|links?|unused|clean[ -]?ups?|tidy(-up)?)\b/i;
const REVERT = /\b(revert(s|ed|ing)?|re-?apply|re-?land)\b/i;
const DEFECT_WORD = /\b(bugs?|regress\w*|crash\w*|leaks?|broke\w*|breaks?|wrong\w*|incorrect\w*|mistakes?)\b/i;

const HASH = String.raw`(?:https?://\S+/commits?/|#)?[0-9a-f]{7,64}\b`;
const PULL_ADDRESS = String.raw`https?://\S+/(?:pull|merge_requests)/\d+`;
const NAME = String.raw`(?:(?:commit|PR|MR|pull request)s? ?)?[\`(\[]?(?:${HASH}|${PULL_ADDRESS}|[#!]\d+\b)[\`)\]]?`;
const NAMES = `${NAME}(?:(?:,| and|, and) ${NAME})*`;
const A_FEW_WORDS = "(?: [a-z]+){0,3}?";

/** How sure it is that the named commit had a defect. A revert or a follow-up often has another reason. */
export type Blame = "cause" | "hint";

interface Phrase {
  blame: Blame;
  pattern: RegExp;
  holds?(subject: string, message: string): boolean;
}

const phrase = (source: string): RegExp => new RegExp(source, "gi");

const PHRASES: Phrase[] = [
  // "Fixes #12" mostly names an issue, which no commit came by.
  { blame: "cause", pattern: phrase(String.raw`\bfix(?:es|ed|up)?:? (${NAMES})`) },
  {
    blame: "cause",
    pattern: phrase(
      String.raw`\b(?:regress(?:ion|ions|ed)|broken?|bisected|missed|overlooked|oversight)(?! test)${A_FEW_WORDS}[ -](?:in|by|from|since|with|after|of|on|to):? (${NAMES})`,
    ),
  },
  {
    blame: "cause",
    pattern: phrase(
      `(${NAMES})(?:,? (?:which|that))?(?: \\w+ly)? (?:broke|regressed|(?:introduced|caused) an? (?:bug|regression))`,
    ),
  },
  {
    blame: "cause",
    pattern: phrase(String.raw`\b(?:introduced|caused)${A_FEW_WORDS}[ -](?:in|by|with):? (${NAMES})`),
    // Features are introduced too.
    holds: (subject, message) => FIX.test(subject) || DEFECT_WORD.test(message),
  },
  {
    blame: "hint",
    pattern: phrase(String.raw`\b(?:follow[ -]?up(?: (?:to|for|on|of|from))?|since):? (${NAMES})`),
    holds: (subject) => FIX.test(subject),
  },
  { blame: "hint", pattern: phrase(String.raw`\brevert(?:s|ed|ing)?:?${A_FEW_WORDS} (${NAMES})`) },
];

/** The commits that a text names: each by the start of its hash, or by its pull request, as "#12" or GitLab's "!12". */
export function namesIn(text: string): string[] {
  const short = text.replaceAll("/pull/", "#").replaceAll("/merge_requests/", "!");
  return short.toLowerCase().match(/[#!]\d{1,6}\b|\b[0-9a-f]{7,64}\b/g) ?? [];
}

/** The pull request that a commit came by, as GitHub's and GitLab's merges and curl's "Closes" write it. */
export function pullsOf(message: string): string[] {
  return [
    /^Merge pull request #\d+|\(#\d+\)$/.exec(subjectOf(message))?.[0] ?? "",
    ...(message.match(/^(Closes:? #|See merge request \S*!|PR-URL: \S+\/pull\/)\d+\s*$/gim) ?? []),
  ].flatMap(namesIn);
}

export function blamedIn(message: string): { name: string; blame: Blame }[] {
  const subject = subjectOf(message);
  if (NO_DEFECT.test(subject)) return [];
  const text = message.replace(/\s+/g, " ");
  return PHRASES.filter(({ holds }) => holds?.(subject, text) ?? true).flatMap(({ blame, pattern }) =>
    [...text.matchAll(pattern)].flatMap(([, names = ""]) => namesIn(names).map((name) => ({ name, blame }))),
  );
}

export function subjectOf(message: string): string {
  return message.split("\n", 1)[0]?.trim() ?? "";
}

export function isRevert(message: string): boolean {
  return REVERT.test(subjectOf(message));
}

export function saysItFixes(message: string): boolean {
  return FIX.test(subjectOf(message)) && !NO_DEFECT.test(subjectOf(message)) && !isRevert(message);
}
