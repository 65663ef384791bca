// The verdict on a spec or a plan. Pure.

import { count, listed } from "../../base/format";
import { PEERS } from "../../model/catalog";
import { isInvalidReply } from "../../model/problem";
import { hasAnswered, isVerified } from "../../model/queries";
import type { Decision, Finding, NextStep, Review, Turn } from "../../model/review";
import { decision, mention, overridesIn } from "../shared/gate/gate";
import { ADD_PEER, EXCUSE, RAISE, RESUME, type Reason, stepsFor } from "../shared/gate/reasons";
import { independentVendors, lackOfVendors } from "../shared/gate/vendors";
import { findingsToSettle, findingsWith, isBlocker, openBlockers, openClaimsOf, specStateOf } from "./finding-status";
import { auditorsOf, vendorsOf } from "./roles";
import { endedAudits, MOST_FINAL_CHECKS, nextStep } from "./steps";

/**
 * The first two approve, and the third requests changes. The rest request changes if a blocker whose quote checks has no
 * accepted fix, and are otherwise undecided.
 */
export type SpecStatus =
  /** No blocker is left, and no final check was needed. */
  | "ready_for_implementation"
  /** The same, after a final check. */
  | "corrected_and_ready"
  /** The working copy is ready, and the user's file lacks its edits. */
  | "edits_to_accept"
  /** An auditor upholds a blocker that the settler rejected. */
  | "blockers_stand"
  /** A question on a blocker waits for the author. */
  | "questions_open"
  /** It stopped with edits that no auditor has verified. */
  | "corrected_pending_verification"
  /** It has failed as often as is allowed. Settling a finding by hand buys another. */
  | "final_check_failed"
  /** Findings wait for the user, or their agent, to settle them. */
  | "awaiting_settlement"
  | "needs_two_vendors"
  /** A reply could not be counted, even after its correction. */
  | "invalid_reply"
  /** The document or its parent changed during the review. */
  | "drift"
  /** A failure, a ceiling or a cancel stopped it. */
  | "unfinished";

const SETTLE: NextStep = { action: "settle", text: "Accept each finding with an edit or reject it, then resume." };
const OVERRULE: NextStep = {
  action: "settle",
  text: "If the rejection is right, confirm it by dismissing the finding. If not, accept the finding with an edit.",
};
const ANSWER: NextStep = {
  action: "answer",
  text: "Answer each question, or dismiss its finding. The answer becomes the edit.",
};
const PASS_ON: NextStep = {
  action: "answer",
  text: "The user answers each question, and the agent passes on their words.",
};
const ACCEPT: NextStep = { action: "accept_edits", text: "Look at the edits, and accept them into your file." };
const REWRITE: NextStep = { action: "review_again", text: "Change the document, and review it again." };
const TAKE_IN: NextStep = { action: "take_changes", text: "Go on with the changed text, which keeps the findings." };

const idsOf = (findings: Finding[]): string => listed(findings.map(({ id }) => id));

/** The turns that kept the last step from ending. */
export function failedTurns(review: Review): Turn[] {
  const { steps } = specStateOf(review);
  const [last, next] = [steps.at(-1), nextStep(review)];
  // Settling by hand can leave a failed step behind.
  if (last === undefined || last.ended || typeof next === "string" || next.kind !== last.kind) return [];
  const turns = review.turns.filter(({ key }) => key.round === steps.length);
  const isCovered = ({ key }: Turn): boolean =>
    last.kind === "audit" && turns.some((turn) => turn.key.shard === key.shard && hasAnswered(turn));
  return turns.filter((turn) => turn.endings.at(-1) && !isCovered(turn) && !review.excused.includes(turn.key.peer));
}

export function specStatus(review: Review): SpecStatus {
  const next = nextStep(review);
  if (typeof next !== "string") {
    if (review.stop?.kind === "drift") return "drift";
    if (failedTurns(review).some(({ endings }) => isInvalidReply(endings.at(-1) ?? null))) return "invalid_reply";
    return findingsWith(review, "edited").length > 0 ? "corrected_pending_verification" : "unfinished";
  }
  if (next !== "done") return next;
  if (findingsWith(review, "asked").some((finding) => isBlocker(review, finding))) return "questions_open";
  if (findingsWith(review, "upheld").length > 0) return "blockers_stand";
  if (whyNotIndependent(review) !== null) return "needs_two_vendors";
  if (specStateOf(review).pending.length > 0) return "edits_to_accept";
  return endedAudits(review).at(-1)?.stage === "3c" ? "corrected_and_ready" : "ready_for_implementation";
}

