import { ceilingsFor } from "../budget/ceilings";
import type { Ceilings } from "../budget/money";
import { Run } from "../calls/run";
import { UserError } from "../errors";
import { PEERS } from "../peers/catalog";
import type { Network } from "../peers/network";
import { decide } from "../protocols/panel/gate";
import { runPanel } from "../protocols/panel/panel";
import type { Report } from "../report/report";
import type { ReviewEvent, ReviewStarted } from "../review/events";
import { interruptionEvents } from "../review/interruption";
import type { Services } from "./host";
import { type Plan, planOf, type Seating } from "./plan";
import { readReport } from "./reading";

export interface Preparation extends Seating {
  askedUsd: number | null;
  isStale(): Promise<boolean>;
  /** The first events of a new review, or the id of a stored one. */
  opening: (() => [ReviewStarted, ...ReviewEvent[]]) | string;
}

export interface StartedReview {
  id: string;
  done: Promise<Report>;
}

/** A review that is ready to start, so that a front end can first show the plan and ask what it must. */
export class PreparedReview {
  readonly plan: Plan;

  constructor(
    private readonly services: Services,
    private readonly preparation: Preparation,
  ) {
    this.plan = planOf(preparation, this.ceilings(null));
  }

  get needsCeiling(): boolean {
    return this.plan.ceilingUsd === null && this.plan.shards > 0;
  }

  /** Who would get the code, each as "Vendor (host)". */
  recipients(): string[] {
    const called = this.preparation.seats.filter(({ barred }) => barred === null && this.plan.shards > 0);
    return called.map(({ peer, host }) => `${PEERS[peer].vendor} (${host})`);
  }

  unconfirmedRecipients(): string[] {
    return this.recipients().filter((recipient) => !this.services.store.hasConsent(recipient));
  }

  confirmRecipients(): void {
    for (const recipient of this.recipients()) this.services.store.addConsent(recipient);
  }

  /** `answeredUsd` is the ceiling that the user has just given, if they had none. */
  async start(answeredUsd: number | null = null): Promise<StartedReview> {
    if (this.plan.cannotStart !== null) throw new UserError(this.plan.cannotStart);
    const ceilings = this.ceilings(answeredUsd);
    if (ceilings === null && this.needsCeiling) {
      const proposal = `--max-cost ${this.plan.proposedCeilingUsd}`;
      throw new UserError(
        `No cost ceiling is set, so nothing was sent. Pass ${proposal} (US dollars), or set CROSS_REVIEW_MAX_SESSION_COST_USD.`,
      );
    }
    const network = await this.services.network();
    const run = this.open(ceilings);
    this.services.runs.set(run.id, run);
    const report = async (): Promise<Report> => ({
      ...readReport(this.services, run.id),
      stale: await this.preparation.isStale(),
    });
    return { id: run.id, done: this.finish(run, network, ceilings).then(report) };
  }

  private ceilings(answeredUsd: number | null): Ceilings | null {
    const { settings, askedUsd, terms } = this.preparation;
    return ceilingsFor(settings, answeredUsd ?? askedUsd, terms.policy);
  }

  /** One transaction, so that a review is never stored without its seats or its findings of secrets. */
  private open(ceilings: Ceilings | null): Run {
    const { opening, seats } = this.preparation;
    const { store } = this.services;
    return store.transaction(() => {
      const [start, ...events] = typeof opening === "string" ? [opening] : opening();
      const run = new Run(store, start, (id) => this.services.notify(id));
      const { review } = run;
      const wasInterrupted = typeof start === "string" && review.decision === null;
      const records = seats.map(({ peer, model, vendor, host, required }) => ({ peer, model, vendor, host, required }));
      // An approval is final: resuming it calls nobody.
      if (review.decision?.verdict === "approved") return run;
      run.record(...events, ...(wasInterrupted ? interruptionEvents(review) : []), {
        type: "run_started",
        seats: records,
        ceilings,
      });
      return run;
    });
  }

  private async finish(run: Run, network: Network, ceilings: Ceilings | null): Promise<void> {
    const { settings, material, seats } = this.preparation;
    try {
      if (run.review.decision !== null) return;
      run.keepAlive();
      if (ceilings !== null) await runPanel({ run, settings, ceilings, network }, material, seats);
      // A cancel that came after the last reply changes nothing.
      if (run.review.turns.some(({ endings }) => endings.at(-1)?.kind === "cancelled")) {
        run.record({ type: "run_stopped", stop: { kind: "cancelled", message: "The review was cancelled." } });
      }
      run.record({ type: "run_ended", decision: decide(run.review) });
    } finally {
      this.services.runs.delete(run.id);
      run.close();
    }
  }
}
