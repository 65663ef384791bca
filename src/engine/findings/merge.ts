import type { FindingsMerged } from "../model/events";
import { highestNumber, isVerified } from "../model/queries";
import type { Finding, Review } from "../model/review";
import { affinityAmong, isSamePlace } from "./affinity";
import { cluster } from "./cluster";
import { withVotedDuplicates } from "./duplicates";
import { SURELY_SAME } from "./meaning";
import { isAsleep, isGraverThanDismissed, outweighsDismissal } from "./support";

/**
 * Joins the findings that came in since the last merge to those that they surely repeat, and those that their raisers call
 * duplicates. Null if there is nothing to do.
 */
export function mergeFindings(review: Review): FindingsMerged | null {
  const { findings } = review;
  const isSettled = findings.every(({ settled }) => settled);
  const joined = withVotedDuplicates(findings, isSettled ? findings.map((one) => [one]) : sureGroups(review));
  if (isSettled && joined.length === findings.length) return null;

  // A correction names findings by their ids, which must then stay. Otherwise the numbers close up.
  const idsAreKnown = review.turns.some(({ replies }) => replies.some(({ flaws }) => flaws.length > 0));
  let highest = highestNumber(
    findings.filter(({ settled }) => settled),
    review.numbersTaken,
  );
  const groups = joined.map((members) => {
    const first = members[0] as Finding;
    return { id: first.settled || idsAreKnown ? first.id : `F${++highest}`, from: members.map(({ id }) => id) };
  });
  return { type: "findings_merged", groups };
}

function sureGroups(review: Review): Finding[][] {
  const affinity = affinityAmong(review.findings.flatMap(({ claims }) => claims));
  const likeness = (a: Finding, b: Finding): number => {
    if (!mayJoin(review, a, b)) return Number.NEGATIVE_INFINITY;
    const pairs = a.claims.flatMap((ours) => b.claims.map((theirs) => affinity(ours, theirs)));
    return pairs.reduce((sum, value) => sum + value, 0) / pairs.length;
  };
  return cluster(review.findings, likeness, SURELY_SAME);
}

function mayJoin(review: Review, a: Finding, b: Finding): boolean {
  if ((a.settled && b.settled) || isAsleep(a) || isAsleep(b)) return false;
  const pairs = a.claims.flatMap((ours) => b.claims.map((theirs) => [ours, theirs] as const));
  // A peer that reports two findings means two.
  if (pairs.some(([ours, theirs]) => ours.by === theirs.by || ours.by === "engine" || theirs.by === "engine"))
    return false;
  const [dismissed, other] = a.dismissal === null ? [b, a] : [a, b];
  if (dismissed.dismissal === null) return true;
  // A dismissal covers the code that the person looked at, and no other.
  const isThere = pairs.some(
    ([ours, theirs]) => isSamePlace(ours, theirs) || (!isVerified(ours) && !isVerified(theirs)),
  );
  return (
    isThere &&
    other.claims.every(
      (claim) => !outweighsDismissal(review, dismissed, claim) && !isGraverThanDismissed(dismissed, claim),
    )
  );
}
