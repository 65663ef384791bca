// One change can be asked about as a commit, a branch or the index, and from any worktree or clone. It is paid for once.
// The answer is copied, so that its staleness, its fixes and the next review concern the folder and target that asked.

import type { RecordedEvent, ReviewStarted } from "../../model/events";
import { isOfSamePlace } from "../../model/queries";
import type { Review } from "../../model/review";
import { apply } from "../../protocols";
import type { Store } from "../../store/store";

/** The id of the review that gives the stored answer `id` to the question that `start` would have asked. */
export function answerFor(store: Store, id: string, start: ReviewStarted, superseded: readonly Review[]): string {
  if (isOfSamePlace(store.load(id), start.subject, superseded)) return id;
  const at = Date.now();
  store.transaction(() => {
    let copy: Review | null = null;
    for (const stored of store.events(id)) {
      const event = { ...asCopied(stored, start), at };
      copy = apply(copy, event);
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
