// What the user or their agent says to a finding's raisers.
import { UserError } from "../../base/errors";
import { stateOf } from "../../findings/support";
import type { ReviewEvent } from "../../model/events";
import type { Review } from "../../model/review";
import { LIMITS, requireLength } from "../../subject/limits";
import type { Masker } from "../../subject/secrets/masker";
import { findingNamed } from "./gate/overrides";
import type { ResumeRequest } from "./request";

export async function replyEvents(
  review: Review,
  { replies = [], byAgent }: ResumeRequest,
  masker: Masker,
): Promise<ReviewEvent[]> {
  const named = replies.map(({ finding }) => findingNamed(review, finding));
  if (new Set(named).size < named.length) throw new UserError("A finding is named twice. Reply to each once.");
  const events: ReviewEvent[] = [];
  for (const [index, finding] of named.entries()) {
    const [text, from] = [replies[index]?.text.trim() ?? "", replies[index]?.from];
    requireLength("reply", text, LIMITS.reasonChars);
    if (text === "") throw new UserError(`The reply to ${finding.id} is empty. Say why the finding is wrong, or ask.`);
    if (stateOf(finding) !== "open") throw new UserError(`${finding.id} is ${stateOf(finding)} already.`);
    const canAnswer = finding.claims.some(
      ({ by, state, outOfScope }) =>
        state === "open" && !outOfScope && !review.excused.includes(by) && review.seats.some(({ peer }) => peer === by),
    );
    if (!canAnswer)
      throw new UserError(`No reviewer on this panel can answer for ${finding.id}. Fix it, or dismiss it.`);
    events.push({
      type: "finding_replied",
      finding: finding.id,
      by: byAgent ? "agent" : "user",
      ...(from && { from }),
      text: await masker.maskAtOnce(text, null),
    });
  }
  return events;
}
