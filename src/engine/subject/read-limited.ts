import { createReadStream } from "node:fs";
import { fileProblem, UserError } from "../base/errors";
import { formatBytes } from "../base/format";
import { LIMITS } from "./limits";

type Source = string | AsyncIterable<Buffer>;

/** Reads a file or a stream, and stops as soon as it is past the limit. */
export async function readLimited(
  what: string,
  source: Source,
  limit: number,
  refusal = `${what} is over the limit of ${formatBytes(limit)}. Give a smaller part.`,
): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  try {
    for await (const chunk of typeof source === "string" ? createReadStream(source) : source) {
      bytes += chunk.length;
      if (bytes > limit) break;
      chunks.push(chunk);
    }
  } catch (error) {
    throw new UserError(`${what} cannot be opened: ${fileProblem(error)}.`);
  }
  if (bytes > limit) throw new UserError(refusal);
  return Buffer.concat(chunks);
}

export function readPatch(source: Source): Promise<Buffer> {
  return readLimited("The patch", source, LIMITS.changeBytes);
}

export function readBundle(source: Source): Promise<Buffer> {
  return readLimited("The file", source, LIMITS.bundleBytes);
}
