import { stripVTControlCharacters } from "node:util";
import { parsePatch, type StructuredPatch } from "diff";
import { byLine, sha256 } from "../bytes";
import { messageOf, UserError } from "../errors";
import { gitHeader } from "./file-diff";
import { asideByName, binaryReason, hasBinaryName } from "./file-kinds";
import type { Repository } from "./git";
import { SUBMODULE_MODE } from "./git-objects";
import { requireFileCount } from "./limits";
import { unwrapPatches } from "./mail";
import type { AsideReason, CapturedFile, ChangeKind, Hunk, ReadingRules, Subject } from "./model";

export interface PatchCapture {
  id: string;
  files: CapturedFile[];
  commitMessages: string[];
}

const NO_FILE = "/dev/null";

export async function capturePatch(
  name: string,
  bytes: Uint8Array,
  subject: Subject,
  rules: ReadingRules | readonly string[],
  _repository: Repository | null = null,
): Promise<PatchCapture> {
  const exclude = "exclude" in rules ? rules.exclude : rules;
  const parts = await unwrapPatches(bytes);
  let entries: StructuredPatch[];
  try {
    entries = parts.flatMap(({ patch }) => parseEntries(patch));
    if (parts.length > 0 && entries.length === 0) throw new Error("it holds no unified diff");
  } catch (error) {
    // The parser quotes the line that it stopped at, which may hold a secret.
    const cause = messageOf(error).replace(/(contained invalid line).*/s, "has a line that is no diff line");
    throw new UserError(`The patch ${name} cannot be read: ${cause}. Make it again with git diff or git format-patch.`);
  }
  requireFileCount(entries.length);
  const byName = asideByName(subject, exclude);
  const files = entries.map((entry) => {
    const file = describe(entry);
    return { ...file, aside: byName(file) ?? file.aside };
  });
  return {
    id: sha256(`${sha256(bytes)}\0${subject.paths.join("\0")}`),
    files,
    commitMessages: parts.map(({ message }) => message).filter(Boolean),
  };
}

function parseEntries(patch: string): StructuredPatch[] {
  const coloured = patch.split("\n", 200).some((line) => line.startsWith("\u001b["));
  const text = (coloured ? stripVTControlCharacters(patch) : patch)
    .replace(patch.includes("\n") ? /\r\n/g : /\r/g, "\n")
    // The parser takes an empty line for blank context where one is due, and passes over it elsewhere.
    .replace(/(?<=\n)[ \t]+(?=\n|$)/g, "")
    // It finds the names in a header only behind a/ and b/.
    .replace(byLine(/^diff --git ("?)(.+)\1 \1\2\1$/g), "diff --git $1a/$2$1 $1b/$2$1")
    // The parser passes over these lines, and the files would drop out of the manifest.
    .replace(byLine(/^GIT binary patch$/g), "Binary files differ")
    .replace(
      byLine(/^(diff --git .*\n(?:(?!diff |Binary )[a-z].*\n)*)?Binary files (.+) and (.+) differ$/g),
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

function describe(entry: StructuredPatch): CapturedFile {
  const [from, to] = pathsOf(entry);
  const path = to === NO_FILE ? from : to;
  let change: ChangeKind = entry.isRename ? "renamed" : "modified";
  if (entry.isCreate || from === NO_FILE) change = "added";
  if (entry.isDelete || to === NO_FILE) change = "deleted";
  const names = { path, oldPath: entry.isRename || entry.isCopy ? from : null, change };

  const hunks: Hunk[] = entry.hunks.map(({ oldStart, newStart, lines }) => ({
    oldStart,
    newStart,
    lines: lines
      .filter((line) => !line.startsWith("\\"))
      .map((line) => line.replace(/\r$/, "").replace(/^(.)\uFEFF/, "$1") || " "),
  }));
  const aside = whyUnreadable(entry, path, hunks);
  const header = gitHeader(names, entry.oldMode, entry.newMode).map((line) =>
    entry.isCopy ? line.replace(/^rename /, "copy ") : line,
  );
  return { ...names, tracked: true, aside, diff: aside ? null : { ...names, header, hunks } };
}

function whyUnreadable(entry: StructuredPatch, path: string, hunks: Hunk[]): AsideReason | null {
  const lines = hunks.flatMap((hunk) => hunk.lines);
  const pointsToCommit = lines.length > 0 && lines.every((line) => /^[+-]Subproject commit \w+/.test(line));
  if (entry.newMode === SUBMODULE_MODE || pointsToCommit) return "submodule";
  if (entry.isBinary) return hasBinaryName(path) ? "binary" : "looks binary";
  return binaryReason(path, lines.join("\n"));
}
