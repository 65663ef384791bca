// The words for a spec's review that every view shares. The webview bundles this file, so it imports only types.

import type { CommonFindingReport } from "../../model/json";
import type { StagedPlan } from "../shared/plan";
import type { LineageEntry, SpecReport, StageReport, TaskReport } from "./describe";
import type { SpecFindingStatus } from "./finding-status";
import type { Stage } from "./state";

export const STAGE_TITLES: Record<Stage, string> = {
  "1a": "Audit",
  "1b": "Settle",
  "2a": "Verify",
  "2b": "Settle",
  "3a": "Final audit",
  "3b": "Settle",
  "3c": "Final check",
};

const PIPELINE_LABELS: Record<Exclude<SpecReport["status"], "running">, string> = {
  ready_for_implementation: "ready for implementation",
  corrected_and_ready: "corrected and ready",
  edits_to_accept: "verified edits to accept",
  questions_open: "the author must decide",
  blockers_stand: "a rejected blocker stands",
  corrected_pending_verification: "corrected, not verified",
  final_check_failed: "the final check failed",
  awaiting_settlement: "waiting to be settled",
  needs_two_vendors: "the pipeline takes two vendors",
  invalid_reply: "a reply cannot be counted",
  drift: "a file changed meanwhile",
  unfinished: "stopped",
};

export function specLabel({ status, stage }: SpecReport): string {
  const where = stage === null ? "the end" : `stage ${stage}, ${STAGE_TITLES[stage].toLowerCase()}`;
  return status === "running" ? where : status === "unfinished" ? `stopped at ${where}` : PIPELINE_LABELS[status];
}

/** Whether a review whose files have changed has something to go on with: stages, edits to accept, or questions. */
export function mayTakeChanges({ stale, pipeline }: { stale: boolean; pipeline: SpecReport | null }): boolean {
  return stale && pipeline !== null && (!pipeline.verified || pipeline.diff !== "" || pipeline.questions.length > 0);
}

export function openQuestionsOf({ pipeline }: { pipeline: SpecReport | null }): SpecReport["questions"] {
  return pipeline?.questions.filter(({ answer }) => answer === null) ?? [];
}

/** Answers are made edits together, in one call, so the review goes on by itself only after the last. */
export function goesOnAfterAnswer(report: { pipeline: SpecReport | null }): boolean {
  return openQuestionsOf(report).length === 0 && report.pipeline?.status !== "awaiting_settlement";
}

export const QUESTIONS_TITLE = "Questions for the author";

/** Such as "F1, F4". */
export function questionIds({ finding, alsoFor }: SpecReport["questions"][number]): string {
  return [finding, ...alsoFor].join(", ");
}

export function optionLetter(index: number): string {
  return String.fromCharCode("a".charCodeAt(0) + index);
}

export function letteredOptions(options: string[]): string[] {
  return options.map((option, index) => `(${optionLetter(index)}) ${option}`);
}

const FINDING_STATUS_LABELS: Record<SpecFindingStatus, string> = {
  unsettled: "to be settled",
  noted: "noted",
  asked: "a question for the author",
  answered: "answered, not edited yet",
  edited: "edited, not verified",
  unresolved: "not resolved",
  resolved: "fixed",
  disputed: "rejected, not withdrawn",
  upheld: "rejected, and upheld by its auditor",
  rejected: "rejected",
  withdrawn: "withdrawn",
  dismissed: "dismissed",
};

export function findingStatusLabel(findingStatus: SpecFindingStatus, state: CommonFindingReport["state"]): string {
  return findingStatus === "resolved" && state === "open"
    ? "fixed in the working copy"
    : FINDING_STATUS_LABELS[findingStatus];
}

const EVENT_LABELS: Record<LineageEntry["event"], string> = {
  raised: "raised it",
  accepted: "accepted it",
  rejected: "rejected it",
  asked: "asked the author",
  answered: "answered",
  resolved: "found it resolved",
  partly_resolved: "found it partly resolved",
  not_resolved: "found it not resolved",
  withdrawn: "withdrew it",
  upheld: "upheld it",
};

/** Such as "1b: claude accepted it". */
export function lineageLabel({ stage, by, event, slice }: LineageEntry): string {
  if (event === "answered" && by === "(agent)") return `${stage}: your agent passed on your answer`;
  const who = { "(user)": "you", "(agent)": "your agent" }[by] ?? by;
  return `${stage ?? "Earlier"}: ${who} ${EVENT_LABELS[event]}${slice === undefined ? "" : ` in slice ${slice}`}`;
}

export function taskLabel({ kind, slice, concern }: TaskReport): string {
  const labels = {
    audit: "Corrections",
    self_review: "Own reading",
    settle: "Settling",
    appeal: "Appeal",
    auto_settle: "",
  };
  return slice === null ? labels[kind] : `${slice}. ${concern}`;
}

/** What happened in a stage, in a few words. */
export function stageNote({ state, route, autoSettled, raised, settled }: StageReport): string {
  const notes = [
    route && `${route.scope}, ${route.slices.length} slices`,
    raised.length > 0 && `raised ${raised.join(", ")}`,
    settled.length > 0 && `settled ${settled.join(", ")}`,
    state === "done" && raised.length + settled.length === 0 && (autoSettled ? "nothing to settle" : "nothing new"),
  ];
  return state === "skipped" ? "not needed" : notes.filter(Boolean).join("; ");
}

/** The profile and mode, and the suggestion if it is another. */
export function setupLabel({ profile, mode, suggestion }: Pick<StagedPlan, "profile" | "mode" | "suggestion">): string {
  const isFollowed = profile === suggestion.profile && mode === suggestion.mode;
  const suggested = isFollowed ? "As suggested" : `Suggested: ${suggestion.profile}, ${suggestion.mode}`;
  return `Mode ${mode}, ${profile === null ? "no profile" : `profile ${profile}`}. ${suggested}, since ${suggestion.reason}.`;
}
