// What can be done with a finding. Its buttons and the keys both come from here.
import { canBecomeRule, hasFix } from "../src/engine/report/labels";
import type { FindingReport, PageCommand, Report, WorkState } from "../src/extension/panel/messages";
import { isInEditor, run } from "./bridge";
import { startDraft } from "./draft";
import { isChangeable } from "./parts";
import type { Worklist } from "./worklist";

export interface Action {
  label: string;
  key?: string;
  /** It is drawn as a link. */
  isRare?: boolean;
  run(): void;
}

/** A colleague's pull request is not checked out, so there is no file here to mend. */
export function isOwnCode({ pipeline, drafting, target }: Report): boolean {
  return !pipeline && !drafting && !("pull" in target);
}

export function canApply(report: Report, work: WorkState | null, finding: FindingReport): boolean {
  return (
    isInEditor &&
    isOwnCode(report) &&
    hasFix(finding) &&
    (work?.places[finding.id] ?? { fix: "applies" }).fix === "applies"
  );
}

export function actionsOf({ report, work, runOn }: Worklist, finding: FindingReport): Action[] {
  if (!isInEditor) return [];
  const { id, state, fate, raisedBy, remembered } = finding;
  const on = (command: PageCommand) => (): void => runOn(finding, command);
  const [applies, changeable] = [canApply(report, work, finding), isChangeable(report)];
  const mayReply = changeable && !report.pipeline && state === "open" && !raisedBy.includes("engine");
  const maySettle = changeable && fate !== undefined && state !== "withdrawn" && state !== "fixed";
  // A review that another has continued can still undo its dismissal.
  const mayReopen = remembered && !report.pipeline && isChangeable({ ...report, continuedBy: null });
  const actions: (Action | false)[] = [
    applies && { label: "Apply fix", key: "a", run: on("applyFix") },
    applies && { label: "Preview fix", key: "p", run: on("previewFix") },
    maySettle && { label: "Settle…", key: "s", run: run("settleFinding", id) },
    mayReply && { label: "Reply…", key: "r", run: () => startDraft(report, finding, "reply") },
    changeable &&
      state === "open" && { label: "Dismiss…", key: "d", run: () => startDraft(report, finding, "dismiss") },
    mayReopen && { label: "Reopen", run: on("reopenFinding") },
    report.state !== "running" && { label: "Mark…", isRare: true, run: on("markFinding") },
    canBecomeRule(finding) && { label: "Make this a rule…", isRare: true, run: on("makeRule") },
  ];
  return actions.filter((action) => action !== false);
}
