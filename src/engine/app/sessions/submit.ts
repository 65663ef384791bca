// A text that a program hands in, with no file behind it.

import { randomUUID } from "node:crypto";
import { UserError } from "../../base/errors";
import { tidyOutput } from "../../evidence/attachments";
import type { Found } from "../../evidence/items";
import type { ApiPeerId, Effort, PeerId } from "../../model/catalog";
import type { ReviewEvent } from "../../model/events";
import { NO_POLICY } from "../../model/policy";
import { currentSnapshot } from "../../model/queries";
import type { Review, Stop } from "../../model/review";
import { seatingOf } from "../../peers/seats";
import { decideRefine } from "../../protocols/refine/gate";
import { REFINE } from "../../protocols/refine/refine";
import { canBeSpared, chooseLead, withoutAuthor } from "../../protocols/refine/roles";
import { openingOf } from "../../protocols/refine/start-event";
import type { Closure, RefineEvent, RefineState, Submission } from "../../protocols/refine/state";
import { refineInputFor, refineInputOf, refineStateOf, replacement, roomFor } from "../../protocols/refine/versions";
import { refineWork } from "../../protocols/refine/work";
import { independentVendorsAsked, TWO_BESIDES_THE_AUTHOR } from "../../protocols/shared/gate/vendors";
import type { Work } from "../../protocols/shared/protocol";
import type { Recorder, Run } from "../../protocols/shared/run";
import { repositoryAt } from "../../subject/capture";
import { withLineFeeds } from "../../subject/document/edits";
import { Masker } from "../../subject/secrets/masker";
import type { Services } from "../host";
import { PreparedReview } from "../reviews/prepared";
import { directoryUnder, type ServerTerms } from "./terms";

export const SUBMITTED_EVIDENCE = "submitted evidence";
const CORROBORATE =
  "the text's claim of work done rests on it: if it bears that claim out, quote it as well as the text";
const DRAFT_PATH = "draft";
const LONGEST_SCOPE = 60;

export interface SessionReview extends Review {
  drafting: RefineState;
}

export interface TextOpening {
  task: string;
  focus?: string;
  draft?: string;
  /** The peer that asks; null for a person. Its vendor never reviews, revises or votes. */
  petitioner: ApiPeerId | null;
  /** Its repository's policy holds, and that repository's window shows the review. */
  folder: string | null;
}

export interface TextSubmission extends Omit<Submission, "lead"> {
  task: string;
  focus?: string;
  /** Left out, the last version stands, or the lead writes the first. */
  draft?: string;
  /** Takes the place of what the submitter gave before. */
  evidence?: string;
  byPerson: boolean;
  lead: PeerId | null;
  /** Without a `lead`, it leads if it can be spared from the vote. */
  preferredLead: PeerId | null;
  /** Left out, the user's limit holds: on rounds, or for a circle on full turns. */
  maxRounds?: number;
  terms: ServerTerms;
  /** It can only lower the user's ceiling. */
  maxCostUsd?: number;
  /** No limit on rounds, and the user's own ceiling for that. */
  untilStopped: boolean;
  efforts: Partial<Record<ApiPeerId, Effort>>;
  /** Asked as each round ends. A reason stops the run before it pays for more. */
  whyHalt(review: SessionReview): string | null;
  /** Closes the review with the run, if it returns something. */
  conclude(review: SessionReview): Closure | null;
}

export async function maskTogether(masker: Masker, texts: string[]): Promise<string[]> {
  const scanned = await Promise.all(texts.map((text) => masker.scan(withLineFeeds(text).toWellFormed(), null)));
  return scanned.map((text) => masker.mask(text));
}

/** Stores an open review that nobody has been asked about yet. */
export async function openText(services: Services, opening: TextOpening): Promise<Review> {
  const { store, environment } = services;
  const [settings, site] = await Promise.all([
    services.settings(),
    opening.folder === null ? null : repositoryAt(environment, opening.folder),
  ]);
  const policy = site?.policy ?? NO_POLICY;
  const masker = await Masker.create(settings.allKeys, policy.falseSecrets);
  const [task = "", focus = "", text = ""] = await maskTogether(masker, [
    opening.task,
    opening.focus ?? "",
    opening.draft ?? "",
  ]);
  const scope = `text: ${task.trim().split("\n")[0]?.slice(0, LONGEST_SCOPE).toWellFormed()}`;
  // The panel is not known yet, and a submission cuts the text to its windows.
  const promptInput = refineInputFor({ task, path: DRAFT_PATH, text }, Number.POSITIVE_INFINITY, {
    scope,
    maskedSecrets: masker.count,
  });
  const { petitioner } = opening;
  const independentVendors = Math.max(TWO_BESIDES_THE_AUTHOR, independentVendorsAsked(settings, policy));
  const terms = {
    author: petitioner,
    independentVendors,
    policy,
    blockingSeverity: settings.blockingSeverity,
    focus: focus || null,
  };
  const subject = { root: site?.repository.root ?? null, target: { kind: "text" } as const, paths: [], prefix: "" };
  const start = openingOf({ subject, terms }, promptInput, { petitioner });
  return store.transaction(() => {
    const snapshot = { ...start.snapshot, blob: store.putBlob(promptInput) };
    const run = services.writerOf({
      type: "review_started",
      id: randomUUID(),
      protocol: REFINE.id,
      ...start,
      snapshot,
      evidence: [],
      byAgent: true,
    });
    run.record({ type: "run_ended", decision: decideRefine(run.review) });
    run.close();
    return run.review;
  });
}

