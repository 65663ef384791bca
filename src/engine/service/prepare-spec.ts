import { resolve } from "node:path";
import { isStandingObjection } from "../agent/limits";
import { sha256, splitLines } from "../bytes";
import { type Draft, draftId, recordOf, textsOf } from "../document/draft";
import { pathsIn } from "../document/paths";
import { UserError } from "../errors";
import { seatPanel, whyNoPanel } from "../peers/seats";
import { carryBlockers } from "../protocols/spec/carry";
import { pipelineOf } from "../protocols/spec/fates";
import { BY_HAND, castSeats, chooseSettler } from "../protocols/spec/roles";
import { slicesFor } from "../protocols/spec/slices";
import { nextStep } from "../protocols/spec/steps";
import { suggest } from "../protocols/spec/suggest";
import type { ReviewStarted } from "../review/events";
import type { Review } from "../review/model";
import { currentSnapshot } from "../review/queries";
import { isUntitled, realFile, siteOf } from "../subject/capture-document";
import type { DocumentTarget } from "../subject/model";
import { Masker } from "../subject/secrets/masker";
import { readDraft } from "./documents";
import type { Services } from "./host";
import { newReviewId, PreparedReview, seatIdentity } from "./prepared";
import { readChoices, readRunRequest, termsOf } from "./request";
import { prepareResume } from "./resume";
import { noteSpecAcceptance } from "./spec-edits";
import { readSpecChoices, type SpecChoices, type SpecRequest } from "./spec-request";
import { specWork } from "./spec-work";
import { hasLostItsGrounds } from "./staleness";
import { documentThread, reviewsEnding } from "./thread";

/** Reads and masks the document, and casts the roles. Nothing is sent. A review that is under way goes on. */
export async function prepareSpec(services: Services, request: SpecRequest): Promise<PreparedReview> {
  const since = Date.now();
  // An agent settles the findings on its own document.
  const choices = readSpecChoices(request.byAgent ? { ...request, settler: BY_HAND } : request);
  const { askedUsd } = readRunRequest(request);
  const [site, roster] = await Promise.all([
    siteOf(services.surroundings, realFile(choices.file), resolve(request.folder)),
    services.roster(),
  ]);
  const { settings } = roster;
  const { policy, root, head } = site;
  const { chosen, author, task, focus } = readChoices(request, settings);
  const masker = await Masker.create(settings.allKeys, policy.falseSecrets);
  const { draft, target, read } = await readDraft(services, choices, { ...site, task }, masker);
  const thread = documentThread(target.file);
  const earlier = reviewsEnding(services, thread).map((review) => noteSpecAcceptance(services, review, draft, read));
  const last = earlier.at(-1);
  const panel = seatPanel(roster, chosen, policy);
  const seats = castSeats(panel);
  const cannotStart = whyNoPanel(roster, panel, chosen);
  const settler = cannotStart === null ? chooseSettler(seats, choices.settler, author) : null;
  const terms = termsOf(settings, { author, policy, focus: focus && (await masker.maskAtOnce(focus, null)) });

  const { kind, profile } = choices;
  const mode = choices.mode ?? "thorough";
  const fingerprint = sha256(JSON.stringify([kind, draft.parent?.path, draft.task, terms, seats.map(seatIdentity)]));
  const isSameText =
    last && pipelineOf(last).original.document === read.document && pipelineOf(last).original.parent === read.parent;
  const objection = request.byAgent && isSameText && isStandingObjection(last) ? last : null;
  const same =
    isSameText && !objection && !request.fresh && earlier.length === 1 && last.fingerprint === fingerprint
      ? last
      : null;
  const conflict = same && conflictWith(same, choices, settler);
  if (same && nextStep(same) !== "done" && same.calls.length > 0) {
    if (conflict)
      throw new UserError(
        `Review ${same.id} is under way with ${conflict}, which is locked. Resume it, or start over with --fresh.`,
      );
    return prepareResume(services, same.id, request, {});
  }

  const slices = slicesFor(kind, draft.text, draft.parent !== null);
  const scope = `${kind} ${draft.path}${draft.parent ? ` against ${draft.parent.path}` : ""}`;
  const start: ReviewStarted = {
    type: "review_started",
    id: newReviewId(),
    protocol: "spec",
    byAgent: request.byAgent === true,
    subject: { root, target, paths: [], prefix: "" },
    thread,
    continues: earlier.map(({ id }) => id),
    fingerprint,
    terms,
    snapshot: recordOf(draft, "", { scope, branch: null, base: head, shards: 1, maskedSecrets: masker.count }),
    // The editor gives an untitled document's name to the next one.
    findings: carryBlockers(isUntitled(target.file) && !isSameText ? [] : earlier, draft, slices.length),
    asks: [],
    evidence: [],
    checks: [],
    pipeline: {
      ...{ kind, profile, mode, slices, settler },
      ...(request.parent === null && !request.byAgent && { wantsNoParent: true }),
      suggestion: suggest(draft.text, kind),
      original: { snapshot: draftId(draft), ...read },
      ...{ pending: [], steps: [], settlements: [], takenInAfter: null },
    },
  };
  const isAnswered =
    same &&
    !conflict &&
    (same.decision?.verdict ?? "undecided") !== "undecided" &&
    same.calls.length > 0 &&
    !restsOnOlderCode(same, draft, head) &&
    !(await hasLostItsGrounds(services, same));
  return PreparedReview.of(services, {
    ...specWork(services, {
      roster,
      seats,
      draft,
      masker,
      cannotStart,
      warnings: [...undecodedIn(draft), ...warningsAbout(services, target, draft, choices)],
    }),
    maxRounds: settings.maxRounds,
    askedUsd,
    evidence: [],
    opening: { start, since, superseded: earlier, storedAnswer: objection?.id ?? (isAnswered ? same.id : null) },
  });
}

