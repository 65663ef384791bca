import { sha256 } from "../../../base/bytes";

/** Marks text as data. The delimiter comes from the text's own hash, so the text cannot hold it. */
export function fence(label: string, text: string): string {
  const tag = sha256(text).slice(0, 24);
  return `<<<BEGIN ${label} ${tag}>>>\n${text}\n<<<END ${label} ${tag}>>>`;
}
