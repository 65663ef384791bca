import type { LookUpTools } from "../../evidence/look-up-tools";
import type { LookUps } from "../../evidence/look-ups";
import type { Blobs } from "../../model/blobs";
import { currentSnapshot } from "../../model/queries";
import type { Review, SnapshotRecord, Stop } from "../../model/review";
import type { Seat } from "../../model/seat";
import type { DocumentVersion } from "../../subject/document/version";
import type { Run } from "../shared/run";
import type { SpecEvent } from "./state";

/** All that the pipeline works with. */
export interface SpecContext {
  run: Run<SpecEvent>;
  seats: readonly Seat[];
  lookUps: LookUpTools & Pick<LookUps, "tracks">;
  /** Set if the user's document or its parent is no longer what the review has. */
  drift(): Promise<Stop | null>;
}

/** The working copy, or an earlier version. */
export function documentVersionOf(
  blobs: Pick<Blobs, "blob">,
  review: Review,
  id = currentSnapshot(review).id,
): DocumentVersion {
  return blobs.blob<DocumentVersion>((review.snapshots.find((snapshot) => snapshot.id === id) as SnapshotRecord).blob);
}
