import { sha256 } from "../../bytes";
import { rowsOf } from "../file-diff";
import type { AddedSecret, FileDiff } from "../model";
import { MASK } from "./mask";
import type { Masker, ScannedText } from "./masker";

/** Both sides of a diff, scanned as the texts that they are: diff markers would hide a key that spans lines. */
export interface ScannedFile {
  diff: FileDiff;
  before: ScannedText;
  after: ScannedText;
}

function sideOf(diff: FileDiff, leftOut: "+" | "-"): string {
  return diff.hunks
    .flatMap(({ lines }) => lines.filter((line) => !line.startsWith(leftOut)).map((line) => line.slice(1)))
    .join("\n");
}

export async function scanFile(masker: Masker, diff: FileDiff): Promise<ScannedFile> {
  return {
    diff,
    before: await masker.scan(sideOf(diff, "+"), diff.oldPath ?? diff.path),
    after: await masker.scan(sideOf(diff, "-"), diff.path),
  };
}

export function maskFile(masker: Masker, { diff, before, after }: ScannedFile): FileDiff {
  const oldLines = masker.mask(before).split("\n");
  const newLines = masker.mask(after).split("\n");
  let oldAt = 0;
  let newAt = 0;
  const maskLine = (line: string): string => {
    if (line.startsWith("-")) return `-${oldLines[oldAt++]}`;
    if (line.startsWith("+")) return `+${newLines[newAt++]}`;
    // An unchanged line can be part of a secret on one side only.
    const [oldLine, newLine] = [oldLines[oldAt++], newLines[newAt++]];
    return ` ${newLine === line.slice(1) ? oldLine : newLine}`;
  };
  return { ...diff, hunks: diff.hunks.map((hunk) => ({ ...hunk, lines: hunk.lines.map(maskLine) })) };
}

/** The secrets on added lines, one per line and one per key that spans lines. */
export function addedSecrets(
  file: ScannedFile,
  masked: FileDiff | null,
  isOlder: (value: string) => boolean,
): AddedSecret[] {
  const { text, spans } = file.after;
  if (spans.length === 0) return [];
  const rows = (masked ?? file.diff).hunks.flatMap(rowsOf).filter((row) => row.marker !== "-");
  const found: AddedSecret[] = [];
  let index = 0;
  let lineEnd = text.indexOf("\n");
  let last = { index: -2, kind: "" };
  for (const { start, end, kind } of spans.filter((span) => span.certain).sort((a, b) => a.start - b.start)) {
    for (; lineEnd !== -1 && lineEnd < start; lineEnd = text.indexOf("\n", lineEnd + 1)) index++;
    const row = rows[index];
    if (row?.marker !== "+" || isOlder(text.slice(start, end))) continue;
    const continues =
      index === last.index || (index === last.index + 1 && kind === "private key" && last.kind === kind);
    if (!continues)
      found.push({
        kind,
        path: file.diff.path,
        line: row.newLine,
        quote: masked ? row.text.trim() : MASK,
        tag: sha256(text.slice(start, end)).slice(0, 4),
      });
    last = { index, kind };
  }
  return found;
}
