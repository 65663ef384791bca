// What reviewers once got of a file that is excluded by now must not go out again, in their own words either.

import { filesWithErrors } from "../../../evidence/editor-errors";
import { pathsNamedIn } from "../../../evidence/listings";
import { POLICY_FILE } from "../../../model/policy";
import { currentSnapshot } from "../../../model/queries";
import type { Claim, Finding, Review } from "../../../model/review";
import { sideText } from "../../../subject/file-diff";
import { asideByName } from "../../../subject/file-kinds";
import { filesNamedToPeers } from "../prompts/change";
import type { History } from "../sources";
import type { PromptInput } from "../voting/prompt-input";

/** So many words in a row are no coincidence. */
const WORDS_OF_A_REPEAT = 3;
/** A name or a number, and no word of the language. */
const CODE_WORD = /\d|_|\p{Ll}\p{Lu}/u;

/** The files that these patterns exclude, and whose name or text the review's prompts hold. Rules are not among them. */
export function excludedFilesIn(review: Review, exclude: readonly string[], blobs: Pick<History, "text">): string[] {
  if (exclude.length === 0) return [];
  const { subject, evidence } = review;
  const aside = asideByName({ ...subject, paths: [] }, exclude);
  const named = evidence.flatMap((item) => pathsNamedIn(item, () => blobs.text(item.sha256)));
  const files = [
    ...filesNamedToPeers(currentSnapshot(review).manifest),
    ...evidence.flatMap(({ excerpts }) => excerpts ?? []),
    ...filesWithErrors(evidence),
    ...named.map((path) => ({ path })),
  ];
  // A folder is excluded if any file in it would be.
  const isExcluded = (file: { path: string }): boolean =>
    aside({ oldPath: null, ...file, path: file.path.replace(/\/$/, "/_"), tracked: true }) === "excluded";
  return files.filter((file) => file.path !== POLICY_FILE && isExcluded(file)).map(({ path }) => path);
}

interface Excluded {
  paths: string[];
  /** Their names, and what the reviewers read of them. */
  text: string;
}

function excludedSince(history: History, review: Review, exclude: readonly string[]): Excluded[] {
  if (String(exclude) === String(review.terms.policy.exclude)) return [];
  const { files, rules } = history.blob<PromptInput>(currentSnapshot(review).blob).snapshot;
  const aside = asideByName({ ...review.subject, paths: [] }, exclude);
  const lostRules = rules.filter(({ path }) => path !== POLICY_FILE && aside({ path, oldPath: null }) === "excluded");
  const paths = [...excludedFilesIn(review, exclude, history), ...lostRules.map(({ path }) => path)];
  const texts = [
    ...lostRules.map(({ text }) => text),
    ...files
      .filter(({ path }) => paths.includes(path))
      .flatMap((file) => [sideText(file, "old"), sideText(file, "new")]),
    ...review.evidence
      .filter(({ excerpts }) => excerpts?.some(({ path }) => paths.includes(path)))
      .map(({ sha256 }) => history.text(sha256)),
  ];
  return paths.length === 0 ? [] : [{ paths, text: [...paths, ...texts].join("\n") }];
}

const wordsOf = (text: string): string[] => text.match(/[\p{L}\d_]+/gu) ?? [];

function titleRepeats({ title, citation }: Claim, { paths, text }: Excluded): boolean {
  const [words, source] = [wordsOf(title), ` ${wordsOf(text).join(" ").toLowerCase()} `];
  const runs = words.slice(WORDS_OF_A_REPEAT - 1).map((_, at) => words.slice(at, at + WORDS_OF_A_REPEAT).join(" "));
  const names = words.filter((word) => CODE_WORD.test(word) && !citation.quote.includes(word));
  return (
    [...runs, ...names].some((piece) => source.includes(` ${piece.toLowerCase()} `)) ||
    paths.some((path) => title.includes(path.replace(/^.*\/(?=.)/, "")))
  );
}

/**
 * Marks the words that reviewers must not be shown. A detail can paraphrase, so it is withheld whenever its writer had
 * such a file. `holders` are the reviews that hand the findings on, and `paths` the files at fault.
 */
export function withholdWords(
  history: History,
  findings: Finding[],
  holders: readonly Review[],
  exclude: readonly string[],
): { findings: Finding[]; paths: string[] } {
  if (exclude.length === 0) return { findings, paths: [] };
  const known = new Map<string, Excluded[]>();
  const excludedIn = (id: string): Excluded[] => {
    const review = known.has(id) ? null : history.review(id);
    if (review) known.set(id, excludedSince(history, review, exclude));
    return known.get(id) ?? [];
  };
  const paths = new Set<string>();
  const marked = findings.map((finding): Finding => {
    // An origin starts with the id of the review that raised it.
    const [raisedIn = ""] = finding.origin.split("/");
    const claims = finding.claims.map((claim): Claim => {
      const saidIn = holders.filter((review) => currentSnapshot(review).id === claim.snapshot).map(({ id }) => id);
      const excluded = claim.by === "engine" ? [] : [raisedIn, ...saidIn].flatMap(excludedIn);
      if (excluded.length === 0 || claim.withheld === "title") return claim;
      const withheld = excluded.some((one) => titleRepeats(claim, one)) ? "title" : "detail";
      if (withheld !== claim.withheld) for (const path of excluded.flatMap((one) => one.paths)) paths.add(path);
      return { ...claim, withheld };
    });
    return { ...finding, claims };
  });
  return { findings: marked, paths: [...paths] };
}
