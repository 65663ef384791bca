import { splitLines } from "../base/bytes";
import { count } from "../base/format";
import type { NamedText } from "../model/subject";
import type { Found } from "./items";

export const SEARCH_LIMITS = { files: 200, matches: 50, bytes: 30_000, linesAround: 3 } as const;

/** The lines that hold a text, in any letter case, with a few around each. What is left out is counted. */
export function searchIn(files: readonly NamedText[], wanted: string, moreFiles: boolean): Found {
  const needle = wanted.toLowerCase();
  const excerpts: { path: string; line: number; count: number }[] = [];
  let text = "";
  let [shown, matches] = [0, 0];
  for (const file of files) {
    const lines = splitLines(file.text);
    for (const [index, line] of lines.entries()) {
      if (!line.toLowerCase().includes(needle)) continue;
      matches++;
      if (shown === SEARCH_LIMITS.matches) continue;
      const last = excerpts.at(-1);
      const shownUpTo = last?.path === file.path ? last.line - 1 + last.count : 0;
      const start = Math.max(shownUpTo, index - SEARCH_LIMITS.linesAround);
      const passage = lines.slice(start, index + SEARCH_LIMITS.linesAround + 1);
      const added = passage.map((row) => `${row}\n`).join("");
      if (Buffer.byteLength(text + added) > SEARCH_LIMITS.bytes) continue;
      if (last?.path === file.path && start === shownUpTo) last.count += passage.length;
      else excerpts.push({ path: file.path, line: start + 1, count: passage.length });
      text += added;
      shown++;
    }
  }
  const left =
    shown < matches || moreFiles
      ? `; only ${shown} are shown${moreFiles ? ", and more files hold it" : ""}. Search for something rarer`
      : "";
  return {
    origin: "repository",
    name: `search: ${wanted}`,
    note: `${count(matches, "matching line")}${left}`,
    text,
    excerpts,
  };
}
