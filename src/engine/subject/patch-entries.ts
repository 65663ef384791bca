// The files of one patch, as its text gives them.
import { stripVTControlCharacters } from "node:util";
import { parsePatch, type StructuredPatch } from "diff";
import { byLine, sha256 } from "../base/bytes";
import type { AsideReason, FileDiff, Hunk } from "../model/subject";
import { gitHeader, type Names } from "./file-diff";
import { reasonByName } from "./file-kinds";
import { SUBMODULE_MODE } from "./git-objects";
import { readNotices } from "./patch-dialects";
import { escapeUndecoded } from "./source-text";

export interface PatchEntry {
  diff: FileDiff;
  modes: { before?: string; after?: string };
  /** Why the patch does not show it, if so. */
  missing: AsideReason | null;
  /** A hash of all that the patch says of it. */
  version: string;
}

const NO_FILE = "/dev/null";

export function patchEntries(patch: string): PatchEntry[] {
  const coloured = patch.split("\n", 200).some((line) => line.startsWith("\u001b["));
  const text = (coloured ? stripVTControlCharacters(patch) : patch)
    .replace(patch.includes("\n") ? /\r\n/g : /\r/g, "\n")
    // The parser takes an empty line for blank context where one is due, and passes over it elsewhere.
    .replace(/(?<=\n)[ \t]+(?=\n|$)/g, "");
  const { rest, properties, hidden, announced } = readNotices(text);
  const parsed = parseEntries(rest);
  const whole = sha256(text);
  const blobs = new Map(Array.from(text.matchAll(BLOB_IDS), ([, path, ids]) => [path, ids]));
  const shown = parsed.map((entry) => describe(entry, (path) => blobs.get(path), whole));

  const known = new Set([
    ...parsed.flatMap(({ oldFileName, newFileName }) => [oldFileName, newFileName]),
    ...shown.map(({ diff }) => diff.path),
    ...hidden.map(({ path }) => path),
  ]);
  const unshown = [...hidden, ...announced.flatMap((path) => (known.has(path) ? [] : { path, isDeleted: false }))];
  const entryFor = (path: string, change: Names["change"], header: string[], hunks: Hunk[]) => ({
    diff: { path: escapeUndecoded(path), oldPath: null, change, header, hunks },
    modes: {},
    version: whole,
  });
  const withContent = new Map(shown.map(({ diff }) => [diff.path, diff.change]));
  return [
    // First, since the last diff of a path is taken for its content.
    ...properties.map(({ path, lines }) => ({
      ...entryFor(path, withContent.get(path) ?? "modified", [PROPERTIES_NOTE], [{ oldStart: 1, newStart: 1, lines }]),
      missing: null,
    })),
    ...shown,
    ...unshown.map(({ path, isDeleted }) => ({
      ...entryFor(path, isDeleted ? "deleted" : "modified", [], []),
      missing: reasonByName(path) ?? ("not in the patch" as const),
    })),
  ];
}

export const PROPERTIES_NOTE = "Subversion properties, not lines of the file";
/** Git's ids of no file, and of an empty one in SHA-1 and SHA-256. */
const NO_CONTENT = /\.\.(0+$|e69de29|473a0f4)/;
const BLOB_IDS = byLine(/^diff --git a\/.+ b\/(.+)\n(?:(?!diff |index )[a-z].*\n)*index (\w+\.\.\w+)/g);

