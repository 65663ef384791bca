import ignore from "ignore";

/** Parts two policies' patterns in one list, so that a "!" in one cannot bring back what the other excludes. */
const BETWEEN_POLICIES = "\n";

/** The patterns that exclude whatever any of these lists excludes. */
export function joinExclusions(...lists: (readonly string[])[]): string[] {
  const distinct = [...new Map(lists.map((list) => [JSON.stringify(list), list])).values()];
  const hasExceptions = distinct.flat().some((pattern) => pattern.startsWith("!"));
  if (!hasExceptions) return [...new Set(distinct.flat())];
  return distinct.flatMap((list, index) => (index === 0 ? list : [BETWEEN_POLICIES, ...list]));
}

/** Matches as .gitignore does, in any letter case. A pattern may also start with "./". */
export function exclusionMatcher(patterns: readonly string[]): (path: string) => boolean {
  const lists: string[][] = [[]];
  for (const pattern of patterns) {
    if (pattern === BETWEEN_POLICIES) lists.push([]);
    else lists.at(-1)?.push(pattern.normalize().replace(/^(!?)\.\//, "$1/"));
  }
  const matchers = lists.map((list) => ignore({ allowRelativePaths: true }).add(list));
  return (path) => path !== "" && matchers.some((matcher) => matcher.ignores(path.normalize()));
}
