import { randomBytes } from "node:crypto";
import { ASK_THE_USER } from "../agent/brief";
import { breathe } from "../breathe";
import { ceilingsInForce } from "../budget/ceilings";
import type { Ceilings } from "../budget/money";
import { sha256 } from "../bytes";
import { addEvidence } from "../calls/add-evidence";
import { type CallContext, Run } from "../calls/run";
import { UserError } from "../errors";
import type { Found } from "../evidence/items";
import type { Network } from "../peers/network";
import type { Roster } from "../peers/roster";
import type { Seat } from "../peers/seats";
import { PROTOCOLS } from "../protocols";
import { asReused, type Report } from "../report/report";
import type { Closure } from "../review/drafting";
import type { ReviewEvent } from "../review/events";
import { interruptionEvents } from "../review/interruption";
import type { Review, Stop } from "../review/model";
import { requireOpen } from "../review/queries";
import { replay } from "../review/reduce";
import { answerFor } from "./answer-copy";
import type { Services } from "./host";
import { objectionSince } from "./objection-since";
import type { Plan } from "./plan";
import { readReport } from "./reading";
import { type Asking, objectionMeanwhile, reviewOfSameQuestion, untilEnded } from "./side-by-side";
import { notesOnIndex } from "./staleness";
import { requireNewest } from "./thread";

/** The blob of its snapshot is named when it is stored. */
interface NewReview extends Asking {
  /** The earlier reviews whose place it takes. */
  superseded: Review[];
  storedAnswer: string | null;
}

export interface Resumption {
  review: Review;
  /** The ask that the new evidence answers. */
  ask: string | null;
  /** Records what has changed since the last run. */
  catchUp?(run: Run): void;
  /** The same question was asked again, so a run of it that is under way is joined. */
  isRepeat?: boolean;
  /** Only its checks are run anew. */
  isRecheck?: boolean;
}

/** A protocol's part in a run. */
export interface Work {
  roster: Roster;
  seats: Seat[];
  /** What the first snapshot's blob holds. */
  material: unknown;
  plan(
    outset: Review,
    ceilings: Ceilings | null,
    textOf: (hash: string) => string,
  ): Promise<Omit<Plan, "storedAnswer">>;
  /** Returns what stopped it early, if anything did. */
  play(context: CallContext): Promise<Stop | null>;
  isStale(review: Review): Promise<boolean>;
}

export interface Preparation extends Work {
  maxRounds: number;
  askedUsd: number | null;
  /** Closes the review together with its run, if it returns something. */
  conclude?(review: Review): Closure | null;
  /** Not stored yet. */
  evidence: Found[];
  opening: NewReview | Resumption;
}

export interface StartedReview {
  id: string;
  done: Promise<Report>;
  /** Someone else has asked the same, and it is theirs to cancel. */
  isJoined: boolean;
}

export function newReviewId(): string {
  return randomBytes(6).toString("hex");
}

/** What a seat adds to a review's fingerprint. */
export function seatIdentity({ peer, host, models }: Seat): unknown {
  return [peer, host, models.map(({ name, effort }) => [name, effort])];
}

