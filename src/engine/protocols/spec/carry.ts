import { type Draft, draftId, quotesIn, textsOf } from "../../document/draft";
import type { Finding, Review } from "../../review/model";
import { isBlocking } from "../../review/queries";
import { fateOf, openClaimsOf, pipelineOf, specStateOf } from "./fates";
import { GLOBAL_SLICE } from "./slices";

/**
 * The blockers of earlier reviews whose words are still in the document, so that another panel or a fresh run does not
 * shake them off; and the dismissals, so that they need not be given again. Pure.
 */
export function carryBlockers(earlier: readonly Review[], draft: Draft, slices: number): Finding[] {
  const quotes = quotesIn(textsOf(draft));
  const id = draftId(draft);
  const carried = new Map<string, Finding>();
  for (const review of earlier) {
    for (const finding of review.findings) {
      const fate = fateOf(review, finding);
      const isFixedInFile = specStateOf(review, finding) === "fixed";
      const claims = openClaimsOf(finding).flatMap((claim) => {
        // A quote of the code, or one that never checked, says nothing of the document. It goes when the text changes.
        const isOfText = claim.citation.anchor?.evidence === null;
        const citation = quotes.check(claim.citation.path, claim.citation.quote);
        const isBack = claim.snapshot === id;
        const isThere =
          citation.anchor !== null || (!isOfText && (isBack || pipelineOf(review).original.snapshot === id));
        if (!isThere || (isFixedInFile && !isBack)) return [];
        if (fate !== "dismissed" && !isBlocking(review, claim)) return [];
        const shard = claim.shard > slices ? GLOBAL_SLICE : claim.shard;
        return [{ ...claim, citation, shard, round: 0, dormant: fate === "dismissed" }];
      });
      if (claims.length > 0) carried.set(finding.origin, { ...finding, claims, votes: [], carried: true });
    }
  }
  return [...carried.values()].map((finding, index) => ({ ...finding, id: `F${index + 1}` }));
}
