import type { PeerId } from "../model/catalog";
import { currentSnapshot, isAtLeast, isBlocking, isOlder, isVerified } from "../model/queries";
import {
  type Citation,
  type Claim,
  type Evidence,
  type Finding,
  type FindingState,
  type Review,
  SEVERITIES,
  type Support,
  type Vote,
} from "../model/review";

export function stateOf({ claims, dismissal }: Finding): FindingState {
  if (dismissal !== null) return "dismissed";
  return (["open", "fixed"] as const).find((state) => claims.some((claim) => claim.state === state)) ?? "withdrawn";
}

/** Names the dismissal or the remembered withdrawal that closes it. Dismissals that older versions stored have no memory. */
export function decisionOn(finding: Finding): string | null {
  if (finding.dismissal !== null) return finding.memory?.id ?? finding.origin;
  return stateOf(finding) === "withdrawn" ? (finding.memory?.id ?? null) : null;
}

/** The claim whose words stand for the finding: open before closed, verified before unverified, new before older, then the gravest. */
export function leadClaim({ claims }: Finding): Claim {
  const rank = (claim: Claim): number =>
    32 * Number(claim.state !== "open") +
    16 * Number(!isVerified(claim)) +
    8 * Number(isOlder(claim)) +
    4 * Number(claim.outsideFocus && claim.severity !== "critical") +
    SEVERITIES.indexOf(claim.severity);
  // Among equals the fullest leads, and not whichever happened to arrive first.
  const fullness = ({ detail, fix }: Claim): number => detail.length + (fix?.length ?? 0);
  return claims.toSorted((a, b) => rank(a) - rank(b) || fullness(b) - fullness(a))[0] as Claim;
}

/** Every raiser that stands by it says that it was there before the change. */
export function isOlderFinding({ claims }: Finding): boolean {
  const open = claims.filter(({ state }) => state === "open");
  return open.length > 0 && open.every(isOlder);
}

/** One of its open, verified reports is graver than all that another review's open copy of it has. */
export function isRatedAbove(finding: Finding, copy: Finding): boolean {
  const openOf = ({ claims }: Finding): Claim[] => claims.filter(({ state }) => state === "open");
  return (
    [finding, copy].every((one) => stateOf(one) === "open") &&
    openOf(finding).some(
      (claim) => isVerified(claim) && !openOf(copy).some(({ severity }) => isAtLeast(severity, claim.severity)),
    )
  );
}

/** The peers that stand by their own report of it. */
export function raisersOf({ claims }: Finding): PeerId[] {
  return claims.filter(({ state }) => state === "open").map(({ by }) => by);
}

/** Each peer's last word on a finding. */
export function latestVotes({ votes }: Pick<Finding, "votes">): Vote[] {
  return [...new Map(votes.map((vote) => [vote.peer, vote])).values()];
}

/** Votes against that carry weight. Against a verified finding, that takes a quote that checks. */
export function rebuttals(finding: Finding): Vote[] {
  const needsQuote = isVerified(leadClaim(finding));
  return latestVotes(finding).filter(
    ({ peer, vote, citation }) =>
      (vote === "reject" || vote === "fixed") &&
      !raisersOf(finding).includes(peer) &&
      (!needsQuote || citation.anchor !== null),
  );
}

/** A fix can lie in another file, but one model's word for that does not lift a block. */
export function needsTwoVendors(review: Review, claim: Claim): boolean {
  return claim.codeChanged && claim.fileUnchanged === true && isVerified(claim) && isBlocking(review, claim);
}

/** Its raiser calls it fixed, and no other vendor has yet. */
export function awaitsSecondVendor(review: Review, claim: Claim & { finding: string }): boolean {
  const last = review.findings.find(({ id }) => id === claim.finding)?.votes.findLast(({ peer }) => peer === claim.by);
  return needsTwoVendors(review, claim) && last?.vote === "fixed" && last.citation.anchor !== null;
}

export function isUpheldBy(finding: Finding, peer: PeerId): boolean {
  return finding.votes.findLast((vote) => vote.peer === peer)?.vote === "uphold";
}

export function supportOf(review: Review, finding: Finding): Support {
  if (!isVerified(leadClaim(finding))) return "unverified";
  if (rebuttals(finding).length > 0) return "contested";
  const backers = [
    ...finding.claims.filter(({ state }) => state !== "withdrawn").map(({ by }) => by),
    ...latestVotes(finding).flatMap(({ peer, vote, citation }) => (vote === "uphold" && citation.anchor ? [peer] : [])),
  ];
  const vendors = new Set(backers.map((peer) => review.seats.find((seat) => seat.peer === peer)?.vendor ?? peer));
  return vendors.size > 1 ? "confirmed" : "alone";
}

export function isInEvidence({ excerpts }: Pick<Evidence, "excerpts">, { path, anchor }: Citation): boolean {
  return (
    anchor !== null &&
    (excerpts ?? []).some(
      (part) => part.path === path && part.line <= anchor.endLine && anchor.line < part.line + part.count,
    )
  );
}

/** An old dismissal of code that no peer is shown is only kept in case the finding comes back. */
export function isOfInterest(review: Review, finding: Finding): boolean {
  if (isAsleep(finding)) return false;
  const { citation } = leadClaim(finding);
  return (
    finding.claims.some(({ dormant }) => !dormant) ||
    currentSnapshot(review).manifest.some(({ path }) => path === citation.path) ||
    review.evidence.some((item) => isInEvidence(item, citation))
  );
}

/** Fixed in an earlier review, and kept only in case its code comes back. */
export function isAsleep({ claims, dismissal }: Finding): boolean {
  return dismissal === null && claims.every(({ dormant }) => dormant);
}

/** A graver report is not taken for a dismissed one by its words alone. */
export function isGraverThanDismissed({ dismissal, claims }: Finding, claim: Claim): boolean {
  return dismissal !== null && !claims.some(({ severity }) => isAtLeast(severity, claim.severity));
}

/** Waving a nit away says nothing about a blocking defect on the same line. */
export function outweighsDismissal(review: Review, finding: Finding, claim: Claim): boolean {
  return (
    finding.dismissal !== null && isBlocking(review, claim) && !finding.claims.some((seen) => isBlocking(review, seen))
  );
}
