import { type DraftMaterial, snapshotRecord } from "../protocols/draft/material";
import type { Drafting, Submission } from "../review/drafting";
import type { ReviewStarted } from "../review/events";
import type { Review } from "../review/model";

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
  { id, subject, terms }: Pick<Review, "id" | "subject" | "terms">,
  material: DraftMaterial,
  drafting: Partial<Drafting>,
): ReviewStarted {
  return {
    ...{ type: "review_started", protocol: "draft", id, subject, terms: { ...terms, ofText: true } },
    ...{ thread: null, continues: [], fingerprint: "", findings: [], asks: [], evidence: [], checks: [] },
    snapshot: snapshotRecord(material, ""),
    drafting: {
      ...PLAIN_VOTE,
      ...{
        petitioner: null,
        original: null,
        since: { rounds: 0, revisions: 0, accepted: 0 },
        due: "vote",
        closure: null,
      },
      ...{ rounds: [], revisions: [], jobs: [], judgments: [], rulings: [], notes: [] },
      ...drafting,
    },
  };
}
