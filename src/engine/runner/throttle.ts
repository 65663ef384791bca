import { pause } from "../base/pause";
import type { Problem } from "../model/problem";
import type { Allowance } from "../peers/rate-limits";

/**
 * Keeps one run's calls of one model within its vendor's rate limit. A call waits while the vendor's headers leave no
 * room for it. A refusal halves the calls in flight, and each answer allows one more again.
 */
export class Throttle {
  /** Since the last answer. Calls that were in flight together count as one refusal. */
  refusalsInARow = 0;
  private refusals = 0;
  private width = Number.POSITIVE_INFINITY;
  private inFlight = 0;
  private allowances: Allowance[] = [];
  private quiet: Promise<unknown> | null = null;
  private readonly waiting: (() => void)[] = [];

  constructor(private readonly signal: AbortSignal) {}

  /** Makes the call once there is room. `waitAfter` says for how long a refusal holds all calls back. */
  async pass<T extends { problem: Problem | null }>(
    call: () => Promise<T>,
    waitAfter: (refused: T) => number,
    tokens = 0,
  ): Promise<T> {
    while (this.quiet !== null || this.inFlight >= this.width || !this.takeRoom(tokens))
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

  /** What the vendor has just said is left. */
  note(allowances: Allowance[]): void {
    this.allowances = allowances;
  }

  private takeRoom(tokens: number): boolean {
    const now = Date.now();
    const needed = ({ unit }: Allowance): number => (unit === "tokens" ? tokens : 1);
    this.allowances = this.allowances.filter(({ renewsAt }) => renewsAt === null || renewsAt > now);
    const lacking = this.signal.aborted ? [] : this.allowances.filter((one) => one.left < needed(one));
    const renewsAt = Math.max(0, ...lacking.map((one) => one.renewsAt ?? 0));
    if (renewsAt > 0) this.holdBack(renewsAt - now);
    // Where the vendor names no time, calls go one by one until it tells of more room.
    if (renewsAt > 0 || (lacking.length > 0 && this.inFlight > 0)) return false;
    for (const one of this.allowances) one.left -= needed(one);
    return true;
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