export function decideSpec(review: Review): Decision {
  const status = specStatus(review);
  const { pending } = specStateOf(review);
  const asides = [...unanswered(review, false), ...overridesIn(review).map(mention)];
  const accept = nextStep(review) === "done" && pending.length > 0 ? [unaccepted(pending.length)] : [];
  if (status === "edits_to_accept") return decision("changes_requested", [...accept, ...asides]);
  if (status === "ready_for_implementation" || status === "corrected_and_ready")
    return decision("approved", [mention(howApproved(review)), ...asides]);

  const upheld = findingsWith(review, "upheld");
  const open = findingsWith(review, "unsettled", "unresolved", "disputed", "answered").filter((one) =>
    isBlocker(review, one),
  );
  const edited = findingsWith(review, "edited");
  const verdictReasons: (Reason | false)[] = [
    ...unanswered(review, true),
    upheld.length > 0 && {
      reason: `${count(upheld.length, "rejected blocker")} still ${upheld.length === 1 ? "stands" : "stand"}, upheld by the auditor: ${listed(upheld.map(({ id, claims }) => `${id} (${claims[0]?.title})`))}.`,
      steps: [OVERRULE],
    },
    open.length > 0 &&
      mention(`${count(open.length, "blocker")} ${open.length === 1 ? "is" : "are"} open: ${idsOf(open)}.`),
    edited.length > 0 && mention(`Corrected, but not verified yet: ${idsOf(edited)}.`),
  ];
  const isProven = openBlockers(review).some((finding) => openClaimsOf(finding).some(isVerified));
  return decision(isProven ? "changes_requested" : "undecided", [
    ...verdictReasons.filter((verdictReason) => verdictReason !== false),
    ...whyHalted(review, status),
    ...accept,
    ...asides,
  ]);
}

function unanswered(review: Review, onBlockers: boolean): Reason[] {
  const asked = findingsWith(review, "asked").filter((finding) => isBlocker(review, finding) === onBlockers);
  const reason = onBlockers
    ? `Only the author can decide ${idsOf(asked)}, and the ${specStateOf(review).kind} is not ready until then.`
    : `${count(asked.length, "question")} for the author ${asked.length === 1 ? "does" : "do"} not block: ${idsOf(asked)}.`;
  return asked.length === 0 ? [] : [{ reason, steps: [review.byAgent ? PASS_ON : ANSWER] }];
}

function unaccepted(findings: number): Reason {
  return {
    reason: `The working copy has verified edits for ${count(findings, "finding")}, and your file does not have them yet.`,
    steps: [ACCEPT],
  };
}

function whyHalted(review: Review, status: SpecStatus): Reason[] {
  const { stop } = review;
  const next = nextStep(review);
  const unsettled = idsOf(findingsToSettle(review));
  if (status === "awaiting_settlement") return [{ reason: `Waiting to be settled: ${unsettled}.`, steps: [SETTLE] }];
  if (status === "final_check_failed")
    return [
      { reason: `The final check failed ${MOST_FINAL_CHECKS} times. Left: ${unsettled}.`, steps: [SETTLE, REWRITE] },
    ];
  if (status === "needs_two_vendors") {
    const reason =
      (next === "done" && whyNotIndependent(review)) ||
      `The audit ran, but the pipeline takes two vendors, one to audit and one to settle, and this panel has ${listed(vendorsOf(review)) || "none that is known"}.`;
    return [{ reason, steps: [ADD_PEER] }];
  }
  if (typeof next === "string") return [];
  if (stop?.kind === "drift")
    return [{ reason: stop.message, steps: [TAKE_IN, { ...REWRITE, text: "Or start over." }] }];
  if (stop)
    return [
      { reason: `${stop.message} It is at stage ${next.stage}.`, steps: [stop.kind === "budget" ? RAISE : RESUME] },
    ];

  const failures = new Map(
    failedTurns(review).map(({ key: { peer }, endings }): [string, Reason] => {
      const problem = endings.at(-1) ?? null;
      const steps = [...stepsFor({ peer, problem }), ...(problem?.kind === "budget" ? [] : [EXCUSE])];
      return [peer, { reason: `In stage ${next.stage}, ${peer} ${problem?.message}.`, steps }];
    }),
  );
  if (failures.size > 0) return [...failures.values()];
  return auditorsOf(review).length === 0
    ? [
        {
          reason: "No auditor is left.",
          steps: [{ action: "add_peer", text: "Seat another reviewer, then review again." }],
        },
      ]
    : [{ reason: whatIsDue(review, next.stage), steps: [RESUME] }];
}

