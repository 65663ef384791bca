import { sha256 } from "../base/bytes";
import { UserError } from "../base/errors";
import type { RecordedEvent } from "../model/events";
import type { Review } from "../model/review";
import { Charges } from "./charges";
import { readEvents, toStored } from "./codec";
import { Database } from "./database";
import { Erasure } from "./erasure";
import { Leases } from "./leases";
import { logLine } from "./log";
import { StoredMemories } from "./memories";
import { piecesOf, putPieces, readBlob } from "./pieces";
import { type StoredSummary, summarize } from "./summary";
import { Views } from "./views";

export class Store {
  private readonly database: Database;
  readonly leases: Leases;
  readonly charges: Charges;
  readonly erasure: Erasure;
  readonly views: Views;
  readonly memories: StoredMemories;

  constructor(
    dataDir: string,
    private readonly log?: (line: string) => void,
  ) {
    this.database = new Database(dataDir);
    this.leases = new Leases(this.database);
    this.charges = new Charges(this.database, this.leases);
    this.erasure = new Erasure(this.database, this.leases);
    this.memories = new StoredMemories(this.database);
    this.views = new Views(this.database, this);
  }

  transaction<T>(work: () => T): T {
    return this.database.transaction(work);
  }

  /** `review` is the state after the event. */
  append(event: RecordedEvent, review: Review): void {
    const [json, line] = [JSON.stringify(toStored(event)), logLine(event)];
    if (line !== null) this.log?.(`${review.id} ${line}`);
    this.transaction(() => {
      this.database.run("INSERT INTO events VALUES (?, ?, ?)", review.id, review.events, json);
      for (const hash of new Set(json.match(/(?<=")[0-9a-f]{64}(?=")/g))) {
        const isNewSnapshot = this.noteUse(review.id, hash) && review.snapshots.some(({ blob }) => blob === hash);
        for (const piece of isNewSnapshot ? piecesOf(this.text(hash)) : []) this.noteUse(review.id, piece);
      }
      this.database.run(
        `INSERT INTO reviews VALUES (?, ?, ?, ?, NULL, ?)
         ON CONFLICT (id) DO UPDATE SET summary = excluded.summary${event.type === "document_moved" ? ", thread = excluded.thread" : ""}`,
        review.id,
        review.createdAt,
        review.subject.root,
        review.thread,
        JSON.stringify(summarize(review)),
      );
      this.memories.note(event, review);
    });
    this.views.keep(review, json);
  }

  /** False if it is no blob's hash, or if the review has named it before. */
  private noteUse(review: string, hash: string): boolean {
    return (
      this.database.run("INSERT OR IGNORE INTO blob_uses SELECT ?, hash FROM blobs WHERE hash = ?", review, hash) > 0
    );
  }

  events(id: string): RecordedEvent[] {
    return this.read(id).events;
  }

  private read(id: string): ReturnType<typeof readEvents> {
    const rows = this.database.all<{ event: string }>("SELECT event FROM events WHERE review_id = ? ORDER BY seq", id);
    return readEvents(rows.map(({ event }) => JSON.parse(event)));
  }

  /** Every blob that the review names. */
  textsOf(id: string): string[] {
    return this.database
      .all<{ hash: string }>("SELECT hash FROM blob_uses WHERE review_id = ? ORDER BY hash", id)
      .map(({ hash }) => this.text(hash));
  }

  has(id: string): boolean {
    return this.database.one("SELECT 1 FROM reviews WHERE id = ?", id) !== undefined;
  }

  /** Those of texts that programs have handed in, whose ids are UUIDs. */
  textReviews(): { id: string; createdAt: number }[] {
    return this.database.all("SELECT id, created_at AS createdAt FROM reviews WHERE length(id) = 36");
  }

  load(id: string): Review {
    try {
      return this.read(id).review;
    } catch (error) {
      if (error instanceof UserError) throw error;
      throw new UserError(`Review ${id} is damaged in the store. Start a new review.`);
    }
  }

  /** By its id, or the start of it. */
  find(start: string): Review {
    return this.views.review(this.resolveId(start));
  }

  /** Takes a whole id, or a start that only one review has. */
  resolveId(start: string): string {
    const prefix = start.trim().toLowerCase();
    const sql = "SELECT id FROM reviews WHERE id >= ? AND id < ? LIMIT 2";
    const [first, second] = prefix === "" ? [] : this.database.all<{ id: string }>(sql, prefix, `${prefix}~`);
    if (first === undefined) throw new UserError("No such review. List the reviews to find its id.");
    if (second !== undefined) throw new UserError(`More than one review's id starts with ${prefix}. Give more of it.`);
    return first.id;
  }

