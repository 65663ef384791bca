import type { Policy } from "../settings/policy";
import type { Settings } from "../settings/settings";
import { type Ceilings, fromUsd, type Micros } from "./money";

const REVIEWS_A_DAY = 5;
const LEAST_PROPOSAL_USD = 5;

type Limits = Pick<Settings, "maxCostUsd" | "maxDailyCostUsd">;

/** Null until the user has set a ceiling for one review. A repository's policy can only lower them. */
export function ceilingsFor(
  user: Limits & Pick<Settings, "maxCalls">,
  askedUsd: number | null,
  policy?: Pick<Policy, keyof Limits>,
): Ceilings | null {
  const review = askedUsd ?? user.maxCostUsd;
  if (review === null) return null;
  // A low ceiling for this one review does not shrink the user's day.
  const day = user.maxDailyCostUsd ?? REVIEWS_A_DAY * Math.max(review, user.maxCostUsd ?? 0);
  return {
    review: fromUsd(Math.min(review, policy?.maxCostUsd ?? review)),
    day: fromUsd(Math.min(day, policy?.maxDailyCostUsd ?? day)),
    calls: user.maxCalls,
  };
}

/** Enough for all of a first round's calls to run side by side. */
export function proposeCeilingUsd(firstRoundWorst: Micros): number {
  return Math.max(LEAST_PROPOSAL_USD, Math.ceil(firstRoundWorst / 1e6));
}
