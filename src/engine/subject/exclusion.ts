import ignore from "ignore";
import { BETWEEN_POLICIES } from "../model/policy";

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