  /** Newest first. A damaged row is passed over, and so is an evaluation's case. */
  summaries(limit: number, root?: string): StoredSummary[] {
    const rows = this.database.all<{ summary: string }>(
      `SELECT summary FROM reviews WHERE ${root === undefined ? "" : "root = ? AND"}
       iif(json_valid(summary), summary ->> 'asCase' IS NULL, FALSE)
       ORDER BY created_at DESC, rowid DESC LIMIT ?`,
      ...(root === undefined ? [] : [root]),
      limit,
    );
    return rows.map(({ summary }) => JSON.parse(summary) as StoredSummary);
  }

  /** Every repository that has a review. */
  roots(): string[] {
    return this.database
      .all<{ root: string }>("SELECT DISTINCT root FROM reviews WHERE root IS NOT NULL")
      .map(({ root }) => root);
  }

  /** The reviews of a thread that no other has continued, oldest first. There are several after reviews ran side by side. */
  threadEnds(thread: string): string[] {
    const sql = "SELECT id FROM reviews WHERE thread = ? AND continued_by IS NULL ORDER BY created_at, rowid";
    return this.database.all<{ id: string }>(sql, thread).map(({ id }) => id);
  }

  /** The reviews of changes that no other has continued and that have left any of these traces, oldest first. */
  endsWith(traces: ReadonlySet<string>): string[] {
    const rows = this.database.all<{ id: string; traces: string | null }>(
      `SELECT id, summary -> 'traces' AS traces FROM reviews WHERE thread IS NOT NULL AND continued_by IS NULL
       AND iif(json_valid(summary), summary ->> 'asCase' IS NULL AND summary ->> '$.subject.target.kind' != 'document', FALSE)
       ORDER BY created_at, rowid`,
    );
    const tracesOf = (row: (typeof rows)[number]): string[] =>
      row.traces ? JSON.parse(row.traces) : this.retrace(row.id);
    return rows.filter((row) => tracesOf(row).some((trace) => traces.has(trace))).map(({ id }) => id);
  }

  /** A summary of format 2 gets its traces when they are first wanted. A damaged review has none. */
  private retrace(id: string): string[] {
    return this.transaction(() => {
      try {
        const summary = summarize(this.read(id).review);
        this.database.run("UPDATE reviews SET summary = ? WHERE id = ?", JSON.stringify(summary), id);
        return summary.traces ?? [];
      } catch (error) {
        if (error instanceof UserError) throw error;
        return [];
      }
    });
  }

  /** Unless the earlier review is running or has changed since it was read: then the next review takes it up again. */
  markContinued(earlier: Review, by: string): void {
    if (this.leases.isHeld(earlier.id)) return;
    const sql =
      "UPDATE reviews SET continued_by = ? WHERE id = ? AND (SELECT max(seq) FROM events WHERE review_id = reviews.id) = ?";
    this.database.run(sql, by, earlier.id, earlier.events);
  }

  continuedBy(id: string): string | null {
    return (
      this.database.one<{ continued_by: string | null }>("SELECT continued_by FROM reviews WHERE id = ?", id)
        ?.continued_by ?? null
    );
  }

  /** Stores well-formed text without a NUL under its SHA-256. */
  putText(content: string): string {
    const hash = sha256(content);
    this.database.run("INSERT OR IGNORE INTO blobs VALUES (?, ?)", hash, content);
    return hash;
  }

  text(hash: string): string {
    const content = this.database.one<{ content: string }>("SELECT content FROM blobs WHERE hash = ?", hash)?.content;
    if (content === undefined || sha256(content) !== hash) {
      throw new UserError(
        "A record of this review is missing or altered in the store. Start a new review with --fresh.",
      );
    }
    return content;
  }

  /** As JSON, which can hold any string. */
  putBlob(value: unknown): string {
    return this.putText(JSON.stringify(value));
  }

  /** Stores the bulk of a large snapshot bit by bit. Returns the way to store the rest, in the transaction that names it. */
  async stageSnapshot(promptInput: unknown): Promise<() => string> {
    const { text, pieces } = await putPieces(promptInput, (piece) => this.putText(piece));
    return () => {
      // No review names them yet, so a deletion may have taken some meanwhile.
      for (const piece of pieces)
        if (!this.database.one("SELECT 1 FROM blobs WHERE hash = ?", piece.hash)) this.putText(piece.text());
      return this.putText(text);
    };
  }

  blob<T>(hash: string): T {
    return readBlob(hash, (wanted) => this.text(wanted));
  }

  hasConsent(recipient: string): boolean {
    return this.database.one("SELECT 1 FROM consents WHERE recipient = ?", recipient) !== undefined;
  }

  addConsent(recipient: string): void {
    this.database.run("INSERT OR IGNORE INTO consents VALUES (?, ?)", recipient, Date.now());
  }

  close(): void {
    this.database.close();
  }
}
