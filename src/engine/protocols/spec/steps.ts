// The pipeline's transitions: what comes next, from what is stored. Pure.

import { currentSnapshot, isBlocking } from "../../model/queries";
import type { Review } from "../../model/review";
import { findingsToSettle, findingsWith, isResolving, specStateOf } from "./finding-status";
import { settlerOf, vendorsOf } from "./roles";
import type { Stage, Step } from "./state";

/** After this many failed final checks, only a person's or an agent's settling buys another. */
export const MOST_FINAL_CHECKS = 3;

export type Halt = "needs_two_vendors" | "awaiting_settlement" | "final_check_failed" | "done";
export type Due = Pick<Step, "stage" | "kind">;

export function endedAudits(review: Review): Step[] {
  return specStateOf(review).steps.filter(({ kind, ended }) => kind === "audit" && ended);
}

/** The stage in which findings are settled by now. */
export function settlingStage(review: Review): Stage {
  const last = endedAudits(review).at(-1)?.stage ?? "1a";
  return last === "1a" ? "1b" : last === "2a" ? "2b" : "3b";
}

/** The step that has been opened and can go on: the text is still the one that it began on. */
export function unfinishedStep(review: Review): Step | undefined {
  const last = specStateOf(review).steps.at(-1);
  return last && !last.ended && last.snapshot === currentSnapshot(review).id ? last : undefined;
}

function failedFinalChecks(review: Review): number {
  const objectedIn = new Set(
    review.findings.flatMap(({ claims, votes }) =>
      [...claims.filter((claim) => isBlocking(review, claim)), ...votes.filter((vote) => !isResolving(vote))].map(
        ({ round }) => round,
      ),
    ),
  );
  return specStateOf(review).steps.filter(
    ({ stage, ended }, index) => stage === "3c" && ended && objectedIn.has(index + 1),
  ).length;
}

export function nextStep(review: Review): Due | Halt {
  const { steps, settlements, mode, takenInAfter } = specStateOf(review);
  const audits = endedAudits(review);
  const audit = (stage: Stage): Due => ({ stage, kind: "audit" });
  const unfinished = unfinishedStep(review);
  if (unfinished?.kind === "audit" || unfinished?.kind === "appeal") return unfinished;
  if (audits.length === 0) return audit("1a");
  if (vendorsOf(review).length < 2) return "needs_two_vendors";

  const stage = settlingStage(review);
  const settler = review.seats.find(({ peer }) => peer === settlerOf(review));
  if (findingsToSettle(review).length > 0) {
    const hasAnswers = findingsWith(review, "answered").length > 0;
    if (failedFinalChecks(review) >= MOST_FINAL_CHECKS && !hasAnswers) return "final_check_failed";
    return settler ? { stage, kind: "settle" } : "awaiting_settlement";
  }
  const isSettled = [...steps.filter(({ ended }) => ended), ...settlements].some((done) => done.stage === stage);
  const readsItToo = settler && (mode === "thorough" || settler.required);
  if (!isSettled && stage !== "3b") return { stage, kind: readsItToo ? "self_review" : "auto_settle" };
  if (findingsWith(review, "disputed").length > 0) return { stage, kind: "appeal" };
  // With no edit to verify, 2a would put the same text to the same auditors from the same angles.
  const isChecked =
    audits.at(-1)?.snapshot === currentSnapshot(review).id && findingsWith(review, "edited").length === 0;
  if (stage === "1b" && !isChecked) return audit("2a");

  // The final check reads only the edits, so the user's own changes take a whole audit.
  const finalAudit = steps.findLastIndex((step) => step.stage === "3a" && step.ended);
  if (finalAudit < (takenInAfter ?? 0)) return audit("3a");
  return isChecked ? "done" : audit("3c");
}
