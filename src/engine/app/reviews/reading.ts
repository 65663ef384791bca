import { UserError } from "../../base/errors";
import { toUsd } from "../../base/money";
import { renderEvidence } from "../../evidence/items";
import type { Review } from "../../model/review";
import { protocolOf } from "../../protocols";
import { RESUME } from "../../protocols/shared/gate/reasons";
import { differs, identityNow } from "../../protocols/shared/staleness";
import type { Budget, Report, ReviewSummary } from "../../report/json";
import { hasRoomByNow } from "../../report/raise";
import { type Liveness, toReport } from "../../report/report";
import { ceilingsInForce, savedDayUsd } from "../../settings/ceilings";
import { type StoredSummary, summarize } from "../../store/summary";
import { reportInEditorWords } from "../editor-words/translate";
import { rootOf } from "../history/record";
import type { Services } from "../host";
import { sourcesOf } from "../sources";
import { followDocumentOf } from "./follow-document";
import { notesOnIndex } from "./staging";

export function loadReview({ runs, store }: Services, id: string): Review {
  return runs.get(id)?.review ?? store.views.review(store.resolveId(id));
}

/** Each of the editor's views asks after every change, and a large review's report takes long to make. */
const lastReports = new WeakMap<Review, { key: string; report: Report }>();

function reportOf({ isEditor }: Services, review: Review, liveness: Liveness): Report {
  const { running, continuedBy, streamed } = liveness;
  const key = [running, continuedBy, ...(streamed?.values() ?? [])].join();
  const last = lastReports.get(review);
  if (last?.key === key) return last.report;
  const report = isEditor ? reportInEditorWords(toReport(review, liveness)) : toReport(review, liveness);
  lastReports.set(review, { key, report });
  return report;
}

/** Quick enough to call on every change. It does not look at the files, so `stale` is false. */
export function readReport(services: Services, id: string): Report {
  const fullId = services.store.resolveId(id);
  // The lease is read first: a run that ends in between then shows as ended, and not as interrupted.
  const running = services.store.leases.isHeld(fullId) || services.runs.has(fullId);
  const review = loadReview(services, fullId);
  const report = reportOf(services, review, {
    running,
    continuedBy: services.store.continuedBy(fullId),
    blobs: services.store,
    streamed: services.runs.get(fullId)?.streamed,
  });
  const { charges } = services.store;
  const isSameDay = (): boolean => charges.dayOf(review.updatedAt) === charges.dayOf();
  if (!hasRoomByNow(review, () => services.settingsWith(), isSameDay)) return report;
  const steps = report.nextSteps.filter(({ action }) => action !== "raise_ceiling" && action !== "resume");
  return { ...report, raise: null, nextSteps: [RESUME, ...steps] };
}

export async function isStale(services: Services, id: string): Promise<boolean> {
  const review = loadReview(services, id);
  return protocolOf(review).isStale(review, sourcesOf(services));
}

/** The report, with `stale` worked out. */
export async function showReview(services: Services, id: string): Promise<Report> {
  await followDocumentOf(services, id);
  const [report, review] = [readReport(services, id), loadReview(services, id)];
  const stale = await isStale(services, id);
  return {
    ...report,
    stale,
    reasons: [...report.reasons, ...(stale ? [] : await notesOnIndex(services, review, report))],
  };
}

/** Quick enough to poll. It does not look at the files, so `stale` is false. */
export function recentReviews(services: Services, limit: number, root?: string): ReviewSummary[] {
  return services.hasStore ? summariesOf(services, services.store.summaries(limit, root)) : [];
}

export function reviewSummary(services: Services, id: string): ReviewSummary {
  return summariesOf(services, [summarize(loadReview(services, id))])[0] as ReviewSummary;
}

function summariesOf(services: Services, all: StoredSummary[]): ReviewSummary[] {
  const running = new Set(services.store.leases.live().map(({ reviewId }) => reviewId));
  return all.map((stored) => {
    const { id, subject, scope } = stored;
    const interrupted = stored.verdict === null && !running.has(id);
    return {
      id,
      verdict: interrupted ? readReport(services, id).verdict : (stored.verdict ?? "undecided"),
      state: interrupted ? "interrupted" : stored.verdict === null ? "running" : "finished",
      stale: false,
      costUsd: toUsd(stored.cost + (interrupted ? stored.reserved : 0)),
      costEstimated: stored.estimated || (interrupted && stored.reserved > 0),
      subscriptionCalls: stored.subscriptionCalls,
      opinion: stored.opinion as ReviewSummary["opinion"],
      findings: stored.openFindings,
      scope,
      changed: stored.changed ?? null,
      repository: subject.root,
      createdAt: new Date(stored.createdAt).toISOString(),
      updatedAt: new Date(stored.updatedAt ?? stored.createdAt).toISOString(),
      kind: subject.target.kind,
      byAgent: stored.byAgent === true,
    };
  });
}

/** Newest first; with `folder`, only those of its repository. */
export async function listReviews(
  services: Services,
  { limit, folder }: { limit: number; folder?: string },
): Promise<ReviewSummary[]> {
  return listReviewsIn(services, limit, folder === undefined ? undefined : await rootOf(services, folder));
}

export async function listReviewsIn(services: Services, limit: number, root?: string): Promise<ReviewSummary[]> {
  const all = services.store.summaries(limit, root);
  const summaries = summariesOf(services, all);
  const identities = new Map<string, string | null>();
  for (const [index, { id, subject, snapshot, readsDocuments, verdict }] of all.entries()) {
    const key = JSON.stringify(subject);
    if (!identities.has(key)) identities.set(key, await identityNow(services, subject));
    const identity = identities.get(key) ?? null;
    const needsCloserLook = readsDocuments === true || (identity === snapshot && verdict === "approved");
    (summaries[index] as ReviewSummary).stale =
      differs(identity, snapshot) || (needsCloserLook && (await isStale(services, id)));
  }
  return summaries;
}

/** One side of a file as it was reviewed, masked; null if it was not sent. */
export function reviewedText(services: Services, id: string, path: string, side: "old" | "new"): string | null {
  const review = loadReview(services, id);
  return protocolOf(review).reviewedText?.(review, services.store.views, path, side) ?? null;
}

/** A piece of evidence as the peers got it. Its hash is checked. */
export function evidenceText(services: Services, id: string, evidenceId: string): { name: string; text: string } {
  const item = loadReview(services, id).evidence.find((known) => known.id === evidenceId.trim().toUpperCase());
  if (item === undefined)
    throw new UserError(`This review has no evidence ${evidenceId}. Show the review to see what it has.`);
  return { name: item.name, text: renderEvidence(item, services.store.text(item.sha256)) };
}

export function readBudget(services: Services): Budget {
  const settings = services.settingsWith();
  const ceilings = ceilingsInForce(settings);
  const { spent, reserved, estimated, subscriptionCalls } = services.store.charges.spendToday();
  return {
    spentTodayUsd: toUsd(spent),
    reservedUsd: toUsd(reserved),
    estimated,
    reviewCeilingUsd: ceilings && toUsd(ceilings.review),
    dayCeilingUsd: savedDayUsd(settings),
    subscriptionCallsToday: subscriptionCalls,
    callCeilings: settings.maxCalls,
  };
}
