import { sha256 } from "../base/bytes";
import { messageOf, UserError } from "../base/errors";
import { yieldToEventLoop } from "../base/event-loop";
import type { AsideReason, CapturedFile, ReadingRules, Subject } from "../model/subject";
import { joinExclusions } from "../settings/exclusions";
import { exclusionMatcher } from "./exclusion";
import { asideByName } from "./file-kinds";
import type { Repository } from "./git";
import { readAttributes } from "./git-attributes";
import { LineCount, requireFileCount } from "./limits";
import { type PatchPart, unwrapPatches } from "./mail";
import { likenessFinder } from "./moves";
import { type PatchEntry, PROPERTIES_NOTE, patchEntries } from "./patch-entries";
import { Reader } from "./reader";
import { capturedFileOf } from "./reading";
import { escapeUndecoded } from "./source-text";

export interface PatchCapture {
  id: string;
  files: CapturedFile[];
  commitMessages: string[];
}

type Entry = PatchEntry & Pick<CapturedFile, "commit">;

export async function capturePatch(
  name: string,
  bytes: Uint8Array,
  subject: Subject,
  { exclude, withhold = [], encoding }: ReadingRules,
  repository: Repository | null = null,
): Promise<PatchCapture> {
  const content = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  new LineCount().add(`the patch ${name}`, content);
  const parts = await unwrapPatches(content);
  const entries = entriesOf(name, parts);
  requireFileCount(entries.length);

  const paths = entries.map(({ diff }) => diff.path).filter((path) => !/^\/|(^|\/)\.\.\//.test(path));
  const reader = new Reader(repository, repository ? await readAttributes(repository, paths) : new Map(), encoding);
  const byName = asideByName(subject, exclude, withhold);
  const movedFrom = movesPastExclusion(entries, exclusionMatcher(joinExclusions(exclude, withhold)));
  // What one patch of a series moves, a later one must not show under its new name.
  const moved = new Map<string, AsideReason>();
  const versions = new Map<string, string>();
  const files: CapturedFile[] = [];
  for (const entry of entries) {
    const { diff, modes, missing, commit } = entry;
    const { path, oldPath, change } = diff;
    const unavailable =
      moved.get(oldPath ?? path) ?? byName({ path, oldPath: oldPath ?? movedFrom.get(entry) ?? null });
    if (unavailable === "partly excluded" || unavailable === "withheld") moved.set(path, unavailable);
    const version = sha256(`${versions.get(path)} ${entry.version}`);
    versions.set(path, version);
    const isAsItIs = unavailable === "excluded" || diff.header.includes(PROPERTIES_NOTE);
    const reading = missing ?? (isAsItIs ? diff : await reader.hunks(diff, modes));
    const file = capturedFileOf({ path, oldPath, change, tracked: true, version }, unavailable, reading);
    files.push(commit ? { ...file, commit } : file);
    await yieldToEventLoop();
  }
  return {
    id: sha256(`${sha256(bytes)}\0${subject.paths.join("\0")}`),
    // A file that is unread in one patch is waived for the whole series.
    files: files.map(({ unread, ...file }) =>
      unread ? { ...file, unread: { ...unread, version: (versions.get(file.path) as string).slice(0, 12) } } : file,
    ),
    commitMessages: parts.map(({ message }) => escapeUndecoded(message)).filter(Boolean),
  };
}

function entriesOf(name: string, parts: PatchPart[]): Entry[] {
  const lines = new LineCount();
  for (const { patch } of parts) lines.add(`the patch ${name}`, patch);
  try {
    const entries = parts.flatMap(({ patch, commit }) => patchEntries(patch).map((entry) => ({ ...entry, commit })));
    if (parts.length > 0 && entries.length === 0) throw new Error("it holds no unified diff");
    return entries;
  } catch (error) {
    // The parser quotes the line that it stopped at, which may hold a secret.
    const cause = messageOf(error).replace(/(contained invalid line).*/s, "has a line that is no diff line");
    throw new UserError(`The patch ${name} cannot be read: ${cause}. Make it again with git diff or git format-patch.`);
  }
}

/** For a new file, the deleted one that it is like, where just one of them is excluded. */
function movesPastExclusion(entries: Entry[], isExcluded: (path: string) => boolean): Map<Entry, string> {
  const textOf = ({ diff }: Entry): string =>
    diff.hunks.flatMap(({ lines }) => lines.map((line) => line.slice(1))).join("\n");
  const only = (marker: string, excluded: boolean): Entry[] =>
    entries.filter(
      ({ diff }) =>
        isExcluded(diff.path) === excluded &&
        diff.hunks.every(({ lines }) => lines.every((line) => line.startsWith(marker))),
    );
  const sources = new Map<Entry, string>();
  for (const leaves of [true, false]) {
    const [deleted, added] = [only("-", leaves), only("+", !leaves)];
    if (deleted.length === 0 || added.length === 0) continue;
    const sourceOf = likenessFinder(deleted.map((entry) => [entry.diff.path, textOf(entry)]));
    for (const entry of added) {
      const source = sourceOf(textOf(entry));
      if (source !== undefined) sources.set(entry, source);
    }
  }
  return sources;
}
