// Refining a document: its review's start, a resume, and bringing the result into the file.
import { resolve } from "node:path";
import { Run } from "../calls/run";
import { textIdentity } from "../document/draft";
import { applyEdits } from "../document/edits";
import { rewriteFile } from "../document/write";
import { UserError } from "../errors";
import { scanAttachments } from "../evidence/attachments";
import { itemsOf } from "../evidence/items";
import type { Roster } from "../peers/roster";
import { seatFor, seatPanel, whyNoPanel } from "../peers/seats";
import { decideDraft, hasUnacceptedRevisions } from "../protocols/draft/gate";
import { draftingOf, materialFor, materialOf, roomFor } from "../protocols/draft/material";
import { chooseLead, withoutAuthor } from "../protocols/draft/roles";
import { interruptionEvents } from "../review/interruption";
import type { Review } from "../review/model";
import { absolute, readDraft } from "../service/documents";
import type { Services } from "../service/host";
import { newReviewId, PreparedReview, type Work } from "../service/prepared";
import { type CommonRequest, optional, readChoices, readRunRequest } from "../service/request";
import type { Revision, Writer } from "../service/spec-edits";
import { oneOf, PEER_LIST } from "../settings/values";
import { readDocument, realFile, siteOf } from "../subject/capture-document";
import type { DocumentTarget } from "../subject/model";
import { Masker } from "../subject/secrets/masker";
import { openingOf } from "./opening";
import { draftWork } from "./work";

const DEFAULT_TASK = "Make this document correct, complete, consistent and clear. Keep what it means to say.";

export interface RefineRequest extends CommonRequest {
  /** A path, or the editor's name for an untitled document. */
  refine: string;
  mode?: string;
  lead?: string;
}

export async function prepareRefine(services: Services, request: RefineRequest): Promise<PreparedReview> {
  const file = absolute(request.refine);
  const mode = optional(oneOf(["ship", "circular"]), request.mode, "--mode") ?? "ship";
  const [named = null] = optional(PEER_LIST, request.lead, "--lead") ?? [];
  if (named !== null && mode === "circular")
    throw new UserError("In circular mode every peer takes its turn, and none leads. Leave out --lead.");
  const { askedUsd, maxRounds } = readRunRequest(request);
  const [site, roster] = await Promise.all([
    siteOf(services.surroundings, realFile(file), resolve(request.folder)),
    services.roster(),
  ]);
  const { settings } = roster;
  const { policy, root } = site;
  const { chosen, author, task, focus } = readChoices(request, settings);
  const masker = await Masker.create(settings.allKeys, policy.falseSecrets);
  const scanned = await scanAttachments(request, masker);
  const { draft, target, read } = await readDraft(
    services,
    { file, parent: null },
    { root, policy, rules: [], task },
    masker,
  );
  const evidence = scanned();

  const panel = seatPanel(roster, chosen, policy);
  const seats = withoutAuthor(panel, author);
  const cannotStart = whyNoPanel(roster, panel, chosen);
  const lead = mode === "ship" && cannotStart === null ? chooseLead(seats, named, null) : null;
  const subject = {
    task: draft.task ?? DEFAULT_TASK,
    path: draft.path === "task" ? "./task" : draft.path,
    text: draft.text,
  };
  const room = roomFor(
    seats,
    subject.task,
    evidence.reduce((sum, { text }) => sum + Buffer.byteLength(text), 0),
  );
  const material = materialFor(subject, room, {
    scope: `refining ${draft.path} (${mode})`,
    maskedSecrets: masker.count,
  });
  const terms = {
    author,
    policy,
    blockingSeverity: settings.blockingSeverity,
    focus: focus && (await masker.maskAtOnce(focus, null)),
  };
  const original = { document: read.document, snapshot: material.snapshot.id };
  const start = openingOf({ id: newReviewId(), subject: { root, target, paths: [], prefix: "" }, terms }, material, {
    mode,
    lead,
    original,
  });
  return PreparedReview.of(services, {
    ...draftWork(services, { roster, seats, material, cannotStart, mode, lead }),
    maxRounds: maxRounds ?? (mode === "circular" ? settings.maxRotations * seats.length : settings.maxRounds),
    askedUsd,
    evidence,
    opening: { start: { ...start, evidence: itemsOf(evidence) }, earlier: [], storedAnswer: null },
  });
}

export function resumeDraft(services: Services, review: Review, roster: Roster): Work {
  const seats = review.seats.map(({ peer }) => seatFor(roster, peer, review.terms.policy));
  const { mode, lead } = draftingOf(review);
  return draftWork(services, {
    roster,
    seats,
    mode,
    lead,
    material: materialOf(services.store, review),
    cannotStart: whyNoPanel(roster, seats, null),
  });
}

/** The revisions are made on what the file holds now, so whatever the user has written since stays. */
export async function refinedRevision(services: Services, review: Review): Promise<Revision> {
  if (!hasUnacceptedRevisions(review)) throw new UserError("This review has no edits that your file lacks.");
  const { revisions, since } = draftingOf(review);
  const { file } = review.subject.target as DocumentTarget;
  const before = await readDocument(services.surroundings, file);
  if (textIdentity(before) === textIdentity(materialOf(services.store, review).subject.text))
    return { file, before, after: before };
  const edited = applyEdits(
    before,
    revisions.slice(since.accepted).flatMap(({ edits }) => edits),
  );
  if ("text" in edited) return { file, before, after: edited.text };
  throw new UserError(
    "You have changed text that the revisions replace, so nothing was written. Refine the file again.",
  );
}

export async function acceptRefined(services: Services, id: string, write?: Writer): Promise<void> {
  const run = new Run(services.store, id, (changed) => services.notify(changed));
  try {
    run.keepAlive();
    const revision = await refinedRevision(services, run.review);
    const { file, before, after } = revision;
    if (before !== after) await (write ? write(revision) : rewriteFile(file, before, after));
    // With changes of the user's own in it, the file is not what the panel read, and must read as stale.
    const isAsRead = before === after || textIdentity(before) === draftingOf(run.review).original?.document;
    run.store.transaction(() => {
      if (run.review.decision === null) run.record(...interruptionEvents(run.review));
      run.record({ type: "text_accepted", document: isAsRead ? textIdentity(after) : "" });
      run.record({ type: "run_ended", decision: decideDraft(run.review) });
    });
  } finally {
    run.close();
  }
}
