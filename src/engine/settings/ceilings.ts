import { type Ceilings, fromUsd, type Micros, toUsd } from "../base/money";
import type { Policy } from "../model/policy";
import type { Settings } from "./settings";

const REVIEWS_A_DAY = 5;
const LEAST_PROPOSAL_USD = 5;

type Limits = Pick<Settings, "maxCostUsd" | "maxDailyCostUsd">;

interface Occasion {
  /** A repository can only lower the ceilings. */
  policy?: Pick<Policy, keyof Limits>;
  /** What the user has given for this one review. */
  askedUsd?: number | null;
  /** Those of the review's last run. */
  earlier?: Ceilings | null;
}

/** The ceilings for starting, resuming, raising and the meter. Null until the user has given one for a review. */
export function ceilingsInForce(
  user: Limits & Pick<Settings, "maxCalls">,
  { policy, askedUsd, earlier }: Occasion = {},
): Ceilings | null {
  const saved = user.maxCostUsd;
  const review = askedUsd ?? (earlier ? resumedUsd(earlier, saved) : saved);
  if (review === null) return null;
  // One review's own ceiling moves the day's only for a user who has saved none.
  const day = savedDayUsd(user) ?? REVIEWS_A_DAY * review;
  return {
    review: fromUsd(Math.min(review, policy?.maxCostUsd ?? review)),
    day: fromUsd(Math.min(day, policy?.maxDailyCostUsd ?? day)),
    calls: user.maxCalls,
    ...(saved !== null && { savedReview: fromUsd(saved) }),
  };
}

export function savedDayUsd({ maxCostUsd, maxDailyCostUsd }: Limits): number | null {
  return maxDailyCostUsd ?? (maxCostUsd === null ? null : REVIEWS_A_DAY * maxCostUsd);
}

/** A ceiling that was raised for one review lasts until the user saves a lower one than they had then. */
function resumedUsd({ review, savedReview }: Ceilings, saved: number | null): number | null {
  if (saved === null) return review === 0 ? null : toUsd(review);
  return savedReview !== undefined && fromUsd(saved) >= savedReview ? Math.max(saved, toUsd(review)) : saved;
}

/** An agent can edit its own server's configuration, so a ceiling given there only lowers the user's. */
export function loweredUsd({ maxCostUsd }: Limits, askedUsd: number): number {
  return Math.min(askedUsd, maxCostUsd ?? askedUsd);
}

/** Enough for all of a first round's calls to run side by side. */
export function proposeCeilingUsd(firstRoundWorst: Micros): number {
  return Math.max(LEAST_PROPOSAL_USD, Math.ceil(firstRoundWorst / 1e6));
}
