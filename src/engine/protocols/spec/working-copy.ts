// How the working copy changes: it is always the original with the pending edits applied in order.

import { UserError } from "../../base/errors";
import { listed } from "../../base/format";
import type { Blobs } from "../../model/blobs";
import { currentSnapshot } from "../../model/queries";
import type { Review } from "../../model/review";
import { applyEdits } from "../../subject/document/edits";
import { type DocumentVersion, recordOf } from "../../subject/document/version";
import type { WorkingCopy } from "../shared/protocol";
import { documentVersionOf } from "./context";
import { specStateOf } from "./finding-status";
import type { Original, PendingEdits, SpecEvent, WorkingCopyChanged } from "./state";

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
export function changeWorkingCopy(
  blobs: Blobs,
  review: Review,
  original: DocumentVersion,
  edits: readonly PendingEdits[],
  read?: Omit<Original, "snapshot">,
): WorkingCopyChanged {
  const { text, pending, lapsed } = replayEdits(original.text, edits);
  const { pending: before, settlements } = specStateOf(review);
  const hasNewEdits = (finding: string): boolean =>
    pending.some((entry) => entry.finding === finding && !before.includes(entry));
  // A finding that was accepted with no edit of its own may have leant on one that is gone.
  const latest = new Map(settlements.map((settlement) => [settlement.finding, settlement]));
  const leaning = before.every((entry) => pending.includes(entry))
    ? []
    : [...latest.values()].filter(({ finding, edits }) => edits.length === 0 && !hasNewEdits(finding));
  const record = (version: DocumentVersion) => recordOf(version, blobs.putBlob(version), currentSnapshot(review));
  const [first, last] = [record(original), record({ ...original, text })];
  return {
    type: "draft_changed",
    snapshots: read ? [first, last] : [last],
    original: { ...specStateOf(review).original, ...read, snapshot: first.id },
    // Edits that cancel out leave nothing to accept.
    pending: first.id === last.id ? [] : pending,
    lapsed: [...lapsed, ...leaning.map(({ finding }) => finding)],
    takenIn: read !== undefined,
  };
}

/** The user's file now holds the working copy, whose unmasked text has this hash. */
export function acceptance(review: Review, document: string): WorkingCopyChanged {
  const original = { ...specStateOf(review).original, document, snapshot: currentSnapshot(review).id };
  return { type: "draft_changed", snapshots: [], original, pending: [], lapsed: [], takenIn: false };
}

export function workingCopyOfSpec(blobs: Blobs, review: Review): WorkingCopy<SpecEvent> {
  const { pending, original, beforeAcceptance } = specStateOf(review);
  return {
    text: documentVersionOf(blobs, review).text,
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
    accepted: beforeAcceptance
      ? { edits: beforeAcceptance.pending.flatMap(({ edits }) => edits), undoing: { type: "acceptance_undone" } }
      : null,
  };
}
