// Deleting what is stored, so that it is gone from the file too.
import { UserError } from "../errors";
import type { Database } from "./database";
import type { Leases } from "./leases";

export class Erasure {
  constructor(
    private readonly database: Database,
    private readonly leases: Leases,
  ) {}

  /** Their spend is kept. The review before one of them is its branch's newest again. */
  deleteReviews(ids: readonly string[]): void {
    if (ids.length === 0) return;
    const { database } = this;
    this.erasing(() => {
      for (const id of ids) {
        if (this.leases.isHeld(id)) throw new UserError(`Review ${id} is still running. Cancel it first.`);
        database.run(
          "UPDATE reviews SET continued_by = (SELECT continued_by FROM reviews WHERE id = ?1) WHERE continued_by = ?1",
          id,
        );
        database.run(
          `DELETE FROM blobs WHERE hash IN (SELECT hash FROM blob_uses WHERE review_id = ?1)
           AND NOT EXISTS (SELECT 1 FROM blob_uses WHERE blob_uses.hash = blobs.hash AND review_id != ?1)`,
          id,
        );
        for (const table of ["blob_uses", "events", "leases"])
          database.run(`DELETE FROM ${table} WHERE review_id = ?`, id);
        database.run("DELETE FROM reviews WHERE id = ?", id);
      }
    });
  }

  /** Those that nothing has happened to since then. */
  deleteOlderThan(time: number): void {
    const sql = `SELECT id FROM reviews WHERE created_at < ?1
      AND iif(json_valid(summary), coalesce(summary ->> 'updatedAt', created_at), created_at) < ?1`;
    const ids = this.database.all<{ id: string }>(sql, time).map(({ id }) => id);
    this.deleteReviews(ids.filter((id) => !this.leases.isHeld(id)));
  }

  /** All but the spend of `today`, which the day's ceiling needs. */
  deleteAll(today: string): void {
    this.erasing(() => {
      if (this.leases.live().length > 0) throw new UserError("A review is still running. Cancel it first.");
      for (const table of ["blob_uses", "blobs", "events", "leases", "reviews", "consents"])
        this.database.run(`DELETE FROM ${table}`);
      this.database.run("DELETE FROM charges WHERE day != ?", today);
    });
    this.database.run("VACUUM");
    this.database.all("PRAGMA wal_checkpoint(TRUNCATE)");
  }

  private erasing(work: () => void): void {
    this.database.transaction(work);
    this.database.all("PRAGMA wal_checkpoint(TRUNCATE)");
  }
}
