import { UserError } from "../../base/errors";
import { currentSnapshot } from "../../model/queries";
import type { Review } from "../../model/review";
import type { DocumentTarget } from "../../model/subject";
import { versionId } from "../../subject/document/version";
import { type ReadVersion, readVersion } from "../shared/documents";
import type { Reopening, Resumption } from "../shared/protocol";
import type { Recorder } from "../shared/run";
import type { Sources } from "../shared/sources";
import { documentVersionOf } from "./context";
import { specStateOf } from "./finding-status";
import { withOwnVendor } from "./roles";
import type { SpecEvent } from "./state";
import { specWork } from "./work";
import { changeWorkingCopy } from "./working-copy";

/** The same roles. With `takeChanges`, the pending edits move onto the text that the user's files hold now. */
export async function reopenSpec(
  stored: Review,
  { seating, masker, takeChanges }: Reopening,
  sources: Sources,
): Promise<Resumption<SpecEvent>> {
  const { history } = sources;
  const { subject, terms } = stored;
  const { rules, task, path } = documentVersionOf(history, stored);
  // Reading the files also teaches the masker their secrets again.
  const site = { root: subject.root, policy: terms.policy, rules, task };
  const now = await readVersion(sources, subject.target as DocumentTarget, site, masker).catch((error: unknown) => {
    if (takeChanges || !(error instanceof UserError)) throw error;
    return null;
  });
  // Its findings name it as it was called when it was first read.
  if (now) now.version.path = path;
  const review = now ? noteEditsByHand(sources, stored, now) : stored;
  const { original } = specStateOf(review);
  const hasChanged = now !== null && (now.read.document !== original.document || now.read.parent !== original.parent);
  const takeIn = (run: Recorder<SpecEvent>): void => {
    if (now)
      run.record(changeWorkingCopy(run.blobs, run.review, now.version, specStateOf(run.review).pending, now.read));
  };
  const seats = review.seats.map(({ peer }) => withOwnVendor(seating.seat(peer, terms.policy)));
  const cannotStart = seating.whyNoPanel(seats);
  return {
    ...specWork(sources, {
      seating,
      seats,
      version: documentVersionOf(history, review),
      masker,
      cannotStart,
      warnings: [],
    }),
    review,
    catchUp: takeChanges && hasChanged ? takeIn : undefined,
  };
}

/** Takes note if the spec has been given its edits by hand. */
export function noteEditsByHand(
  { history }: Sources,
  review: Review,
  { version, read }: Pick<ReadVersion, "version" | "read">,
): Review {
  return history.noteAcceptance(review, read.document, (now) => versionId(version) === currentSnapshot(now).id);
}
