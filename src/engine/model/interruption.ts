import type { ReviewEvent } from "./events";
import type { Review } from "./review";

/** Closes what a dead process left open. Its calls may have been billed, so they stay charged at their reservations. */
export function interruptionEvents(review: Review): ReviewEvent[] {
  const problem = { kind: "interrupted", message: "was interrupted" } as const;
  const unknown = { servedModel: null, vendor: null, usage: null, free: false, reply: null, problem };
  return [
    ...review.calls
      .filter(({ result }) => result === null)
      .map(
        ({ key, reserved, subscription }): ReviewEvent => ({
          type: "call_finished",
          key,
          result: { ...unknown, cost: reserved, estimated: !subscription },
        }),
      ),
    ...review.turns
      .filter(({ ended }) => !ended)
      .map(({ key }): ReviewEvent => ({ type: "turn_ended", turn: key, problem })),
    ...review.checks.flatMap((check, index): ReviewEvent[] =>
      check.state === "running"
        ? [{ type: "check_updated", index, check: { ...check, state: "unfinished", detail: "it was interrupted" } }]
        : [],
    ),
    { type: "run_stopped", stop: { kind: "interrupted", message: "The review was interrupted before it ended." } },
  ];
}
