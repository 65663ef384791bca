import { posix } from "node:path";
import type { NamedText } from "../model/subject";
import { exclusionMatcher } from "./exclusion";
import type { Repository } from "./git";
import { LINK_MODE, readTexts, type TreeEntry } from "./git-objects";

const RULES_FILE = /(^|\/)(agents|claude)\.md$|^\.github\/copilot-instructions\.md$/i;

/** The rule files of the base that govern any of these paths, outermost first. */
export async function readReviewRules(
  repository: Repository,
  baseTree: TreeEntry[],
  paths: string[],
  exclude: readonly string[],
): Promise<NamedText[]> {
  const isExcluded = exclusionMatcher(exclude);
  const governing = baseTree.filter(({ path, mode }) => {
    if (mode === LINK_MODE || !RULES_FILE.test(path) || isExcluded(path)) return false;
    const folder = posix.dirname(path);
    return folder === "." || folder === ".github" || paths.some((changed) => changed.startsWith(`${folder}/`));
  });
  governing.sort((a, b) => a.path.split("/").length - b.path.split("/").length);
  const texts = await readTexts(repository, governing);
  return texts
    .map(({ path, text }) => ({ path, text: text.replace(/\r\n?/g, "\n").trim() }))
    .filter(({ text }, index, all) => text !== "" && all.findIndex((other) => other.text === text) === index);
}
