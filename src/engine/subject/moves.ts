// Git knows a rename only once both names are staged, and a plain patch knows none. An exclusion must hold either way.
import { splitLines } from "../base/bytes";

/** Git's own measure of a rename. */
const LEAST_SHARED = 0.5;
/** A line that more files have, such as a licence's, tells nothing of any two. */
const MOST_HOLDERS = 20;

function linesOf(text: string): { lines: Set<string>; size: number } {
  const lines = new Set(splitLines(text).map((line) => line.trim()));
  return { lines, size: [...lines].reduce((sum, line) => sum + line.length, 0) };
}

/** Finds, for a text, the one among some files that it is most alike, if they share at least half of their content. */
export function likenessFinder<File>(files: Iterable<[File, string]>): (text: string) => File | undefined {
  const holders = new Map<string, { file: File; size: number }[]>();
  for (const [file, text] of files) {
    const { lines, size } = linesOf(text);
    const holder = { file, size };
    for (const line of lines) {
      const known = holders.get(line) ?? [];
      if (known.length < MOST_HOLDERS) holders.set(line, [...known, holder]);
    }
  }
  return (text) => {
    const { lines, size } = linesOf(text);
    const shares = new Map<File, number>();
    for (const line of lines) {
      for (const { file, size: other } of holders.get(line) ?? [])
        shares.set(file, (shares.get(file) ?? 0) + line.length / Math.max(size, other, 1));
    }
    return [...shares].filter(([, share]) => share >= LEAST_SHARED).sort((a, b) => b[1] - a[1])[0]?.[0];
  };
}
