import { resolve } from "node:path";
import { ASK_THE_USER } from "../agent/brief";
import { requireRebuttalsLeft } from "../agent/limits";
import type { Run } from "../calls/run";
import { UserError } from "../errors";
import { scanAttachments } from "../evidence/attachments";
import { seatFor, whyNoPanel } from "../peers/seats";
import type { Material } from "../protocols/panel/material";
import { openAsk } from "../protocols/panel/overrides";
import type { ReviewEvent } from "../review/events";
import { currentSnapshot, lastRound, requireOpen } from "../review/queries";
import { capture, policyNow } from "../subject/capture";
import { LIMITS } from "../subject/limits";
import { isGitTarget, type Subject } from "../subject/model";
import { Masker } from "../subject/secrets/masker";
import { takeSnapshot } from "../subject/snapshot";
import { rereadRefined, resumeDraft } from "../texts/refine";
import type { Services } from "./host";
import { panelWork } from "./panel-work";
import { PreparedReview } from "./prepared";
import { replyEvents } from "./replies";
import { type ResumeRequest, readRunRequest } from "./request";
import { resumeSpec } from "./resume-spec";
import { sourcesFor } from "./sources";
import { isStale } from "./staleness";
import { requireNewest } from "./thread";
import { requireSendable } from "./transfer";

/** For the peers to read new evidence, and to answer each other on it. */
const ROUNDS_FOR_EVIDENCE = 3;

/**
 * The same peers and snapshot, with today's keys, models, ceilings and policy, and any new evidence. `repeat` is set if the
 * question was asked again: with `checks`, their commands, only those are run.
 */
export async function prepareResume(
  services: Services,
  id: string,
  request: ResumeRequest,
  repeat?: { checks?: string[] },
): Promise<PreparedReview> {
  const { store } = services;
  const recheck = repeat?.checks;
  const stored = store.load(store.resolveId(id));
  const policy = await policyNow(services.surroundings, stored.subject, stored.terms.policy);
  const review = { ...stored, terms: { ...stored.terms, policy } };
  requireNewest(services, review.id);
  requireOpen(review);
  const run = readRunRequest(request);
  if (request.byAgent) requireRebuttalsLeft(services, review, request.replies ?? []);
  if (review.protocol === "opinion" && request.attachments?.length)
    throw new UserError("A second opinion is one look, and takes no more evidence. Ask for a new one with --attach.");
  const roster = await services.roster();
  const { settings } = roster;
  const { subject } = review;
  const masker = await Masker.create(settings.allKeys, policy.falseSecrets);
  const { askedUsd } = run;
  const { blob, base, maskedSecrets } = currentSnapshot(review);
  if (!review.pipeline && !review.drafting) masker.remember(store.views.blob<Material>(blob).snapshot);
  if (maskedSecrets > 0) await learnSecretsAgain(services, subject, masker);
  if (review.drafting) await rereadRefined(services, review, masker);
  const replies = await replyEvents(review, request, masker);
  if (review.protocol === "spec") {
    const work = await resumeSpec(services, review, { roster, masker }, request);
    requireSendable(review, currentSnapshot(review).manifest, work.seats, roster);
    return PreparedReview.of(services, {
      ...work,
      opening: { ...work.opening, isRepeat: repeat !== undefined },
      maxRounds: review.maxRounds,
      askedUsd,
      evidence: [],
    });
  }
  if (request.takeChanges) throw new UserError("Only a spec's review can take in changes. Review the diff again.");
  const evidence = (await scanAttachments(request, masker))();
  if (
    request.byAgent &&
    evidence.length + review.evidence.filter(({ origin }) => origin === "agent").length > LIMITS.attachments
  )
    throw new UserError(`The review has had ${LIMITS.attachments} pieces of your evidence. ${ASK_THE_USER}`);
  const ask = request.ask === undefined ? null : openAsk(review, request.ask);
  if (ask && !review.seats.some(({ peer }) => peer === ask.peer))
    throw new UserError(`${ask.peer} has left the panel, and cannot read an answer. Waive ${ask.id}.`);

  const seats = review.seats.map(({ peer }) => seatFor(roster, peer, policy));
  const material = store.blob<Material>(blob);
  requireSendable(review, material.snapshot.files, seats, roster);
  const sources = sourcesFor(
    services,
    settings,
    { subject, base, policy, snapshot: material.snapshot },
    masker,
    recheck ?? [],
  );
  const seating = { roster, material, seats, cannotStart: whyNoPanel(roster, seats, null) };
  const work = review.drafting
    ? resumeDraft(services, review, roster)
    : panelWork(seating, sources, (ended) => isStale(services, ended), recheck && { stop: review.stop });
  const waiting = review.checks.map(
    (check, index): ReviewEvent => ({ type: "check_updated", index, check: { ...check, state: "waiting" } }),
  );
  const news = recheck ? waiting : replies;
  return PreparedReview.of(services, {
    ...work,
    maxRounds: Math.max(
      run.maxRounds ?? review.maxRounds,
      evidence.length + replies.length > 0 ? lastRound(review) + ROUNDS_FOR_EVIDENCE : 0,
    ),
    askedUsd,
    evidence,
    opening: {
      review,
      ask: ask?.id ?? null,
      isRepeat: repeat !== undefined,
      isRecheck: recheck !== undefined,
      ...(news.length > 0 && { catchUp: (held: Run) => held.record(...news) }),
    },
  });
}

/** A guessable value leaves no trace in the snapshot, and a look-up or an attachment may hold one without anything that marks it as a secret. */
async function learnSecretsAgain(
  { surroundings }: Services,
  { root, prefix, target, paths }: Subject,
  masker: Masker,
): Promise<void> {
  if (root === null || !isGitTarget(target)) return;
  try {
    await takeSnapshot(
      await capture(surroundings, resolve(root, prefix), target, paths),
      { task: null, focus: null },
      masker,
    );
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
  }
}
