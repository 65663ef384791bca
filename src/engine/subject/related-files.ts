// Which changed files a peer should read together, when the change does not fit one prompt.
import { posix } from "node:path";
import { yieldToEventLoop } from "../base/event-loop";
import type { FileDiff } from "../model/subject";

const IMPORT_LINE = /^.\s*(?:import|from|export .* from|\} from|use|mod|#\s*include|require)\b|\brequire\(/;
const LONGEST_IMPORT_LINE = 300;
/** A name that more files have, such as "index" or "utils", says nothing of any two of them. */
const MOST_NAMESAKES = 4;

/** cart.ts, cart.test.ts, test_cart.py, cart_test.go, CartTest.java and cart.h are all "cart". */
function stemOf(path: string): string {
  const [name = ""] = posix.basename(path).split(/(?<=.)\./);
  return name.replace(/^test_|[_-](test|spec)$|(?<=.)(Tests?|Spec)$/, "").toLowerCase();
}

/** The words of a file's import lines, in the common languages. */
function importedNames({ hunks }: FileDiff): string[] {
  return hunks
    .flatMap(({ lines }) => lines.filter((line) => line.length < LONGEST_IMPORT_LINE && IMPORT_LINE.test(line)))
    .flatMap((line) => line.toLowerCase().match(/[\p{L}\d_][\p{L}\d_-]*/gu) ?? []);
}

export interface Piece {
  file: FileDiff;
  text: string;
  bytes: number;
  /** One of the parts of a file that no shard holds. Those keep their order, so they join nothing. */
  isPart: boolean;
}

/**
 * Groups of at most `limit` bytes, in the order of their first files. A file joins its tests and headers first, then the
 * files that it imports.
 */
export async function groupRelated(pieces: readonly Piece[], limit: number): Promise<Piece[][]> {
  const groups = new Map(pieces.map((piece) => [piece, { members: [piece], bytes: piece.bytes }]));
  const byStem = new Map<string, Piece[]>();
  const whole = pieces.filter(({ isPart }) => !isPart);
  for (const piece of whole)
    byStem.set(stemOf(piece.file.path), [...(byStem.get(stemOf(piece.file.path)) ?? []), piece]);

  const join = (piece: Piece, stem: string, most: number): void => {
    const named = byStem.get(stem) ?? [];
    for (const other of named.length > MOST_NAMESAKES ? [] : named) {
      const [kept, joining] = [groups.get(piece), groups.get(other)];
      if (!kept || !joining || kept === joining || kept.bytes + joining.bytes > most) continue;
      kept.members.push(...joining.members);
      kept.bytes += joining.bytes;
      for (const member of joining.members) groups.set(member, kept);
    }
  };
  for (const piece of whole) join(piece, stemOf(piece.file.path), limit);
  // Imports chain far, and groups of over half a shard would leave shards half empty.
  for (const piece of whole) {
    for (const name of importedNames(piece.file)) join(piece, name, limit / 2);
    await yieldToEventLoop();
  }

  const order = new Map(pieces.map((piece, index) => [piece, index]));
  const inOrder = (a: Piece, b: Piece): number => (order.get(a) ?? 0) - (order.get(b) ?? 0);
  return [...new Set(groups.values())].map(({ members }) => members.sort(inOrder));
}
