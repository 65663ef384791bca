import type { FileDiff } from "../../model/subject";
import { isSecretFile } from "../file-kinds";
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
  const oldPath = diff.oldPath ?? diff.path;
  // A secret file is one under its other name too.
  const secretPath = [diff.path, oldPath].find(isSecretFile);
  return {
    diff,
    before: await masker.scan(sideOf(diff, "+"), secretPath ?? oldPath),
    after: await masker.scan(sideOf(diff, "-"), secretPath ?? diff.path),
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
