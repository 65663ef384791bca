import { UserError } from "../../base/errors";
import type { Blobs } from "../../model/blobs";
import type { Review } from "../../model/review";
import { applyEdits, type Edit } from "../../subject/document/edits";
import type { WorkingCopy } from "../shared/protocol";
import { hasUnacceptedRevisions } from "./gate";
import type { RefineEvent } from "./state";
import { refineInputOf, refineStateOf } from "./versions";

export function workingCopyOfText(blobs: Blobs, review: Review): WorkingCopy<RefineEvent> {
  const { revisions, since, original, beforeAcceptance } = refineStateOf(review);
  const editsOf = (from: number, to?: number): Edit[] => revisions.slice(from, to).flatMap(({ edits }) => edits);
  const pending = editsOf(since.accepted);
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
    accepted: beforeAcceptance
      ? { edits: editsOf(beforeAcceptance.accepted, since.accepted), undoing: { type: "acceptance_undone" } }
      : null,
  };
}
