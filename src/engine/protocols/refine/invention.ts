// Evidence that a revision brings in from nowhere. Each pattern takes linear time.

const HEX = /\b[0-9a-f]{7,128}\b/g;
const NAMES_A_HASH = /\b(?:commit|sha|sha-?\d{1,3}|md5|hash|digest|checksum|revision)\b\W{0,4}(?:is |was )?\W{0,2}$/;
const UUID = /\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b/g;
/** A number with a unit or an exponent, or the name of a curve. */
const NO_HASH = /^(?:\d+[a-f]\d*|ed25519)$/;

const COUNT = String.raw`\b\d{1,9}(?:\/\d{1,9})?`;
const TESTS = "(?:unit |integration )?(?:tests?|specs?|checks?|cases?|assertions?)";
const RESULTS = [
  `${COUNT} ${TESTS} (?:have |all )?(?:pass(?:ed|es|ing)?|failed|failing|succeeded)\\b`,
  // "5 failed logins" is no result.
  `${COUNT} (?:passed|passing|failed|failing)\\b(?= (?:in \\d|and \\d|tests?\\b)|(?![ -][a-z]))`,
  String.raw`\b(?:tests?|suite|build|lint(?:er)?|ci|type ?check) (?:ha(?:s|ve) |all )?(?:passed|succeeded|ran clean(?:ly)?|(?:is|are|was|were) green)\b`,
  String.raw`\btest result: (?:ok|failed)\b|\bexited with (?:code |status )?\d{1,3}\b`,
  String.raw`\b\d{1,3}(?:\.\d{1,2})?% (?:line |branch |test )?coverage\b`,
].map((source) => new RegExp(source, "g"));

/** "Once the tests have passed" and "aim for 80% coverage" report nothing. */
const CONDITION =
  /\b(?:if|once|when|whenever|until|unless|after|whether|before|provided|must|should|shall|will|ensure|make sure|check that|verify|confirm|requires?|needs?|aim|target|goal|at least|below|under)\b[^.,;!?\n]{0,40}$/;
const EXAMPLE = /(?:\be\.g\.|\bfor example|\bsuch as|\blike)[^.;!?\n]{0,20}$/;

/** In lower case, with the lines of a sentence joined. */
function flat(text: string): string {
  return text
    .replace(/[^\S\n]+/g, " ")
    .replace(/ ?\n ?(?=[a-z])/g, " ")
    .toLowerCase();
}

const leadUpTo = (text: string, index: number): string => text.slice(Math.max(0, index - 60), index);

function hashesIn(text: string): string[] {
  const plain = text.replace(UUID, "uuid");
  return [...plain.matchAll(HEX)].flatMap(({ 0: hex, index }) => {
    const before = leadUpTo(plain, index);
    if (!/\d/.test(hex) || !/[a-f]/.test(hex) || EXAMPLE.test(before)) return [];
    const isColour = hex.length === 8 && before.endsWith("#");
    return NAMES_A_HASH.test(before) || !(isColour || NO_HASH.test(hex)) ? [hex] : [];
  });
}

function resultsIn(text: string): string[] {
  return RESULTS.flatMap((pattern) => [...text.matchAll(pattern)])
    .filter(({ index }) => ![CONDITION, EXAMPLE].some((frame) => frame.test(leadUpTo(text, index))))
    .map(([words]) => words);
}

/** "12 passed" and "12 tests pass" are one result, and so are "the tests passed" and "the suite is green". */
function meaningOf(words: string): string {
  const [number] = /\d+(?:\.\d+)?%?/.exec(words) ?? [];
  if (number?.endsWith("%")) return number;
  if (words.startsWith("exited")) return `exit ${number}`;
  return `${number ?? /^(?:build|lint|ci|type)/.exec(words)?.[0] ?? "tests"} ${/fail/.test(words) ? "failed" : "passed"}`;
}

/** What `revised` states and none of `sources` does. */
export function inventedIn(revised: string, sources: readonly string[]): string[] {
  const [text, known] = [flat(revised), sources.map(flat).join("\n")];
  const stated = new Set(resultsIn(known).map(meaningOf));
  if ([...stated].some((result) => /^\d+ passed/.test(result))) stated.add("tests passed");
  // A hash may be given by its beginning.
  const hashes = new Set(known.match(HEX)?.flatMap((hash) => Array.from(hash, (_, end) => hash.slice(0, end + 1))));
  return [
    ...new Set([
      ...hashesIn(text).filter((hash) => !hashes.has(hash)),
      ...resultsIn(text).filter((words) => !stated.has(meaningOf(words))),
    ]),
  ];
}

/** A verdict on the text, where the text itself is due. */
export function looksLikeReview(text: string): boolean {
  return /^\W{0,10}(?:(?:[Ss]tatus|[Vv]erdict|STATUS|VERDICT)\W{1,6})?(?:READY|NOT[_ ]READY|NEEDS_EVIDENCE)\b/.test(
    text.trimStart(),
  );
}
