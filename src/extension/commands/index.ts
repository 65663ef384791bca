import * as vscode from "vscode";
import type { Given } from "../invocation";
import type { CommandName } from "../names";
import { unfold } from "../palette/unfold";
import type { Parts } from "../parts";
import { addReviewer } from "./add-reviewer";
import { copyMcpConfiguration, installSkill, setUpAgent } from "./agents";
import { setCeiling } from "./ceiling";
import { checkPeers, mendReviewer } from "./check-peers";
import { chooseReviewers } from "./choose-reviewers";
import { deleteAllData, deleteReview } from "./erase";
import { evaluatePanel } from "./evaluate";
import { answerAsk, attach } from "./evidence";
import { showFinding, showRemovedLines, stepToFinding } from "./findings";
import { applyAllFixes, applyFix, applyPreview, previewFix, undo } from "./fixes";
import { getStarted, settingUp, showingFinding } from "./get-started";
import { copyPrompt, fixWithAgent } from "./hand-over";
import { cancel, openReview, showPanel } from "./history";
import { makeRule } from "./make-rule";
import { manageKeys } from "./manage-keys";
import { dismissFinding, excusePeer, reopenFinding, waiveAsk } from "./overrides";
import { exportLedger, markFinding, markReal } from "./record";
import { refine } from "./refine";
import { replyToFinding } from "./reply";
import { raiseCeiling, resume, reviewAgain, secondOpinion } from "./review";
import { reviewOther, reviewWithFocus } from "./review-other";
import { copySummary, exportReview, importReview, openReport } from "./share";
import { reviewAgainstSpec, reviewSpec, reviewSpecWith } from "./spec";
import { acceptEdits, settleFinding, showEdits, takeChanges } from "./spec-edits";
import { answerQuestion } from "./spec-questions";
import { reviewFiles, reviewOf } from "./targets";

export const COMMANDS: Record<CommandName, (parts: Parts, target: string | undefined, given: Given) => Promise<void>> =
  {
    reviewDiff: reviewOf("The current diff"),
    reviewOther,
    reviewWithFocus,
    secondOpinion,
    reviewSpec,
    reviewSpecWith,
    reviewAgainstSpec,
    settleFinding,
    answerQuestion,
    showEdits,
    acceptEdits,
    takeChanges,
    reviewAgain: (parts, id) => reviewAgain(parts, false, id),
    reviewAfresh: (parts, id) => reviewAgain(parts, true, id),
    showPanel,
    openReview,
    openReport,
    resume,
    cancel,
    attach,
    answerAsk,
    dismissFinding,
    reopenFinding,
    waiveAsk,
    excusePeer,
    markFinding,
    makeRule,
    exportLedger,
    chooseReviewers: settingUp(chooseReviewers),
    addReviewer: settingUp(({ engine }) => addReviewer(engine)),
    mendReviewer,
    manageKeys: settingUp((parts) => manageKeys(parts, "Done")),
    checkPeers: (parts) => checkPeers(parts),
    setAuthor: ({ author }) => author.choose(),
    setCeiling,
    replyToFinding,
    setUpAgent,
    copyMcpConfiguration,
    installSkill,
    reviewStaged: reviewOf("Staged changes"),
    reviewBranch: reviewOf("A branch against a base"),
    reviewCommit: reviewOf("One commit"),
    reviewFiles,
    nextFinding: showingFinding((parts, from) => stepToFinding(parts, 1, from)),
    previousFinding: (parts, from) => stepToFinding(parts, -1, from),
    showRemovedLines,
    previewFix,
    applyFix,
    markReal,
    replyInThread: replyToFinding,
    dismissInThread: dismissFinding,
    fixWithAgent,
    copyPrompt,
    hideFindings: ({ inCode }) => inCode.clear(),
    getStarted: settingUp(getStarted),
    showSpending: async ({ panel }) => panel.showSpending(),
    raiseCeiling,
    exportReview,
    copySummary,
    deleteReview,
    deleteAllData,
    refine,
    evaluatePanel,
    importReview,
    showLog: async ({ log }) => log.show(),
    showFinding: showingFinding(showFinding),
    toggleExchange: async ({ inCode }, target = "") => inCode.toggleExchange(target),
    applyAllFixes,
    applyPreview,
    undo,
    thisFinding: unfold("thisFinding"),
    thisReview: unfold("thisReview"),
    specOrText: unfold("specOrText"),
    pastReviews: unfold("pastReviews"),
    setUp: unfold("setUp"),
    openSetting: async (_parts, name) => vscode.commands.executeCommand("workbench.action.openSettings", name),
  };
