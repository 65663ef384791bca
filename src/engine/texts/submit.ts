// A text that a program hands in, with no file behind it.

import { randomUUID } from "node:crypto";
import { type CallContext, Run } from "../calls/run";
import { withLineFeeds } from "../document/edits";
import { UserError } from "../errors";
import { tidyOutput } from "../evidence/attachments";
import type { Found } from "../evidence/items";
import type { ApiPeerId, Effort, PeerId } from "../peers/catalog";
import { seatPanel, whyNoPanel } from "../peers/seats";
import { decideDraft } from "../protocols/draft/gate";
import { draftingOf, materialFor, materialOf, replacement, roomFor } from "../protocols/draft/material";
import { canBeSpared, chooseLead, withoutAuthor } from "../protocols/draft/roles";
import { independentVendorsAsked, TWO_BESIDES_THE_AUTHOR } from "../protocols/panel/vendors";
import type { Closure, Submission } from "../review/drafting";
import type { ReviewEvent } from "../review/events";
import type { Review, Stop } from "../review/model";
import { currentSnapshot } from "../review/queries";
import type { Services } from "../service/host";
import { PreparedReview, type Work } from "../service/prepared";
import { NO_POLICY } from "../settings/policy";
import { repositoryAt } from "../subject/capture";
import { Masker } from "../subject/secrets/masker";
import { openingOf } from "./opening";
import { rosterUnder, type ServerTerms } from "./terms";
import { draftWork } from "./work";

export const SUBMITTED_EVIDENCE = "submitted evidence";
const CORROBORATE =
  "the text's claim of work done rests on it: if it bears that claim out, quote it as well as the text";
const DRAFT_PATH = "draft";
const LONGEST_SCOPE = 60;

export interface Opening {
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
  whyHalt(review: Review): string | null;
  /** Closes the review with the run, if it returns something. */
  conclude(review: Review): Closure | null;
}

export async function maskTogether(masker: Masker, texts: string[]): Promise<string[]> {
  const scanned = await Promise.all(texts.map((text) => masker.scan(withLineFeeds(text).toWellFormed(), null)));
  return scanned.map((text) => masker.mask(text));
}

/** Stores an open review that nobody has been asked about yet. */
export async function openText(services: Services, opening: Opening): Promise<Review> {
  const { store, surroundings } = services;
  const [settings, site] = await Promise.all([
    services.settings(),
    opening.folder === null ? null : repositoryAt(surroundings, opening.folder),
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
  const material = materialFor({ task, path: DRAFT_PATH, text }, Number.POSITIVE_INFINITY, {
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
  const start = openingOf({ id: randomUUID(), subject, terms }, material, { petitioner });
  return store.transaction(() => {
    const snapshot = { ...start.snapshot, blob: store.putBlob(material) };
    const run = new Run(store, { ...start, snapshot, byAgent: true }, (id) => services.notify(id));
    run.record({ type: "run_ended", decision: decideDraft(run.review) });
    run.close();
    return run.review;
  });
}

async function playUntilHalted(
  { listeners }: Services,
  work: Work,
  context: CallContext,
  whyHalt: TextSubmission["whyHalt"],
): Promise<Stop | null> {
  const { run } = context;
  let [seen, message] = [draftingOf(run.review).rounds.length, null as string | null];
  const watch = (): void => {
    const { length } = draftingOf(run.review).rounds;
    if (length > seen) message ??= whyHalt(run.review);
    if (message !== null) run.cancel();
    seen = length;
  };
  listeners.add(watch);
  const stop = await work.play(context).finally(() => listeners.delete(watch));
  return message !== null && stop?.kind === "cancelled" ? { kind: "rounds", message } : stop;
}

export async function prepareSubmission(
  services: Services,
  review: Review,
  given: TextSubmission,
): Promise<PreparedReview> {
  const { store } = services;
  const roster = await rosterUnder(services, given.terms, given.efforts);
  const { settings } = roster;
  const { author, policy } = review.terms;
  const masker = await Masker.create(settings.allKeys, policy.falseSecrets);
  const before = materialOf(store, review);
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

  const seats = withoutAuthor(seatPanel(roster, settings.panel, policy), author);
  const room = roomFor(
    seats,
    task,
    kept.reduce((sum, { bytes }) => sum + bytes, Buffer.byteLength(proof)),
  );
  const current = currentSnapshot(review);
  const material = materialFor({ task, path: DRAFT_PATH, text }, room, { ...current, maskedSecrets: masker.count });
  const replace = await replacement(review, material);
  const { mode, callerStatus, claimsWork, spareRounds, job } = given;
  const earlier = draftingOf(review);
  // Whoever wrote this very text does not vote on it, whatever the mode.
  const writer =
    material.snapshot.id === current.id && earlier.revisions.some(({ edits }) => edits.length > 0)
      ? earlier.lead
      : null;
  const preferred = seats.find((seat) => seat.peer === given.preferredLead && canBeSpared(seats, seat, review));
  const named = given.lead ?? preferred?.peer ?? null;
  const lead = mode === "circular" ? null : (writer ?? (mode === "vote" ? null : chooseLead(seats, named, review)));
  const ceiling = given.untilStopped ? settings.untilStoppedUsd : settings.maxCostUsd;
  const events: ReviewEvent[] = [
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
  const work = draftWork(services, {
    roster,
    seats,
    material,
    mode,
    lead,
    cannotStart: whyNoPanel(roster, seats, null),
  });
  const limit =
    mode === "circular"
      ? Math.min(given.maxRounds ?? Number.POSITIVE_INFINITY, settings.maxRotations * seats.length)
      : (given.maxRounds ?? settings.sessions.maxRounds);
  return PreparedReview.of(services, {
    ...work,
    play: (context) => playUntilHalted(services, work, context, given.whyHalt),
    maxRounds: given.untilStopped ? Number.MAX_SAFE_INTEGER : limit,
    askedUsd: ceiling === null ? null : Math.min(ceiling, given.maxCostUsd ?? ceiling),
    evidence,
    conclude: given.conclude,
    opening: {
      review,
      ask: null,
      catchUp(run) {
        if (
          run.review.snapshots.length !== review.snapshots.length ||
          draftingOf(run.review).rounds.length !== earlier.rounds.length
        )
          throw new UserError("The review has just changed. Read it, and send the text again.");
        run.recordWith(() => [...replace(store), ...events]);
      },
    },
  });
}
