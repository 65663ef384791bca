// Where each finding of a spec stands. Pure.

import { isBlocking } from "../../model/queries";
import type { Claim, Finding, FindingState, Review, Vote } from "../../model/review";
import type { Settlement, SpecState } from "./state";

export type SpecFindingStatus =
  | "unsettled"
  /** Less than a blocker, from an audit that is only about blockers. */
  | "noted"
  /** Only the author can decide. Once they have, the answer is to be made an edit. */
  | "asked"
  | "answered"
  /** Accepted, and no auditor has looked at the result. */
  | "edited"
  /** An auditor found the edit wanting, or good. */
  | "unresolved"
  | "resolved"
  /** A blocker that a model rejected. Its auditor has not answered, or stands by it. */
  | "disputed"
  | "upheld"
  /** Less than a blocker, and rejected by the settler. */
  | "rejected"
  /** By its auditor. */
  | "withdrawn"
  /** By a person. */
  | "dismissed";

export function specStateOf({ state }: Review): SpecState {
  return state as SpecState;
}

export function openClaimsOf({ claims }: Finding): Claim[] {
  return claims.filter(({ state }) => state === "open");
}

export function isBlocker(review: Review, finding: Finding): boolean {
  return openClaimsOf(finding).some((claim) => isBlocking(review, claim));
}

export function lastSettlement(review: Review, { id }: Finding): Settlement | undefined {
  return specStateOf(review).settlements.findLast(({ finding }) => finding === id);
}

/** The votes of the last step that voted on a finding since it was settled. */
export function votesSince({ votes }: Finding, { round }: Settlement): Vote[] {
  const last = votes.at(-1)?.round ?? 0;
  return last > round ? votes.filter((vote) => vote.round === last) : [];
}

export function isResolving({ vote, citation }: Vote): boolean {
  return vote === "fixed" && citation.anchor !== null;
}

export function findingStatusOf(review: Review, finding: Finding): SpecFindingStatus {
  if (finding.dismissal !== null) return "dismissed";
  if (openClaimsOf(finding).length === 0) return "withdrawn";
  const { steps } = specStateOf(review);
  const settlement = lastSettlement(review, finding);
  if (settlement === undefined) {
    const isLate = steps[(finding.claims[0]?.round ?? 0) - 1]?.stage.startsWith("3");
    return isLate && !isBlocker(review, finding) ? "noted" : "unsettled";
  }
  if (settlement.lapsed) return "unsettled";
  if (settlement.verdict === "ask") return "asked";
  if (settlement.verdict === "answer") return "answered";
  const votes = votesSince(finding, settlement);
  // An auditor of another slice may still have its say in a step that has not ended.
  const isHeard = steps[(votes[0]?.round ?? 0) - 1]?.ended === true;
  if (settlement.verdict === "accept")
    return votes.every(isResolving) ? (isHeard ? "resolved" : "edited") : "unresolved";
  if (!isBlocker(review, finding)) return "rejected";
  return isHeard ? "upheld" : "disputed";
}

export function findingsWith(review: Review, ...statuses: SpecFindingStatus[]): Finding[] {
  return review.findings.filter((finding) => statuses.includes(findingStatusOf(review, finding)));
}

export function findingsToSettle(review: Review): Finding[] {
  return findingsWith(review, "unsettled", "unresolved", "answered");
}

/** Blockers that have no accepted fix, and that no auditor has withdrawn. */
export function openBlockers(review: Review): Finding[] {
  return findingsWith(review, "unsettled", "unresolved", "disputed", "upheld", "asked", "answered").filter((finding) =>
    isBlocker(review, finding),
  );
}

/** The state as of the user's file: a fix that only the working copy has leaves the finding open. */
export function findingStateInFile(review: Review, finding: Finding): FindingState {
  const findingStatus = findingStatusOf(review, finding);
  if (findingStatus !== "resolved")
    return findingStatus === "rejected" || findingStatus === "dismissed"
      ? "dismissed"
      : findingStatus === "withdrawn"
        ? findingStatus
        : "open";
  const { pending, settlements } = specStateOf(review);
  const hasEdits = settlements.some((made) => made.finding === finding.id && made.edits.length > 0);
  return pending.some((entry) => entry.finding === finding.id || !hasEdits) ? "open" : "fixed";
}
