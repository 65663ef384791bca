// A large change is stored as a head and many pieces, so that neither writing nor reading it holds the thread for long.

import { yieldToEventLoop } from "../base/event-loop";
import type { PromptInput } from "../protocols/shared/voting/prompt-input";

/** In characters of JSON. Anything smaller than two pieces is stored whole. */
const PIECE_LENGTH = 250_000;
const HEAD_START = '{"pieces":';

/** Each piece is a JSON list of the next `count` bulky values. The rest has null in their places. */
interface Head {
  pieces: { hash: string; count: number }[];
  rest: PromptInput;
}

type Slot = [holder: object, key: string];

/** Where the bulk lies, in the order of the pieces. A document is small, and has no such places. */
function slotsOf({ snapshot, shards }: Partial<PromptInput>): Slot[] {
  return [
    ...(snapshot?.files ?? []).map((file): Slot => [file, "hunks"]),
    ...(shards ?? []).map((shard): Slot => [shard, "messages"]),
  ];
}

/** What is left to store of a value, once its pieces are. */
export interface Remainder {
  text: string;
  /** With the way to make each again. */
  pieces: { hash: string; text(): string }[];
}

/** Hands the pieces of a large value to `putText`, one at a time. */
export async function putPieces(value: unknown, putText: (text: string) => string): Promise<Remainder> {
  const input = value as PromptInput;
  const bulk = slotsOf(input).map(([holder, key]): unknown => Reflect.get(holder, key));
  const pieces: (Head["pieces"][number] & Remainder["pieces"][number])[] = [];
  let [texts, length]: [string[], number] = [[], 0];
  for (const [index, one] of bulk.entries()) {
    const text = JSON.stringify(one);
    texts.push(text);
    length += text.length;
    const isFull = length >= (pieces.length === 0 ? 2 * PIECE_LENGTH : PIECE_LENGTH);
    if (!isFull && (index < bulk.length - 1 || pieces.length === 0)) continue;
    const values = bulk.slice(index + 1 - texts.length, index + 1);
    pieces.push({ hash: putText(`[${texts.join()}]`), count: values.length, text: () => JSON.stringify(values) });
    [texts, length] = [[], 0];
    await yieldToEventLoop();
  }
  if (pieces.length === 0) return { text: JSON.stringify(value), pieces };
  const rest = {
    ...input,
    snapshot: { ...input.snapshot, files: input.snapshot.files.map((file) => ({ ...file, hunks: null })) },
    shards: input.shards.map((shard) => ({ ...shard, messages: null })),
  };
  return { text: JSON.stringify({ pieces: pieces.map(({ hash, count }) => ({ hash, count })), rest }), pieces };
}

/** The blobs that a snapshot's blob stands for. */
export function piecesOf(text: string): string[] {
  return text.startsWith(HEAD_START) ? (JSON.parse(text) as Head).pieces.map(({ hash }) => hash) : [];
}

/** A blob's value. A piece is read when something in it is first used, and so that is when a damaged one throws. */
export function readBlob<T>(hash: string, textOf: (hash: string) => string): T {
  const text = textOf(hash);
  if (!text.startsWith(HEAD_START)) return JSON.parse(text) as T;
  const { pieces, rest } = JSON.parse(text) as Head;
  const slots = slotsOf(rest);
  for (const piece of pieces) {
    let values: unknown[] | undefined;
    for (const [index, [holder, key]] of slots.splice(0, piece.count).entries()) {
      const get = (): unknown => {
        values ??= JSON.parse(textOf(piece.hash)) as unknown[];
        return values[index];
      };
      Object.defineProperty(holder, key, { get });
    }
  }
  return rest as T;
}

/** Reads and checks all of a snapshot's pieces, one at a time. */
export async function readWholeSnapshot(hash: string, textOf: (hash: string) => string): Promise<PromptInput> {
  const input = readBlob<PromptInput>(hash, textOf);
  for (const [holder, key] of slotsOf(input)) {
    Reflect.get(holder, key);
    await yieldToEventLoop();
  }
  return input;
}
