// Which finding each of an auditor's claims belongs to, and which claims its votes withdraw. Pure.
import type { QuoteChecker } from "../../evidence/quotes";
import { affinityAmong, isSamePlace } from "../../findings/affinity";
import { LIKELY_SAME } from "../../findings/meaning";
import { outweighsDismissal } from "../../findings/support";
import type { ClaimMade } from "../../model/events";
import { findingNumber, isAtLeast, isVerified } from "../../model/queries";
import type { Claim, Finding, Review } from "../../model/review";
import { findingStatusOf, openClaimsOf, type SpecFindingStatus } from "./finding-status";
import type { Reading } from "./reading";
import { auditorsOf } from "./roles";
import type { Task } from "./tasks";

/** A defect that is reported again after it was fixed, withdrawn or lightly rejected is a new finding. */
const STILL_THERE: readonly SpecFindingStatus[] = ["unsettled", "noted", "asked", "answered", "upheld", "dismissed"];

export function raise(review: Review, claims: Claim[], quotes: QuoteChecker): ClaimMade[] {
  const known = review.findings
    .filter((finding) => STILL_THERE.includes(findingStatusOf(review, finding)))
    // Earlier findings are placed in other versions of the text.
    .flatMap((finding) =>
      finding.claims.map((claim) => ({
        finding,
        claim: { ...claim, citation: quotes.check(claim.citation.path, claim.citation.quote) },
      })),
    );
  const affinity = affinityAmong([...claims, ...known.map(({ claim }) => claim)]);
  const taken = new Set<Finding>();
  let highest = Math.max(0, ...review.findings.map(findingNumber));
  return claims.flatMap((claim) => {
    const same = known.find(({ finding, claim: other }) => {
      if (taken.has(finding) || outweighsDismissal(review, finding, claim)) return false;
      // A resumed turn can bring the quote that its first go lacked.
      const isSameTurn = other.by === claim.by && other.round === claim.round && other.shard === claim.shard;
      if (!isVerified(other) && (isSameTurn || !isVerified(claim))) return claim.title === other.title;
      return isSamePlace(claim, other) && affinity(claim, other) >= LIKELY_SAME;
    })?.finding;
    if (same === undefined) return [{ finding: `F${++highest}`, claim }];
    taken.add(same);
    // Saying it again can sharpen a claim, and never soften it.
    const own = openClaimsOf(same).find(({ by, shard }) => by === claim.by && shard === claim.shard);
    if (own === undefined || !isAtLeast(own.severity, claim.severity)) return [{ finding: same.id, claim }];
    const gainsQuote = isVerified(claim) && !isVerified(own);
    return gainsQuote ? [{ finding: same.id, claim: { ...claim, severity: own.severity } }] : [];
  });
}

/** Models give in to each other easily, so taking back a verified blocker takes a quote that checks. */
export function withdrawals(review: Review, { assignment }: Task, { votes }: Reading): ClaimMade[] {
  if (assignment.kind !== "appeal") return [];
  return votes.flatMap(({ finding, vote: { vote, citation, peer } }) => {
    const shown = assignment.toJudge.find(({ id }) => id === finding)?.claims ?? [];
    const isOwn = ({ by }: Claim): boolean => by === peer || !auditorsOf(review).includes(by);
    return shown
      .filter((claim) => isOwn(claim) && (vote === "reject" || vote === "fixed"))
      .filter((claim) => citation.anchor !== null || !isVerified(claim))
      .map((claim) => ({ finding, claim: { ...claim, state: "withdrawn" as const } }));
  });
}
