// Keeping a review in step with what the user does to its document: saving, undoing and renaming.

import { basename } from "node:path";
import { nullIfUserError, UserError } from "../../base/errors";
import type { Review } from "../../model/review";
import { protocolOf } from "../../protocols";
import { documentThread } from "../../protocols/shared/threads";
import { captureDocument, isUntitled, readDocument, realFile, realPlace, siteOf } from "../../subject/capture-document";
import { applyEdits, type Edit, withLineFeeds } from "../../subject/document/edits";
import { textIdentity } from "../../subject/document/version";
import { Masker } from "../../subject/secrets/masker";
import type { Services } from "../host";
import { noteAcceptance, recordWithVerdict, workingCopyOf } from "./acceptance";

/** The newest reviews of a document, as a spec and as a text to refine. */
function reviewsOf(services: Services, file: string): Review[] {
  if (!services.hasStore) return [];
  const { store } = services;
  const threads = [documentThread(file), documentThread(file, "refining")];
  return threads.flatMap((thread) => store.threadEnds(thread)).map((id) => store.find(id));
}

/** Whether a text is the working copy, but for the white space that editors trim on saving. */
export async function holdsWorkingCopy(services: Services, review: Review, text: string): Promise<boolean> {
  const masker = await Masker.create((await services.settings()).allKeys, review.terms.policy.falseSecrets);
  const masked = await masker.maskAtOnce(withLineFeeds(text), null);
  const copy = workingCopyOf(services.store, review);
  const [has, wanted] = [masked, copy.text].map((whole) => whole.trimEnd().split("\n")) as [string[], string[]];
  return has.length === wanted.length && wanted.every((line, at) => has[at] === line || has[at] === line.trimEnd());
}

function lacksAll(text: string, edits: Edit[]): boolean {
  const stands = ({ quote, replacement }: Edit): boolean => !quote.includes(replacement) && text.includes(replacement);
  return edits.length > 0 && "text" in applyEdits(text, edits) && !edits.every(stands);
}

/** Takes note if the document has come to hold its review's edits, or has lost them again. */
export async function followDocument(services: Services, named: string): Promise<void> {
  const { store, environment } = services;
  const file = realFile(named);
  for (const review of reviewsOf(services, file)) {
    const text = await readDocument(environment, file).catch(nullIfUserError);
    const { document, accepted } = workingCopyOf(store, review);
    if (text === null || textIdentity(text) === document) continue;
    const isUnchanged = ({ events }: Review): boolean => events === review.events;
    if (await holdsWorkingCopy(services, review, text))
      noteAcceptance(services, review, textIdentity(text), isUnchanged);
    else if (accepted && lacksAll(withLineFeeds(text), accepted.edits) && !store.leases.isHeld(review.id))
      store.transaction(() => {
        const run = services.writerOf(review.id);
        if (isUnchanged(run.review)) recordWithVerdict(run, accepted.undoing);
        run.close();
      });
  }
}

export async function followDocumentOf(services: Services, id: string): Promise<void> {
  const { target } = services.store.find(id).subject;
  if (target.kind === "document") await followDocument(services, target.file);
}

/** Its reviews go along with a document that is renamed, or saved for the first time. One that is running stays behind. */
export async function moveDocument(services: Services, from: string, to: string): Promise<void> {
  const { store, environment } = services;
  const file = realFile(to);
  for (const review of reviewsOf(services, isUntitled(from) ? from : realPlace(from))) {
    const { root, target } = review.subject;
    if (target.kind !== "document" || store.leases.isHeld(review.id)) continue;
    // Going on with the review reads the file under the policy of the review's own repository.
    const site = await siteOf(environment, file, root ?? file);
    if (site.root !== root)
      throw new UserError(`${basename(file)} is in another repository than its review, which cannot follow it there.`);
    await captureDocument(environment, file, site);
    const thread = protocolOf(review).threadOf?.({ ...target, file }) ?? null;
    store.transaction(() => {
      const run = services.writerOf(review.id);
      run.record({ type: "document_moved", file, thread });
      run.close();
    });
  }
  await followDocument(services, file);
}
