import { type Draft, draftId } from "../document/draft";
import { UserError } from "../errors";
import type { Review } from "../review/model";
import type { Original } from "../review/pipeline";
import { currentSnapshot } from "../review/queries";
import { noteAcceptance } from "./accept";
import type { Services } from "./host";

export function loadSpecReview({ store }: Services, id: string): Review {
  const review = store.load(store.resolveId(id));
  if (review.protocol !== "spec") throw new UserError(`Review ${review.id} is not of a spec or a plan.`);
  return review;
}

/** Takes note if the spec has been given its edits by hand. */
export function noteSpecAcceptance(
  services: Services,
  review: Review,
  draft: Draft,
  read: Omit<Original, "snapshot">,
): Review {
  return noteAcceptance(services, review, read.document, (now) => draftId(draft) === currentSnapshot(now).id);
}
