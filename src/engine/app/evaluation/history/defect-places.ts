// Where a commit's defect lay, by what its later fix changed.

import { nullIfUserError } from "../../../base/errors";
import { withoutComment } from "../../../evidence/code-lines";
import { diffTexts, type Row, rowsOf } from "../../../subject/file-diff";
import { decodeSource } from "../../../subject/source-text";
import type { Place } from "../cases";
import { NEAR_LINES } from "../score";
import { type EditedFile, editedFiles, isSource, linesOf, placesAt, type Site, SMALL_FIX } from "./edits";
import type { Commit } from "./log";

/** A fix edits these on its way to the defect. */
const IMPORT = /^\s*(import\b|from \S+ import\b|#\s*include\b|use [\w\\:]+.*;|using [\w.]+;)/;
const BLOCK_COMMENT = /^\s*(\/\*|\*( |\/|$))/;

/**
 * The lines that the fix changed or added beside, as the cause had them. Only those count that the cause wrote or came
 * near, and that nothing changed in between. None if the fix is not small.
 */
export async function defectPlaces(site: Site, cause: Commit, ofCause: EditedFile[], fix: Commit): Promise<Place[]> {
  const ofFix = (await editedFiles(site, fix)).filter(({ path, lines }) => lines > 0 && isSource(site, path));
  if (ofFix.length > SMALL_FIX.files || linesOf(ofFix) > SMALL_FIX.lines) return [];
  if ((await site.repository.ask(["merge-base", "--is-ancestor", cause.hash, fix.hash])) === null) return [];

  const places: Place[] = [];
  for (const mended of ofFix) {
    const path = await earlierPath(site, cause, fix, mended.oldPath);
    const written = ofCause.find((file) => file.path === path);
    if (written === undefined || !isSource(site, written.path)) continue;
    const [beforeCause, afterCause, beforeFix, afterFix] = await Promise.all([
      textAt(site, `${cause.hash}^`, written.oldPath),
      textAt(site, cause.hash, written.path),
      textAt(site, `${fix.hash}^`, mended.oldPath),
      textAt(site, fix.hash, mended.path),
    ]);
    const ownLines = rowsBetween(beforeCause, afterCause).flatMap((row) => (row.marker === " " ? [] : row.newLine));
    const faulty = faultyLines(mended.path, rowsBetween(beforeFix, afterFix));
    const lines = rowsBetween(afterCause, beforeFix)
      .filter(({ marker, newLine }) => marker === " " && faulty.has(newLine))
      .map(({ oldLine }) => oldLine)
      .filter((line) => ownLines.some((own) => Math.abs(own - line) <= NEAR_LINES));
    places.push(...placesAt(written.path, lines));
  }
  return places;
}

/** The code that a fix removes. Where it only adds code, the lines before and after. */
function faultyLines(path: string, rows: Row[]): Set<number> {
  const isCode = ({ text }: Row): boolean =>
    withoutComment(path, text).trim() !== "" && !IMPORT.test(text) && !BLOCK_COMMENT.test(text);
  const edits: Row[][] = [[]];
  for (const row of rows) {
    if (row.marker !== " ") edits.at(-1)?.push(row);
    else if (edits.at(-1)?.length) edits.push([]);
  }
  return new Set(
    edits.flatMap((edit) => {
      const code = edit.filter(isCode);
      const removed = code.filter(({ marker }) => marker === "-");
      if (removed.length > 0) return removed.map(({ oldLine }) => oldLine);
      return code.flatMap(({ oldLine }) => [oldLine - 1, oldLine]);
    }),
  );
}

/** The name that a file of the fix had at the cause. */
async function earlierPath({ repository }: Site, cause: Commit, fix: Commit, path: string): Promise<string | null> {
  if ((await repository.ask(["cat-file", "-e", `${cause.hash}:${path}`])) !== null) return path;
  const flags = ["-r", "-z", "-M", "--name-status", "--diff-filter=R"];
  const renames = await repository.fields(["diff-tree", ...flags, cause.hash, `${fix.hash}^`, "--"]);
  return renames.find((_, index) => index % 3 === 1 && renames[index + 1] === path) ?? null;
}

/** Empty if the commit has no such file. */
async function textAt({ repository }: Site, commit: string, path: string): Promise<string> {
  const bytes = await repository.bytes(["cat-file", "blob", `${commit}:${path}`]).catch(nullIfUserError);
  return bytes === null ? "" : decodeSource(bytes);
}

function rowsBetween(before: string, after: string): Row[] {
  const { hunks } = diffTexts({ path: "", oldPath: null, change: "modified", header: [] }, before, after, false);
  return hunks.flatMap(rowsOf);
}
