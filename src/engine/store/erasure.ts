// Deleting what is stored, so that it is gone from the file too.
import { UserError } from "../base/errors";
import type { Database } from "./database";
import type { Leases } from "./leases";

export class Erasure {
  constructor(
    private readonly database: Database,
    private readonly leases: Leases,
  ) {}

  /** Their spend is kept. The review before one of them is its branch's newest again. */
  deleteReviews(ids: readonly string[]): void {
    this.database.transaction(() => {
      const running = ids.find((id) => this.leases.isHeld(id));
      if (running) throw new UserError(`Review ${running} is still running. Cancel it first.`);
      this.remove(ids);
    });
    this.rewriteFile();
  }

  /** Those that nothing has happened to since then. */
  deleteOlderThan(time: number): void {
    const sql = `SELECT id FROM reviews WHERE created_at < ?
      AND iif(json_valid(summary), coalesce(summary ->> 'updatedAt', created_at), created_at) < ?`;
    const due = (): string[] =>
      this.database.all<{ id: string }>(sql, time, time).flatMap(({ id }) => (this.leases.isHeld(id) ? [] : id));
    if (due().length === 0) return;
    // Asked again under the lock, since another process may have resumed one.
    this.database.transaction(() => this.remove(due()));
    this.emptyLog();
  }

  /** All but the spend of `today`, which the day's ceiling needs. */
  deleteAll(today: string): void {
    this.database.transaction(() => {
      if (!this.isIdle()) throw new UserError("A review is still running. Cancel it first.");
      for (const table of ["blob_uses", "blobs", "events", "leases", "reviews", "memories", "undone", "consents"])
        this.database.run(`DELETE FROM ${table}`);
      this.database.run("DELETE FROM charges WHERE day != ?", today);
    });
    this.rewriteFile();
  }

  /** No parameter is numbered: early releases of node:sqlite take ?1 for a name. */
  private remove(ids: readonly string[]): void {
    const { database } = this;
    for (const id of ids) {
      database.run(
        "UPDATE reviews SET continued_by = (SELECT continued_by FROM reviews WHERE id = ?) WHERE continued_by = ?",
        id,
        id,
      );
      database.run(
        `DELETE FROM blobs WHERE hash IN (SELECT hash FROM blob_uses WHERE review_id = ?)
         AND NOT EXISTS (SELECT 1 FROM blob_uses WHERE blob_uses.hash = blobs.hash AND review_id != ?)`,
        id,
        id,
      );
      for (const table of ["blob_uses", "events", "leases", "memories"])
        database.run(`DELETE FROM ${table} WHERE review_id = ?`, id);
      database.run("DELETE FROM reviews WHERE id = ?", id);
    }
    // A killed run can leave a blob that no event names. A running one may be about to name it.
    if (this.isIdle()) database.run("DELETE FROM blobs WHERE hash NOT IN (SELECT hash FROM blob_uses)");
  }

  private isIdle(): boolean {
    return this.leases.live().length === 0;
  }

  /** Deleted rows are overwritten, but format 1 left old copies in free space. It would hold up a running review. */
  private rewriteFile(): void {
    if (this.isIdle()) this.database.run("VACUUM");
    this.emptyLog();
  }

  private emptyLog(): void {
    this.database.all("PRAGMA wal_checkpoint(TRUNCATE)");
  }
}
