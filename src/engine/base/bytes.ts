import { createHash } from "node:crypto";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";

export function sha256(data: string | Uint8Array): string {
  return createHash("sha256").update(data).digest("hex");
}

/** UTF-8, or the encoding that a byte order mark names. */
export function decodeText(bytes: Uint8Array): string {
  return legacyHookDecode(bytes);
}

/** Breaks lines where the editor does. A final line break starts no line. */
export function splitLines(text: string): string[] {
  const lines = text.split(/\r\n|\r|\n/);
  if (lines.at(-1) === "") lines.pop();
  return lines;
}

/** Makes a pattern's leading ^ match at the start of each of git's lines. Its own would also match after a CR or U+2028. */
export function byLine({ source, flags }: RegExp): RegExp {
  return new RegExp(`(?<![^\\n])${source}`, `${flags}m`);
}