function whatIsDue(review: Review, stage: string): string {
  const answered = findingsWith(review, "answered");
  return answered.length > 0 ? `Answered, but not edited yet: ${idsOf(answered)}.` : `Stage ${stage} has not run.`;
}

/** Who answered in steps of these kinds, by the vendors of the models that were served. */
function answering(review: Review, ...kinds: string[]): { peer: string; vendor: string | null }[] {
  const { steps } = specStateOf(review);
  return review.calls.flatMap(({ key, result }) =>
    result?.problem === null && kinds.includes(steps[key.round - 1]?.kind ?? "")
      ? [{ peer: key.peer, vendor: result.vendor }]
      : [],
  );
}

/** Settings can change between two runs, so the roles are checked against the calls that were made. */
function whyNotIndependent(review: Review): string | null {
  const { author } = review.terms;
  const notIndependent = [
    null,
    author && PEERS[author].vendor,
    ...answering(review, "settle", "self_review").map(({ vendor }) => vendor),
  ];
  const auditors = answering(review, "audit", "appeal");
  const partial = auditors.find(({ vendor }) => notIndependent.includes(vendor));
  if (partial) return `${partial.peer} audited with a model of the settling vendor, the author's, or an unknown one.`;
  const hasRead = (peer: string): boolean =>
    review.calls.some(({ key, result }) => key.peer === peer && result?.problem === null);
  const absent = review.seats.filter(({ peer }) => !hasRead(peer) && review.turns.some(({ key }) => key.peer === peer));
  if (vendorsOf({ ...review, excused: [...review.excused, ...absent.map(({ peer }) => peer)] }).length < 2)
    return `The pipeline takes two vendors, and ${listed(absent.map(({ peer }) => peer))} never answered.`;
  // An auditor is never the author's, so one independent vendor is always there.
  const lack = (review.terms.independentVendors ?? 1) > 1 && lackOfVendors(readingVendors(review), review.terms);
  if (lack) return `Approval takes ${lack.takes}, and ${lack.has} read the document.`;
  const silent = review.seats.find(
    ({ peer, required }) => required && !review.excused.includes(peer) && !hasRead(peer),
  );
  return silent ? `This repository requires ${silent.peer}, which has not read the document.` : null;
}

function readingVendors(review: Review): (string | null)[] {
  return answering(review, "audit", "settle", "self_review").map(({ vendor }) => vendor);
}

function howApproved(review: Review): string {
  const names = (...kinds: string[]): string =>
    listed([...new Set(answering(review, ...kinds).map(({ peer }) => peer))].sort());
  const fixed = findingsWith(review, "resolved").length;
  const { author } = review.terms;
  const wasVerified = endedAudits(review).some(({ stage }) => stage === "2a");
  const [settler, reader] = [names("settle"), names("self_review")];
  return [
    `${names("audit")} audited the ${specStateOf(review).kind} ${wasVerified ? "three times" : "twice"}, and no blocker is left.`,
    settler ? `${settler} settled the findings.` : reader && `${reader} read it too.`,
    author &&
      `${count(independentVendors(readingVendors(review), author).length, "vendor")} independent of the author's read it.`,
    fixed > 0 && `${count(fixed, "fix", "fixes")} ${fixed === 1 ? "was" : "were"} verified.`,
  ]
    .filter(Boolean)
    .join(" ");
}