function runStarted({ seats, maxRounds }: Preparation, ceilings: Ceilings | null): ReviewEvent {
  const records = seats.map(({ peer, kind, model, vendor, host, required }) => ({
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
  { roster, askedUsd }: Preparation,
  review: Review,
  answeredUsd: number | null = null,
): Ceilings | null {
  // Another store's ceiling is not this user's.
  const earlier = review.imported ? null : review.ceilings;
  return ceilingsInForce(roster.settings, { policy: review.terms.policy, askedUsd: answeredUsd ?? askedUsd, earlier });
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
    const { opening, evidence } = preparation;
    const isNew = "start" in opening;
    const outset = isNew
      ? replay([opening.start, runStarted(preparation, null)].map((event) => ({ ...event, at: 0 })))
      : opening.review;
    const texts = new Map(evidence.map(({ text }) => [sha256(text), text]));
    const textOf = (hash: string): string => texts.get(hash) ?? services.store.text(hash);
    const plan = await preparation.plan(outset, ceilingsOf(preparation, outset), textOf);
    return new PreparedReview(services, preparation, outset, {
      ...plan,
      storedAnswer: isNew ? opening.storedAnswer : null,
    });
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
    return this.preparation.seats
      .filter(({ barred }) => barred === null)
      .map(({ peer, owner, vendor, host }) => `${owner ?? vendor ?? peer} (${host})`);
  }

  unconfirmedRecipients(): string[] {
    return this.recipients().filter((recipient) => !this.services.store.hasConsent(recipient));
  }

  confirmRecipients(): void {
    for (const recipient of this.recipients()) this.services.store.addConsent(recipient);
  }

  /**
   * `answeredUsd` is the ceiling that the user has just given, if they had none. `spentBeside` is what other reviews
   * have taken of the same ceiling.
   */
  async start(answeredUsd: number | null = null, { spentBeside = 0 } = {}): Promise<StartedReview> {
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
    const ceilings = { ...whole, review: Math.max(0, whole.review - spentBeside) };
    const network = await this.services.network();
    // One transaction, so that a question is started once, and a review is never stored without its seats or evidence.
    const run = store.transaction(
      () =>
        this.reviewToJoin() ?? ("start" in opening ? this.begin(opening, ceilings) : this.takeUp(opening, ceilings)),
    );
    if (typeof run === "string")
      return { id: run, done: untilEnded(store, run).then(() => this.report(run).then(asReused)), isJoined: true };
    this.services.runs.set(run.id, run);
    const done = this.finish(run, network, ceilings).then(() => this.report(run.id));
    const isRecheck = "review" in opening && opening.isRecheck;
    const { calls } = this.outset;
    return {
      id: run.id,
      done: done.then((report) => (isRecheck && run.review.calls.length === calls.length ? asReused(report) : report)),
      isJoined: false,
    };
  }

  private reviewToJoin(): string | null {
    const { store } = this.services;
    const { opening, evidence } = this.preparation;
    if ("start" in opening) return opening.start.asCase ? null : reviewOfSameQuestion(store, opening);
    const bringsNothing = opening.isRepeat && evidence.length === 0;
    return bringsNothing && store.leases.stateOf(opening.review.id) === "running" ? opening.review.id : null;
  }

  private async report(id: string): Promise<Report> {
    const review = this.services.store.load(id);
    const [stale, notes] = await Promise.all([this.preparation.isStale(review), notesOnIndex(this.services, review)]);
    const report = readReport(this.services, id);
    return { ...report, stale, reasons: [...report.reasons, ...notes] };
  }

  private begin({ start, superseded }: NewReview, ceilings: Ceilings): Run {
    const { store } = this.services;
    const { material, evidence } = this.preparation;
    for (const { text } of evidence) store.putText(text);
    for (const review of superseded) store.markContinued(review, start.id);
    const run = new Run(store, { ...start, snapshot: { ...start.snapshot, blob: store.putBlob(material) } }, (id) =>
      this.services.notify(id),
    );
    run.record(runStarted(this.preparation, ceilings));
    return run;
  }

  private takeUp({ review: { id }, ask, catchUp }: Resumption, ceilings: Ceilings): Run {
    const { evidence } = this.preparation;
    requireNewest(this.services, id);
    const run = new Run(this.services.store, id, (changed) => this.services.notify(changed));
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

  private async finish(run: Run, network: Network, ceilings: Ceilings): Promise<void> {
    const { roster, play, conclude } = this.preparation;
    try {
      if (run.review.decision !== null) return;
      run.keepAlive();
      await breathe();
      const stop =
        (await play({ run, settings: roster.settings, ceilings, network })) ??
        (await objectionSince(this.services, run.review)) ??
        // It may have come while git was asked.
        objectionMeanwhile(run.store, run.review);
      if (stop) run.record({ type: "run_stopped", stop });
      const decision = PROTOCOLS[run.review.protocol].decide(run.review);
      const closure = conclude?.({ ...run.review, decision });
      run.record({ type: "run_ended", decision }, ...(closure ? [{ type: "review_closed" as const, closure }] : []));
    } finally {
      this.services.runs.delete(run.id);
      run.close();
    }
    // Only now, since this review has taken over what the old ones left open.
    this.services.prune();
  }
}
