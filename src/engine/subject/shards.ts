import type { Row } from "./file-diff";
import type { FileDiff, Shard } from "./model";
import { renderFile, renderHeader, shownRows } from "./render";

const HUNK_HEADER_BYTES = 50;
const CONTINUED = "this file is shown in parts; a very long line continues on the next";

/** Packs files, in path order, into shards of at most `limit` bytes. A larger file is split; nothing is dropped. */
export function splitIntoShards(files: readonly FileDiff[], limit: number): Shard[] {
  const shards: (Shard & { bytes: number })[] = [];
  for (const file of files) {
    const whole = renderFile(file);
    for (const text of Buffer.byteLength(whole) < limit ? [whole] : renderInParts(file, limit)) {
      const bytes = Buffer.byteLength(text) + 1;
      const last = shards.at(-1);
      if (last === undefined || last.bytes + bytes > limit) {
        shards.push({ paths: [file.path], text, bytes });
        continue;
      }
      if (!last.paths.includes(file.path)) last.paths.push(file.path);
      last.text += `\n${text}`;
      last.bytes += bytes;
    }
  }
  return shards.map(({ paths, text }) => ({ paths, text }));
}

function renderInParts(whole: FileDiff, limit: number): string[] {
  const file = { ...whole, header: [...whole.header, CONTINUED] };
  const room = limit - 2 * Buffer.byteLength(renderHeader(file)) - HUNK_HEADER_BYTES;
  const parts: Row[][][] = [];
  let used = Number.POSITIVE_INFINITY;
  for (const run of shownRows(file)) {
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
