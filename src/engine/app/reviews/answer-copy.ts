// One change can be asked about as a commit, a branch or the index, and from any worktree or clone. It is paid for once.
// The answer is copied, so that its staleness, its fixes and the next review concern the folder and target that asked.

import { isDeepStrictEqual } from "node:util";
import type { RecordedEvent, ReviewStarted } from "../../model/events";
import { isOfSamePlace } from "../../model/queries";
import type { Review } from "../../model/review";
import { apply, protocolOf } from "../../protocols";
import { termsServed } from "../../protocols/panel/standing-approval";
import type { Store } from "../../store/store";

/** The id of the review that gives the stored answer `id` to the question that `start` would have asked. */
export function answerFor(store: Store, id: string, start: ReviewStarted, superseded: readonly Review[]): string {
  const answer = store.load(id);
  // An approval has been found to meet today's terms, and its staleness is judged by those from now on.
  const isApproval = answer.decision?.verdict === "approved" && answer.fingerprint !== start.fingerprint;
  const terms = isApproval ? termsServed(answer.terms, start.terms) : answer.terms;
  const hasSameTerms = isDeepStrictEqual(terms, answer.terms);
  const isOutdated = isApproval && (!hasSameTerms || store.continuedBy(id) !== null);
  if (!isOutdated && isOfSamePlace(answer, start.subject, superseded)) return id;
  const at = Date.now();
  store.transaction(() => {
    let copy: Review | null = null;
    const append = (event: RecordedEvent): Review => {
      copy = apply(copy, event);
      store.append(event, copy);
      return copy;
    };
    const whole = store
      .events(id)
      .map((stored) => append({ ...asCopied(stored, { ...start, terms }), at }))
      .at(-1);
    if (whole && !hasSameTerms) append({ type: "run_ended", decision: protocolOf(whole).decide(whole), at });
  });
  return start.id;
}

function asCopied(event: RecordedEvent, { id, subject, byAgent, terms, snapshot }: ReviewStarted): RecordedEvent {
  if (event.type === "call_finished")
    return { ...event, result: { ...event.result, cost: 0, estimated: false, free: true } };
  if (event.type !== "review_started") return event;
  const { scope, branch, head } = snapshot;
  return {
    ...event,
    id,
    subject,
    byAgent,
    terms,
    copyOf: event.id,
    snapshot: { ...event.snapshot, scope, branch, head },
  };
}
