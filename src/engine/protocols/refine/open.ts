// Refining a document: its review's start, and a resume.

import { sha256 } from "../../base/bytes";
import { nullIfUserError, UserError } from "../../base/errors";
import { scanAttachments } from "../../evidence/attachments";
import { bytesOf } from "../../evidence/items";
import { hasPaidReply, wasLeftUnfinished } from "../../model/queries";
import type { Review } from "../../model/review";
import { seatIdentity } from "../../model/seat";
import { oneOf, PEER_LIST } from "../../settings/values";
import { absolute, isUntitled, realFile, siteOf } from "../../subject/capture-document";
import { textIdentity } from "../../subject/document/version";
import { Masker } from "../../subject/secrets/masker";
import { readVersion } from "../shared/documents";
import type { Opening, Reopening, Repeat, Work } from "../shared/protocol";
import { type CommonRequest, optional, readChoices, readRunRequest, termsOf } from "../shared/request";
import type { Sources } from "../shared/sources";
import { documentThread } from "../shared/threads";
import { chooseLead, refiners } from "./roles";
import { openingOf } from "./start-event";
import type { RefineEvent } from "./state";
import { objectionsIn, refineInputFor, refineInputOf, refineStateOf, roomFor } from "./versions";
import { refineWork } from "./work";

const DEFAULT_TASK = "Make this document correct, complete, consistent and clear. Keep what it means to say.";

export interface RefineRequest extends CommonRequest {
  protocol: "refine";
  /** A path, or the editor's name for an untitled document. */
  file: string;
  mode?: string;
  lead?: string;
}

export async function openRefine(request: RefineRequest, sources: Sources): Promise<Opening<RefineEvent> | Repeat> {
  const file = absolute(request.file);
  const mode = optional(oneOf(["ship", "circular"]), request.mode, "--mode") ?? "ship";
  const [named = null] = optional(PEER_LIST, request.lead, "--lead") ?? [];
  if (named !== null && mode === "circular")
    throw new UserError("In circular mode every reviewer takes its turn, and none leads. Leave out --lead.");
  const { maxRounds } = readRunRequest(request);
  const [site, seating] = await Promise.all([
    siteOf(sources.environment, realFile(file), request.folder),
    sources.seating(),
  ]);
  const { settings } = seating;
  const { policy, root } = site;
  const { chosen, author, task, focus } = readChoices(request, settings);
  const masker = await Masker.create(settings.allKeys, policy.falseSecrets);
  const scanned = await scanAttachments(request, masker);
  const { version, target, read } = await readVersion(
    sources,
    { file, parent: null },
    { root, policy, rules: [], task },
    masker,
  );
  const evidence = scanned();

  const panel = seating.panel(chosen, policy);
  const terms = termsOf(settings, { author, policy, focus: focus && (await masker.maskAtOnce(focus, null)) });
  const seats = refiners(panel, terms, mode === "ship");
  const cannotStart = seating.whyNoPanel(panel, chosen);
  const subject = {
    task: version.task ?? DEFAULT_TASK,
    path: version.path === "task" ? "./task" : version.path,
    text: version.text,
  };
  const room = roomFor(seats, subject.task, bytesOf(evidence));
  const promptInput = refineInputFor(subject, room, {
    scope: `refining ${version.path} (${mode})`,
    maskedSecrets: masker.count,
  });
  const thread = documentThread(target.file, "refining");
  // The editor gives an untitled document's name to the next one.
  const earlier = sources.history
    .endsOf(thread)
    .filter((review) => !isUntitled(target.file) || refineStateOf(review).original?.document === read.document);
  const findings = await objectionsIn(earlier, promptInput);
  const lead =
    mode === "ship" && cannotStart === null ? chooseLead(seats, named, { terms, findings, asks: [] }, subject) : null;
  const fingerprint = sha256(JSON.stringify([mode, named, terms, seats.map(seatIdentity), evidence]));
  const original = { document: read.document, snapshot: promptInput.snapshot.id };
  const last = request.fresh || earlier.length > 1 ? undefined : earlier[0];
  const isCutShort = last && !last.imported && !sources.history.isRunning(last.id) && wasLeftUnfinished(last);
  if (isCutShort && hasPaidReply(last) && last.fingerprint === fingerprint) {
    const then = refineStateOf(last).original;
    if (then?.document === original.document && then.snapshot === original.snapshot)
      return { resume: last.id, checks: [] };
  }
  const start = openingOf({ subject: { root, target, paths: [], prefix: "" }, terms }, promptInput, {
    mode,
    lead,
    original,
  });
  return {
    ...refineWork({ seating, seats, promptInput, cannotStart, mode, lead }),
    maxRounds: maxRounds ?? (mode === "circular" ? settings.maxRotations * seats.length : settings.maxRounds),
    ...{ evidence, superseded: earlier, storedAnswer: null },
    start: { ...start, thread, fingerprint, findings, continues: earlier.map(({ id }) => id) },
  };
}

export async function reopenRefine(
  review: Review,
  { seating, masker }: Reopening,
  sources: Sources,
): Promise<Work<RefineEvent>> {
  const { history } = sources;
  const { root, target } = review.subject;
  const { policy } = review.terms;
  // Reading the file teaches the masker its secrets again, and shows whether it was given the revisions by hand.
  const site = { root, policy, rules: [], task: null };
  const now = target.kind === "document" && (await readVersion(sources, target, site, masker).catch(nullIfUserError));
  if (now)
    history.noteAcceptance(
      review,
      now.read.document,
      (stored) => textIdentity(refineInputOf(history, stored).subject.text) === textIdentity(now.version.text),
    );
  const seats = review.seats.map(({ peer }) => seating.seat(peer, policy));
  const { mode, lead } = refineStateOf(review);
  return refineWork({
    seating,
    seats,
    mode,
    lead,
    promptInput: refineInputOf(history, review),
    cannotStart: seating.whyNoPanel(seats),
  });
}
