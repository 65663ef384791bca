import type { Review } from "../review/model";
import { type Lack, toUsd } from "./money";

/** The ceiling that stopped a review, and a new one with which it can go on. In dollars, or in calls. */
export interface Raise extends Pick<Lack, "ceiling" | "unit"> {
  to: number;
}

/** Null if no ceiling stopped it, or if the repository's policy allows none that is high enough. */
export function raiseFor({ stop, turns, ceilings, decision, terms: { policy } }: Review): Raise | null {
  const endings = turns.map(({ endings }) => endings.at(-1));
  const lacks = [stop, ...endings].flatMap((problem) => problem?.lack ?? []);
  const [first] = lacks;
  if (!first || ceilings === null || !decision?.nextSteps.some(({ action }) => action === "raise_ceiling")) return null;
  const { ceiling, unit } = first;
  const missing = lacks.reduce(
    (sum, lack) => sum + (lack.ceiling === ceiling && lack.unit === unit ? lack.needed : 0),
    0,
  );
  const now = unit === "calls" ? ceilings.calls[ceiling] : ceilings[ceiling];
  // Enough for the calls that were refused, and room for those that follow them.
  const wanted = Math.max(2 * now, now + 2 * missing);
  if (unit === "calls") return { ceiling, unit, to: wanted };
  const to = Math.ceil(toUsd(wanted));
  const most = ceiling === "review" ? policy.maxCostUsd : policy.maxDailyCostUsd;
  if (most === null || most >= to) return { ceiling, unit, to };
  return most >= toUsd(now + missing) ? { ceiling, unit, to: most } : null;
}
