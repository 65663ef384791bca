import { randomUUID } from "node:crypto";
import type { Ceilings, Micros } from "../budget/money";
import type { Database } from "./database";
import type { Leases } from "./leases";

export interface Spend {
  /** Paid, or charged at its reservation for want of a usage report. */
  spent: Micros;
  /** Reserved by calls in flight. */
  reserved: Micros;
  estimated: boolean;
}

export interface Charge {
  reviewId: string;
  owner: string;
  peer: string;
  model: string;
  amount: Micros;
}

export interface Shortfall {
  ceiling: keyof Ceilings;
  left: Micros;
}

export type Reservation = { kind: "reserved"; id: string } | { kind: "wait" } | ({ kind: "refused" } & Shortfall);

function today(): string {
  const now = new Date();
  return new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

/** The money of every window and process of this user. */
export class Ledger {
  constructor(
    private readonly database: Database,
    private readonly leases: Leases,
  ) {}

  spendToday(): Spend {
    return this.spendWhere("day", today());
  }

  /** The ceiling under which `amount` will not fit even after the calls in flight have settled. */
  shortfall(reviewId: string, amount: Micros, ceilings: Ceilings): Shortfall | null {
    const tight = this.room(reviewId, ceilings).find(({ left }) => amount > left);
    return tight ? { ceiling: tight.ceiling, left: tight.left } : null;
  }

  reserve(charge: Charge, ceilings: Ceilings): Reservation {
    const { reviewId, owner, peer, model, amount } = charge;
    return this.database.transaction(() => {
      const shortfall = this.shortfall(reviewId, amount, ceilings);
      if (shortfall) return { kind: "refused", ...shortfall };
      if (this.room(reviewId, ceilings).some(({ left, reserved }) => amount > Math.max(0, left - reserved)))
        return { kind: "wait" };
      const id = randomUUID();
      this.database.run(
        "INSERT INTO charges VALUES (?, ?, ?, ?, ?, ?, ?, 'reserved')",
        id,
        reviewId,
        owner,
        today(),
        peer,
        model,
        amount,
      );
      return { kind: "reserved", id };
    });
  }

  /** With null, the usage is unknown and the reservation stays charged. */
  settle(id: string, cost: Micros | null): void {
    const state = cost === null ? "estimated" : "settled";
    this.database.run("UPDATE charges SET amount = coalesce(?, amount), state = ? WHERE id = ?", cost, state, id);
  }

  private room(reviewId: string, ceilings: Ceilings): (Shortfall & { reserved: Micros })[] {
    const spends = { review: this.spendWhere("review_id", reviewId), day: this.spendToday() };
    return (["review", "day"] as const).map((ceiling) => ({
      ceiling,
      left: Math.max(0, ceilings[ceiling] - spends[ceiling].spent),
      reserved: spends[ceiling].reserved,
    }));
  }

  private spendWhere(column: "day" | "review_id", value: string): Spend {
    const rows = this.database.all<{ state: string; holder: string | null; total: number }>(
      `SELECT state, iif(state = 'reserved', owner, NULL) AS holder, sum(amount) AS total
       FROM charges WHERE ${column} = ? GROUP BY state, holder`,
      value,
    );
    const running = new Set(this.leases.live().map(({ owner }) => owner));
    const spend: Spend = { spent: 0, reserved: 0, estimated: false };
    for (const { state, holder, total } of rows) {
      // A dead process's reservation will never settle, so nobody must wait for it.
      const inFlight = holder !== null && running.has(holder);
      spend[inFlight ? "reserved" : "spent"] += total;
      spend.estimated ||= !inFlight && state !== "settled";
    }
    return spend;
  }
}
