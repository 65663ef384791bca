// What the benchmarks share. A figure of several runs is their median, and that is what must meet the target.
export interface Figure {
  name: string;
  measured: string;
  target?: string;
  met?: boolean;
}

/** Stands in for a test's context: what is registered is released when `work` ends. */
export interface Scope {
  after(release: () => unknown): void;
}

export async function scoped<T>(work: (scope: Scope) => Promise<T>): Promise<T> {
  const releases: (() => unknown)[] = [];
  try {
    return await work({ after: (release) => releases.push(release) });
  } finally {
    for (const release of releases.reverse()) await release();
  }
}

export async function timed(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** The median of the samples, with their range. */
export function figure(name: string, samples: number[], unit: string, limit?: number): Figure {
  const sorted = samples.map(Math.round).sort((a, b) => a - b);
  const median = sorted[Math.floor(sorted.length / 2)] as number;
  const measured = `${median} ${unit} (${sorted[0]} to ${sorted.at(-1)}, n=${sorted.length})`;
  return limit === undefined
    ? { name, measured }
    : { name, measured, target: `< ${limit} ${unit}`, met: median < limit };
}

export function timeFigure(name: string, samples: number[], limitMs?: number): Figure {
  return figure(name, samples, "ms", limitMs);
}
