// Which files a review rule covers.

import picomatch from "picomatch";
import type { ReviewRule } from "../../model/subject";

type Scope = Pick<ReviewRule, "folder" | "globs">;

const matchers = new WeakMap<Scope, (path: string) => boolean>();

export function covers(rule: Scope, path: string): boolean {
  const matches = matchers.get(rule) ?? matcherOf(rule);
  matchers.set(rule, matches);
  return matches(path.normalize());
}

export function rulesFor<Rule extends Scope>(rules: readonly Rule[], paths: readonly string[]): Rule[] {
  return rules.filter((rule) => paths.some((path) => covers(rule, path)));
}

/** With both names of a file that was moved, so that moving it sheds no rule. */
export function namesIn(files: readonly { path: string; oldPath: string | null }[]): string[] {
  return files.flatMap(({ path, oldPath }) => (oldPath === null ? [path] : [path, oldPath]));
}

/** As in .gitignore, a glob with no slash before its end matches in every folder. */
export function inAnyFolder(glob: string): string {
  return glob.replace(/^(!?)(?!!|\*\*$)([^/\\]+\/?)$/, "$1**/$2");
}

function matcherOf({ folder = "", globs = [] }: Scope): (path: string) => boolean {
  const prefix = folder.normalize();
  const wanted = globs.filter((glob) => !glob.startsWith("!")).map(globMatcher);
  const spared = globs.filter((glob) => glob.startsWith("!")).map((glob) => globMatcher(glob.slice(1)));
  return (path) => {
    // The globs of a nested rule file are written from its folder, or from the root.
    const fits = (matches: (name: string) => boolean): boolean => matches(path.slice(prefix.length)) || matches(path);
    return path.startsWith(prefix) && (wanted.length === 0 || wanted.some(fits)) && !spared.some(fits);
  };
}

function globMatcher(written: string): (path: string) => boolean {
  const glob = written
    .normalize()
    .replace(/\\(?![()[\]{}])/g, "/")
    .replace(/^\.?\/|\/$/g, "");
  if (glob === "" || glob === ".") return () => true;
  // Picomatch would take the folder of "app/(shop)/**" for a group.
  const pattern = glob.replace(/(?<![?*+@!\\])\(([^()|]*)\)/g, "\\($1\\)");
  const mayBeFolder = written.endsWith("/") || !/\*[^/]*$/.test(glob);
  const matches = picomatch(mayBeFolder ? [pattern, `${pattern}/**`] : pattern, { dot: true, nonegate: true });
  return (path) => path === glob || matches(path);
}
