// Recording that the user's file holds a working copy's edits.

import { UserError } from "../../base/errors";
import type { Blobs } from "../../model/blobs";
import type { ReviewEvent } from "../../model/events";
import { interruptionEvents } from "../../model/interruption";
import type { Review } from "../../model/review";
import { protocolOf } from "../../protocols";
import type { WorkingCopy } from "../../protocols/shared/protocol";
import type { ReviewWriter } from "../../runner/writer";
import type { Services } from "../host";

export function workingCopyOf(blobs: Blobs, review: Review): WorkingCopy {
  const copy = protocolOf(review).workingCopy?.(review, blobs);
  if (copy === undefined) throw new UserError(`Review ${review.id} is not of a spec or a plan.`);
  return copy;
}

export function recordAcceptance(run: ReviewWriter, identity: string): void {
  recordWithVerdict(run, workingCopyOf(run.store, run.review).acceptance(identity));
}

export function recordWithVerdict(run: ReviewWriter, event: ReviewEvent): void {
  run.store.transaction(() => {
    const closing: ReviewEvent[] = run.review.decision === null ? interruptionEvents(run.review) : [];
    run.record(...closing, event);
    run.record({ type: "run_ended", decision: protocolOf(run.review).decide(run.review) });
  });
}

/** Takes note if the file, whose unmasked text has this hash, has come to hold the working copy some other way. */
export function noteAcceptance(
  services: Services,
  review: Review,
  document: string,
  isInFile: (review: Review) => boolean,
): Review {
  const { store } = services;
  const isNew = workingCopyOf(store, review).document !== document && isInFile(review);
  if (!isNew || store.leases.isHeld(review.id)) return review;
  return store.transaction(() => {
    const run = services.writerOf(review.id);
    if (isInFile(run.review)) recordAcceptance(run, document);
    run.close();
    return run.review;
  });
}
