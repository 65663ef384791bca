import { type Lack, toUsd } from "../base/money";
import type { Review } from "../model/review";
import { ceilingsInForce } from "../settings/ceilings";
import type { Settings } from "../settings/settings";
import type { Raise } from "./json";

function lacksOf({ stop, turns, decision }: Review): Lack[] {
  if (!decision?.nextSteps.some(({ action }) => action === "raise_ceiling")) return [];
  return [stop, ...turns.map(({ endings }) => endings.at(-1))].flatMap((problem) => problem?.lack ?? []);
}

/** The ceiling that stopped the review is higher by now, or was that of a day which has ended. */
export function hasRoomByNow(review: Review, user: () => Settings, isSameDay: () => boolean): boolean {
  const [lack] = lacksOf(review);
  const then = review.ceilings;
  if (lack === undefined || then === null) return false;
  if (lack.ceiling === "day" && !isSameDay()) return true;
  const now = ceilingsInForce(user(), { policy: review.terms.policy, earlier: then }) ?? {
    ...then,
    calls: user().maxCalls,
  };
  if (lack.unit === "calls") return now.calls[lack.ceiling] > then.calls[lack.ceiling];
  // A review that was given less than the setting is not helped by that same setting.
  return now[lack.ceiling] > then[lack.ceiling] && (lack.ceiling === "day" || now.savedReview !== then.savedReview);
}

/** Null if no ceiling stopped it, or if the repository's policy allows none that is high enough. */
export function raiseFor(review: Review): Raise | null {
  const {
    ceilings,
    terms: { policy },
  } = review;
  const lacks = lacksOf(review);
  const [first] = lacks;
  if (!first || ceilings === null) return null;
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
