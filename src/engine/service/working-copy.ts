// What accepting needs to know of each protocol that edits a document.
import { applyEdits } from "../document/edits";
import { UserError } from "../errors";
import { hasUnacceptedRevisions } from "../protocols/draft/gate";
import { draftingOf, materialOf } from "../protocols/draft/material";
import { type Blobs, draftOf } from "../protocols/spec/context";
import { pipelineOf } from "../protocols/spec/fates";
import { acceptance, replayEdits } from "../protocols/spec/working-copy";
import type { ReviewEvent } from "../review/events";
import type { Review } from "../review/model";
import { listed } from "../wording";

interface WorkingCopy {
  /** Masked. */
  text: string;
  /** The hash of the user's unmasked text when it was last read or written. */
  document: string | null;
  hasEdits: boolean;
  /** The user's text with the edits. Throws if they have changed what an edit replaces. */
  madeOn(text: string): string;
  acceptance(document: string): ReviewEvent;
}

export function workingCopyOf(blobs: Blobs, review: Review): WorkingCopy {
  if (review.pipeline) return ofSpec(blobs, review);
  if (review.drafting) return ofRefinedText(blobs, review);
  throw new UserError(`Review ${review.id} is not of a spec or a plan.`);
}

function ofSpec(blobs: Blobs, review: Review): WorkingCopy {
  const { pending, original } = pipelineOf(review);
  return {
    text: draftOf(blobs, review).text,
    document: original.document,
    hasEdits: pending.length > 0,
    madeOn(before) {
      const { text, lapsed } = replayEdits(before, pending);
      if (lapsed.length === 0) return text;
      throw new UserError(
        `You have changed the text that the edits for ${listed([...new Set(lapsed)])} replace, so nothing was written. Go on with your changes (resume --take-changes), and they are settled again.`,
      );
    },
    acceptance: (document) => acceptance(review, document),
  };
}

function ofRefinedText(blobs: Blobs, review: Review): WorkingCopy {
  const { revisions, since, original } = draftingOf(review);
  const pending = revisions.slice(since.accepted).flatMap(({ edits }) => edits);
  return {
    text: materialOf(blobs, review).subject.text,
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
