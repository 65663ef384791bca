// Bytes as text for a peer. No encoding is guessed: bytes that none explains are kept apart, and shown as escapes.
import { isUtf8 } from "node:buffer";
import { TextDecoder } from "@exodus/bytes/encoding.js";
import { decodeText } from "../base/bytes";

export interface Encodings {
  /** What .gitattributes says that these very bytes are in. */
  declared?: string;
  /** For bytes that are not UTF-8. */
  fallback?: string | null;
}

/** An undecoded byte is held as a lone surrogate, which no decoded text has. */
const UNDECODED = /[\udc80-\udcff]/gu;
const HELD_AT = 0xdc00;

/** Names that git and iconv know, and the web does not. */
const ALIASES: Record<string, string> = { cp932: "shift_jis", cp936: "gbk", cp949: "euc-kr", cp950: "big5" };

export function hasByteOrderMark(bytes: Buffer): boolean {
  return /^(fffe|feff)/.test(bytes.toString("hex", 0, 2));
}

/** Null if the bytes are not in that encoding, or its name is unknown. */
export function decodeAs(bytes: Buffer, name: string | null | undefined): string | null {
  if (!name) return null;
  const label = name.toLowerCase().replace(/-bom$/, "");
  try {
    const decoder = new TextDecoder(ALIASES[label] ?? label, { fatal: true });
    // An attribute must not turn plain code into letters that nobody can read.
    return decoder.encoding.startsWith("utf-16") && !bytes.includes(0) ? null : decoder.decode(bytes);
  } catch {
    return null;
  }
}

export function decodeSource(bytes: Buffer, { declared, fallback }: Encodings = {}): string {
  if (hasByteOrderMark(bytes)) return decodeText(bytes);
  const hasUtf8Mark = bytes.toString("hex", 0, 3) === "efbbbf";
  return (
    decodeAs(bytes, hasUtf8Mark ? null : declared) ??
    (isUtf8(bytes)
      ? decodeText(bytes)
      : (decodeAs(bytes, fallback) ?? holdUndecoded(bytes.subarray(hasUtf8Mark ? 3 : 0))))
  );
}

/** By whole lines, since in a line of another encoding some pairs of bytes pass for UTF-8 by chance. */
function holdUndecoded(bytes: Buffer): string {
  return bytes.toString("latin1").replace(/[^\r\n]+/g, (line) => {
    const raw = Buffer.from(line, "latin1");
    if (isUtf8(raw)) return raw.toString();
    return line.replace(/[\x80-\xff]/g, (byte) => String.fromCharCode(HELD_AT + byte.charCodeAt(0)));
  });
}

export function hasUndecoded(text: string): boolean {
  return !text.isWellFormed();
}

/** The bytes that a line was read from. */
export function bytesOfLine(line: string): Buffer {
  return Buffer.from(line, hasUndecoded(line) ? "latin1" : "utf8");
}

export function escapeUndecoded(text: string): string {
  return text.replace(UNDECODED, (held) => `\\x${(held.charCodeAt(0) - HELD_AT).toString(16).toUpperCase()}`);
}
