import { randomBytes } from "node:crypto";
import { resolve } from "node:path";
import { UserError } from "../../base/errors";
import { scanAttachments } from "../../evidence/attachments";
import { itemsOf } from "../../evidence/items";
import type { ReviewStarted } from "../../model/events";
import { lastRound, requireOpen } from "../../model/queries";
import { seatingOf } from "../../peers/seats";
import { type AnyRequest, protocolOf } from "../../protocols";
import { openAsk } from "../../protocols/shared/gate/overrides";
import type { Repeat } from "../../protocols/shared/protocol";
import { replyEvents } from "../../protocols/shared/replies";
import { type ResumeRequest, readRunRequest } from "../../protocols/shared/request";
import type { Recorder } from "../../protocols/shared/run";
import { policyNow } from "../../subject/capture";
import { absolute } from "../../subject/capture-document";
import { Masker } from "../../subject/secrets/masker";
import { requireEvidenceLeft, requireRebuttalsLeft } from "../agents/limits";
import { asCallers } from "../agents/shell";
import { requireSendable } from "../history/transfer";
import type { Services } from "../host";
import { withPullAsItIsNow } from "../pull-requests/pull-requests";
import { removalNotices } from "../setup/seating";
import { sourcesOf } from "../sources";
import { requireNewest } from "./amend";
import { followDocument, followDocumentOf } from "./follow-document";
import { PreparedReview } from "./prepared";
import { readyRoutes } from "./ready-routes";

/** For the peers to read new evidence, and to answer each other on it. */
const ROUNDS_FOR_EVIDENCE = 3;

/** Reads the subject and seats the peers. Nothing is sent or stored until the result is started. */
export async function prepare(services: Services, given: AnyRequest): Promise<PreparedReview> {
  const prepared = await open(services, given);
  if (given.peers === undefined) prepared.plan.warnings.push(...removalNotices(await services.directory()));
  return prepared;
}

async function open(services: Services, given: AnyRequest): Promise<PreparedReview> {
  const since = Date.now();
  const request = { ...asCallers(services, given), folder: resolve(given.folder) };
  const protocol = protocolOf(request);
  const { askedUsd } = readRunRequest(request);
  if ("target" in request) request.target = await withPullAsItIsNow(services, request.folder, request.target);
  const { peers, lead, settler } = request as Partial<Record<"peers" | "lead" | "settler", unknown>>;
  await readyRoutes(services, peers, lead, settler);
  if ("file" in request && !request.fresh) await followDocument(services, absolute(request.file));
  const opened = await protocol.open(request, sourcesOf(services));
  if ("resume" in opened) {
    const attachments = opened.checks ? [] : request.attachments;
    return reopen(services, opened.resume, { ...request, attachments }, opened);
  }
  const { maxRounds, evidence } = opened;
  const start: ReviewStarted = {
    type: "review_started",
    id: randomBytes(6).toString("hex"),
    protocol: protocol.id,
    byAgent: request.byAgent,
    evidence: itemsOf(evidence),
    ...opened.start,
  };
  return PreparedReview.of(services, {
    work: opened,
    maxRounds,
    askedUsd,
    evidence,
    opening: { ...opened, start, since },
  });
}

/** The same peers and snapshot, with today's keys, models, ceilings and policy, and any new evidence. */
export function prepareResume(services: Services, id: string, request: ResumeRequest = {}): Promise<PreparedReview> {
  return reopen(services, id, asCallers(services, request), null);
}

async function reopen(
  services: Services,
  id: string,
  request: ResumeRequest,
  repeat: Repeat | null,
): Promise<PreparedReview> {
  await followDocumentOf(services, id);
  const stored = services.store.find(id);
  const protocol = protocolOf(stored);
  const policy = await policyNow(services.environment, stored.subject, stored.terms.policy);
  requireNewest(services, stored.id);
  requireOpen(stored);
  const { askedUsd, maxRounds } = readRunRequest(request);
  const { attachments = [], replies = [], takeChanges, byAgent } = request;
  if (byAgent) requireRebuttalsLeft(services, stored, replies);
  const { attach, reply, takeChanges: noChanges } = protocol.refuses ?? {};
  const refusal = (attachments.length > 0 && attach) || (replies.length > 0 && reply) || (takeChanges && noChanges);
  if (refusal) throw new UserError(refusal);

  await readyRoutes(
    services,
    stored.seats.map(({ peer }) => peer),
  );
  const directory = await services.directory();
  const masker = await Masker.create(directory.settings.allKeys, policy.falseSecrets);
  const held = { ...stored, terms: { ...stored.terms, policy } };
  const occasion = { seating: seatingOf(directory), masker, takeChanges, checks: repeat?.checks };
  const work = await protocol.reopen(held, occasion, sourcesOf(services));
  const review = work.review ?? held;
  const replied = await replyEvents(review, request, masker);
  const evidence = (await scanAttachments(request, masker))();
  if (byAgent) requireEvidenceLeft(review, evidence.length);
  const ask = request.ask === undefined ? null : openAsk(review, request.ask);
  if (ask && !review.seats.some(({ peer }) => peer === ask.peer))
    throw new UserError(`${ask.peer} has left the panel, and cannot read an answer. Waive ${ask.id}.`);
  requireSendable(review, work.seats, directory, services.store);

  const catchUp = (writer: Recorder): void => {
    work.catchUp?.(writer);
    writer.record(...replied);
  };
  return PreparedReview.of(services, {
    ...{ work: repeat?.isStale ? { ...work, isStale: repeat.isStale } : work, askedUsd, evidence },
    maxRounds: Math.max(
      (!protocol.hasStages && maxRounds) || review.maxRounds,
      evidence.length + replied.length > 0 ? lastRound(review) + ROUNDS_FOR_EVIDENCE : 0,
    ),
    opening: { review, ask: ask?.id ?? null, repeat, ...((work.catchUp || replied.length > 0) && { catchUp }) },
  });
}

/** What would review the same subject again; null for a patch, which is not kept. */
export function requestOf({ store }: Services, id: string): AnyRequest | null {
  const review = store.find(id);
  const request = protocolOf(review).requestOf?.(review, store);
  // An agent is the author of its work, whoever asks for the next review.
  const author = (review.byAgent && review.terms.author) || undefined;
  return request ? ({ ...request, protocol: review.protocol, author } as AnyRequest) : null;
}
