// Refining a document: its review's start, and a resume.

import { resolve } from "node:path";
import { sha256 } from "../bytes";
import { textIdentity } from "../document/draft";
import { nullIfUserError, UserError } from "../errors";
import { scanAttachments } from "../evidence/attachments";
import { itemsOf } from "../evidence/items";
import type { Roster } from "../peers/roster";
import { seatFor, seatPanel, whyNoPanel } from "../peers/seats";
import { draftingOf, materialFor, materialOf, objectionsIn, roomFor } from "../protocols/draft/material";
import { chooseLead, refiners } from "../protocols/draft/roles";
import type { Review } from "../review/model";
import { noteAcceptance } from "../service/accept";
import { absolute, readDraft } from "../service/documents";
import type { Services } from "../service/host";
import { newReviewId, PreparedReview, seatIdentity, type Work } from "../service/prepared";
import { type CommonRequest, optional, readChoices, readRunRequest, termsOf } from "../service/request";
import { documentThread, reviewsEnding } from "../service/thread";
import { oneOf, PEER_LIST } from "../settings/values";
import { isUntitled, realFile, siteOf } from "../subject/capture-document";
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
  const since = Date.now();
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
  const terms = termsOf(settings, { author, policy, focus: focus && (await masker.maskAtOnce(focus, null)) });
  const seats = refiners(panel, terms, mode === "ship");
  const cannotStart = whyNoPanel(roster, panel, chosen);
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
  const thread = documentThread(target.file, "refining");
  // The editor gives an untitled document's name to the next one.
  const earlier = reviewsEnding(services, thread).filter(
    (review) => !isUntitled(target.file) || draftingOf(review).original?.document === read.document,
  );
  const findings = await objectionsIn(earlier, material);
  const lead =
    mode === "ship" && cannotStart === null ? chooseLead(seats, named, { terms, findings, asks: [] }, subject) : null;
  const fingerprint = sha256(JSON.stringify([mode, named, terms, seats.map(seatIdentity), evidence]));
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
    opening: {
      start: {
        ...{ ...start, thread, fingerprint, findings, continues: earlier.map(({ id }) => id) },
        ...{ byAgent: request.byAgent === true, evidence: itemsOf(evidence) },
      },
      since,
      superseded: earlier,
      storedAnswer: null,
    },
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

/** Reading the file teaches the masker its secrets again, and shows whether it was given the revisions by hand. */
export async function rereadRefined(services: Services, review: Review, masker: Masker): Promise<void> {
  const { root, target } = review.subject;
  if (target.kind !== "document") return;
  const site = { root, policy: review.terms.policy, rules: [], task: null };
  const now = await readDraft(services, target, site, masker).catch(nullIfUserError);
  if (now === null) return;
  const isInFile = (stored: Review): boolean =>
    textIdentity(materialOf(services.store, stored).subject.text) === textIdentity(now.draft.text);
  noteAcceptance(services, review, now.read.document, isInFile);
}
