// What is remembered of a finding, and what that covers. Pure.

import { isAtLeast, isOlder, isVerified } from "../model/queries";
import { reopened } from "../model/reduce";
import type { Citation, Claim, Finding, Review } from "../model/review";
import { isNearby, isSamePlace, resemblanceAmong } from "./affinity";
import { decisionOn, outweighsDismissal, stateOf } from "./support";

export interface Withdrawal {
  claims: Claim[];
  proofs: Citation[];
  reason: string;
}

/** Null unless the user's reply, and nobody else's, led to the finding's withdrawal. */
export function withdrawalAfterReply(finding: Finding): Withdrawal | null {
  const { replies = [], votes } = finding;
  const reply = replies.at(-1);
  if (stateOf(finding) !== "withdrawn" || !reply || replies.some(({ by }) => by !== "user")) return null;
  const answers = finding.claims.filter(isVerified).flatMap((claim) => {
    const vote = votes.findLast(({ peer, vote, round, citation }) => {
      return peer === claim.by && vote === "reject" && round > reply.round && citation.anchor !== null;
    });
    return vote ? { claim, vote } : [];
  });
  const [first] = answers;
  if (first === undefined) return null;
  return {
    claims: answers.map(({ claim }) => claim),
    proofs: answers.map(({ vote }) => vote.citation),
    reason: `The developer replied "${reply.text}", and the reviewer withdrew it: "${first.vote.reason}"`,
  };
}

/** A remembered finding as later reviews hold it. A withdrawn one then counts as a dismissed one does. */
export function asRemembered(finding: Finding): Finding {
  const { memory, dismissal } = finding;
  const { claims } = dismissal === null ? reopened(finding) : finding;
  return { ...finding, claims, dismissal: dismissal ?? memory?.reason ?? "", votes: [], replies: [] };
}

/** It holds wherever its passages do, and the store finds it by their path. */
export function isRemembered(finding: Finding): boolean {
  return decisionOn(finding) !== null && Boolean(finding.memory?.passages.length);
}

/** Whether each open report of `finding` is on the dismissed one's lines, and no graver. */
export function liesUnder(dismissed: Finding, { claims }: Finding): boolean {
  return claims
    .filter(({ state }) => state === "open")
    .every((claim) =>
      dismissed.claims.some(
        (seen) =>
          isSamePlace(seen, claim) && isAtLeast(seen.severity, claim.severity) && (isOlder(claim) || !isOlder(seen)),
      ),
    );
}

/** The dismissed findings that a claim may be saying again in other words. Only its raiser can tell. */
export function dismissalsEchoedBy(review: Review, claim: Claim): Finding[] {
  return review.findings.filter((finding) => {
    if (finding.dismissal === null || outweighsDismissal(review, finding, claim)) return false;
    return finding.claims.some((seen) => {
      if (seen.by === "engine" || !isNearby(seen, claim)) return false;
      const isCopy = seen.citation.anchor?.code === claim.citation.anchor?.code;
      return isSamePlace(seen, claim) || (!isCopy && resemblanceAmong([seen, claim])(seen, claim));
    });
  });
}
