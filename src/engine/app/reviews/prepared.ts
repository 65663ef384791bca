import { sha256 } from "../../base/bytes";
import { ASK_THE_USER, UserError } from "../../base/errors";
import { yieldToEventLoop } from "../../base/event-loop";
import type { Ceilings } from "../../base/money";
import type { Found } from "../../evidence/items";
import type { ReviewEvent } from "../../model/events";
import { interruptionEvents } from "../../model/interruption";
import { requireOpen, wasLeftUnfinished } from "../../model/queries";
import type { Review } from "../../model/review";
import type { Network } from "../../peers/network";
import { apply, protocolOf } from "../../protocols";
import { addEvidence } from "../../protocols/shared/add-evidence";
import { type Plan, type Price, wholePlan } from "../../protocols/shared/plan";
import type { Opening, Repeat, Work } from "../../protocols/shared/protocol";
import type { PlannedCall, Recorder } from "../../protocols/shared/run";
import type { Report } from "../../report/json";
import { asReused } from "../../report/report";
import { priceOf } from "../../runner/budget";
import { runOf } from "../../runner/run";
import type { ReviewWriter } from "../../runner/writer";
import { ceilingsInForce } from "../../settings/ceilings";
import type { Services } from "../host";
import { sourcesOf } from "../sources";
import { requireNewest } from "./amend";
import { answerFor } from "./answer-copy";
import { loadReview, readReport } from "./reading";
import { type Asking, reviewOfSameQuestion, untilEnded } from "./side-by-side";
import { notesOnIndex } from "./staging";

type NewReview = Asking & Pick<Opening, "superseded" | "storedAnswer">;

interface StoredReview {
  review: Review;
  /** The ask that the new evidence answers. */
  ask: string | null;
  /** Set if the same question was asked again, so that a run of it that is under way is joined. */
  repeat: Repeat | null;
  /** Records what has changed since the last run. */
  catchUp?(writer: Recorder): void;
}

interface Preparation {
  work: Work;
  maxRounds: number;
  askedUsd: number | null;
  /** Not stored yet. */
  evidence: Found[];
  opening: NewReview | StoredReview;
  /** Events that are recorded together with the end of the run. */
  conclude?(review: Review): object[];
}

export interface StartedReview {
  id: string;
  done: Promise<Report>;
  /** Someone else has asked the same, and it is theirs to cancel. */
  isJoined: boolean;
}

function runStarted({ work, maxRounds }: Preparation, ceilings: Ceilings | null): ReviewEvent {
  const records = work.seats.map(({ peer, kind, model, vendor, host, required }) => ({
    peer,
    kind,
    model,
    vendor,
    host,
    required,
  }));
  return { type: "run_started", seats: records, ceilings, maxRounds };
}

function ceilingsOf(
  { work, askedUsd }: Preparation,
  review: Review,
  answeredUsd: number | null = null,
): Ceilings | null {
  // Another store's ceiling is not this user's.
  const earlier = review.imported ? null : review.ceilings;
  return ceilingsInForce(work.seating.settings, {
    policy: review.terms.policy,
    askedUsd: answeredUsd ?? askedUsd,
    earlier,
  });
}

/** A review that is ready to start, so that a front end can first show the plan and ask what it must. */
export class PreparedReview {
  private constructor(
    private readonly services: Services,
    private readonly preparation: Preparation,
    /** The review as it will begin. */
    private readonly outset: Review,
    readonly plan: Plan,
  ) {}

  static async of(services: Services, preparation: Preparation): Promise<PreparedReview> {
    const { opening, evidence, work } = preparation;
    const isNew = "start" in opening;
    const outset = isNew
      ? apply(apply(null, { ...opening.start, at: 0 }), { ...runStarted(preparation, null), at: 0 })
      : opening.review;
    const texts = new Map(evidence.map(({ text }) => [sha256(text), text]));
    const textOf = (hash: string): string => texts.get(hash) ?? services.store.text(hash);
    const price = (calls: PlannedCall[]): Price =>
      priceOf(work.seating.settings, work.seats, calls, ceilingsOf(preparation, outset));
    const plan = wholePlan(outset, await work.plan(outset, price, textOf), isNew ? opening.storedAnswer : null);
    return new PreparedReview(services, preparation, outset, plan);
  }

  /** The stored review that it goes on with; null for a new one. */
  get resumedId(): string | null {
    return "review" in this.preparation.opening ? this.outset.id : null;
  }

  get needsCeiling(): boolean {
    return this.plan.ceilingUsd === null && this.plan.worstUsd > 0 && this.plan.storedAnswer === null;
  }

  /** Who would get the code, each as "Vendor (host)". */
  recipients(): string[] {
    if (this.plan.shards === 0 || this.plan.storedAnswer !== null) return [];
    const ofEachSeat = this.preparation.work.seats
      .filter(({ unavailable }) => unavailable === null)
      .map(({ peer, owner, vendor, host }) => `${owner ?? vendor ?? peer} (${host})`);
    return [...new Set(ofEachSeat)];
  }

  unconfirmedRecipients(): string[] {
    return this.recipients().filter((recipient) => !this.services.store.hasConsent(recipient));
  }

  confirmRecipients(): void {
    for (const recipient of this.recipients()) this.services.store.addConsent(recipient);
  }

