import { splitLines } from "../base/bytes";
import { yieldToEventLoop } from "../base/event-loop";
import type { FileDiff, Snapshot } from "../model/subject";
import { type Row, showPath, sideText } from "./file-diff";
import { diffRows } from "./line-diff";
import { renderFile } from "./render";

/** Chooses the runs of rows to show. */
interface Surroundings {
  rowsOf(file: FileDiff): Row[][];
  rowsOfUpdates(edits: readonly FileDiff[]): Promise<Row[][][]>;
}

/** What has happened to each file's part in the change since an earlier snapshot, as text for a peer, by path. */
export async function updatesSince(
  earlier: Snapshot,
  current: Snapshot,
  surroundings: Surroundings,
): Promise<Map<string, string>> {
  const before = new Map(earlier.files.map((file) => [file.path, file]));
  const updates = new Map<string, string>();
  const edits: FileDiff[] = [];
  for (const file of current.files) {
    const update = updateOf(before.get(file.path), file);
    if (typeof update === "string") updates.set(file.path, `${update}\n${renderFile(file, surroundings.rowsOf(file))}`);
    else if (update !== null) edits.push(update);
    before.delete(file.path);
    await yieldToEventLoop();
  }
  const rows = await surroundings.rowsOfUpdates(edits);
  for (const [index, edit] of edits.entries())
    updates.set(edit.path, `${showPath(edit.path)} was edited since:\n${renderFile(edit, rows[index])}`);
  for (const path of before.keys()) updates.set(path, `${showPath(path)} is no longer part of the change.`);
  return updates;
}

/** The edit since; or the words to show the file with, where it has to be shown anew. */
function updateOf(earlier: FileDiff | undefined, file: FileDiff): FileDiff | string | null {
  if (earlier === undefined) return `${showPath(file.path)} has joined the change:`;
  const basis = (version: FileDiff): string =>
    JSON.stringify([version.change, version.oldPath, version.header, sideText(version, "old")]);
  // An update in plain lines would bring back all that a form leaves out.
  const isInForm = file.form !== undefined || earlier.form !== undefined;
  if (isInForm && renderFile(earlier) === renderFile(file)) return null;
  if (isInForm || basis(earlier) !== basis(file)) return `This replaces all that was shown of ${showPath(file.path)}:`;
  const [was, is] = [sideText(earlier, "new"), sideText(file, "new")];
  if (was === is) return null;
  return {
    path: file.path,
    oldPath: null,
    change: "modified",
    header: [],
    hunks: [{ oldStart: 1, newStart: 1, lines: diffRows(splitLines(`${was}\n`), splitLines(`${is}\n`)) }],
  };
}
