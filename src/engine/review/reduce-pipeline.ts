import type { PipelineEvent } from "./events";
import type { Finding, Review } from "./model";
import { type Pipeline, type Settlement, USER } from "./pipeline";

export function pipelineChanges(review: Review, event: PipelineEvent): Partial<Review> {
  const pipeline = review.pipeline as Pipeline;
  const { steps, settlements } = pipeline;
  switch (event.type) {
    case "step_opened":
      return { pipeline: { ...pipeline, steps: [...steps, event.step] } };
    case "step_ended":
      return {
        pipeline: {
          ...pipeline,
          steps: steps.map((step) => (step === steps.at(-1) ? { ...step, ended: true } : step)),
        },
      };
    case "findings_settled":
      return {
        pipeline: { ...pipeline, settlements: [...settlements, ...event.settlements] },
        findings: review.findings.map((finding) => withUsersWord(finding, event.settlements)),
      };
    case "draft_changed": {
      const hasLapsed = ({ finding, verdict }: Settlement): boolean =>
        verdict === "accept" && event.lapsed.includes(finding);
      return {
        snapshots: [...review.snapshots, ...event.snapshots] as Review["snapshots"],
        pipeline: {
          ...pipeline,
          original: event.original,
          pending: event.pending,
          settlements: settlements.map((known) => (hasLapsed(known) ? { ...known, lapsed: true } : known)),
          takenInAfter: event.takenIn ? steps.length : pipeline.takenInAfter,
        },
      };
    }
  }
}

/** A person's rejection is a dismissal, and their acceptance undoes one. */
function withUsersWord(finding: Finding, settlements: Settlement[]): Finding {
  const own = settlements.find((settlement) => settlement.finding === finding.id && settlement.by === USER);
  return own ? { ...finding, dismissal: own.verdict === "reject" ? own.reason : null } : finding;
}
