// The context in a prompt that a re-review continues.

import { withPlainMasks } from "../../subject/secrets/mask";
import type { Codebase } from "../codebase";
import type { Run } from "../excerpts";
import { type Found, passagesOf } from "../items";
import type { SourceFile } from "../source-file";
import { range } from "../syntax/outline";

export interface Standing {
  /** The passages that are still in the code, where they are now. */
  kept: Run[];
  /** Where the others began. */
  outdated: { path: string; line: number }[];
}

/**
 * Null if the old text must not be sent again: it is from a file that is not to be shown by now, or it differs though the
 * author has not edited that file, as when a value has become a secret.
 */
export async function standingOf(
  codebase: Codebase,
  earlier: Found,
  mayShow: (path: string) => boolean,
  isEdited: (path: string) => boolean,
): Promise<Standing | null> {
  const passages = passagesOf(earlier, earlier.text);
  const paths = [...new Set(passages.map(({ path }) => path))];
  if (!paths.every((path) => mayShow(path) && codebase.whyNot(path) === null)) return null;
  const changed = new Map(codebase.changed.map((diff) => [diff.path, diff]));
  const { open } = await codebase.fetch(
    paths.filter((path) => !changed.has(path)),
    Number.POSITIVE_INFINITY,
  );
  const standing: Standing = { kept: [], outdated: [] };
  for (const { path, line, lines } of passages) {
    const diff = changed.get(path);
    const file = diff ? codebase.sourceOf(diff) : await open.get(path)?.();
    const start = file ? placeOf(lines, file, line - 1) : null;
    if (file && start !== null) standing.kept.push({ file, lines: range(start, start + lines.length - 1) });
    else if (isEdited(path)) standing.outdated.push({ path, line });
    else return null;
  }
  return standing;
}

/** The place nearest to where they were. */
function placeOf(lines: string[], file: SourceFile, was: number): number | null {
  const wanted = lines.map(withPlainMasks);
  const standsAt = (start: number): boolean =>
    wanted.every(
      (text, index) => start + index in file.lines && withPlainMasks(file.lines[start + index] ?? "") === text,
    );
  for (let distance = 0; distance <= Math.max(was, file.lines.length); distance++) {
    const start = [was + distance, was - distance].find(standsAt);
    if (start !== undefined) return start;
  }
  return null;
}
