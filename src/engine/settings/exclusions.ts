// The entries of "exclude". One that silently matched nothing would send what it was written to keep back.

import { UserError } from "../base/errors";
import { BETWEEN_POLICIES } from "../model/policy";

const INVISIBLE = /(?! )[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800\uFFFD]/gu;

const MISLEADING: [pattern: RegExp, why: string][] = [
  [/^#/, 'is a comment in .gitignore. Remove it, or start it with "\\\\#" for a name with that sign'],
  [
    /\{[^{}]*,[^{}]*\}|[@+?*]\([^()]*\|[^()]*\)|!\(/,
    "has alternatives, which .gitignore has not. Give each its own entry",
  ],
  [/^!?([a-z]:\/|~\/)|(^!?|\/)\.\.(\/|$)/i, "does not start in the repository. Write it from the repository's root"],
  [/\/\/|\/\.(\/|$)|^!?\.?\/?$/, 'has a part that names no file or folder. Take that out, or write "*" for everything'],
  [/(?<!\\)\[[^\]]*$/, 'has a "[" that is not closed. Write "\\\\[" for the sign itself'],
  [/^["'`].*["'`]$|^! /, "has quotes or a space that would count as part of the name. Take them out"],
];

/** The patterns that the entries stand for. `source` names the file, for the error. */
export function readExclusions(entries: readonly string[], source: string): string[] {
  return entries.flatMap((entry, index) => {
    const shown = entry.replace(INVISIBLE, (sign) => `<U+${hex(sign)}>`);
    const refusal = (why: string): UserError => new UserError(`"${shown}" under "exclude" in ${source} ${why}.`);
    if (shown !== entry)
      throw refusal('has an invisible character. Type it again, with "*" for one that a name really has');
    // Any other backslash is Windows' slash.
    const pattern = entry.trim().replace(/\\(?![#![\] ])/g, "/");
    const [, why] = MISLEADING.find(([misleading]) => misleading.test(pattern)) ?? [];
    if (why) throw refusal(why);
    if (!pattern.startsWith("!")) return [...new Set([pattern, withPlainBrackets(pattern)])];
    if (index === 0) throw refusal("is an exception to nothing. Put the pattern that it limits before it");
    return pattern;
  });
}

/** In "app/[id]/page.tsx" the brackets are part of a name, so both readings are excluded. */
function withPlainBrackets(pattern: string): string {
  return pattern.replace(/(?<!\\)[[\]]/g, "\\$&");
}

function hex(sign: string): string {
  return (sign.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0");
}

/** The patterns that exclude whatever any of these lists excludes. */
export function joinExclusions(...lists: (readonly string[])[]): string[] {
  const distinct = [...new Map(lists.map((list) => [JSON.stringify(list), list])).values()];
  const hasExceptions = distinct.flat().some((pattern) => pattern.startsWith("!"));
  if (!hasExceptions) return [...new Set(distinct.flat())];
  return distinct.flatMap((list, index) => (index === 0 ? list : [BETWEEN_POLICIES, ...list]));
}
