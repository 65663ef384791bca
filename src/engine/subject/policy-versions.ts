// The text of .cross-review.json in each place that has one. Null stands for no file.

import { statSync } from "node:fs";
import { join } from "node:path";
import { decodeText } from "../base/bytes";
import { POLICY_FILE } from "../model/policy";
import type { FileDiff } from "../model/subject";
import type { Repository } from "./git";
import { readTexts } from "./git-objects";
import { LIMITS } from "./limits";
import { readLimited } from "./read-limited";

/** At each of these commits; ":0" is the index. */
export async function policyTextsAt(repository: Repository, places: string[]): Promise<Map<string, string | null>> {
  const input = places.map((place) => `${place}:${POLICY_FILE}\n`).join("");
  const rows = (await repository.bytes(["cat-file", "--batch-check"], input)).toString().split("\n");
  const entries = places.flatMap((place, index) => {
    const [, id, size] = /^(\w+) blob (\d+)$/.exec(rows[index] ?? "") ?? [];
    return id === undefined ? [] : [{ place, id, size: Number(size), mode: "", path: POLICY_FILE }];
  });
  const texts = await readTexts(repository, entries);
  const found = new Map(entries.map(({ place }, index) => [place, withLf(texts[index]?.text ?? "")]));
  return new Map(places.map((place) => [place, found.get(place) ?? null]));
}

export async function policyTextOnDisk({ root }: Repository): Promise<string | null> {
  const file = join(root, POLICY_FILE);
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) return null;
  return withLf(decodeText(await readLimited(POLICY_FILE, file, LIMITS.fileBytes)));
}

/** A hunk that does not fit `text` leaves only the lines that the patch shows, which may be the whole file. */
export function policyTextAfter(text: string | null, diffs: FileDiff[]): string | null {
  return diffs.reduce((before, { change, hunks }) => {
    if (change === "deleted") return null;
    const side = (lines: string[], without: string): string =>
      withLf(lines.flatMap((line) => (line.startsWith(without) ? [] : line.slice(1))).join("\n"));
    let after = change === "added" ? "" : (before ?? "");
    for (const { lines } of hunks) {
      const [old, fresh] = [side(lines, "+"), side(lines, "-")];
      if (after.includes(old)) after = after.replace(old, () => fresh);
      else if (!after.includes(fresh)) return hunks.map((hunk) => side(hunk.lines, "-")).join("\n");
    }
    return after;
  }, text);
}

function withLf(text: string): string {
  return text.replace(/\r\n?/g, "\n");
}
