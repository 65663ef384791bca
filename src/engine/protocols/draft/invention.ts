// Evidence that a revision brings in from nowhere. Each pattern takes linear time.

const EVIDENCE = [
  // A hash has both digits and letters.
  /\b(?=[0-9a-f]{0,63}\d)(?=[0-9a-f]{0,63}[a-f])[0-9a-f]{7,64}\b/g,
  /\b\d{1,9}(?:\/\d{1,9})? (?:(?:unit |integration )?(?:tests?|specs?|checks?|cases?|assertions?) (?:have |all )?)?(?:pass(?:ed|es|ing)?|failed|failing|succeeded)\b/g,
  /\b(?:tests?|suite|build|lint(?:er)?|ci|type ?check) (?:ha(?:s|ve) |all )?(?:passed|succeeded|ran clean(?:ly)?|(?:is|are|was|were) green)\b/g,
  /\btest result: (?:ok|failed)\b|\bexited with (?:code |status )?\d{1,3}\b|\b\d{1,3}(?:\.\d{1,2})?% (?:line |branch |test )?coverage\b/g,
];
/** "Once the tests have passed" reports nothing. */
const CONDITION = /\b(?:if|once|when|until|unless|after|whether|before|must|should|ensure|that)\b[^.!?\n]{0,40}$/;

const flat = (text: string): string => text.toLowerCase().replace(/[^\S\n]+/g, " ");

/** What `revised` states and none of `sources` does. */
export function inventedIn(revised: string, sources: readonly string[]): string[] {
  const [text, known] = [flat(revised), flat(sources.join("\n"))];
  const stated = new Set(EVIDENCE.flatMap((pattern) => known.match(pattern) ?? []));
  const tallies = new Set([...stated].map(tallyOf));
  const hashes = new Set(
    known.match(EVIDENCE[0] as RegExp)?.flatMap((hash) => Array.from(hash, (_, end) => hash.slice(0, end + 1))),
  );
  const found = EVIDENCE.flatMap((pattern, kind) =>
    [...text.matchAll(pattern)].filter(({ 0: words, index }) => {
      if (kind === 0) return !hashes.has(words);
      return (
        !stated.has(words) &&
        !tallies.has(tallyOf(words)) &&
        !CONDITION.test(text.slice(Math.max(0, index - 60), index))
      );
    }),
  );
  return [...new Set(found.map(([words]) => words))];
}

/** "12 passed" and "12 tests pass" are one result. */
function tallyOf(words: string): string {
  const [, number] = /^(\d+)\b(?!%|\.)/.exec(words) ?? [];
  return number === undefined ? words : `${number} ${/fail/.test(words) ? "failed" : "passed"}`;
}

/** A verdict on the text, where the text itself is due. */
export function looksLikeReview(text: string): boolean {
  return /^\W{0,10}(?:(?:status|verdict)\W{1,6})?(?:READY|NOT_READY|NEEDS_EVIDENCE)\b/.test(text.trimStart());
}
