import { createReadStream } from "node:fs";
import { messageOf, UserError } from "../errors";
import { formatBytes } from "../wording";
import { LIMITS } from "./limits";

/** Reads a file or a stream, and stops as soon as it is past the limit. */
export async function readPatch(source: string | AsyncIterable<Buffer>): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  try {
    for await (const chunk of typeof source === "string" ? createReadStream(source) : source) {
      bytes += chunk.length;
      if (bytes > LIMITS.changeBytes) break;
      chunks.push(chunk);
    }
  } catch (error) {
    throw new UserError(`The patch cannot be opened (${messageOf(error)}). Check its path.`);
  }
  if (bytes > LIMITS.changeBytes)
    throw new UserError(`The patch is over the limit of ${formatBytes(LIMITS.changeBytes)}. Split it.`);
  return Buffer.concat(chunks);
}
