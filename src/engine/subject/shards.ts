import { yieldToEventLoop } from "../base/event-loop";
import type { FileDiff, Shard } from "../model/subject";
import type { Row } from "./file-diff";
import { groupRelated, type Piece } from "./related-files";
import { renderFile, renderHeader, shownRows } from "./render";

const HUNK_HEADER_BYTES = 50;
const CONTINUED = "this file is shown in parts; a very long line continues on the next";

export interface Layout {
  /** The runs of rows to show of a file. */
  rowsOf(file: FileDiff): Row[][];
  /** The bytes that each shard of a change that must be split keeps free. */
  reserve: number;
}

/**
 * Packs files into shards of at most `most` bytes: related files together, and else in path order. A larger file is
 * split; nothing is dropped.
 */
export async function splitIntoShards(
  files: readonly FileDiff[],
  most: number,
  { rowsOf, reserve }: Layout = { rowsOf: shownRows, reserve: 0 },
): Promise<Shard[]> {
  const pieces: Piece[] = [];
  for (const file of files) {
    const runs = rowsOf(file);
    const whole = renderFile(file, runs);
    const texts = Buffer.byteLength(whole) < most ? [whole] : renderInParts(file, runs, most - reserve);
    for (const text of texts) pieces.push({ file, text, bytes: Buffer.byteLength(text) + 1, isPart: texts.length > 1 });
    await yieldToEventLoop();
  }
  const bytesOf = (some: Piece[]): number => some.reduce((sum, { bytes }) => sum + bytes, 0);
  const limit = bytesOf(pieces) <= most ? most : most - reserve;
  const shards: { members: Piece[]; bytes: number }[] = [];
  for (const group of bytesOf(pieces) <= limit ? [pieces] : await groupRelated(pieces, limit)) {
    const [last, bytes] = [shards.at(-1), bytesOf(group)];
    if (last === undefined || last.bytes + bytes > limit) shards.push({ members: group, bytes });
    else Object.assign(last, { members: last.members.concat(group), bytes: last.bytes + bytes });
  }
  return shards
    .filter(({ members }) => members.length > 0)
    .map(({ members }) => ({
      paths: [...new Set(members.map(({ file }) => file.path))],
      text: members.map(({ text }) => text).join("\n"),
    }));
}

function renderInParts(whole: FileDiff, shown: Row[][], limit: number): string[] {
  const file = { ...whole, header: [...whole.header, CONTINUED] };
  const room = limit - 2 * Buffer.byteLength(renderHeader(file)) - HUNK_HEADER_BYTES;
  const parts: Row[][][] = [];
  let used = Number.POSITIVE_INFINITY;
  for (const run of shown) {
    let current: Row[] | null = null;
    for (const row of run.flatMap((long) => splitRow(long, room - 2))) {
      const bytes = Buffer.byteLength(row.text) + 2;
      if (used + bytes > room) {
        parts.push([]);
        used = 0;
        current = null;
      }
      if (current === null) {
        current = [];
        parts.at(-1)?.push(current);
        used += HUNK_HEADER_BYTES;
      }
      current.push(row);
      used += bytes;
    }
  }
  return parts.map((runs) => renderFile(file, runs));
}

function splitRow(row: Row, room: number): Row[] {
  if (Buffer.byteLength(row.text) <= room) return [row];
  // A character takes at most four bytes.
  const pieces = row.text.match(new RegExp(`.{1,${Math.max(1, Math.floor(room / 4))}}`, "gsu")) ?? [];
  return pieces.map((text) => ({ ...row, text }));
}
