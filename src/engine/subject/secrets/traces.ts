// Finding values that are known to be secret in other texts, in one pass however many there are.
import type { Trace } from "../../model/subject";
import { isRandom } from "./randomness";

/** Shorter values stand in ordinary text by chance. */
export const SHORTEST_TRACED = 8;

const MULTIPLIER = 0x01000193;

/** Calls `visit` with the hash of every stretch of that length. */
function rollOver(text: string, length: number, visit: (hash: number, start: number) => void): void {
  let weight = 1;
  for (let step = 0; step < length; step++) weight = Math.imul(weight, MULTIPLIER);
  let hash = 0;
  for (let at = 0; at < text.length; at++) {
    const leaving = at < length ? 0 : Math.imul(text.charCodeAt(at - length), weight);
    hash = Math.imul(hash + text.charCodeAt(at) - leaving, MULTIPLIER);
    if (at >= length - 1) visit(hash, at + 1 - length);
  }
}

function hashOf(value: string): number {
  let whole = 0;
  rollOver(value, value.length, (hash) => {
    whole = hash;
  });
  return whole;
}

export class KnownValues {
  private readonly values = new Set<string>();
  /** By the hash of a value's first characters. */
  private readonly lengths = new Map<number, Set<number>>();

  constructor(values: Iterable<string> = []) {
    for (const value of values) this.add(value);
  }

  add(value: string): void {
    if (value.length < SHORTEST_TRACED) return;
    const key = hashOf(value.slice(0, SHORTEST_TRACED)) >> 2;
    this.values.add(value);
    this.lengths.set(key, (this.lengths.get(key) ?? new Set<number>()).add(value.length));
  }

  placesIn(text: string): { start: number; end: number }[] {
    const places: { start: number; end: number }[] = [];
    if (this.values.size === 0) return places;
    rollOver(text, SHORTEST_TRACED, (hash, start) => {
      const lengths = this.lengths.get(hash >> 2);
      if (!lengths) return;
      for (const length of lengths)
        if (start + length <= text.length && this.values.has(text.slice(start, start + length)))
          places.push({ start, end: start + length });
    });
    return places;
  }

  foundIn(text: string): Set<string> {
    return new Set(this.placesIn(text).map(({ start, end }) => text.slice(start, end)));
  }
}

/** Two bits a character and 32 at most, so that a great many values share it. */
function shortened(hash: number, length: number): number {
  return hash >>> Math.max(0, 32 - 2 * length);
}

export function traceOf(value: string, mask: number): Trace {
  return { length: value.length, hash: shortened(hashOf(value), value.length), mask };
}

/** Knows values again by their stored traces. */
export class StoredTraces {
  private readonly masksByLength = new Map<number, Map<number, number>>();

  constructor(traces: readonly Trace[]) {
    for (const { length, hash, mask } of traces)
      this.masksByLength.set(length, (this.masksByLength.get(length) ?? new Map<number, number>()).set(hash, mask));
  }

  /** Each value that fits a trace, with the number of its mask. */
  foundIn(text: string): Map<string, number> {
    const found = new Map<string, number>();
    if (this.masksByLength.size === 0) return found;
    for (const word of new Set(text.match(/\S{8,}/g))) {
      for (const [length, masks] of this.masksByLength) {
        if (length > word.length) continue;
        rollOver(word, length, (hash, start) => {
          const mask = masks.get(shortened(hash, length));
          if (mask !== undefined && isRandom(word.slice(start, start + length)))
            found.set(word.slice(start, start + length), mask);
        });
      }
    }
    return found;
  }
}
