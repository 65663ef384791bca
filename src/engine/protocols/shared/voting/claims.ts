// What a reply does to the findings: new claims, claims said again, and claims closed.

import { isProse } from "../../../evidence/code-lines";
import type { QuoteChecker } from "../../../evidence/quotes";
import { affinityAmong, isSamePlace } from "../../../findings/affinity";
import { SAME_MEANING } from "../../../findings/meaning";
import { isAsleep, latestVotes, needsTwoVendors, outweighsDismissal } from "../../../findings/support";
import type { ClaimMade, ReplyChecked } from "../../../model/events";
import { findingNumber, isAgentsWord, isAtLeast, isVerified, votersOf } from "../../../model/queries";
import type { Citation, Claim, Review, TurnKey, Vote } from "../../../model/review";
import type { PeerReply } from "../prompts/reply";

export interface ClaimContext {
  review: Review;
  turn: TurnKey;
  stage: number;
  quotes: QuoteChecker;
}

export function claimOf(
  { severity, title, detail, fix, outsideFocus }: PeerReply["findings"][number],
  turn: TurnKey,
  citation: Citation,
): Claim {
  return {
    severity,
    title: title.trim() || detail.trim().split("\n")[0] || "Untitled finding",
    detail,
    fix,
    outsideFocus,
    outOfScope: false,
    dormant: false,
    codeChanged: false,
    by: turn.peer,
    snapshot: turn.snapshot,
    shard: turn.shard,
    citation,
    state: "open",
  };
}

export function claimsIn(reply: PeerReply, { review, turn, stage, quotes }: ClaimContext): ClaimMade[] {
  const said = reply.findings.map((finding) => ({
    ...claimOf(finding, turn, quotes.check(finding.path, finding.quote)),
    outsideFocus: finding.outsideFocus && review.terms.focus !== null,
  }));
  const fresh = [...new Map(said.map((claim) => [JSON.stringify(claim), claim])).values()];
  const earlier = review.findings
    .filter((finding) => !isAsleep(finding))
    .flatMap((finding) =>
      finding.claims
        .filter(({ by, shard }) => by === turn.peer && shard === turn.shard)
        .map((claim) => ({ finding, claim })),
    );

  const affinity = affinityAmong([...fresh, ...earlier.map(({ claim }) => claim)]);
  const candidates = earlier.flatMap((old) =>
    fresh.flatMap((claim) => {
      if (outweighsDismissal(review, old.finding, claim)) return [];
      const sameTitle = old.claim.title.toLowerCase() === claim.title.toLowerCase();
      const bothPlaced = isVerified(old.claim) && isVerified(claim);
      // A dismissal of what no quote backed does not cover the same words with a quote that checks.
      if (bothPlaced ? !isSamePlace(old.claim, claim) : old.finding.dismissal !== null && isVerified(claim)) return [];
      const mendsQuote =
        stage > 0 &&
        !isVerified(old.claim) &&
        old.claim.severity === claim.severity &&
        old.claim.citation.path === claim.citation.path;
      const score = sameTitle ? 2 : Math.max(affinity(old.claim, claim), mendsQuote ? SAME_MEANING : 0);
      return score >= SAME_MEANING ? [{ old, claim, score }] : [];
    }),
  );
  const saidBefore = new Map<Claim, (typeof earlier)[number]>();
  for (const { old, claim } of candidates.sort((a, b) => b.score - a.score)) {
    if (!saidBefore.has(claim) && ![...saidBefore.values()].includes(old)) saidBefore.set(claim, old);
  }

  let highest = Math.max(0, ...review.findings.map(findingNumber));
  return fresh.map((claim) => {
    const old = saidBefore.get(claim);
    if (old === undefined) return { finding: `F${++highest}`, claim };
    return { finding: old.finding.id, claim: isSofter(claim, old.claim) ? { ...old.claim, dormant: false } : claim };
  });
}

/** Saying a verified finding again can sharpen it. Softening it would be a withdrawal, which takes a vote. */
function isSofter(claim: Claim, old: Claim): boolean {
  if (old.state !== "open" || !isVerified(old)) return false;
  return !isVerified(claim) || !isAtLeast(claim.severity, old.severity) || (claim.outsideFocus && !old.outsideFocus);
}

/** Two vendors, the raiser's among them, show a fix in another file. Words about code do not mend it. */
function isFixedElsewhere({ seats }: Review, claim: Claim, forFixed: Vote[], raiserHasLeft: boolean): boolean {
  const peers = forFixed
    .filter(({ citation }) => isProse(claim.citation.path) || !isProse(citation.path))
    .map(({ peer }) => peer);
  const vendors = new Set(peers.map((peer) => seats.find((seat) => seat.peer === peer)?.vendor ?? peer));
  return vendors.size > 1 && (raiserHasLeft || peers.includes(claim.by));
}

/** The claims that a reply's votes close, or give a new place. */
export function claimsVotedOn(votes: ReplyChecked["votes"], { review, turn }: ClaimContext): ClaimMade[] {
  return votes.flatMap(({ finding: id, vote: cast }) => {
    const { vote, citation } = cast;
    const proves = (cited: Citation): boolean => cited.anchor !== null && !isAgentsWord(review, cited);
    const isProof = proves(citation);
    const { claims = [], votes: earlier = [] } = review.findings.find((finding) => finding.id === id) ?? {};
    const forFixed = latestVotes({ votes: [...earlier, cast] }).filter(
      (said) => said.vote === "fixed" && proves(said.citation),
    );
    return claims.flatMap((claim): ClaimMade[] => {
      if (claim.state !== "open" || claim.outOfScope || claim.by === "engine") return [];
      const isOwn = claim.by === turn.peer;
      const change = (fields: Partial<Claim>): ClaimMade[] => [{ finding: id, claim: { ...claim, ...fields } }];
      // Models give in to each other easily, so taking back a verified finding takes a quote.
      if (vote === "reject" && isOwn && (isProof || !isVerified(claim))) return change({ state: "withdrawn" });
      if (vote === "uphold" && isOwn && citation.anchor !== null && !isVerified(claim)) return change({ citation });
      const raiserHasLeft = !votersOf(review).some(({ peer }) => peer === claim.by);
      const showsFix = isProof && claim.codeChanged;
      const isAgreed = needsTwoVendors(review, claim)
        ? isFixedElsewhere(review, claim, forFixed, raiserHasLeft)
        : isOwn || raiserHasLeft;
      return vote === "fixed" && showsFix && isAgreed ? change({ state: "fixed" }) : [];
    });
  });
}