  /**
   * `answeredUsd` is the ceiling that the user has just given, if they had none. `spentBeside` is what other reviews
   * have taken of the same ceiling. `dayShare` is the part of the day's ceilings that this run may fill.
   */
  async start(answeredUsd: number | null = null, { spentBeside = 0, dayShare = 1 } = {}): Promise<StartedReview> {
    const { cannotStart, storedAnswer, proposedCeilingUsd } = this.plan;
    if (cannotStart !== null) throw new UserError(cannotStart);
    const { opening } = this.preparation;
    const { store } = this.services;
    if (storedAnswer !== null && "start" in opening) {
      const id = answerFor(store, storedAnswer, opening.start, opening.superseded);
      if (id !== storedAnswer) this.services.notify(id);
      return { id, done: this.report(id).then(asReused), isJoined: false };
    }
    if (answeredUsd === null && this.needsCeiling) {
      const step = this.services.shellAgent
        ? ASK_THE_USER
        : `Pass --max-cost ${proposedCeilingUsd} (US dollars), or set CROSS_REVIEW_MAX_SESSION_COST_USD.`;
      throw new UserError(`No cost ceiling is set, so nothing was sent. ${step}`);
    }
    // A panel that costs no money needs no ceiling for it.
    const whole =
      ceilingsOf(this.preparation, this.outset, answeredUsd) ??
      (ceilingsOf(this.preparation, this.outset, 0) as Ceilings);
    const ceilings = {
      ...whole,
      review: Math.max(0, whole.review - spentBeside),
      day: Math.floor(whole.day * dayShare),
      calls: { ...whole.calls, day: Math.floor(whole.calls.day * dayShare) },
    };
    const network = await this.services.network();
    const takeHold = await this.wayToRun(ceilings);
    // One transaction, so that a question is started once, and a review is never stored without its seats or evidence.
    const run = store.transaction(() => this.reviewToJoin() ?? takeHold());
    if (typeof run === "string")
      return { id: run, done: untilEnded(store, run).then(() => this.report(run).then(asReused)), isJoined: true };
    this.services.runs.set(run.id, run);
    const done = this.finish(run, network, ceilings).then(() => this.report(run.id));
    const isRecheck = "review" in opening && opening.repeat?.checks !== undefined && !wasLeftUnfinished(this.outset);
    const { calls } = this.outset;
    return {
      id: run.id,
      done: done.then((report) => (isRecheck && run.review.calls.length === calls.length ? asReused(report) : report)),
      isJoined: false,
    };
  }

  private async wayToRun(ceilings: Ceilings): Promise<() => ReviewWriter> {
    const { opening, work } = this.preparation;
    if (!("start" in opening)) return () => this.takeUp(opening, ceilings);
    const putSnapshot = await this.services.store.stageSnapshot(work.promptInput);
    return () => this.begin(opening, putSnapshot(), ceilings);
  }

  private reviewToJoin(): string | null {
    const { store } = this.services;
    const { opening, evidence } = this.preparation;
    if ("start" in opening) return opening.start.asCase ? null : reviewOfSameQuestion(store, opening);
    const bringsNothing = opening.repeat !== null && evidence.length === 0;
    return bringsNothing && store.leases.stateOf(opening.review.id) === "running" ? opening.review.id : null;
  }

  private async report(id: string): Promise<Report> {
    const review = loadReview(this.services, id);
    const sources = sourcesOf(this.services);
    const isStale = this.preparation.work.isStale ?? protocolOf(review).isStale;
    const [stale, notes] = await Promise.all([
      isStale(review, sources),
      notesOnIndex(this.services, review, readReport(this.services, id)),
    ]);
    const report = readReport(this.services, id);
    return { ...report, stale, reasons: [...report.reasons, ...notes] };
  }

  private begin({ start, superseded }: NewReview, blob: string, ceilings: Ceilings): ReviewWriter {
    const { store } = this.services;
    const { evidence } = this.preparation;
    for (const { text } of evidence) store.putText(text);
    for (const review of superseded) store.markContinued(review, start.id);
    const run = this.services.writerOf({ ...start, snapshot: { ...start.snapshot, blob } });
    run.record(runStarted(this.preparation, ceilings));
    return run;
  }

  private takeUp({ review: { id }, ask, catchUp }: StoredReview, ceilings: Ceilings): ReviewWriter {
    const { evidence } = this.preparation;
    requireNewest(this.services, id);
    const run = this.services.writerOf(id);
    requireOpen(run.review);
    const { decision } = run.review;
    // With nothing new to say, an approval is final.
    if (decision?.verdict === "approved" && evidence.length === 0 && !catchUp) return run;
    run.record(...(decision === null ? interruptionEvents(run.review) : []), runStarted(this.preparation, ceilings));
    catchUp?.(run);
    for (const found of evidence) {
      const added = addEvidence(run, found, ask === null);
      run.record(added);
      if (ask !== null) run.record({ type: "ask_answered", ask, answer: { evidence: added.evidence.id } });
    }
    return run;
  }

  private async finish(run: ReviewWriter, network: Network, ceilings: Ceilings): Promise<void> {
    const { work, conclude } = this.preparation;
    const [protocol, sources] = [protocolOf(run.review), sourcesOf(this.services)];
    try {
      if (run.review.decision !== null) return;
      run.keepAlive();
      await yieldToEventLoop();
      const stop =
        (await work.play(runOf({ run, settings: work.seating.settings, ceilings, network }))) ??
        (await protocol.objectionSince?.(run.review, sources)) ??
        // It may have come while git was asked.
        protocol.objectionMeanwhile?.(run.review, sources.history);
      if (stop) run.record({ type: "run_stopped", stop });
      const decision = protocol.decide(run.review);
      run.record(
        { type: "run_ended", decision },
        ...((conclude?.({ ...run.review, decision }) ?? []) as ReviewEvent[]),
      );
    } finally {
      this.services.runs.delete(run.id);
      run.close();
    }
    // Only now, since this review has taken over what the old ones left open.
    this.services.prune();
  }
}
