import { randomUUID } from "node:crypto";
import type { Ceilings, Lack, Micros } from "../base/money";
import type { Review } from "../model/review";
import type { Database } from "./database";
import type { Leases } from "./leases";

export interface Spend {
  /** Paid, or charged at its worst case for want of a usage report. */
  spent: Micros;
  /** Reserved by calls in flight. */
  reserved: Micros;
  estimated: boolean;
  subscriptionCalls: number;
}

/** What one or more calls take of the ceilings. */
export interface Need {
  amount: Micros;
  subscriptionCalls: number;
}

export interface Charge extends Need {
  reviewId: string;
  owner: string;
  peer: string;
  model: string;
}

export interface Shortfall extends Lack {
  left: number;
}

export type Reservation = { kind: "reserved"; id: string } | { kind: "wait" } | ({ kind: "refused" } & Shortfall);

/** As 2026-01-31, where the clock is `offset` minutes behind UTC. */
function dayAt(time: number, offset: number): string {
  return new Date(time - offset * 60_000).toISOString().slice(0, 10);
}

interface Room {
  ceiling: Lack["ceiling"];
  /** Below 0 once a ceiling is lowered under what is spent. So is `callsLeft`. */
  left: Micros;
  reserved: Micros;
  callsLeft: number;
}

function shortfallIn(rooms: Room[], { amount, subscriptionCalls }: Need): Shortfall | null {
  for (const { ceiling, left, callsLeft } of rooms) {
    for (const [unit, room, need] of [
      ["money", left, amount],
      ["calls", callsLeft, subscriptionCalls],
    ] as const) {
      // A higher ceiling must also cover what is spent beyond this one.
      if (need > Math.max(0, room))
        return { ceiling, unit, left: Math.max(0, room), needed: need + Math.max(0, -room) };
    }
  }
  return null;
}

/** The money of every window and process of this user. */
export class Charges {
  constructor(
    private readonly database: Database,
    private readonly leases: Leases,
  ) {}

  /** The store has one day for all processes, whatever their time zones. */
  dayOf(time = Date.now()): string {
    const stored = this.database.one<{ minutes: number }>("SELECT minutes FROM day_offset");
    return dayAt(time, stored?.minutes ?? new Date().getTimezoneOffset());
  }

  spendToday(): Spend {
    return this.spendWhere("day", this.dayOf());
  }

  /** By day and peer. A call in flight counts at its reservation. */
  since(day: string): { day: string; peer: string; amount: Micros; calls: number; saved: Micros; estimated: number }[] {
    return this.database.all(
      `SELECT day, peer, sum(amount) AS amount, sum(subscription_calls) AS calls, sum(saved) AS saved,
       sum(state != 'settled' AND amount > 0) AS estimated FROM charges WHERE day >= ? GROUP BY day, peer
       HAVING sum(amount) > 0 OR sum(subscription_calls) > 0`,
      day,
    );
  }

  /** The ceiling under which this will not fit even after the calls in flight have settled. */
  shortfall(reviewId: string, need: Need, ceilings: Ceilings): Shortfall | null {
    return shortfallIn(this.room(reviewId, ceilings), need);
  }

  /** The money that both ceilings leave beside the calls in flight. */
  unreserved(reviewId: string, ceilings: Ceilings): Micros {
    return Math.min(...this.room(reviewId, ceilings).map(({ left, reserved }) => left - reserved));
  }

  reserve(charge: Charge, ceilings: Ceilings): Reservation {
    const { reviewId, owner, peer, model, amount } = charge;
    return this.database.transaction(() => {
      this.followTimeZone();
      const room = this.room(reviewId, ceilings);
      const shortfall = shortfallIn(room, charge);
      if (shortfall) return { kind: "refused", ...shortfall };
      if (room.some(({ left, reserved }) => amount > Math.max(0, left - reserved))) return { kind: "wait" };
      const id = randomUUID();
      this.database.run(
        "INSERT INTO charges VALUES (?, ?, ?, ?, ?, ?, ?, ?, 'reserved', 0)",
        id,
        reviewId,
        owner,
        this.dayOf(),
        peer,
        model,
        amount,
        charge.subscriptionCalls,
      );
      return { kind: "reserved", id };
    });
  }

  settle(id: string, cost: Micros, saved: Micros): void {
    this.database.run("UPDATE charges SET amount = ?, state = 'settled', saved = ? WHERE id = ?", cost, saved, id);
  }

  /** The usage is unknown, so the most that the call can have cost stays charged. */
  settleAtMost(id: string, cost: Micros): void {
    this.database.run("UPDATE charges SET amount = ?, state = 'estimated' WHERE id = ?", cost, id);
  }

  /** What another store has paid counts against that review's ceiling, and against no day's of this one. */
  noteImported({ id, calls }: Review): void {
    for (const { charge, key, model, reserved, subscription, result } of calls) {
      const [amount, counted] = [
        Math.max(0, Math.round(result?.cost ?? reserved)),
        Number(subscription && !result?.free),
      ];
      const sql = "INSERT OR IGNORE INTO charges VALUES (?, ?, '', '', ?, ?, ?, ?, 'settled', 0)";
      this.database.run(sql, charge, id, key.peer, model, amount, counted);
    }
  }

  /** For a request that never reached a model. */
  refund(id: string): void {
    this.database.run("UPDATE charges SET amount = 0, subscription_calls = 0, state = 'settled' WHERE id = ?", id);
  }

  /** The first charge of a day sets its time zone. That follows a user who travels, and frees no money. */
  private followTimeZone(): void {
    const offset = new Date().getTimezoneOffset();
    const [earliest] = [this.dayOf(), dayAt(Date.now(), offset)].sort();
    const sql = `INSERT OR REPLACE INTO day_offset SELECT 1, ?
      WHERE NOT EXISTS (SELECT 1 FROM day_offset) OR NOT EXISTS (SELECT 1 FROM charges WHERE day >= ?)`;
    this.database.run(sql, offset, earliest as string);
  }

  private room(reviewId: string, ceilings: Ceilings): Room[] {
    const spends = { review: this.spendWhere("review_id", reviewId), day: this.spendToday() };
    return (["review", "day"] as const).map((ceiling) => ({
      ceiling,
      left: ceilings[ceiling] - spends[ceiling].spent,
      reserved: spends[ceiling].reserved,
      callsLeft: ceilings.calls[ceiling] - spends[ceiling].subscriptionCalls,
    }));
  }

  private spendWhere(column: "day" | "review_id", value: string): Spend {
    const rows = this.database.all<{ state: string; holder: string | null; total: number; calls: number }>(
      `SELECT state, iif(state = 'reserved', owner, NULL) AS holder, sum(amount) AS total, sum(subscription_calls) AS calls
       FROM charges WHERE ${column} = ? GROUP BY state, holder`,
      value,
    );
    const running = new Set(this.leases.live().map(({ owner }) => owner));
    const spend: Spend = { spent: 0, reserved: 0, estimated: false, subscriptionCalls: 0 };
    for (const { state, holder, total, calls } of rows) {
      // A dead process's reservation will never settle, so nobody must wait for it.
      const inFlight = holder !== null && running.has(holder);
      spend[inFlight ? "reserved" : "spent"] += total;
      spend.estimated ||= !inFlight && state !== "settled" && total > 0;
      spend.subscriptionCalls += calls;
    }
    return spend;
  }
}
