import { splitLines } from "../base/bytes";
import type { FileDiff, Snapshot } from "../model/subject";
import { showPath, sideText } from "./file-diff";
import { diffRows } from "./line-diff";
import { renderFile, shownRows } from "./render";

const CONTEXT_LINES = 8;

/** What has happened to each file's part in the change since an earlier snapshot, as text for a peer, by path. */
export function updatesSince(earlier: Snapshot, current: Snapshot): Map<string, string> {
  const before = new Map(earlier.files.map((file) => [file.path, file]));
  const updates = new Map<string, string>();
  for (const file of current.files) {
    const text = updateOf(before.get(file.path), file);
    if (text !== null) updates.set(file.path, text);
    before.delete(file.path);
  }
  for (const path of before.keys()) updates.set(path, `${showPath(path)} is no longer part of the change.`);
  return updates;
}

function updateOf(earlier: FileDiff | undefined, file: FileDiff): string | null {
  if (earlier === undefined) return `${showPath(file.path)} has joined the change:\n${renderFile(file)}`;
  const basis = (version: FileDiff): string =>
    JSON.stringify([version.change, version.oldPath, version.header, sideText(version, "old")]);
  // An update in plain lines would bring back all that a form leaves out.
  const isInForm = file.form !== undefined || earlier.form !== undefined;
  if (isInForm && renderFile(earlier) === renderFile(file)) return null;
  if (isInForm || basis(earlier) !== basis(file))
    return `This replaces all that was shown of ${showPath(file.path)}:\n${renderFile(file)}`;
  const [was, is] = [sideText(earlier, "new"), sideText(file, "new")];
  if (was === is) return null;
  const edit: FileDiff = {
    path: file.path,
    oldPath: null,
    change: "modified",
    header: [],
    hunks: [{ oldStart: 1, newStart: 1, lines: diffRows(splitLines(`${was}\n`), splitLines(`${is}\n`)) }],
  };
  return `${showPath(file.path)} was edited since:\n${renderFile(edit, shownRows(edit, CONTEXT_LINES))}`;
}
