// What a look-up shows of one file.

import { formatBytes } from "../base/format";
import { foundIn } from "./excerpts";
import type { Declined, Found } from "./items";
import type { SourceFile } from "./source-file";
import { type Definition, lengthOf, range, unitAt } from "./syntax/outline";

const FILE_LIMITS = {
  /** Of lines that are asked for by number. */
  askedBytes: 60_000,
  wholeBytes: 16_000,
  outlineBytes: 8000,
  functionLines: 200,
  linesAround: 30,
} as const;

/** `from` and `to` count from 1. */
export function linesOf(file: SourceFile, from: number, to: number): Found | Declined {
  const total = file.lines.length;
  const lines = range(Math.max(1, from) - 1, Math.min(to, total) - 1);
  if (lines.length === 0 && total > 0) return { declined: `the file has ${total} lines` };
  if (file.bytesOf(lines) > FILE_LIMITS.askedBytes) {
    return {
      declined: `that is over the limit of ${formatBytes(FILE_LIMITS.askedBytes)}. The file has ${total} lines: ask for fewer, or search`,
    };
  }
  const first = (lines[0] ?? 0) + 1;
  const note = lines.length < total ? `lines ${first} to ${first + lines.length - 1} of ${total}` : "the whole file";
  return foundIn([{ file, lines }], file.path, note);
}

/** The function that holds a line; or its surroundings, if it is in none or in a very long one. */
export async function partAround(file: SourceFile, number: number): Promise<Found | Declined> {
  if (number > file.lines.length) return { declined: `the file has ${file.lines.length} lines` };
  const unit = unitAt(await file.outline(), number - 1, FILE_LIMITS.functionLines);
  const isWorthReading =
    unit && (unit.name !== "" || lengthOf(unit) > 5) && (unit.kind === "function" || lengthOf(unit) > 5);
  if (isWorthReading && lengthOf(unit) <= FILE_LIMITS.functionLines) return linesOf(file, unit.start + 1, unit.end + 1);
  const near = linesOf(file, number - FILE_LIMITS.linesAround, number + FILE_LIMITS.linesAround);
  return "declined" in near || !isWorthReading
    ? near
    : { ...near, note: `${near.note}, within a definition that takes lines ${unit.line + 1} to ${unit.end + 1}` };
}

/** A short file whole. Of a long one its outline, or its start if it defines nothing. */
export async function overviewOf(file: SourceFile): Promise<Found | Declined> {
  const total = file.lines.length;
  if (file.bytesOf() <= FILE_LIMITS.wholeBytes) return linesOf(file, 1, total);
  const how = `Ask for lines, as in ${file.path}:1-200, or for the function at one, as in ${file.path}:150`;
  const all = (await file.outline()).definitions.filter(({ name }) => name !== "");
  const rowOf = ({ line, end }: Definition): string =>
    `${line + 1}${end > line ? `-${end + 1}` : ""} ${file.lines[line]?.replace(/\s*\{?\s*$/, "").slice(0, 120)}\n`;
  const nameOf = ({ line, name }: Definition): string => `${line + 1} ${name}\n`;
  const chief = all.filter(({ kind }) => kind !== "value");
  const forms = [all.map(rowOf), chief.map(rowOf), chief.map(nameOf)].filter(({ length }) => length > 0);
  const form = forms.find((rows) => fitting(rows) === rows.length) ?? forms.at(-1);
  if (form === undefined) {
    const start = linesOf(file, 1, Math.max(1, fitting(file.lines)));
    return "declined" in start ? start : { ...start, note: `${start.note}, since the file is long. ${how}` };
  }
  const rows = form.slice(0, fitting(form));
  const share = rows.length < all.length ? `${rows.length} of its ${all.length} definitions` : "its definitions";
  const note = `the file has ${total} lines, so this lists ${share} by line. ${how}`;
  return { origin: "repository", name: `outline of ${file.path}`, note, text: rows.join(""), excerpts: null };
}

/** How many of the first rows have room. */
function fitting(rows: readonly string[]): number {
  let bytes = 0;
  const over = rows.findIndex((row) => {
    bytes += Buffer.byteLength(row);
    return bytes > FILE_LIMITS.outlineBytes;
  });
  return over === -1 ? rows.length : over;
}
