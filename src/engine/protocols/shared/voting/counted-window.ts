import type { Seat } from "../../../model/seat";
import type { FileDiff } from "../../../model/subject";
import { renderFile } from "../../../subject/render";

/** A model is asked about the change in pieces of about this share of its window, since any of them may be a shard. */
const PIECE_SHARE = 0.5;

/** How many bytes of this change, where it is densest, fit the models that can count their own tokens. */
export async function countedWindowBytes(seats: readonly Seat[], files: readonly FileDiff[]): Promise<number> {
  let least = Number.POSITIVE_INFINITY;
  let change: Buffer | undefined;
  for (const { countTokens, contextTokens, maxOutputTokens } of seats.flatMap(({ models }) => models)) {
    if (countTokens === undefined) continue;
    change ??= Buffer.from(files.map((file) => renderFile(file)).join("\n"));
    const window = contextTokens - maxOutputTokens;
    const size = Math.ceil(window * PIECE_SHARE);
    // No tokenizer makes more than one token of a byte, so a change within one piece fits.
    for (let end = size; change.length > size && end < change.length + size; end += size) {
      const start = Math.min(end, change.length) - size;
      // A model that cannot count says why when it is called.
      const tokens = await countTokens(change.toString("utf8", start, start + size)).catch(() => 0);
      least = Math.min(least, (window * size) / tokens);
    }
  }
  return least;
}
