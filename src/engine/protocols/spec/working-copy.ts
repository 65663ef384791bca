// How the working copy changes: it is always the original with the pending edits applied in order.
import { type Draft, recordOf } from "../../document/draft";
import { applyEdits } from "../../document/edits";
import type { DraftChanged } from "../../review/events";
import type { Review } from "../../review/model";
import type { Original, PendingEdits } from "../../review/pipeline";
import { currentSnapshot } from "../../review/queries";
import type { Blobs } from "./context";
import { pipelineOf } from "./fates";

export interface Replayed {
  text: string;
  pending: PendingEdits[];
  /** The findings whose edits no longer apply. */
  lapsed: string[];
}

export function replayEdits(original: string, all: readonly PendingEdits[]): Replayed {
  const result: Replayed = { text: original, pending: [], lapsed: [] };
  for (const entry of all) {
    const edited = applyEdits(result.text, entry.edits);
    if ("refused" in edited) result.lapsed.push(entry.finding);
    else {
      result.text = edited.text;
      result.pending.push(entry);
    }
  }
  return result;
}

/** Stores the working copy that `original` and these edits make. `read` is set if the user's files were read anew. */
export function changeDraft(
  blobs: Blobs,
  review: Review,
  original: Draft,
  edits: readonly PendingEdits[],
  read?: Omit<Original, "snapshot">,
): DraftChanged {
  const { text, pending, lapsed } = replayEdits(original.text, edits);
  const { pending: before, settlements } = pipelineOf(review);
  const hasNewEdits = (finding: string): boolean =>
    pending.some((entry) => entry.finding === finding && !before.includes(entry));
  // A finding that was accepted with no edit of its own may have leant on one that is gone.
  const latest = new Map(settlements.map((settlement) => [settlement.finding, settlement]));
  const leaning = before.every((entry) => pending.includes(entry))
    ? []
    : [...latest.values()].filter(({ finding, edits }) => edits.length === 0 && !hasNewEdits(finding));
  const record = (draft: Draft) => recordOf(draft, blobs.putBlob(draft), currentSnapshot(review));
  const [first, last] = [record(original), record({ ...original, text })];
  return {
    type: "draft_changed",
    snapshots: read ? [first, last] : [last],
    original: { ...pipelineOf(review).original, ...read, snapshot: first.id },
    // Edits that cancel out leave nothing to accept.
    pending: first.id === last.id ? [] : pending,
    lapsed: [...lapsed, ...leaning.map(({ finding }) => finding)],
    takenIn: read !== undefined,
  };
}

/** The user's file now holds the working copy, whose unmasked text has this hash. */
export function acceptance(review: Review, document: string): DraftChanged {
  const original = { ...pipelineOf(review).original, document, snapshot: currentSnapshot(review).id };
  return { type: "draft_changed", snapshots: [], original, pending: [], lapsed: [], takenIn: false };
}
