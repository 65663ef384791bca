import { createHash } from "node:crypto";

export const SEED = Number(process.env.FAULTS_SEED || 1);
if (!Number.isSafeInteger(SEED)) throw new Error("FAULTS_SEED must be a whole number.");

/** How many cases `npm test` runs, and how many `npm run test:faults` does. */
export function share(quick: number, whole: number): number {
  return process.env.FAULTS_WHOLE ? whole : quick;
}

/** Each roll has a name, so that it does not depend on the order in which parallel calls arrive. */
export class Dice {
  constructor(private readonly owner: string) {}

  /** From 0, and below 1. */
  fraction(name: string): number {
    return createHash("sha256").update(`${SEED} ${this.owner} ${name}`).digest().readUInt32BE() / 2 ** 32;
  }

  below(name: string, limit: number): number {
    return Math.floor(this.fraction(name) * limit);
  }

  pick<T>(name: string, choices: readonly T[]): T {
    return choices[this.below(name, choices.length)] as T;
  }
}

export class Tally {
  private readonly counts = new Map<string, number>();

  add(name: string, amount = 1): void {
    this.counts.set(name, this.of(name) + amount);
  }

  of(name: string): number {
    return this.counts.get(name) ?? 0;
  }

  toString(): string {
    return [...this.counts.keys()]
      .sort()
      .map((name) => `${name} ${this.of(name)}`)
      .join(", ");
  }
}