function parseEntries(patch: string): StructuredPatch[] {
  const text = patch
    // It finds the names in a header only behind a/ and b/.
    .replace(byLine(/^diff --git ("?)(.+)\1 \1\2\1$/g), "diff --git $1a/$2$1 $1b/$2$1")
    // The parser passes over these lines, and the files would drop out of the manifest.
    .replace(byLine(/^GIT binary patch$/g), "Binary files differ")
    .replace(
      byLine(
        /^(diff --git .*\n(?:(?!diff |Binary )[a-z].*\n)*)?Binary files ([^\t\n]+?)(?:\t.*)? and ([^\t\n]+)(?:\t.*)? differ$/g,
      ),
      (line, gitHeaderLines, from, to) =>
        gitHeaderLines
          ? line
          : `diff --git a/${dropFolder(to === NO_FILE ? from : to)} b/${dropFolder(to === NO_FILE ? from : to)}\n${line}`,
    )
    .replace(
      byLine(/^Submodule (.+?) (?:\w+\.{2,3}\w+|contains ).*$/g),
      `diff --git a/$1 b/$1\nnew mode ${SUBMODULE_MODE}`,
    );
  if (byLine(/^(diff --(cc|combined) |@@@ )/).test(text)) throw new Error("it is the combined diff of a merge");
  if (byLine(/^Only in .+: /).test(text))
    throw new Error('it names files without their content ("Only in"; diff needs -N)');

  const entries = parsePatch(text).filter((entry) => entry.isGit || entry.newFileName || entry.hunks.length > 0);
  // The parser takes a side that lacks its only line for an empty one, so a replacement would pass for a deletion.
  const oneSided = entries.flatMap(({ hunks }) => hunks).filter(({ oldLines, newLines }) => !oldLines || !newLines);
  if (oneSided.length > (text.match(byLine(/^@@ -(\d+,0 |\S+ \+\d+,0 )/g))?.length ?? 0))
    throw new Error("a hunk lacks a line that its header counts");
  for (const entry of entries) {
    if (!entry.oldFileName || !entry.newFileName) throw new Error("a change in it has no file name");
    if (entry.hunks.some((hunk) => Number.isNaN(hunk.newStart)))
      throw new Error(`${entry.newFileName} has a broken hunk header`);
    const headerSaysAll = entry.isRename || entry.isCopy || entry.isBinary || entry.newMode || entry.oldMode;
    if (entry.hunks.length === 0 && (entry.newHeader !== undefined || !headerSaysAll)) {
      throw new Error(`it is cut off after the header of ${entry.newFileName}`);
    }
  }
  return entries;
}

function dropFolder(path: string): string {
  return path.slice(path.indexOf("/") + 1);
}

/** Takes off a/ and b/, or whichever two top folders were compared. */
function pathsOf({ oldFileName = "", newFileName = "", isGit }: StructuredPatch): [from: string, to: string] {
  const names: [string, string] = [oldFileName, newFileName];
  const real = names.filter((name) => name !== NO_FILE);
  const prefixed =
    real.length === 2 && !isGit
      ? oldFileName !== newFileName &&
        real.every((name) => name.includes("/")) &&
        dropFolder(oldFileName) === dropFolder(newFileName)
      : oldFileName !== newFileName && real.every((name) => /^[abciow12]\//.test(name));
  return names.map((name) => (prefixed && name !== NO_FILE ? dropFolder(name) : name)) as [string, string];
}

function describe(entry: StructuredPatch, blobsOf: (path: string) => string | undefined, whole: string): PatchEntry {
  const [from, to] = pathsOf(entry).map(escapeUndecoded) as [string, string];
  const path = to === NO_FILE ? from : to;
  let change: Names["change"] = entry.isRename ? "renamed" : "modified";
  if (entry.isCreate || from === NO_FILE || entry.oldHeader === "(nonexistent)") change = "added";
  if (entry.isDelete || to === NO_FILE || entry.newHeader === "(nonexistent)") change = "deleted";
  const names = { path, oldPath: entry.isRename || entry.isCopy ? from : null, change };

  const hunks: Hunk[] = entry.hunks.map(({ oldStart, newStart, lines }) => ({
    oldStart,
    newStart,
    lines: lines
      .filter((line) => !line.startsWith("\\"))
      .map((line) => line.replace(/\r$/, "").replace(/^(.)\uFEFF/, "$1") || " "),
  }));
  const header = gitHeader(names, entry.oldMode, entry.newMode).map((line) =>
    entry.isCopy ? line.replace(/^rename /, "copy ") : line,
  );
  const lacksHunks = hunks.length === 0 && !NO_CONTENT.test(blobsOf(path) ?? "..0");
  return {
    diff: { ...names, header, hunks },
    modes: { before: entry.oldMode, after: entry.newMode },
    missing: whyMissing(entry, path, hunks) ?? (lacksHunks ? "not in the patch" : null),
    version: sha256(JSON.stringify([header, hunks.length > 0 ? hunks : (blobsOf(path) ?? whole)])),
  };
}

function whyMissing(entry: StructuredPatch, path: string, hunks: Hunk[]): AsideReason | null {
  const lines = hunks.flatMap((hunk) => hunk.lines);
  const pointsToCommit = lines.length > 0 && lines.every((line) => /^[+-]Subproject commit \w+/.test(line));
  if (entry.newMode === SUBMODULE_MODE || pointsToCommit) return "submodule";
  return entry.isBinary ? (reasonByName(path) ?? "looks binary") : null;
}
