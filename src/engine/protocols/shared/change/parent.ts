// An agent can set an upstream, and so could put any commits of its own out of sight.

import { currentSnapshot, isAtLeast } from "../../../model/queries";
import type { Review } from "../../../model/review";
import { type Capture, capture, type TargetRequest } from "../../../subject/capture";
import { captureGit } from "../../../subject/capture-git";
import { policyInForce } from "../../../subject/policy-in-force";
import { type Stack, stackOf } from "../../../subject/stack";
import { decide } from "../gate/gate";
import { termsOf } from "../request";
import type { Sources } from "../sources";
import { asksMoreThan } from "../staleness";
import { isUndone } from "../undone";

/** Leaves a stacked branch's parent out only if that is approved. */
export async function captureForAgent(
  sources: Sources,
  folder: string,
  target: TargetRequest,
  paths: string[],
): Promise<Capture> {
  const captured = await capture(sources.environment, folder, target, paths);
  const stack = captured.comparison?.stack;
  const isByUpstream = stack && (target.kind === "current" || target.kind === "range") && target.base === undefined;
  if (!isByUpstream || (await isParentApproved(sources, captured, stack))) return captured;
  const whole = await capture(sources.environment, folder, { ...target, base: stack.trunk }, paths);
  return { ...whole, parentTakenIn: stack };
}

/** Whether approvals cover all that lies between the trunk and the stacked branch. */
async function isParentApproved(sources: Sources, captured: Capture, stack: Stack): Promise<boolean> {
  const { repository, subject } = captured;
  const { history, environment } = sources;
  if (repository === null || history.isEmpty()) return false;
  const to = { commit: stack.fork };
  const inForce = await policyInForce(repository, { base: stack.trunkBase, to });
  const { exclude, policy } = inForce;
  const today = termsOf(await sources.settings(), { author: null, focus: null, policy });
  const holdsToday = (review: Review): boolean =>
    !asksMoreThan(review, inForce) &&
    isAtLeast(today.blockingSeverity, review.terms.blockingSeverity) &&
    decide({ ...review, terms: { ...review.terms, independentVendors: today.independentVendors } }).verdict ===
      "approved";
  const isApprovedFrom = async (base: string): Promise<boolean> => {
    const reading = { exclude, dataDir: environment.dataDir };
    const { id } = await captureGit(repository, { base, to }, { ...subject, paths: [] }, reading);
    const reviews = history
      .endsWith(new Set([`snapshot ${id}`]))
      .filter((review) => currentSnapshot(review).id === id && !review.imported);
    for (const review of reviews.sort((a, b) => b.createdAt - a.createdAt)) {
      const { decision, findings, terms } = review;
      if (decision?.verdict !== "approved" || findings.some((finding) => isUndone(history, finding))) return false;
      // Outside a focus, only a critical finding blocks.
      if (terms.focus === null && holdsToday(review)) return true;
    }
    return false;
  };
  if (await isApprovedFrom(stack.trunkBase)) return true;
  const below = await stackOf(repository, stack.branch, [stack.fork]);
  return below !== null && (await isApprovedFrom(below.fork)) && isParentApproved(sources, captured, below);
}
