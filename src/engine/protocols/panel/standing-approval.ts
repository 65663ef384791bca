// Whether an approval of the very same code answers a question that is put in other words, as a push does after a review.

import { sha256 } from "../../base/bytes";
import type { Found } from "../../evidence/items";
import { currentSnapshot, isAtLeast } from "../../model/queries";
import type { Check, Review, Terms } from "../../model/review";
import type { Seat } from "../../model/seat";
import type { ManifestEntry, Snapshot } from "../../model/subject";
import { pathIn } from "../../subject/capture-document";
import { decide } from "../shared/gate/gate";
import { positionOf } from "../shared/gate/position";
import { whyPanelCannotApprove } from "../shared/gate/vendors";
import type { History } from "../shared/sources";
import type { PromptInput } from "../shared/voting/prompt-input";

export interface Demands {
  snapshot: Snapshot;
  terms: Terms;
  seats: readonly Seat[];
  attached: readonly Found[];
  checks: readonly Check[];
  failedChecks: readonly string[];
}

/** `review` is of the same files on the same base, and knows of all that is open on them. */
export function meetsDemands(history: History, review: Review, now: Demands): boolean {
  if (review.decision?.verdict !== "approved" || review.imported || now.failedChecks.length > 0) return false;
  const { snapshot: then } = history.blob<PromptInput>(currentSnapshot(review).blob);
  return (
    addsNothing(review, then, now) &&
    !holdsOutsideSpec(review, now.terms) &&
    filesOf(then.manifest) === filesOf(now.snapshot.manifest) &&
    now.seats.every((seat) => hasApproved(review, seat)) &&
    whyPanelCannotApprove(
      now.seats.map(({ vendor }) => vendor),
      now.terms,
    ) === null &&
    meetsTerms(review, now.terms)
  );
}

function addsNothing({ terms, evidence, checks }: Review, then: Snapshot, now: Demands): boolean {
  const { task, rules } = now.snapshot;
  const known = new Set(then.rules.map((rule) => JSON.stringify(rule)));
  const commandsOf = (some: readonly Check[]): string => JSON.stringify(some.map(({ command }) => command));
  return (
    terms.focus === null &&
    now.terms.focus === null &&
    (task === null || task === then.task) &&
    (now.terms.spec === undefined || now.terms.spec.identity === terms.spec?.identity) &&
    rules.every((rule) => known.has(JSON.stringify(rule))) &&
    now.attached.every(({ text }) => evidence.some((item) => item.forAll && item.sha256 === sha256(text))) &&
    (now.checks.length === 0 || commandsOf(now.checks) === commandsOf(checks))
  );
}

/** Whoever asks about the repository alone may have no right to read that spec. */
function holdsOutsideSpec({ subject, terms: { spec } }: Review, now: Terms): boolean {
  return spec !== undefined && now.spec === undefined && pathIn(subject.root, spec.file) === null;
}

/** A move that git was not told of is the same file once it is committed. Harmless files that are set aside come and go. */
function filesOf(manifest: readonly ManifestEntry[]): string {
  const counted = manifest.filter(({ sent, unread }) => sent || unread);
  return JSON.stringify(counted.map(({ path, sent, unread }) => [path, sent, unread]).sort());
}

/** A peer that cannot be called today would be absent from a new review too. */
function hasApproved(review: Review, { peer, model, models, host, unavailable, required }: Seat): boolean {
  if (unavailable !== null && !required) return true;
  return (
    review.seats.some((seat) => seat.peer === peer && seat.model === model && seat.host === host) &&
    review.calls.some((call) => call.key.peer === peer && call.effort === models[0]?.effort) &&
    !review.excused.includes(peer) &&
    positionOf(review, peer).status === "READY"
  );
}

function meetsTerms(review: Review, now: Terms): boolean {
  const { allowedVendors } = now.policy;
  const isAllowed = ({ vendor }: { vendor: string | null }): boolean =>
    allowedVendors === null || allowedVendors.includes(vendor ?? "");
  return (
    isAtLeast(now.blockingSeverity, review.terms.blockingSeverity) &&
    restOf(now) === restOf(review.terms) &&
    review.seats.every(isAllowed) &&
    decide({ ...review, terms: termsServed(review.terms, now) }).verdict === "approved"
  );
}

/** The terms that are not weighed one by one must be the same. */
function restOf({ author, independentVendors, blockingSeverity, focus, spec, policy, ...rest }: Terms): string {
  const { allowedVendors, requiredPeers, independentVendors: _, maxCostUsd, maxDailyCostUsd, ...others } = policy;
  return JSON.stringify([rest, { ...others, blockingSeverity: undefined }]);
}

/** The terms under which an earlier answer is given today. Leaving the author unnamed does not make the code another's. */
export function termsServed(then: Terms, { author, independentVendors, policy }: Terms): Terms {
  return { ...then, author: author ?? then.author, independentVendors, policy };
}
