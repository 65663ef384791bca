// Bringing a working copy's edits into the user's file, for a spec and for a refined text alike.

import { UserError } from "../../base/errors";
import type { DocumentTarget } from "../../model/subject";
import type { Report } from "../../report/json";
import { readDocument } from "../../subject/capture-document";
import { textIdentity } from "../../subject/document/version";
import { rewriteFile } from "../../subject/document/write";
import type { Services } from "../host";
import { recordAcceptance, workingCopyOf } from "./acceptance";
import { requireNewest } from "./amend";
import { followDocumentOf, holdsWorkingCopy } from "./follow-document";
import { showReview } from "./reading";

/** The user's text as it is now, and with the edits. Unmasked, so for the user's eyes only. */
export interface Revision {
  file: string;
  before: string;
  after: string;
}

export type Writer = (revision: Revision) => Promise<void>;

/** The edits are made on what the file holds now, so whatever the user has written since stays. */
export async function revisionOf(services: Services, id: string): Promise<Revision> {
  const review = services.store.find(id);
  const copy = workingCopyOf(services.store, review);
  if (!copy.hasEdits) throw new UserError("This review has no edits that your file lacks.");
  const { file } = review.subject.target as DocumentTarget;
  const before = await readDocument(services.environment, file);
  return { file, before, after: (await holdsWorkingCopy(services, review, before)) ? before : copy.madeOn(before) };
}

/** The document with its edits as the reviewers left it, masked. It needs no file, so it can always be read. */
export function revisedText({ store }: Services, id: string): string {
  return workingCopyOf(store, store.find(id)).text;
}

/** Without `write`, the edits go into the file on the disk. */
export async function acceptEdits(services: Services, id: string, write?: Writer): Promise<Report> {
  const { store } = services;
  const fullId = store.resolveId(id);
  requireNewest(services, fullId);
  // A file that has the edits already is accepted below, as it is.
  if (!workingCopyOf(store, store.find(fullId)).hasEdits) await followDocumentOf(services, fullId);
  const run = services.writerOf(fullId);
  try {
    run.keepAlive();
    const revision = await revisionOf(services, fullId);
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
