import { diffArrays } from "diff";

/** Past this many edits among the shared lines, a file is shown as rewritten: finding the shortest diff is quadratic. */
const MOST_EDITS = 3000;

export type Marker = " " | "+" | "-";

/** One marker per row of the diff between two lists of lines, removals first. */
export function diffMarkers(before: readonly string[], after: readonly string[]): Marker[] {
  const markers: Marker[] = [];
  let oldAt = 0;
  let newAt = 0;
  for (const [oldIndex, newIndex] of [...keptPairs(before, after), [before.length, after.length] as const]) {
    for (; oldAt < oldIndex; oldAt++) markers.push("-");
    for (; newAt < newIndex; newAt++) markers.push("+");
    markers.push(" ");
    oldAt++;
    newAt++;
  }
  markers.pop();
  return markers;
}

function keptPairs(before: readonly string[], after: readonly string[]): (readonly [number, number])[] {
  // A line that only one side has is an edit anyway. Leaving those out keeps large rewrites quick.
  const oldShared = indexesOfShared(before, after);
  const newShared = indexesOfShared(after, before);
  const runs = diffArrays(
    oldShared.map((index) => before[index]),
    newShared.map((index) => after[index]),
    { maxEditLength: MOST_EDITS },
  );
  const pairs: (readonly [number, number])[] = [];
  let oldAt = 0;
  let newAt = 0;
  for (const run of runs ?? []) {
    if (run.added) newAt += run.count;
    else if (run.removed) oldAt += run.count;
    else for (let n = 0; n < run.count; n++) pairs.push([oldShared[oldAt++] as number, newShared[newAt++] as number]);
  }
  return pairs;
}

function indexesOfShared(lines: readonly string[], others: readonly string[]): number[] {
  const known = new Set(others);
  return lines.flatMap((line, index) => (known.has(line) ? [index] : []));
}

/** The diff's rows, each led by its marker. */
export function diffRows(
  before: readonly string[],
  after: readonly string[],
  markers = diffMarkers(before, after),
): string[] {
  let oldAt = 0;
  let newAt = 0;
  return markers.map((marker) => {
    if (marker === "-") return `-${before[oldAt++]}`;
    if (marker === " ") oldAt++;
    return `${marker}${after[newAt++]}`;
  });
}
