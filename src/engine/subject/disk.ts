import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { buffer } from "node:stream/consumers";

export const HEAD_BYTES = 64_000;

/** Enough of a file's start to tell its kind. */
export function readHead(file: string): Promise<Buffer> {
  return buffer(createReadStream(file, { end: HEAD_BYTES - 1 }));
}

/** The SHA-256 of a file of any size. */
export async function hashFile(file: string): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of createReadStream(file)) hash.update(chunk);
  return hash.digest("hex");
}
