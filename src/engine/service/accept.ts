// Bringing a working copy's edits into the user's file, for a spec and for a refined text alike.
import { Run } from "../calls/run";
import { textIdentity } from "../document/draft";
import { withLineFeeds } from "../document/edits";
import { rewriteFile } from "../document/write";
import { UserError } from "../errors";
import { PROTOCOLS } from "../protocols";
import type { Report } from "../report/report";
import type { ReviewEvent } from "../review/events";
import { interruptionEvents } from "../review/interruption";
import type { Review } from "../review/model";
import { readDocument } from "../subject/capture-document";
import type { DocumentTarget } from "../subject/model";
import { Masker } from "../subject/secrets/masker";
import type { Services } from "./host";
import { showReview } from "./reading";
import { requireNewest } from "./thread";
import { workingCopyOf } from "./working-copy";

/** The user's text as it is now, and with the edits. Unmasked, so for the user's eyes only. */
export interface Revision {
  file: string;
  before: string;
  after: string;
}

export type Writer = (revision: Revision) => Promise<void>;

/** The edits are made on what the file holds now, so whatever the user has written since stays. */
export async function revisionOf(services: Services, review: Review): Promise<Revision> {
  const copy = workingCopyOf(services.store, review);
  if (!copy.hasEdits) throw new UserError("This review has no edits that your file lacks.");
  const { file } = review.subject.target as DocumentTarget;
  const before = await readDocument(services.surroundings, file);
  const masker = await Masker.create((await services.settings()).allKeys, review.terms.policy.falseSecrets);
  const masked = await masker.maskAtOnce(withLineFeeds(before), null);
  return { file, before, after: textIdentity(masked) === textIdentity(copy.text) ? before : copy.madeOn(before) };
}

export async function acceptEdits(services: Services, id: string, write?: Writer): Promise<Report> {
  const { store } = services;
  const fullId = store.resolveId(id);
  requireNewest(services, fullId);
  const run = new Run(store, fullId, (changed) => services.notify(changed));
  try {
    run.keepAlive();
    const revision = await revisionOf(services, run.review);
    const { file, before, after } = revision;
    if (before !== after) await (write ? write(revision) : rewriteFile(file, before, after));
    // With changes of the user's own in it, the file is not what was verified, and must read as stale.
    const isVerified = before === after || textIdentity(before) === workingCopyOf(store, run.review).document;
    recordAcceptance(run, isVerified ? textIdentity(after) : "");
  } finally {
    run.close();
  }
  return showReview(services, fullId);
}

function recordAcceptance(run: Run, identity: string): void {
  run.store.transaction(() => {
    const closing: ReviewEvent[] = run.review.decision === null ? interruptionEvents(run.review) : [];
    run.record(...closing, workingCopyOf(run.store, run.review).acceptance(identity));
    run.record({ type: "run_ended", decision: PROTOCOLS[run.review.protocol].decide(run.review) });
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
  const isNews = workingCopyOf(store, review).document !== document && isInFile(review);
  if (!isNews || store.leases.isHeld(review.id)) return review;
  return store.transaction(() => {
    const run = new Run(store, review.id, (changed) => services.notify(changed));
    if (isInFile(run.review)) recordAcceptance(run, document);
    run.close();
    return run.review;
  });
}
