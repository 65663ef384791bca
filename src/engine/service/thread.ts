import { sha256 } from "../bytes";
import { UserError } from "../errors";
import type { Seat } from "../peers/seats";
import type { Earlier, Material } from "../protocols/panel/material";
import type { Review } from "../review/model";
import { currentSnapshot } from "../review/queries";
import type { Services } from "./host";

/** The longest that any of the vendors keeps a prompt by default. */
const CACHE_MS = 30 * 60_000;

/** The reviews of changes have no thread of their own: `related.ts` tells which concern each other. */
export const CHANGES = "changes";

export function documentThread(file: string, kind: "document" | "refining" = "document"): string {
  return sha256(JSON.stringify([kind, file]));
}

/** The reviews of a thread that no other has continued, oldest first. Reading them makes no store. */
export function reviewsEnding(services: Services, thread: string): Review[] {
  return services.hasStore ? services.store.threadEnds(thread).map((id) => services.store.load(id)) : [];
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

/** What is added to a review that another has continued would be lost to the next. */
export function requireNewest({ store }: Services, id: string): void {
  let newest = id;
  for (let next = store.continuedBy(id); next !== null; next = store.continuedBy(next)) newest = next;
  if (newest !== id) throw new UserError(`Review ${id} has been continued by review ${newest}. Use that one.`);
}
