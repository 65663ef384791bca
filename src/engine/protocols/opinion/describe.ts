import type { Blobs } from "../../model/blobs";
import { isSelfReview } from "../../model/queries";
import type { Review } from "../../model/review";
import { noncompliantReplies, type OpinionStatus, opinionStatus } from "./gate";

export interface Opinion {
  status: OpinionStatus;
  /** Whether the peer is of the author's vendor; null if either is not known. */
  selfReview: boolean | null;
  /** Replies that are not in the form asked for, as they came. */
  rawReplies: string[];
}

export function opinionReport(review: Review, blobs: Pick<Blobs, "blob">): Opinion {
  return {
    status: opinionStatus(review),
    selfReview: isSelfReview(review, review.seats[0]),
    rawReplies: noncompliantReplies(review).map((blob) => blobs.blob<string>(blob)),
  };
}
