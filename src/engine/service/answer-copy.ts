// One change can be asked about as a commit, a branch or the index, and from any worktree or clone. It is paid for once.
// The answer is copied, so that its staleness, its fixes and the next review concern the folder and target that asked.
import type { RecordedEvent, ReviewStarted } from "../review/events";
import type { Review } from "../review/model";
import { reduce } from "../review/reduce";
import type { Store } from "../store/store";
import type { Subject } from "../subject/model";

/** The review can answer for `subject` as it is. */
export function isOfSamePlace(review: Review, subject: Subject, superseded: readonly Review[]): boolean {
  return (
    review.subject.root === subject.root &&
    (superseded.some(({ id }) => id === review.id) || review.subject.target.kind === subject.target.kind)
  );
}

/** A patch shows less than git does. Checks and a spec belong to their folder. */
export function mayBeCopied({ subject: from, imported, checks, terms }: Review, to: Subject): boolean {
  const isBound = checks.length > 0 || terms.spec !== undefined;
  return !imported && from.target.kind !== "patch" && to.target.kind !== "patch" && (from.root === to.root || !isBound);
}

/** The id of the review that gives the stored answer `id` to the question that `start` would have asked. */
export function answerFor(store: Store, id: string, start: ReviewStarted, superseded: readonly Review[]): string {
  if (start.protocol !== "panel" || isOfSamePlace(store.load(id), start.subject, superseded)) return id;
  const at = Date.now();
  store.transaction(() => {
    let copy: Review | null = null;
    for (const stored of store.events(id)) {
      const event = { ...asCopied(stored, start), at };
      copy = reduce(copy, event);
      store.append(event, copy);
    }
  });
  return start.id;
}

function asCopied(event: RecordedEvent, { id, subject, byAgent, snapshot }: ReviewStarted): RecordedEvent {
  if (event.type === "call_finished")
    return { ...event, result: { ...event.result, cost: 0, estimated: false, free: true } };
  if (event.type !== "review_started") return event;
  const { scope, branch, head } = snapshot;
  return { ...event, id, subject, byAgent, copyOf: event.id, snapshot: { ...event.snapshot, scope, branch, head } };
}
