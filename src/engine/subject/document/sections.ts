import { splitLines } from "../../base/bytes";

/** From a heading to the line before the next, of any level. Lines are 1-based. */
export interface Section {
  /** Unique: a repeated one ends in its count, as in "Tests (2)". */
  heading: string;
  /** 0 for what stands before the first heading. */
  level: number;
  line: number;
}

const TOP: Section = { heading: "(top)", level: 0, line: 1 };

/** The sections of a Markdown text. Code blocks and front matter hold no heading. */
export function sectionsOf(text: string): Section[] {
  const lines = splitLines(text);
  const frontMatterEnd =
    lines[0]?.trim() === "---" ? lines.findIndex((line, at) => at > 0 && /^---\s*$/.test(line)) : -1;
  const sections = [TOP];
  const counts = new Map<string, number>();
  const add = (words: string, level: number, line: number): void => {
    const count = (counts.get(words) ?? 0) + 1;
    counts.set(words, count);
    sections.push({ heading: count === 1 ? words : `${words} (${count})`, level, line });
  };
  let fence = "";
  for (const [index, line] of lines.entries()) {
    const [, marks = "", rest = ""] = /^\s*(`{3,}|~{3,})(.*)/.exec(line) ?? [];
    if (fence === "") fence = marks.startsWith("`") && rest.includes("`") ? "" : marks;
    else if (marks.startsWith(fence) && rest.trim() === "") fence = "";
    if (fence !== "" || marks || index <= frontMatterEnd) continue;
    const [, hashes, heading] = /^ {0,3}(#{1,6})[ \t](.*)$/.exec(line) ?? [];
    const underline = /^\p{L}|^\d+(?![\d.)])/u.test(line) && /^(=+|-{2,})\s*$/.exec(lines[index + 1] ?? "")?.[1];
    if (hashes) add(heading?.trim() ?? "", hashes.length, index + 1);
    else if (underline) add(line.trim(), underline[0] === "=" ? 1 : 2, index + 1);
  }
  return sections;
}

export function sectionAt(sections: readonly Section[], line: number): Section {
  return sections.findLast((section) => section.line <= line) ?? TOP;
}
