import { resolve } from "node:path";
import { sha256 } from "../bytes";
import { scanAttachments } from "../evidence/attachments";
import { itemsOf } from "../evidence/items";
import { carryOver, secretKey } from "../findings/carry";
import { secretClaims } from "../findings/secrets";
import { seatPanel, whyNoPanel } from "../peers/seats";
import { opinionSeat } from "../protocols/opinion/seat";
import { materialFor } from "../protocols/panel/material";
import type { ReviewStarted } from "../review/events";
import type { Review, Terms } from "../review/model";
import { capture } from "../subject/capture";
import { headOf } from "../subject/line-of-work";
import { Masker } from "../subject/secrets/masker";
import { takeSnapshot } from "../subject/snapshot";
import { hasSpecChanged, scanSpec } from "./against-spec";
import { isOfSamePlace } from "./answer-copy";
import { checkCommands, failedChecksIn, waitingCheck } from "./chosen-checks";
import { heldToEarlier } from "./held-terms";
import type { Services } from "./host";
import { failedPeersIn, waiversIn } from "./inherited";
import { panelWork } from "./panel-work";
import { newReviewId, PreparedReview, seatIdentity } from "./prepared";
import { relatedReviews } from "./related";
import { repeatOf } from "./repeat";
import { checkChangeRequest, type ReviewRequest, readChoices, readRunRequest, termsOf } from "./request";
import { prepareResume } from "./resume";
import { sourcesFor } from "./sources";
import { CHANGES, lastLook, reviewsEnding } from "./thread";

