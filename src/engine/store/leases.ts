import { randomUUID } from "node:crypto";
import { hostname } from "node:os";
import { codeOf, UserError } from "../base/errors";
import type { Database } from "./database";

const LEASE_MS = 20_000;
const RENEW_AFTER_MS = 4000;

interface LeaseRow {
  review_id: string;
  owner: string;
  machine: string;
  pid: number;
  expires_at: number;
  cancelled: number;
}

/** A dead process frees its lease at once. A reused process id only makes it last until it expires. */
function isLive({ machine, pid, expires_at }: LeaseRow): boolean {
  if (expires_at < Date.now()) return false;
  if (machine !== hostname()) return true;
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === "EPERM";
  }
}

export class TakenOver extends UserError {}

/** Who runs which review. */
export class Leases {
  constructor(private readonly database: Database) {}

  live(): { reviewId: string; owner: string }[] {
    const rows = this.database.all<LeaseRow>("SELECT * FROM leases WHERE expires_at >= ?", Date.now());
    return rows.filter(isLive).map(({ review_id, owner }) => ({ reviewId: review_id, owner }));
  }

  isHeld(reviewId: string): boolean {
    return this.stateOf(reviewId) !== null;
  }

  stateOf(reviewId: string): "running" | "cancelling" | null {
    const row = this.row(reviewId);
    return row === undefined || !isLive(row) ? null : row.cancelled === 1 ? "cancelling" : "running";
  }

  /** Returns the token that the other methods take as `owner`. */
  acquire(reviewId: string): string {
    return this.database.transaction(() => {
      if (this.isHeld(reviewId)) throw new UserError(`Review ${reviewId} is still running. Wait for it, or cancel it.`);
      const owner = randomUUID();
      const sql = "INSERT OR REPLACE INTO leases (review_id, owner, machine, pid, expires_at) VALUES (?, ?, ?, ?, ?)";
      this.database.run(sql, reviewId, owner, hostname(), process.pid, Date.now() + LEASE_MS);
      return owner;
    });
  }

  /** Keeps the lease alive, and tells whether someone has cancelled the review. Throws if the lease was taken over. */
  renew(reviewId: string, owner: string): { cancelled: boolean } {
    const row = this.row(reviewId);
    if (row?.owner !== owner)
      throw new TakenOver(`Another process has taken over review ${reviewId}. Follow it with show.`);
    if (row.expires_at - Date.now() < LEASE_MS - RENEW_AFTER_MS) {
      this.database.run(
        "UPDATE leases SET expires_at = ? WHERE review_id = ? AND owner = ?",
        Date.now() + LEASE_MS,
        reviewId,
        owner,
      );
    }
    return { cancelled: row.cancelled === 1 };
  }

  release(reviewId: string, owner: string): void {
    this.database.run("DELETE FROM leases WHERE review_id = ? AND owner = ?", reviewId, owner);
  }

  /** False if the review was not running. */
  cancel(reviewId: string): boolean {
    return (
      this.isHeld(reviewId) && this.database.run("UPDATE leases SET cancelled = 1 WHERE review_id = ?", reviewId) > 0
    );
  }

  private row(reviewId: string): LeaseRow | undefined {
    return this.database.one<LeaseRow>("SELECT * FROM leases WHERE review_id = ?", reviewId);
  }
}
