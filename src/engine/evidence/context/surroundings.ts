// Which unchanged lines of a changed file stand in the diff.

import { yieldToEventLoop } from "../../base/event-loop";
import { sortedBy } from "../search";
import type { SourceFile } from "../source-file";
import { isImport } from "../syntax/names";
import { type Definition, definitionsAt, lengthOf, type Outline, range, signatureOf, unitAt } from "../syntax/outline";
import { definitionLines } from "../syntax/passages";
import { SURROUNDINGS } from "./amounts";
import { type ChangedFile, rankOf } from "./changed-files";
import { anchorsOf, type Edit, sizeOf } from "./edits";

/** Lines of the new file, from 0. The added ones are among them. */
export type ShownLines = Set<number>;

/** More lines for one function, if the budget allows. */
interface Widening {
  source: SourceFile;
  shown: ShownLines;
  lines: number[];
  /** All first steps are taken before any second. */
  step: 0 | 1;
}

function around({ line, added }: Edit, reach: number): number[] {
  return range(Math.max(0, line - reach), line + added.length - 1 + reach);
}

/** Each edit's enclosing function, as far as the budget goes. A patch holds what it holds, and so is not for this. */
export async function surroundingsOf(files: readonly ChangedFile[]): Promise<Map<ChangedFile, ShownLines>> {
  const all = new Map<ChangedFile, ShownLines>();
  const widenings: Widening[] = [];
  let room: number = SURROUNDINGS.baseBytes;
  for (const file of files) {
    const { diff, edits, repeats } = file;
    if (diff.change === "added" || diff.change === "deleted" || edits.length === 0) continue;
    await yieldToEventLoop();
    const { source } = file;
    const isShort = source.lines.length <= SURROUNDINGS.shortFileLines && repeats.size === 0;
    const shown = new Set(
      isShort ? source.lines.keys() : edits.flatMap((edit) => around(edit, SURROUNDINGS.leastLines)),
    );
    all.set(file, shown);
    if (isShort) continue;

    const outline = await file.outline();
    const units = new Map<Definition | Edit, Edit[]>();
    for (const edit of edits) {
      const isRepeat = repeats.has(edit);
      const least = source.bytesOf(around(edit, SURROUNDINGS.leastLines));
      if (!isRepeat) room += SURROUNDINGS.shareOfDiff * Math.min(least + sizeOf(edit), 2000);
      for (const anchor of anchorsOf(edit, source.lines, outline)) {
        for (const line of signaturesAt(outline, anchor, isRepeat)) shown.add(line);
        if (isRepeat || isImport(source.lines[anchor] ?? "")) continue;
        const unit = unitAt(outline, anchor, SURROUNDINGS.longFunctionLines) ?? edit;
        units.set(unit, [...(units.get(unit) ?? []), edit]);
      }
    }
    for (const [unit, within] of units) {
      const steps = "kind" in unit ? stepsFor(outline, unit, within) : [[], around(unit, SURROUNDINGS.nearLines / 2)];
      for (const step of [0, 1] as const) widenings.push({ source, shown, step, lines: steps[step] ?? [] });
    }
  }

  const costOf = ({ source, shown, lines }: Widening): number =>
    source.bytesOf(new Set(lines.filter((line) => !shown.has(line))));
  const turnOf = (widening: Widening): number =>
    (widening.step + 1.5 * rankOf(widening.source.path)) * 1e9 + costOf(widening);
  for (const widening of sortedBy(widenings, turnOf)) {
    const cost = costOf(widening);
    if (cost > room) continue;
    room -= cost;
    for (const line of widening.lines) widening.shown.add(line);
  }
  // A hunk's heading takes more than one line between two hunks.
  for (const shown of all.values()) for (const line of [...shown]) if (shown.has(line + 2)) shown.add(line + 1);
  return all;
}

function signaturesAt(outline: Outline, line: number, isBrief: boolean): number[] {
  const holders = definitionsAt(outline, line);
  if (isBrief) return [holders.findLast(({ name }) => name !== "")?.line ?? []].flat();
  return holders.flatMap((holder) => (holder.kind === "function" ? signatureOf(holder) : holder.line));
}

function stepsFor(outline: Outline, unit: Definition, edits: Edit[]): number[][] {
  const { shortFunctionLines, longFunctionLines, nearLines, farLines, gapLines } = SURROUNDINGS;
  const near = (reach: number): number[] =>
    edits
      .flatMap((edit, index) => {
        const next = edits[index + 1]?.line ?? Number.POSITIVE_INFINITY;
        const isClose = next - edit.line - edit.added.length <= gapLines;
        return [...around(edit, reach), ...(isClose ? range(edit.line, next) : [])];
      })
      .filter((line) => unit.line <= line && line <= unit.end);
  const whole = (): number[] => definitionLines(outline, unit, Number.POSITIVE_INFINITY);
  // Beside a new method, or a table's new row, the others tell little.
  if (unit.kind !== "function") return lengthOf(unit) <= shortFunctionLines / 2 ? [whole()] : [[], near(nearLines / 2)];
  if (lengthOf(unit) <= shortFunctionLines) return [whole()];
  return [near(nearLines), lengthOf(unit) <= longFunctionLines ? whole() : near(farLines)];
}
