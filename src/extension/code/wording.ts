// What threads, Problems and quick fixes say of a finding.
import { oneLine } from "../../engine";
import type { Marker } from "./findings-in-code";

export function placeNote({ gone, fix, finding }: Marker): string | null {
  if (fix === "applied") return "fix applied";
  return gone ? "its code has changed or is gone" : finding.side === "old" ? "about removed lines" : null;
}

/** For where no Markdown is drawn. Code goes in quotes, as in a compiler's message. */
export function plainTitle({ title }: { title: string }): string {
  return oneLine(title)
    .split(/`([^`]+)`/)
    .map((part, index) => (index % 2 === 1 ? `'${part}'` : part))
    .join("")
    .replace(/(?<![\w'])\*\*(?=\S)(.+?)(?<=\S)\*\*(?!\w)/g, "$1");
}
