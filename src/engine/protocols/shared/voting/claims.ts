// What a reply does to the findings: new claims, claims said again, and claims closed.

import type { QuoteChecker } from "../../../evidence/quotes";
import { checkRuleQuote } from "../../../evidence/rule-quotes";
import { affinityAmong, isSamePlace } from "../../../findings/affinity";
import { LIKELY_SAME, SURELY_SAME } from "../../../findings/meaning";
import { isAsleep, isGraverThanDismissed, outweighsDismissal } from "../../../findings/support";
import type { ClaimMade } from "../../../model/events";
import { highestNumber, isAtLeast, isVerified } from "../../../model/queries";
import type { Citation, Claim, Review, TurnKey } from "../../../model/review";
import type { Snapshot } from "../../../model/subject";
import type { PeerReply } from "../prompts/reply";

export interface ClaimContext {
  review: Review;
  turn: TurnKey;
  stage: number;
  quotes: QuoteChecker;
  snapshot: Snapshot;
}

export function claimOf(
  { severity, title, detail, fix, outsideFocus }: Omit<PeerReply["findings"][number], "rule">,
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

export function claimsIn(reply: PeerReply, { review, turn, stage, quotes, snapshot }: ClaimContext): ClaimMade[] {
  const said = reply.findings.map((finding): Claim => {
    const citation = quotes.check(finding.path, finding.quote);
    return {
      ...claimOf(finding, turn, citation),
      outsideFocus: finding.outsideFocus && review.terms.focus !== null,
      ...(finding.older && mayBeOlder(review, citation) && { older: true }),
      ...(review.terms.rules &&
        finding.rule?.trim() && { rule: checkRuleQuote(snapshot, citation.path, finding.rule) }),
    };
  });
  const fresh = [...new Map(said.map((claim) => [JSON.stringify(claim), claim])).values()];
  const earlier = review.findings
    .filter((finding) => !isAsleep(finding))
    .flatMap((finding) =>
      finding.claims
        .filter(({ by, shard }) => by === turn.peer && (shard === turn.shard || finding.dismissal !== null))
        .map((claim) => ({ finding, claim })),
    );

  const affinity = affinityAmong([...fresh, ...earlier.map(({ claim }) => claim)]);
  const candidates = earlier.flatMap((old) =>
    fresh.flatMap((claim) => {
      if (outweighsDismissal(review, old.finding, claim) || isGraverThanDismissed(old.finding, claim)) return [];
      const sameTitle = old.claim.title.toLowerCase() === claim.title.toLowerCase();
      const bothPlaced = isVerified(old.claim) && isVerified(claim);
      // A dismissal of what no quote backed does not cover the same words with a quote that checks.
      if (bothPlaced ? !isSamePlace(old.claim, claim) : old.finding.dismissal !== null && isVerified(claim)) return [];
      const mendsQuote =
        stage > 0 &&
        !isVerified(old.claim) &&
        old.claim.severity === claim.severity &&
        old.claim.citation.path === claim.citation.path;
      const score = sameTitle ? 2 : Math.max(affinity(old.claim, claim), mendsQuote ? LIKELY_SAME : 0);
      // A peer that was told of a dismissal may well mean another defect on those lines.
      return score >= (old.finding.dismissal === null ? LIKELY_SAME : SURELY_SAME) ? [{ old, claim, score }] : [];
    }),
  );
  const saidBefore = new Map<Claim, (typeof earlier)[number]>();
  for (const { old, claim } of candidates.sort((a, b) => b.score - a.score)) {
    if (!saidBefore.has(claim) && ![...saidBefore.values()].includes(old)) saidBefore.set(claim, old);
  }

  let highest = highestNumber(review.findings, review.numbersTaken);
  return fresh.map((claim) => {
    const old = saidBefore.get(claim);
    if (old === undefined) return { finding: `F${++highest}`, claim };
    const fix = claim.fix ?? (claim.citation.quote === old.claim.citation.quote ? old.claim.fix : null);
    const kept = isSofter(claim, old.claim) ? { ...old.claim, shard: turn.shard, dormant: false } : { ...claim, fix };
    // To call a defect older after objecting to it would be a withdrawal with no proof.
    const staysOlder = claim.older && old.claim.older;
    return { finding: old.finding.id, claim: kept.older && !staysOlder ? { ...kept, older: false } : kept };
  });
}

/** Not changed lines, a spec that the change leaves unmet, or a check's output. A quote that fails may yet be mended. */
export function mayBeOlder({ terms, evidence }: Review, { anchor }: Citation): boolean {
  if (terms.ofText || anchor === null) return !terms.ofText;
  const isOfRepository = evidence.every(({ id, origin }) => id !== anchor.evidence || origin === "repository");
  return !anchor.inChange && anchor.path !== terms.spec?.path && isOfRepository;
}

/** Saying a verified finding again can sharpen it. Softening it would be a withdrawal, which takes a vote. */
function isSofter(claim: Claim, old: Claim): boolean {
  if (old.state !== "open" || !isVerified(old)) return false;
  return !isVerified(claim) || !isAtLeast(claim.severity, old.severity) || (claim.outsideFocus && !old.outsideFocus);
}
