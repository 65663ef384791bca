// The review rules that cover some files, from the policy and from the rule files of a commit.

import { sha256 } from "../../base/bytes";
import { formatBytes, listed } from "../../base/format";
import { type PathRule, POLICY_FILE } from "../../model/policy";
import type { ReviewRule } from "../../model/subject";
import { exclusionMatcher } from "../exclusion";
import type { Repository } from "../git";
import { LINK_MODE, readTexts, SUBMODULE_MODE, type TreeEntry } from "../git-objects";
import { LIMITS } from "../limits";
import { inAnyFolder, rulesFor } from "./coverage";
import { FORMATS } from "./formats";

export interface RulesAsRead {
  /** Those that fit the limit. */
  rules: ReviewRule[];
  /** The policy's own that cover any of the files, whether or not they fit. */
  ofPolicy: ReviewRule[];
  /** What was left out, for the user. */
  notes: string[];
}

export const NO_RULES: RulesAsRead = { rules: [], ofPolicy: [], notes: [] };

export async function readReviewRules(
  repository: Repository,
  tree: TreeEntry[],
  paths: string[],
  { excludedRules, rules: written = [] }: { excludedRules: readonly string[]; rules?: readonly PathRule[] },
): Promise<RulesAsRead> {
  const files = rulesFor(ruleFilesIn(tree, excludedRules), paths);
  const readable = files.filter(({ size }) => size <= LIMITS.ruleFileBytes);
  const texts = await readTexts(repository, readable);
  const ofPolicy = policyRulesFor(written, paths);
  const [found, broken]: [ReviewRule[], string[]] = [[...ofPolicy], []];
  for (const [index, { path, folder, format }] of readable.entries()) {
    const rules = await format.read((texts[index]?.text ?? "").replace(/\r\n?/g, "\n").trim());
    if (rules === null) broken.push(path);
    else found.push(...rules.map((rule) => ({ path, ...rule, ...(folder && { folder }) })));
  }

  const { fitting, leftOut } = withinLimit(withoutRepeats(rulesFor(found, paths)));
  const tooLarge = new Set([...leftOut, ...files.filter((file) => !readable.includes(file))].map(({ path }) => path));
  const notes = broken.map((path) => `The rules in ${path} were not sent: it is not valid. Correct the file.`);
  if (tooLarge.size > 0)
    notes.push(
      `Review rules from ${listed([...tooLarge])} were not sent: a review takes ${formatBytes(LIMITS.ruleBytes)} of rules. Shorten them, or narrow the files that they cover.`,
    );
  return { rules: fitting, ofPolicy, notes };
}

export function policyRulesFor(written: readonly PathRule[], paths: string[]): ReviewRule[] {
  const rules = written.map(({ paths: globs, ...rule }) => ({
    path: POLICY_FILE,
    ...rule,
    globs: globs.map(inAnyFolder),
  }));
  return withoutRepeats(rulesFor(rules, paths));
}

/** Tells rules apart without holding their text, which may have a secret in it. */
export function ruleIdentity(rule: ReviewRule): string {
  return sha256(JSON.stringify(rule)).slice(0, 12);
}

/** By format, and within one from the outermost. */
function ruleFilesIn(tree: TreeEntry[], exclude: readonly string[]) {
  const isExcluded = exclusionMatcher(exclude);
  const depth = ({ path }: TreeEntry): number => path.split("/").length;
  return tree
    .filter(({ path, mode }) => /\.(mdc?|ya?ml)$/i.test(path) && mode !== LINK_MODE && mode !== SUBMODULE_MODE)
    .flatMap((entry) => {
      const format = FORMATS.find(({ name }) => name.test(entry.path));
      return format && !isExcluded(entry.path) ? { ...entry, format, folder: format.name.exec(entry.path)?.[1] } : [];
    })
    .sort((a, b) => FORMATS.indexOf(a.format) - FORMATS.indexOf(b.format) || depth(a) - depth(b));
}

/** Teams keep one text under the names of several tools. */
function withoutRepeats(rules: ReviewRule[]): ReviewRule[] {
  const seen = new Set<string>();
  return rules.filter(({ text, folder, globs, blockingSeverity }) => {
    const key = JSON.stringify([text, folder, globs, blockingSeverity]);
    const isRepeat = seen.has(key) || seen.has(JSON.stringify([text, null, null, blockingSeverity]));
    seen.add(key);
    return text !== "" && !isRepeat;
  });
}

/** A rule is sent whole or not at all. */
function withinLimit(rules: ReviewRule[]): { fitting: ReviewRule[]; leftOut: ReviewRule[] } {
  const [fitting, leftOut]: [ReviewRule[], ReviewRule[]] = [[], []];
  let room: number = LIMITS.ruleBytes;
  for (const rule of rules) {
    const bytes = Buffer.byteLength(rule.text + (rule.globs ?? []).join());
    (bytes <= room ? fitting : leftOut).push(rule);
    if (bytes <= room) room -= bytes;
  }
  return { fitting, leftOut };
}
