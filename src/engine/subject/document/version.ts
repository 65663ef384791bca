import { sha256, splitLines } from "../../base/bytes";
import type { SnapshotRecord } from "../../model/review";
import type { FileDiff, ManifestEntry, NamedText } from "../../model/subject";
import { withLineFeeds } from "./edits";

/** One version of a document under review, masked and with line feeds. A snapshot's blob holds it. */
export interface DocumentVersion extends NamedText {
  parent: NamedText | null;
  rules: NamedText[];
  task: string | null;
}

/** The same for a text however it is saved. */
export function textIdentity(text: string): string {
  return sha256(withLineFeeds(text).trimEnd());
}

export function textsOf({ path, text, parent }: DocumentVersion): NamedText[] {
  return [{ path, text }, ...(parent ? [parent] : [])];
}

export function versionId(draft: DocumentVersion): string {
  return sha256(
    textsOf(draft)
      .map(({ text }) => textIdentity(text))
      .join(),
  );
}

export function manifestOf(texts: readonly NamedText[]): ManifestEntry[] {
  return texts.map(({ path, text }) => ({
    path,
    oldPath: null,
    change: "added" as const,
    sent: true,
    reason: null,
    unread: false,
    added: splitLines(text).length,
    removed: 0,
    version: null,
  }));
}

/** `like` is the record of an earlier version. */
export function recordOf(
  draft: DocumentVersion,
  blob: string,
  like: Omit<SnapshotRecord, "id" | "blob" | "manifest">,
): SnapshotRecord {
  return { ...like, id: versionId(draft), blob, manifest: manifestOf(textsOf(draft)) };
}

/** A text as a file that a change adds. */
export function fileOf({ path, text }: NamedText): FileDiff {
  const lines = splitLines(text).map((line) => `+${line}`);
  return { path, oldPath: null, change: "added", header: [], hunks: [{ oldStart: 1, newStart: 1, lines }] };
}
