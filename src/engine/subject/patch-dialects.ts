// What Subversion, Mercurial, Bazaar, Perforce, CVS and diff write beside unified diffs. The parser passes over all of it, and
// the files that it names would be in no manifest.
import { byLine } from "../base/bytes";

export interface Notices {
  /** The patch, less what the parser would stumble over. */
  rest: string;
  /** Subversion's properties, such as svn:executable and svn:externals, as the lines of a diff. */
  properties: { path: string; lines: string[] }[];
  /** Files that are said to differ, and are not shown. */
  hidden: { path: string; isDeleted: boolean }[];
  /** Files that are announced. Each should have a diff. */
  announced: string[];
}

const PROPERTIES = byLine(/^Property changes on: (.*)\n_{20,}\n/g);
const END_OF_PROPERTIES = /\n(?=Index: |diff |Property changes on: |--- .*\n\+\+\+ )/;
/** No tool writes a longer notice, and matching a very long line takes quadratic time. */
const onShortLine = ({ source }: RegExp): RegExp => byLine(new RegExp(`(?!.{2000})${source}`, "g"));
const HIDDEN = [
  /^Index: (.+)\n=+\n(?:diff --git .*\n)?Cannot display: /g,
  /^Index: (.+ \(deleted\))\n=+$/g,
  /^Binary file (.+) has changed$/g,
  /^(?:Files|Symbolic links) .+ and (.+) differ$/g,
  /^File .+ is an? .+ while file (.+) is an? .+$/g,
  /^\*\*\* .+\n--- ([^\t\n]+).*\n\*{15}/g,
].map(onShortLine);
const ANNOUNCED = [
  /^Index: (.+?)(?: \(added\))?\n={10}/g,
  /^diff(?: -r \w+)+ (.+)$/g,
  /^diff -(?!-git|r \w+ ).* (\S+)\n\d+(?:,\d+)?[acd]\d/g,
  /^=== (?:added|modified|renamed) (?:file|symlink) (?:'.+' => )?'(.+?)'/g,
  /^==== \/\/.+#\d+.* - (.+?) ====/g,
].map(onShortLine);

export function readNotices(patch: string): Notices {
  const [first = "", ...blocks] = patch.split(PROPERTIES);
  const parts = [first];
  const properties: Notices["properties"] = [];
  for (let at = 0; at < blocks.length; at += 2) {
    const [path, block] = [blocks[at] || ".", blocks[at + 1] as string];
    const end = block.search(END_OF_PROPERTIES) + 1 || block.length;
    const lines = block
      .slice(0, end)
      .split("\n")
      .filter((line) => !/^(##|\\|$)/.test(line))
      .map((line) => (/^[ +-]/.test(line) ? line : `${line.startsWith("Deleted") ? "-" : "+"}${line}`));
    properties.push({ path, lines });
    // Where only properties changed, the file's header stands with no hunk below it.
    const before = parts.pop() as string;
    const header = before.slice(-5000).match(/(?<![^\n])(diff --git .*\n)?--- .*\n\+\+\+ .*\n\n$/)?.[0] ?? "";
    parts.push(before.slice(0, before.length - header.length), block.slice(end));
  }
  const namesBy = (patterns: RegExp[]): string[] =>
    patterns.flatMap((pattern) => Array.from(patch.matchAll(pattern), (match) => match[1] as string));
  const withHeader = new Set(
    namesBy([byLine(/^Index: (.+)\n=+\n(?:diff --git .*\n)?--- .*\n\+\+\+ .*\n\nProperty /g)]),
  );
  return {
    rest: parts.join("").replace(byLine(/^\*\*\* .+\n--- .+\n\*{15}.*\n(?:(?:[-+! ] |\*\*\*|--- \d|\n).*\n)*/g), ""),
    properties,
    hidden: namesBy(HIDDEN).map((name) => ({
      path: name.replace(/ \(deleted\)$/, ""),
      isDeleted: name.endsWith(" (deleted)"),
    })),
    announced: namesBy(ANNOUNCED).filter((name) => !withHeader.has(name) && !name.endsWith(" (deleted)")),
  };
}
