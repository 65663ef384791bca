import { sha256 } from "../bytes";
import { UserError } from "../errors";
import type { Seat } from "../peers/seats";
import type { Earlier, Material } from "../protocols/panel/material";
import type { Review } from "../review/model";
import { currentSnapshot } from "../review/queries";
import type { Capture } from "../subject/capture";
import type { Services } from "./host";

/** The longest that any of the vendors keeps a prompt by default. */
const CACHE_MS = 30 * 60_000;

const RECENT_REVIEWS = 50;

/** Findings follow a branch. Without one, as for a commit or a patch, they follow the very same change. */
export function threadOf({ subject, branch, id }: Pick<Capture, "subject" | "branch" | "id">): string {
  return sha256(JSON.stringify([subject.root, branch === null ? ["snapshot", id] : ["branch", branch]]));
}

export function documentThread(file: string): string {
  return sha256(JSON.stringify(["document", file]));
}

/** The reviews of a thread that no other has continued, oldest first. Reading them makes no store. */
export function reviewsEnding(services: Services, thread: string): Review[] {
  return services.hasStore ? services.store.threadEnds(thread).map((id) => services.store.load(id)) : [];
}

/**
 * The reviews that a new one takes its open findings from, oldest first. A branch's first review takes them from the
 * very same change under another name, as after git switch -c. Reading them makes no store.
 */
export function earlierReviews(services: Services, thread: string, { subject, branch, id }: Capture): Review[] {
  if (!services.hasStore) return [];
  const { store } = services;
  const own = reviewsEnding(services, thread);
  if (own.length > 0 || branch === null || subject.root === null) return own;
  const twin = store
    .summaries(RECENT_REVIEWS, subject.root)
    .find((other) => other.snapshot === id && other.branch !== null && other.opinion === null);
  return twin ? [store.load(twin.id)] : [];
}

/**
 * The objection to the very same change in another thread, which an agent would otherwise shake off by committing the
 * change and naming the commit, or the other way round.
 */
export function objectionElsewhere(services: Services, earlier: readonly Review[], { subject, id }: Capture): Review[] {
  if (!services.hasStore || subject.root === null) return [];
  if (earlier.some((review) => currentSnapshot(review).id === id)) return [];
  const twin = services.store
    .summaries(RECENT_REVIEWS, subject.root)
    .find((other) => other.snapshot === id && other.opinion === null);
  const isStanding = twin?.verdict === "changes_requested" && services.store.continuedBy(twin.id) === null;
  return isStanding ? [services.store.load(twin.id)] : [];
}

/** What the peers last saw. Null if one of them is new: code that the user has since deleted is not for its eyes. */
export function lastLook({ store }: Services, review: Review, seats: readonly Seat[]): Earlier | null {
  const answered = review.calls.findLast(({ result }) => result?.problem === null);
  const wasAsked = ({ peer, host }: Seat): boolean =>
    review.seats.some((seat) => seat.peer === peer && seat.host === host) &&
    review.calls.some(({ key }) => key.peer === peer);
  if (answered === undefined || !seats.every((seat) => seat.barred || wasAsked(seat))) return null;
  return {
    material: store.blob<Material>(currentSnapshot(review).blob),
    isRecent: Date.now() - answered.startedAt < CACHE_MS,
  };
}

/** What is added to a review that another has continued would not follow the branch. */
export function requireNewest({ store }: Services, id: string): void {
  let newest = id;
  for (let next = store.continuedBy(id); next !== null; next = store.continuedBy(next)) newest = next;
  if (newest !== id) throw new UserError(`Review ${id} has been continued by review ${newest}. Use that one.`);
}
