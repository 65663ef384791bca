// Closing what died or was left, when the operator asks and once by itself.

import { UserError } from "../../base/errors";
import type { Closure } from "../../protocols/refine/state";
import { isBusy } from "./access";
import { abandoned, approved } from "./closures";
import type { TextReview, Texts } from "./texts";

const FIRST_UPKEEP_MS = 30_000;

/** One that another process takes up meanwhile is passed over. */
async function mendEach(reviews: TextReview[], mend: (id: string) => Promise<TextReview>): Promise<TextReview[]> {
  const mended: TextReview[] = [];
  for (const { id } of reviews) {
    try {
      mended.push(await mend(id));
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
    }
  }
  return mended;
}

export function reopenInterrupted(texts: Texts, reviews: TextReview[]): Promise<TextReview[]> {
  return mendEach(
    reviews.filter(({ activity }) => activity === "interrupted"),
    async (id) => {
      const review = texts.recover(id);
      const isUnanimous = review.decision?.verdict === "approved";
      return isUnanimous ? texts.close(id, approved("recovered_unanimity")) : review;
    },
  );
}

export function closeIdle(texts: Texts, reviews: TextReview[], idleMs: number, closure: Closure) {
  const isIdle = (review: TextReview): boolean =>
    review.drafting.closure === null && !isBusy(review) && review.updatedAt <= Date.now() - idleMs;
  return mendEach(reviews.filter(isIdle), (id) => texts.close(id, closure));
}

export async function keepUp(texts: Texts): Promise<void> {
  const { reviews } = await texts.all();
  const idleMs = texts.settings().sessions.staleHours * 3_600_000;
  await closeIdle(texts, reviews, idleMs, abandoned("stale_no_finalize_24h"));
  await reopenInterrupted(texts, reviews);
}

const scheduled = new WeakSet<Texts>();

/** It keeps no process alive, and what it cannot do, session_doctor shows. */
export function scheduleUpkeep(texts: Texts): void {
  if (!scheduled.has(texts)) setTimeout(() => keepUp(texts).catch(() => {}), FIRST_UPKEEP_MS).unref();
  scheduled.add(texts);
}
