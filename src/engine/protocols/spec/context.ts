import type { CallContext } from "../../calls/run";
import type { Draft } from "../../document/draft";
import type { LookUps } from "../../evidence/look-ups";
import type { Seat } from "../../peers/seats";
import type { Review, SnapshotRecord, Stop } from "../../review/model";
import { currentSnapshot } from "../../review/queries";

/** All that the pipeline works with. */
export interface SpecContext extends CallContext {
  seats: readonly Seat[];
  lookUps: Pick<LookUps, "file" | "search" | "tracks">;
  /** Set if the user's document or its parent is no longer what the review has. */
  drift(): Promise<Stop | null>;
}

export interface Blobs {
  blob<T>(hash: string): T;
  putBlob(value: unknown): string;
}

/** The working copy, or an earlier version. */
export function draftOf(blobs: Pick<Blobs, "blob">, review: Review, id = currentSnapshot(review).id): Draft {
  return blobs.blob<Draft>((review.snapshots.find((snapshot) => snapshot.id === id) as SnapshotRecord).blob);
}
