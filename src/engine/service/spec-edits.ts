// Bringing a working copy's edits into the user's file.
import { Run } from "../calls/run";
import { type Draft, draftId, textIdentity } from "../document/draft";
import { withLineFeeds } from "../document/edits";
import { rewriteFile } from "../document/write";
import { UserError } from "../errors";
import { draftOf } from "../protocols/spec/context";
import { pipelineOf } from "../protocols/spec/fates";
import { decideSpec } from "../protocols/spec/gate";
import { acceptance, replayEdits } from "../protocols/spec/working-copy";
import type { Report } from "../report/report";
import { interruptionEvents } from "../review/interruption";
import type { Review } from "../review/model";
import type { Original } from "../review/pipeline";
import { currentSnapshot } from "../review/queries";
import { readDocument } from "../subject/capture-document";
import type { DocumentTarget } from "../subject/model";
import { Masker } from "../subject/secrets/masker";
import { listed } from "../wording";
import type { Services } from "./host";
import { showReview } from "./reading";
import { requireNewest } from "./thread";

/** The user's text as it is now, and with the edits. Unmasked, so for the user's eyes only. */
export interface Revision {
  file: string;
  before: string;
  after: string;
}

export type Writer = (revision: Revision) => Promise<void>;

export function loadSpecReview({ store }: Services, id: string): Review {
  const review = store.load(store.resolveId(id));
  if (review.protocol !== "spec") throw new UserError(`Review ${review.id} is not of a spec or a plan.`);
  return review;
}

/** The edits are made on what the file holds now, so whatever the user has written since stays. */
export async function revisionOf(services: Services, review: Review): Promise<Revision> {
  const { pending } = pipelineOf(review);
  if (pending.length === 0) throw new UserError("This review has no edits that your file lacks.");
  const { file } = review.subject.target as DocumentTarget;
  const before = await readDocument(services.surroundings, file);
  const masker = await Masker.create((await services.settings()).allKeys, review.terms.policy.falseSecrets);
  const masked = await masker.maskAtOnce(withLineFeeds(before), null);
  if (textIdentity(masked) === textIdentity(draftOf(services.store, review).text))
    return { file, before, after: before };
  const { text, lapsed } = replayEdits(before, pending);
  if (lapsed.length > 0)
    throw new UserError(
      `You have changed the text that the edits for ${listed([...new Set(lapsed)])} replace, so nothing was written. Go on with your changes (resume --take-changes), and they are settled again.`,
    );
  return { file, before, after: text };
}

export async function acceptEdits(services: Services, id: string, write?: Writer): Promise<Report> {
  const { id: fullId } = loadSpecReview(services, id);
  requireNewest(services, fullId);
  const run = new Run(services.store, fullId, (changed) => services.notify(changed));
  try {
    run.keepAlive();
    const revision = await revisionOf(services, run.review);
    const { file, before, after } = revision;
    if (before !== after) await (write ? write(revision) : rewriteFile(file, before, after));
    // With changes of the user's own in it, the file is not what was verified, and must read as stale.
    const isVerified = before === after || textIdentity(before) === pipelineOf(run.review).original.document;
    recordAcceptance(run, isVerified ? textIdentity(after) : "");
  } finally {
    run.close();
  }
  return showReview(services, fullId);
}

function recordAcceptance(run: Run, identity: string): void {
  run.store.transaction(() => {
    run.record(
      ...(run.review.decision === null ? interruptionEvents(run.review) : []),
      acceptance(run.review, identity),
    );
    run.record({ type: "run_ended", decision: decideSpec(run.review) });
  });
}

/** Takes note if the file has come to hold the working copy some other way, as by hand. */
export function noteAcceptance(
  services: Services,
  review: Review,
  draft: Draft,
  read: Omit<Original, "snapshot">,
): Review {
  const { store } = services;
  const isNews =
    pipelineOf(review).original.document !== read.document && draftId(draft) === currentSnapshot(review).id;
  if (!isNews || store.leases.isHeld(review.id)) return review;
  return store.transaction(() => {
    const run = new Run(store, review.id, (changed) => services.notify(changed));
    if (draftId(draft) === currentSnapshot(run.review).id) recordAcceptance(run, read.document);
    run.close();
    return run.review;
  });
}