/** An approval vouches for what the document says of the code, as the code was then. */
function restsOnOlderCode(review: Review, { text }: Draft, head: string | null): boolean {
  const speaksOfCode = review.evidence.length > 0 || pathsIn(text).length > 0;
  return review.decision?.verdict === "approved" && speaksOfCode && currentSnapshot(review).base !== head;
}

/** What the request names, and the review has otherwise. */
function conflictWith(
  review: Review,
  { mode, profile, settler: named }: SpecChoices,
  settler: string | null,
): string | null {
  const locked = pipelineOf(review);
  // Asking for nothing means thorough, which a finished fast review was not.
  if ((mode ?? (nextStep(review) === "done" ? "thorough" : locked.mode)) !== locked.mode)
    return `the mode ${locked.mode}`;
  if (profile !== null && profile !== locked.profile)
    return locked.profile ? `the profile ${locked.profile}` : "no profile";
  return named !== null && settler !== locked.settler ? `${locked.settler ?? "you"} settling` : null;
}

function undecodedIn(draft: Draft): string[] {
  return textsOf(draft).flatMap(({ path, text }) => {
    const line = splitLines(text).findIndex((words) => words.includes("\uFFFD")) + 1;
    return line === 0
      ? []
      : [`Line ${line} of ${path} has a character that could not be read. Save the file as UTF-8.`];
  });
}

function warningsAbout(services: Services, { parent }: DocumentTarget, draft: Draft, { kind }: SpecChoices): string[] {
  if (parent === null)
    return kind === "plan"
      ? ["This plan has no parent spec, so it is not checked against one. Name one with --parent."]
      : [];
  const last = reviewsEnding(services, documentThread(parent)).at(-1);
  const isUnfinished =
    last &&
    last.decision?.verdict !== "approved" &&
    pipelineOf(last).original.snapshot === draftId({ ...draft, ...draft.parent, parent: null });
  return isUnfinished ? [`The parent spec's own review, ${last.id}, has not approved it.`] : [];
}
