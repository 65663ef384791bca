// The dismissals and remembered withdrawals of all reviews, found by file without reading any review.

import { asRemembered } from "../findings/memory";
import { decisionOn, leadClaim } from "../findings/support";
import type { RecordedEvent } from "../model/events";
import { currentSnapshot } from "../model/queries";
import type { Finding, Review } from "../model/review";
import { STORED_PARTS } from "../model/stored";
import type { Memories, Remembered } from "../protocols/shared/sources";
import type { Database } from "./database";

const STANDING = "id NOT IN (SELECT id FROM undone)";

export class StoredMemories implements Memories {
  constructor(private readonly database: Database) {}

  /** `review` is the state after the event. */
  note(event: RecordedEvent, review: Review): void {
    const { database } = this;
    if (event.type === "finding_reopened")
      for (const id of event.undone) database.run("INSERT OR IGNORE INTO undone VALUES (?)", id);
    if (event.type !== "review_started" && event.type !== "run_ended") return;
    database.run("DELETE FROM memories WHERE review_id = ?", review.id);
    const { base, head = null } = currentSnapshot(review);
    for (const finding of review.findings) {
      const id = finding.memory && decisionOn(finding);
      if (!id) continue;
      const [{ path }, json] = [leadClaim(finding).citation, JSON.stringify(asRemembered(finding))];
      const row = [review.id, id, finding.origin, path, review.subject.root, base ?? head, json];
      database.run("INSERT INTO memories VALUES (?, ?, ?, ?, ?, ?, ?)", ...row);
    }
  }

  inFile(path: string, root: string | null): Remembered[] {
    const rows = this.database.all<{ newest: number; isHere: number; bases: string | null }>(
      `SELECT max(rowid) AS newest, max(root IS ?) AS isHere, group_concat(DISTINCT base) AS bases
       FROM memories WHERE path = ? AND ${STANDING} GROUP BY id ORDER BY min(rowid)`,
      root,
      path,
    );
    return rows.flatMap(({ newest, isHere, bases }) =>
      this.findingAt(newest).map((finding) => ({ finding, isHere: isHere === 1, bases: bases?.split(",") ?? [] })),
    );
  }

  ofOrigin(origin: string): Finding[] {
    const sql = `SELECT max(rowid) AS newest FROM memories WHERE origin = ? AND ${STANDING} GROUP BY id ORDER BY newest`;
    return this.database.all<{ newest: number }>(sql, origin).flatMap(({ newest }) => this.findingAt(newest));
  }

  isUndone(id: string): boolean {
    return this.database.one("SELECT 1 FROM undone WHERE id = ?", id) !== undefined;
  }

  /** A damaged row is forgotten, and so covers nothing. */
  private findingAt(row: number): Finding[] {
    const sql = "SELECT finding FROM memories WHERE rowid = ? AND json_valid(finding)";
    const findings = this.database.all<{ finding: string }>(sql, row).map(({ finding }) => JSON.parse(finding));
    return STORED_PARTS.findings.safeParse(findings).success ? findings : [];
  }
}
