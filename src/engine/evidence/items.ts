import { sha256, splitLines } from "../base/bytes";
import type { Evidence } from "../model/review";
import type { FileDiff } from "../model/subject";
import { showPath } from "../subject/file-diff";
import type { QuotableFile } from "./quotes";

/** Evidence that is masked and ready, and has no id yet. */
export interface Found extends Pick<Evidence, "origin" | "name" | "note" | "excerpts" | "shard"> {
  text: string;
  /** False if a review starts with it for the sake of some peers only. */
  forAll?: boolean;
}

export interface Declined {
  declined: string;
}

/** The item for what was found: one that the review has already, or the next. */
export function evidenceFor(known: readonly Evidence[], { text, ...found }: Found, forAll: boolean): Evidence {
  const hash = sha256(text);
  const same = known.find(
    ({ sha256, name, origin, shard }) =>
      sha256 === hash && name === found.name && origin === found.origin && shard === found.shard,
  );
  return same
    ? { ...same, forAll: same.forAll || forAll }
    : { id: `E${known.length + 1}`, ...found, sha256: hash, bytes: Buffer.byteLength(text), forAll };
}

interface Passage {
  path: string;
  line: number;
  lines: string[];
}

/** An item's text, by where each part of it comes from. Text from outside the repository goes by the item's name. */
export function passagesOf({ name, excerpts }: Pick<Evidence, "name" | "excerpts">, text: string): Passage[] {
  const lines = splitLines(text);
  if (excerpts === null) return [{ path: name, line: 1, lines }];
  let next = 0;
  return excerpts.map(({ path, line, count }) => {
    next += count;
    return { path, line, lines: lines.slice(next - count, next) };
  });
}

export function quotableFiles(
  item: Pick<Evidence, "name" | "excerpts">,
  text: string,
  id: string | null,
): QuotableFile[] {
  return passagesOf(item, text).map(({ path, line, lines }): QuotableFile => {
    const file: FileDiff = {
      path,
      oldPath: null,
      change: "modified",
      header: [],
      hunks: [{ oldStart: line, newStart: line, lines: lines.map((row) => ` ${row}`) }],
    };
    return { ...file, source: { id } };
  });
}

export function renderEvidence(item: Pick<Evidence, "name" | "excerpts">, text: string): string {
  const passages = passagesOf(item, text).map(({ path, line, lines }, index, all) => {
    const file = path === all[index - 1]?.path ? "" : `${showPath(path)}, `;
    return item.excerpts ? [`== ${file}from line ${line}`, ...lines] : lines;
  });
  return passages.flat().join("\n");
}

/** What a new review starts with. Every peer is sent it, but for context, which its shard's message holds. */
export function itemsOf(evidence: Found[]): Evidence[] {
  const items: Evidence[] = [];
  for (const found of evidence) {
    const item = evidenceFor(items, found, found.forAll ?? found.shard === undefined);
    if (!items.some(({ id }) => id === item.id)) items.push(item);
  }
  return items;
}

export function bytesOf(evidence: readonly Found[]): number {
  return evidence.reduce((sum, { text }) => sum + Buffer.byteLength(text), 0);
}
