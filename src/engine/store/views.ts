// An open panel reads its review many times a second, and a large one takes long to replay or to parse.

import type { Review } from "../model/review";
import { readEvents } from "./codec";
import type { Database } from "./database";

const MOST_KEPT = 4;

/** Reads for showing. What they return is shared, and must not be changed. */
export class Views {
  private readonly reviews = new Map<string, { review: Review; lastEvent: string | undefined }>();
  private lastBlob: { hash: string; value: unknown } | null = null;

  constructor(
    private readonly database: Database,
    private readonly store: { load(id: string): Review; blob(hash: string): unknown },
  ) {}

  /** Replays only the events that are new. */
  review(id: string): Review {
    const known = this.reviews.get(id);
    const [last, ...added] = known ? this.eventsFrom(id, known.review.events) : [];
    // Under the same id there may be another review by now, after a deletion and an import.
    if (known === undefined || last !== known.lastEvent) {
      const review = this.store.load(id);
      return this.keep(review, this.eventsFrom(id, review.events)[0]);
    }
    const { review } = readEvents(
      added.map((event) => JSON.parse(event)),
      known.review,
    );
    return this.keep(review, added.at(-1) ?? last);
  }

  blob<T>(hash: string): T {
    if (this.lastBlob?.hash !== hash) this.lastBlob = { hash, value: this.store.blob(hash) };
    return this.lastBlob.value as T;
  }

  /** A review that this process has just written need not be read back. */
  keep(review: Review, lastEvent: string | undefined): Review {
    this.reviews.delete(review.id);
    this.reviews.set(review.id, { review, lastEvent });
    for (const oldest of [...this.reviews.keys()].slice(0, -MOST_KEPT)) this.reviews.delete(oldest);
    return review;
  }

  private eventsFrom(id: string, seq: number): string[] {
    const sql = "SELECT event FROM events WHERE review_id = ? AND seq >= ? ORDER BY seq";
    return this.database.all<{ event: string }>(sql, id, seq).map(({ event }) => event);
  }
}
