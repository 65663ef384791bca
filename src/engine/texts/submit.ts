// A text that a program hands in, with no file behind it.
import { randomUUID } from "node:crypto";
import { Run } from "../calls/run";
import { withLineFeeds } from "../document/edits";
import { UserError } from "../errors";
import { tidyOutput } from "../evidence/attachments";
import type { Found } from "../evidence/items";
import type { ApiPeerId, Effort, PeerId } from "../peers/catalog";
import { seatPanel, whyNoPanel } from "../peers/seats";
import { decideDraft } from "../protocols/draft/gate";
import { draftingOf, materialFor, materialOf, replacement, roomFor } from "../protocols/draft/material";
import { chooseLead, withoutAuthor } from "../protocols/draft/roles";
import type { Closure, Submission } from "../review/drafting";
import type { ReviewEvent } from "../review/events";
import type { Review } from "../review/model";
import { currentSnapshot } from "../review/queries";
import type { Services } from "../service/host";
import { PreparedReview } from "../service/prepared";
import { NO_POLICY } from "../settings/policy";
import { repositoryAt } from "../subject/capture";
import { Masker } from "../subject/secrets/masker";
import { openingOf } from "./opening";
import { draftWork } from "./work";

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
  maxRounds: number;
  /** It can only lower the user's ceiling. */
  maxCostUsd?: number;
  /** No limit on rounds, and the user's own ceiling for that. */
  untilStopped: boolean;
  efforts: Partial<Record<ApiPeerId, Effort>>;
  /** Closes the review with the run, if it returns something. */
  conclude(review: Review): Closure | null;
}

async function maskTogether(masker: Masker, texts: string[]): Promise<string[]> {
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
  const terms = { author: petitioner, policy, blockingSeverity: settings.blockingSeverity, focus: focus || null };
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

export async function prepareSubmission(
  services: Services,
  review: Review,
  given: TextSubmission,
): Promise<PreparedReview> {
  const { store } = services;
  const roster = await services.roster(given.efforts);
  const { settings } = roster;
  const { author, policy } = review.terms;
  const masker = await Masker.create(settings.allKeys, policy.falseSecrets);
  const before = materialOf(store, review);
  const texts = [given.task, given.draft ?? before.subject.text, tidyOutput(given.evidence ?? ""), given.focus ?? ""];
  const [task = "", text = "", proof = "", focus = ""] = await maskTogether(masker, texts);
  if (given.mode === "vote" && text.trim() === "") throw new UserError("The draft is empty. Send the text to review.");
  const origin = given.byPerson ? "user" : "agent";
  const evidence: Found[] =
    proof.trim() === "" ? [] : [{ origin, name: "submitted evidence", note: "", text: proof, excerpts: null }];
  const replaced =
    evidence.length === 0 ? [] : review.evidence.filter(({ name, forAll }) => forAll && name === evidence[0]?.name);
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
  const lead =
    mode === "circular" ? null : (writer ?? (mode === "vote" ? null : chooseLead(seats, given.lead, review)));
  const ceiling = given.untilStopped ? settings.untilStoppedUsd : settings.maxCostUsd;
  const events: ReviewEvent[] = [
    ...replaced.map((item): ReviewEvent => ({ type: "evidence_added", evidence: { ...item, forAll: false } })),
    {
      type: "text_submitted",
      submission: { mode, lead, callerStatus, claimsWork, spareRounds, job },
      focus: focus || review.terms.focus,
    },
  ];
  return PreparedReview.of(services, {
    ...draftWork(services, { roster, seats, material, mode, lead, cannotStart: whyNoPanel(roster, seats, null) }),
    maxRounds: given.untilStopped
      ? Number.MAX_SAFE_INTEGER
      : Math.min(given.maxRounds, mode === "circular" ? settings.maxRotations * seats.length : given.maxRounds),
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
