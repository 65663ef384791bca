// Reviews of the same code that are asked for at the same time, in any process.

import { pause } from "../../base/pause";
import type { ReviewStarted } from "../../model/events";
import type { Review } from "../../model/review";
import { isGitTarget } from "../../model/subject";
import type { Store } from "../../store/store";

const RECENT_REVIEWS = 100;
const POLL_MS = 50;

export interface Asking {
  start: ReviewStarted;
  /** When it began to be prepared: a review that started later was not taken into account. */
  since: number;
  /** Any review of the same code answers it, whatever its task or focus. */
  noSecondDraw?: boolean;
}

/** The review that is answering this question already, or has done so while it was being prepared. */
export function reviewOfSameQuestion(store: Store, { start, since, noSecondDraw }: Asking): string | null {
  const questionOf = (
    { protocol, subject, fingerprint, variant, terms }: ReviewStarted | Review,
    { id, base }: ReviewStarted["snapshot"],
  ): string =>
    JSON.stringify([
      [protocol, subject.root, subject.target.kind, id, base, terms.spec?.identity],
      // Refs that are spelt otherwise have led to the same base and files.
      isGitTarget(subject.target) ? null : subject.target,
      noSecondDraw ? null : [fingerprint, variant],
    ]);
  const asked = questionOf(start, start.snapshot);
  const twin = store
    .summaries(RECENT_REVIEWS, start.subject.root ?? undefined)
    .filter(({ id, createdAt }) => (store.leases.stateOf(id) ?? (createdAt > since && "running")) === "running")
    .map(({ id }) => store.load(id))
    .find((review) => review.stop?.kind !== "cancelled" && questionOf(review, review.snapshots[0]) === asked);
  return twin?.id ?? null;
}

export async function untilEnded(store: Store, id: string): Promise<void> {
  const never = new AbortController().signal;
  while (store.leases.isHeld(id)) await pause(POLL_MS, never);
}
