// Making the memory of a dismissal, or of a withdrawal after the user's reply.

import { nullIfUserError } from "../../base/errors";
import type { LookUps } from "../../evidence/look-ups";
import { withdrawalAfterReply } from "../../findings/memory";
import { Passages } from "../../findings/passages";
import type { ReviewEvent } from "../../model/events";
import { currentSnapshot } from "../../model/queries";
import type { Finding, Memory, Review } from "../../model/review";
import type { Snapshot } from "../../model/subject";
import { Masker } from "../../subject/secrets/masker";
import { lookUpsFor } from "../shared/change/evidence-sources";
import type { Sources } from "../shared/sources";
import type { PromptInput } from "../shared/voting/prompt-input";

/** A finding that is reopened and dismissed again gets another. */
function memoryId(review: Review, finding: Finding): string {
  return `decision ${review.id}/${review.events}/${finding.id}`;
}

/** The code as a stored review had it, whatever has become of the working tree. */
export async function reviewedCode(
  review: Review,
  sources: Sources,
): Promise<{ snapshot: Snapshot; lookUps: LookUps }> {
  const { subject, terms } = review;
  const { blob, base } = currentSnapshot(review);
  const { snapshot } = sources.history.blob<PromptInput>(blob);
  const masker = await Masker.create((await sources.settings()).allKeys, terms.policy.falseSecrets);
  masker.remember(snapshot);
  const shown = { snapshot, masker, hasWholeFiles: subject.target.kind !== "patch", exclude: terms.policy.exclude };
  return { snapshot, lookUps: lookUpsFor(sources, subject.root, base, shown) };
}

/** A finding can be dismissed even where the review's record of its code is damaged. */
export async function memoryOfDismissal(
  review: Review,
  finding: Finding,
  reason: string,
  sources: Sources,
): Promise<Memory> {
  const code = review.asCase ? null : await reviewedCode(review, sources).catch(nullIfUserError);
  const claims = finding.claims.filter(({ state }) => state === "open");
  const passages = code ? await new Passages(code.snapshot, code.lookUps).of(claims) : [];
  return { id: memoryId(review, finding), kind: "dismissed", reason, passages };
}

/** A withdrawal whose proof is no code of the repository is not remembered: nothing would tell when that has changed. */
export async function rememberWithdrawals(review: Review, code: Passages): Promise<ReviewEvent[]> {
  const events: ReviewEvent[] = [];
  for (const finding of review.findings.filter(({ memory }) => memory === undefined)) {
    const withdrawal = withdrawalAfterReply(finding);
    const passages = withdrawal ? await code.of(withdrawal.claims, withdrawal.proofs) : [];
    if (withdrawal === null || passages.length === 0) continue;
    const memory: Memory = { id: memoryId(review, finding), kind: "withdrawn", reason: withdrawal.reason, passages };
    events.push({ type: "finding_remembered", finding: finding.id, memory });
  }
  return events;
}
