import type { Review } from "../../model/review";
import type { Opening } from "../shared/protocol";
import type { RefineState, Submission } from "./state";
import { type RefineInput, snapshotRecord } from "./versions";

const PLAIN_VOTE: Submission = {
  mode: "vote",
  lead: null,
  callerStatus: "READY",
  claimsWork: false,
  spareRounds: 0,
  job: null,
};

/** The first event of a text's review. Its snapshot's blob is named when it is stored. */
export function openingOf(
  { subject, terms }: Pick<Review, "subject" | "terms">,
  promptInput: RefineInput,
  given: Partial<RefineState>,
): Opening["start"] {
  return {
    ...{ subject, terms: { ...terms, ofText: true } },
    ...{ thread: null, continues: [], fingerprint: "", findings: [], asks: [], checks: [] },
    snapshot: snapshotRecord(promptInput, ""),
    state: {
      ...PLAIN_VOTE,
      ...{
        petitioner: null,
        original: null,
        since: { rounds: 0, revisions: 0, accepted: 0 },
        due: "vote",
        closure: null,
      },
      ...{ rounds: [], revisions: [], jobs: [], judgments: [], rulings: [], notes: [] },
      ...given,
    } satisfies RefineState,
  };
}
