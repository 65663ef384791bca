import { tracesLeftBy } from "../../findings/traces";
import type { ReviewEvent } from "../../model/events";
import { currentSnapshot, isBlocking, openClaims, unreadFiles, wasLeftUnfinished } from "../../model/queries";
import type { Review } from "../../model/review";
import { CHANGE_SUBJECTS, changeRequestOf, rereadChange, reviewedSide } from "../shared/change/read";
import { decide } from "../shared/gate/gate";
import { mayBeExcused } from "../shared/gate/overrides";
import { positionOf } from "../shared/gate/position";
import { ONLY_A_SPEC_TAKES_CHANGES, type Protocol } from "../shared/protocol";
import type { ChangeRequest } from "../shared/request";
import { isChangeStale } from "../shared/staleness";
import { CHANGES } from "../shared/threads";
import { runChecks } from "../shared/voting/answers";
import { isOvertaken, objectionMeanwhile, objectionSince } from "./objection-since";
import { openPanel } from "./open";
import { memoryOfDismissal } from "./remember";
import { panelWork, rememberingVote } from "./work";

/** Every peer reviews a change, they check each other, and it is approved only if all agree. */
export const PANEL: Protocol<ChangeRequest> = {
  id: "panel",
  subjects: CHANGE_SUBJECTS,
  refuses: { takeChanges: ONLY_A_SPEC_TAKES_CHANGES },
  open: openPanel,
  async reopen(review, occasion, sources) {
    const change = await rereadChange(review, occasion, sources);
    if (occasion.checks === undefined) return panelWork(change, rememberingVote(sources, change));
    return {
      // If it has a verdict of its own, no peer is called, and the run ends as the last one did.
      ...panelWork(
        change,
        wasLeftUnfinished(review)
          ? rememberingVote(sources, change)
          : (context) => runChecks(context).then(() => review.stop),
      ),
      catchUp: (writer) =>
        writer.record(
          ...review.checks.map(
            (check, index): ReviewEvent => ({ type: "check_updated", index, check: { ...check, state: "waiting" } }),
          ),
        ),
    };
  },
  isStale: async (review, sources) => (await isChangeStale(review, sources)) || isOvertaken(review, sources),
  objectionSince,
  objectionMeanwhile,
  memoryOfDismissal,
  decide,
  position: positionOf,
  mayBeExcused,
  describe: (review) => ({ fields: { nothingToReview: isNothingToReview(review) } }),
  summarize: (review) => (review.thread === null || review.asCase ? {} : { traces: tracesLeftBy(review) }),
  requestOf: changeRequestOf,
  reviewedText: reviewedSide,
  threadOf: () => CHANGES,
};

function isNothingToReview(review: Review): boolean {
  const isInDoubt = unreadFiles(review).length > 0 || openClaims(review).some((claim) => isBlocking(review, claim));
  return currentSnapshot(review).shards === 0 && review.decision?.verdict !== "changes_requested" && !isInDoubt;
}