/** Captures and masks the subject, seats the panel, and takes over what is open on its code. Nothing is sent or stored. */
export async function prepareReview(services: Services, request: ReviewRequest): Promise<PreparedReview> {
  const since = Date.now();
  const settings = await services.settings();
  const run = readRunRequest(request);
  checkChangeRequest(request);
  const { chosen, author, ...intent } = readChoices(request, settings);
  const { opinion = false } = request;
  const [captured, roster] = await Promise.all([
    capture(services.surroundings, resolve(request.folder), request.target, request.paths ?? []),
    services.roster(),
  ]);
  const { subject, policy } = captured;
  const base = request.asCase ? null : captured.base;
  const panel = seatPanel(roster, chosen, opinion ? { ...policy, requiredPeers: [] } : policy);
  const seated = opinion ? opinionSeat(panel, request.peers === undefined ? null : chosen, author) : panel;

  const masker = await Masker.create(settings.allKeys, policy.falseSecrets);
  // All is scanned before anything is masked, so that a value which is a secret in one text is masked in every other.
  const scanned = await scanAttachments(request, masker);
  const scannedSpec = request.spec === undefined ? null : await scanSpec(services, request.spec, captured, masker);
  const snapshot = await takeSnapshot(captured, intent, masker);
  const spec = scannedSpec?.();
  const attached = [...(spec ? [spec.found] : []), ...scanned()];
  const isEmpty = snapshot.files.length === 0;
  const commands = isEmpty || opinion ? [] : checkCommands(request, settings, captured);
  const checks = await Promise.all(commands.map((command) => waitingCheck(command, masker)));
  const sources = sourcesFor(services, settings, { subject, base, policy, snapshot }, masker, commands);
  const termsAsked = termsOf(settings, { author, policy, focus: snapshot.focus, spec: spec?.term });
  const maxRounds = run.maxRounds ?? settings.maxRounds;

  const mayHideCode = request.allowEmpty && snapshot.manifest.length > 0;
  const isNothing = isEmpty && snapshot.addedSecrets.length === 0 && !snapshot.manifest.some(({ unread }) => unread);
  const standsAlone = opinion || (isNothing && !mayHideCode);
  const caseThread =
    request.asCase &&
    sha256(JSON.stringify([subject.root, snapshot.id, snapshot.task, termsAsked, maxRounds, seated.map(seatIdentity)]));
  const [sameCase] = caseThread && !request.fresh ? reviewsEnding(services, caseThread).slice(-1) : [];
  if (sameCase) return prepareResume(services, sameCase.id, request);
  const thread = caseThread || (standsAlone ? null : CHANGES);
  const head = await headOf(captured);
  const related = thread === CHANGES ? await relatedReviews(services, { captured, snapshot, head, ...sources }) : [];
  const { seats, terms } = heldToEarlier(roster, related, { seats: seated, terms: termsAsked });
  const superseded = related.filter(({ isSuperseded }) => isSuperseded).map(({ review }) => review);
  const last = superseded.at(-1);
  const attachedBytes = attached.reduce((sum, { text }) => sum + Buffer.byteLength(text), 0);
  const material = await materialFor(
    snapshot,
    seats,
    terms.blockingSeverity,
    attachedBytes,
    last && !request.fresh ? lastLook(services, last, seats) : null,
  );
  const shards = new Map(
    material.shards.flatMap(({ paths }, shard) => paths.map((path) => [path, shard] as const)).reverse(),
  );
  const shardOf = (path: string): number => shards.get(path) ?? 0;
  // An ask is closed by its peer's next READY, so one that an older copy of the work still holds is out of date.
  const nearest = related.findLast(({ isContinued }) => isContinued);
  const handovers = related.map((one) => (one.isSuperseded || one === nearest ? one : { ...one, asks: [] }));
  const { files, ...carried } = await carryOver(handovers, { snapshot, subject, shardOf, lookUps: sources.lookUps });
  const evidence = [...attached, ...files];

  const { id, scope, branch, manifest, maskedSecrets, task } = snapshot;
  const secrets = secretClaims(snapshot).map(secretKey);
  const unread = manifest.filter((entry) => entry.unread);
  const failedChecks = request.byAgent && nearest ? failedChecksIn(nearest.review, settings, subject.root) : [];
  const fingerprintWith = (intent: string | null, under: Terms): string =>
    sha256(
      JSON.stringify([
        id,
        base,
        unread,
        secrets,
        intent,
        under,
        maxRounds,
        seats.map(seatIdentity),
        attached,
        checks,
        ...failedChecks,
      ]),
    );
  const candidates = related.flatMap(({ review }) =>
    request.fresh || (review.imported && checks.length > 0) ? [] : review,
  );
  const question = { subject, snapshot: id, base, task, terms, fingerprintWith, carried, superseded };
  const repeated = await repeatOf(services, request, candidates, question);
  if ("resume" in repeated) return prepareResume(services, repeated.resume, request, {});
  // A check can read what git does not track, so its old result proves nothing. The peers' replies are kept.
  const answer = candidates.find(
    (review) => review.id === repeated.storedAnswer && isOfSamePlace(review, subject, superseded),
  );
  const hasSameChecks =
    String(answer?.checks.map(({ command }) => command)) === String(checks.map(({ command }) => command));
  if (answer && checks.length > 0 && hasSameChecks)
    return prepareResume(services, answer.id, { ...request, attachments: [] }, { checks: commands });
  const start: ReviewStarted = {
    type: "review_started",
    id: newReviewId(),
    protocol: opinion ? "opinion" : "panel",
    byAgent: request.byAgent === true,
    ...(request.asCase && { asCase: true }),
    subject,
    thread,
    continues: related.map(({ review }) => review.id),
    fingerprint: fingerprintWith(task, terms),
    terms,
    snapshot: { id, blob: "", scope, branch, base, head, manifest, shards: material.shards.length, maskedSecrets },
    ...carried,
    waivedFiles: waiversIn(related, snapshot),
    failedBefore: failedPeersIn(related),
    ...(failedChecks.length > 0 && { failedChecks }),
    evidence: itemsOf(evidence),
    checks,
  };
  const cannotStart = whyNoPanel(roster, seats, opinion ? null : chosen);
  const isStale = async (review: Review): Promise<boolean> =>
    (await captured.hasChanged().catch(() => true)) || hasSpecChanged(services, review);
  return PreparedReview.of(services, {
    ...panelWork({ roster, material, seats, cannotStart }, sources, isStale),
    maxRounds,
    askedUsd: run.askedUsd,
    evidence,
    opening: {
      start,
      superseded,
      since,
      noSecondDraw: request.byAgent || request.noSecondDraw,
      storedAnswer: repeated.storedAnswer,
    },
  });
}
