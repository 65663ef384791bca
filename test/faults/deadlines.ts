import type { TestContext } from "node:test";

/** Longer than any test, and of a length that no other timer has. */
export const TIMEOUT_MS = 876_543;

/**
 * Lets the calls' time limits run out once every call in flight hangs. A short real limit would also end sound
 * replies on a busy machine, and the servers could not tell which.
 */
export class Deadlines {
  private readonly running = new Map<unknown, () => void>();
  private hanging = 0;

  constructor(t: TestContext) {
    const real = { setTimeout, clearTimeout };
    Object.assign(globalThis, {
      setTimeout: (expire: () => void, ms?: number, ...rest: []) => {
        const timer = real.setTimeout(expire, ms, ...rest);
        if (ms === TIMEOUT_MS) this.running.set(timer, expire);
        return timer;
      },
      clearTimeout: (timer: NodeJS.Timeout) => {
        this.running.delete(timer);
        real.clearTimeout(timer);
      },
    });
    const watch = setInterval(() => {
      if (this.hanging < this.running.size) return;
      const due = [...this.running.values()];
      this.running.clear();
      this.hanging = 0;
      for (const expire of due) expire();
    }, 5);
    t.after(() => {
      clearInterval(watch);
      Object.assign(globalThis, real);
    });
  }

  noteHang(): void {
    this.hanging++;
  }

  /** For after a cancel, which ends the calls that hang. */
  forgetHangs(): void {
    this.hanging = 0;
  }
}