async function playUntilHalted(
  { listeners }: Services,
  work: Work<RefineEvent>,
  run: Run<RefineEvent>,
  whyHalt: TextSubmission["whyHalt"],
): Promise<Stop | null> {
  let [seen, message] = [refineStateOf(run.review).rounds.length, null as string | null];
  const watch = (): void => {
    const { length } = refineStateOf(run.review).rounds;
    if (length > seen) message ??= whyHalt({ ...run.review, drafting: refineStateOf(run.review) });
    if (message !== null) run.cancel();
    seen = length;
  };
  listeners.add(watch);
  const stop = await work.play(run).finally(() => listeners.delete(watch));
  return message !== null && stop?.kind === "cancelled" ? { kind: "rounds", message } : stop;
}

export async function prepareSubmission(
  services: Services,
  review: Review,
  given: TextSubmission,
): Promise<PreparedReview> {
  const { store } = services;
  const seating = seatingOf(await directoryUnder(services, given.terms, given.efforts));
  const { settings } = seating;
  const { author, policy } = review.terms;
  const masker = await Masker.create(settings.allKeys, policy.falseSecrets);
  const before = refineInputOf(store, review);
  const texts = [given.task, given.draft ?? before.subject.text, tidyOutput(given.evidence ?? ""), given.focus ?? ""];
  const [task = "", text = "", proof = "", focus = ""] = await maskTogether(masker, texts);
  if (given.mode === "vote" && text.trim() === "") throw new UserError("The draft is empty. Send the text to review.");
  const origin = given.byPerson ? "user" : "agent";
  const note = given.claimsWork && !given.byPerson ? CORROBORATE : "";
  const evidence: Found[] =
    proof.trim() === "" ? [] : [{ origin, name: SUBMITTED_EVIDENCE, note, text: proof, excerpts: null }];
  const replaced = review.evidence.filter(
    (item) => evidence.length > 0 && item.forAll && item.name === SUBMITTED_EVIDENCE && item.origin === origin,
  );
  const kept = review.evidence.filter((item) => item.forAll && !replaced.includes(item));

  const seats = withoutAuthor(seating.panel(settings.panel, policy), author);
  const room = roomFor(
    seats,
    task,
    kept.reduce((sum, { bytes }) => sum + bytes, Buffer.byteLength(proof)),
  );
  const current = currentSnapshot(review);
  const promptInput = refineInputFor({ task, path: DRAFT_PATH, text }, room, {
    ...current,
    maskedSecrets: masker.count,
  });
  const replace = await replacement(review, promptInput);
  const { mode, callerStatus, claimsWork, spareRounds, job } = given;
  const earlier = refineStateOf(review);
  // Whoever wrote this very text does not vote on it, whatever the mode.
  const writer =
    promptInput.snapshot.id === current.id && earlier.revisions.some(({ edits }) => edits.length > 0)
      ? earlier.lead
      : null;
  const preferred = seats.find((seat) => seat.peer === given.preferredLead && canBeSpared(seats, seat, review));
  const named = given.lead ?? preferred?.peer ?? null;
  const lead = mode === "circular" ? null : (writer ?? (mode === "vote" ? null : chooseLead(seats, named, review)));
  const ceiling = given.untilStopped ? settings.untilStoppedUsd : settings.maxCostUsd;
  const events: (ReviewEvent | RefineEvent)[] = [
    ...replaced.map((item): ReviewEvent => ({ type: "evidence_added", evidence: { ...item, forAll: false } })),
    ...kept
      .filter((item) => given.claimsWork && item.origin === "agent")
      .map((item): ReviewEvent => ({ type: "evidence_added", evidence: { ...item, note: CORROBORATE } })),
    {
      type: "text_submitted",
      submission: { mode, lead, callerStatus, claimsWork, spareRounds, job },
      focus: focus || review.terms.focus,
    },
  ];
  const work = refineWork({
    seating,
    seats,
    promptInput,
    mode,
    lead,
    cannotStart: seating.whyNoPanel(seats),
  });
  const limit =
    mode === "circular"
      ? Math.min(given.maxRounds ?? Number.POSITIVE_INFINITY, settings.maxRotations * seats.length)
      : (given.maxRounds ?? settings.sessions.maxRounds);
  return PreparedReview.of(services, {
    work: { ...work, play: (run) => playUntilHalted(services, work, run, given.whyHalt) },
    maxRounds: given.untilStopped ? Number.MAX_SAFE_INTEGER : limit,
    askedUsd: ceiling === null ? null : Math.min(ceiling, given.maxCostUsd ?? ceiling),
    evidence,
    conclude(ended): RefineEvent[] {
      const closure = given.conclude({ ...ended, drafting: refineStateOf(ended) });
      return closure ? [{ type: "review_closed", closure }] : [];
    },
    opening: {
      review,
      ask: null,
      repeat: null,
      catchUp(run: Recorder<RefineEvent>) {
        if (
          run.review.snapshots.length !== review.snapshots.length ||
          refineStateOf(run.review).rounds.length !== earlier.rounds.length
        )
          throw new UserError("The review has just changed. Read it, and send the text again.");
        run.recordWith(() => [...replace(store), ...events]);
      },
    },
  });
}
