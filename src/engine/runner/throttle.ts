import { pause } from "../base/pause";
import type { Problem } from "../model/problem";

/**
 * Keeps one run's calls of one model within its vendor's rate limit, which is known only by its refusals. A refusal
 * halves the calls in flight, and each answer allows one more again.
 */
export class Throttle {
  /** Since the last answer. Calls that were in flight together count as one refusal. */
  refusalsInARow = 0;
  private refusals = 0;
  private width = Number.POSITIVE_INFINITY;
  private inFlight = 0;
  private quiet: Promise<unknown> | null = null;
  private readonly waiting: (() => void)[] = [];

  constructor(private readonly signal: AbortSignal) {}

  /** Makes the call once there is room. `waitAfter` says for how long a refusal holds all calls back. */
  async pass<T extends { problem: Problem | null }>(
    call: () => Promise<T>,
    waitAfter: (refused: T) => number,
  ): Promise<T> {
    while (this.quiet !== null || this.inFlight >= this.width)
      await new Promise<void>((wake) => this.waiting.push(wake));
    const refusalsBefore = this.refusals;
    this.inFlight++;
    try {
      const outcome = await call();
      if (outcome.problem === null) this.widen();
      if (outcome.problem?.kind === "rate_limit") {
        if (this.refusals === refusalsBefore) this.narrow();
        this.holdBack(waitAfter(outcome));
      }
      return outcome;
    } finally {
      this.inFlight--;
      this.wakeAll();
    }
  }

  private widen(): void {
    this.refusalsInARow = 0;
    this.width++;
  }

  private narrow(): void {
    this.refusals++;
    this.refusalsInARow++;
    this.width = Math.ceil(this.inFlight / 2);
  }

  private holdBack(ms: number): void {
    const quiet = Promise.all([this.quiet, pause(ms, this.signal)]).then(() => {
      if (this.quiet === quiet) this.quiet = null;
      this.wakeAll();
    });
    this.quiet = quiet;
  }

  private wakeAll(): void {
    for (const wake of this.waiting.splice(0)) wake();
  }
}
