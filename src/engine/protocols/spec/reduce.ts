import type { RecordedEvent } from "../../model/events";
import { withReply } from "../../model/reduce";
import type { Finding, Review } from "../../model/review";
import { type Settlement, type SpecEvent, type SpecState, USER } from "./state";

export function reduceSpec(review: Review, event: RecordedEvent<SpecEvent>): Partial<Review> | null {
  const state = review.state as SpecState;
  const { steps, settlements } = state;
  switch (event.type) {
    case "reply_checked":
      return withReply(review, event, true);
    case "step_opened":
      return { state: { ...state, steps: [...steps, event.step] } };
    case "step_ended":
      return {
        state: {
          ...state,
          steps: steps.map((step) => (step === steps.at(-1) ? { ...step, ended: true } : step)),
        },
      };
    case "findings_settled":
      return {
        state: { ...state, settlements: [...settlements, ...event.settlements] },
        findings: review.findings.map((finding) => withUsersWord(finding, event.settlements)),
      };
    case "draft_changed": {
      const hasLapsed = ({ finding, verdict }: Settlement): boolean =>
        verdict === "ask" ? event.takenIn : verdict === "accept" && event.lapsed.includes(finding);
      const { original, pending } = state;
      const isAcceptance = event.snapshots.length === 0 && pending.length > 0;
      const stays = event.takenIn ? undefined : state.beforeAcceptance;
      return {
        snapshots: [...review.snapshots, ...event.snapshots] as Review["snapshots"],
        state: {
          ...state,
          original: event.original,
          pending: event.pending,
          beforeAcceptance: isAcceptance ? { original, pending } : stays,
          settlements: settlements.map((known) => (hasLapsed(known) ? { ...known, lapsed: true } : known)),
          takenInAfter: event.takenIn ? steps.length : state.takenInAfter,
        },
      };
    }
    case "acceptance_undone": {
      const { beforeAcceptance: then, ...rest } = state;
      return then ? { state: { ...rest, ...then, pending: [...then.pending, ...state.pending] } } : {};
    }
    default:
      return null;
  }
}

/** A person's rejection is a dismissal, and any other word of theirs undoes one. */
function withUsersWord(finding: Finding, settlements: Settlement[]): Finding {
  const own = settlements.find((settlement) => settlement.finding === finding.id && settlement.by === USER);
  return own ? { ...finding, dismissal: own.verdict === "reject" ? own.reason : null } : finding;
}
