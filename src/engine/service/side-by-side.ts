// Reviews of the same code that are asked for at the same time, in any process.
import { pause } from "../calls/pause";
import type { ReviewStarted } from "../review/events";
import type { Review, Stop } from "../review/model";
import { currentSnapshot, isBlocking, openClaims } from "../review/queries";
import type { Store } from "../store/store";
import { isGitTarget } from "../subject/model";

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
    {
      protocol,
      subject,
      fingerprint,
      pipeline,
      terms,
    }: Pick<Review, "protocol" | "subject" | "fingerprint" | "pipeline" | "terms">,
    { id, base }: ReviewStarted["snapshot"],
  ): string =>
    JSON.stringify([
      [protocol, subject.root, subject.target.kind, id, base, terms.spec?.identity],
      // Refs that are spelt otherwise have led to the same base and files.
      isGitTarget(subject.target) ? null : subject.target,
      noSecondDraw && protocol === "panel" ? null : [fingerprint, pipeline?.mode, pipeline?.profile],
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

/** Another review of the very same code has raised a blocking finding since this one began. */
export function objectionMeanwhile(store: Store, review: Review): Stop | null {
  if (review.protocol !== "panel" || review.thread === null || review.asCase) return null;
  const { id: snapshot } = currentSnapshot(review);
  const known = new Set([...review.findings, ...(review.shelved ?? [])].map(({ origin }) => origin));
  const objects = (other: Review): boolean => {
    const findings = other.findings.filter(({ origin }) => !known.has(origin));
    return openClaims({ findings }).some(
      (claim) => claim.by !== "engine" && !claim.outOfScope && isBlocking(review, claim),
    );
  };
  const rival = store
    .endsWith(new Set([`snapshot ${snapshot}`]))
    .filter((id) => id !== review.id)
    .map((id) => store.load(id))
    .find((other) => other.updatedAt >= review.createdAt && objects(other));
  return rival ? overtakenBy(rival) : null;
}

export function overtakenBy({ id }: Review): Stop {
  return { kind: "overtaken", message: `Review ${id} has objected to the same code meanwhile.` };
}
