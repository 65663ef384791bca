/**
 * Joins the two groups whose members are most alike on average, for as long as that average reaches `threshold`.
 * A pair whose similarity is -Infinity never ends up in one group.
 */
export function cluster<T>(items: readonly T[], similarity: (a: T, b: T) => number, threshold: number): T[][] {
  const groups: (T[] | null)[] = items.map((item) => [item]);
  // Each row holds its group's summed similarity to every earlier group.
  const sums = items.map((a, row) => items.slice(0, row).map((b) => similarity(b, a)));
  const sum = (a: number, b: number): number => sums[Math.max(a, b)]?.[Math.min(a, b)] ?? 0;
  for (;;) {
    let best: { keep: number; drop: number; average: number } | null = null;
    for (const [drop, later] of groups.entries()) {
      for (let keep = 0; later && keep < drop; keep++) {
        const earlier = groups[keep];
        const average = earlier ? sum(keep, drop) / (earlier.length * later.length) : Number.NEGATIVE_INFINITY;
        if (average >= threshold && (best === null || average > best.average)) best = { keep, drop, average };
      }
    }
    if (best === null) return groups.filter((group) => group !== null);
    const { keep, drop } = best;
    groups[keep]?.push(...(groups[drop] ?? []));
    groups[drop] = null;
    for (const other of groups.keys()) {
      if (other !== keep && other !== drop)
        (sums[Math.max(keep, other)] as number[])[Math.min(keep, other)] = sum(keep, other) + sum(drop, other);
    }
  }
}
