import { quotesIn } from "../../evidence/quotes";
import { isBlocking } from "../../model/queries";
import type { Finding, Review } from "../../model/review";
import { type DocumentVersion, textsOf, versionId } from "../../subject/document/version";
import { findingStateInFile, findingStatusOf, openClaimsOf, specStateOf } from "./finding-status";
import { GLOBAL_SLICE } from "./slices";

/**
 * The blockers of earlier reviews whose words are still in the document, so that another panel or a fresh run does not
 * shake them off; and the dismissals, so that they need not be given again. Pure.
 */
export function carryBlockers(earlier: readonly Review[], version: DocumentVersion, slices: number): Finding[] {
  const quotes = quotesIn(textsOf(version));
  const id = versionId(version);
  const carried = new Map<string, Finding>();
  for (const review of earlier) {
    for (const finding of review.findings) {
      const findingStatus = findingStatusOf(review, finding);
      const isFixedInFile = findingStateInFile(review, finding) === "fixed";
      const claims = openClaimsOf(finding).flatMap((claim) => {
        // A quote of the code, or one that never checked, says nothing of the document. It goes when the text changes.
        const isOfText = claim.citation.anchor?.evidence === null;
        const citation = quotes.check(claim.citation.path, claim.citation.quote);
        const isBack = claim.snapshot === id;
        const isThere =
          citation.anchor !== null || (!isOfText && (isBack || specStateOf(review).original.snapshot === id));
        if (!isThere || (isFixedInFile && !isBack)) return [];
        if (findingStatus !== "dismissed" && !isBlocking(review, claim)) return [];
        const shard = claim.shard > slices ? GLOBAL_SLICE : claim.shard;
        return [{ ...claim, citation, shard, round: 0, dormant: findingStatus === "dismissed" }];
      });
      if (claims.length > 0) carried.set(finding.origin, { ...finding, claims, votes: [], carried: true });
    }
  }
  return [...carried.values()].map((finding, index) => ({ ...finding, id: `F${index + 1}` }));
}
