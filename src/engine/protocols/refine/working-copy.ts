import { UserError } from "../../base/errors";
import type { Blobs } from "../../model/blobs";
import type { Review } from "../../model/review";
import { applyEdits } from "../../subject/document/edits";
import type { WorkingCopy } from "../shared/protocol";
import { hasUnacceptedRevisions } from "./gate";
import type { RefineEvent } from "./state";
import { refineInputOf, refineStateOf } from "./versions";

export function workingCopyOfText(blobs: Blobs, review: Review): WorkingCopy<RefineEvent> {
  const { revisions, since, original } = refineStateOf(review);
  const pending = revisions.slice(since.accepted).flatMap(({ edits }) => edits);
  return {
    text: refineInputOf(blobs, review).subject.text,
    document: original?.document ?? null,
    hasEdits: hasUnacceptedRevisions(review),
    madeOn(before) {
      const edited = applyEdits(before, pending);
      if ("text" in edited) return edited.text;
      throw new UserError(
        "You have changed text that the revisions replace, so nothing was written. Refine the file again.",
      );
    },
    acceptance: (document) => ({ type: "text_accepted", document }),
  };
}
