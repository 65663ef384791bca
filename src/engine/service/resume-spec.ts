import type { Run } from "../calls/run";
import { UserError } from "../errors";
import type { Roster } from "../peers/roster";
import { seatFor, whyNoPanel } from "../peers/seats";
import { draftOf } from "../protocols/spec/context";
import { pipelineOf } from "../protocols/spec/fates";
import { withOwnVendor } from "../protocols/spec/roles";
import { changeDraft } from "../protocols/spec/working-copy";
import type { Review } from "../review/model";
import type { DocumentTarget } from "../subject/model";
import type { Masker } from "../subject/secrets/masker";
import { readDraft } from "./documents";
import type { Services } from "./host";
import type { Resumption, Work } from "./prepared";
import type { ResumeRequest } from "./request";
import { noteSpecAcceptance } from "./spec-edits";
import { specWork } from "./spec-work";

/** The same roles. With `takeChanges`, the pending edits move onto the text that the user's files hold now. */
export async function resumeSpec(
  services: Services,
  stored: Review,
  { roster, masker }: { roster: Roster; masker: Masker },
  request: ResumeRequest,
): Promise<Work & { opening: Resumption }> {
  if (request.attachments?.length)
    throw new UserError("A spec's review takes no attachments. Name the files in the spec.");
  const { store } = services;
  const { subject, terms } = stored;
  const { rules, task } = draftOf(store, stored);
  // Reading the files also teaches the masker their secrets again.
  const site = { root: subject.root, policy: terms.policy, rules, task };
  const now = await readDraft(services, subject.target as DocumentTarget, site, masker).catch((error: unknown) => {
    if (request.takeChanges || !(error instanceof UserError)) throw error;
    return null;
  });
  const review = now ? noteSpecAcceptance(services, stored, now.draft, now.read) : stored;
  const { original } = pipelineOf(review);
  const hasChanged = now !== null && (now.read.document !== original.document || now.read.parent !== original.parent);
  const takeIn = (run: Run): void => {
    if (now) run.record(changeDraft(store, run.review, now.draft, pipelineOf(run.review).pending, now.read));
  };
  const seats = review.seats.map(({ peer }) => withOwnVendor(seatFor(roster, peer, terms.policy)));
  const cannotStart = whyNoPanel(roster, seats, null);
  return {
    ...specWork(services, { roster, seats, draft: draftOf(store, review), masker, cannotStart, warnings: [] }),
    opening: { review, ask: null, ...(request.takeChanges && hasChanged && { catchUp: takeIn }) },
  };
}
