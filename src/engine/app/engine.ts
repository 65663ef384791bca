import { addReviewer, nextQuestion, routesToAdd } from "./add-reviewer/add";
import { keySlots } from "./add-reviewer/key-slots";
import { planAgentSetup } from "./agent-setup/plan";
import { Agent } from "./agents/agent";
import { answerStop } from "./agents/stop-hook/stop";
import { Evaluation } from "./evaluation/evaluation";
import { buildCases } from "./evaluation/history/build";
import { deleteAll, deleteReview } from "./history/deletion";
import { exportLedger, readStats } from "./history/record";
import { readSpending } from "./history/spending";
import { exportReview, importReview, repositoriesOf } from "./history/transfer";
import { type Host, Services } from "./host";
import { fetchPullSides, listPullRequests, pullRequestTarget } from "./pull-requests/pull-requests";
import { acceptEdits, revisedText, revisionOf } from "./reviews/accept";
import { cancelReview } from "./reviews/cancel";
import { reverted } from "./reviews/fix-edits";
import { followDocument, moveDocument } from "./reviews/follow-document";
import { allFixes, applyAllFixes, applyFix, fixRevision, placeFindings } from "./reviews/in-code";
import { draftRule, makeRule, ruleRevision } from "./reviews/make-rule";
import { outlineOf } from "./reviews/outline";
import { applyOverride, markFinding, settleFindings } from "./reviews/override";
import { prepare, prepareResume, requestOf } from "./reviews/prepare";
import {
  evidenceText,
  isStale,
  listReviews,
  readBudget,
  readReport,
  recentReviews,
  reviewedText,
  reviewSummary,
  showReview,
} from "./reviews/reading";
import { renderReview } from "./reviews/render";
import { reopenFinding } from "./reviews/reopen";
import { stageFixes, unstagedFiles } from "./reviews/staging";
import { findingOrigins, suggestionFor } from "./reviews/suggestion";
import { Texts } from "./sessions/texts";
import { SETUP_OPERATIONS } from "./setup/operations";

type Operation = (services: Services, ...given: never[]) => unknown;

type Bound<All> = {
  [Name in keyof All]: All[Name] extends (services: Services, ...given: infer Given) => infer Result
    ? (...given: Given) => Result
    : never;
};

function bind<All extends Record<string, Operation>>(services: Services, operations: All): Bound<All> {
  return Object.fromEntries(
    Object.entries(operations).map(([name, operation]) => [name, operation.bind(null, services)]),
  ) as Bound<All>;
}

/** Everything that a front end can do. An operation that the user can make fail throws a UserError. */
export function openEngine(host: Host) {
  const services = new Services(host);
  return {
    ...bind(services, {
      // Running a review, and answering it.
      ...{
        prepare,
        prepareResume,
        requestOf,
        cancel: cancelReview,
        override: applyOverride,
        reopen: reopenFinding,
        settle: settleFindings,
        mark: markFinding,
      },
      ...{ listPullRequests, pullRequestTarget, fetchPullSides },
      // Reading one.
      ...{
        report: readReport,
        show: showReview,
        render: renderReview,
        isStale,
        list: listReviews,
        recent: recentReviews,
        summary: reviewSummary,
        reviewedText,
        evidenceText,
      },
      // Its findings and edits in the user's files.
      ...{ place: placeFindings, fixRevision, applyFix, outline: outlineOf, revision: revisionOf, acceptEdits },
      ...{ allFixes, applyAllFixes },
      ...{ revisedText, followDocument, moveDocument, unstagedFiles, stageFixes },
      ...{ draftRule, ruleRevision, makeRule },
      ...{ suggestion: suggestionFor, origins: findingOrigins },
      // Past reviews.
      ...{ stats: readStats, exportLedger, spending: readSpending, budget: readBudget },
      ...{ exportReview, importReview, repositoriesOf, deleteReview, deleteAll },
      ...SETUP_OPERATIONS,
      ...{ routesToAdd, nextQuestion, addReviewer, keySlots },
      ...{ buildCases, prepareEvaluation: Evaluation.of, agent: Agent.of },
      ...{ planAgentSetup, answerStop },
    }),
    texts: new Texts(services),
    reverted,
    dataDir: services.dataDir,
    /** False where a coding agent runs the command. Nothing may then be asked, since it would answer. */
    hasPerson: services.shellAgent === null,
    /** The author that the user's settings name. */
    defaultAuthor: () => services.settingsWith().author,
    /** Every repository that has a review. */
    repositories: () => (services.hasStore ? services.store.roots() : []),
    /** False once it has been deleted, by any process. */
    hasReview: (id: string) => services.hasStore && services.store.has(id),
    /** Applies the retention setting. The end of each review does too. */
    prune: () => services.prune(),
    /** Reports each event and streamed piece of this process's reviews. Returns the way to stop listening. */
    onChange(listener: (reviewId: string) => void): () => void {
      services.listeners.add(listener);
      return () => services.listeners.delete(listener);
    },
    close: () => services.close(),
  };
}

export type Engine = ReturnType<typeof openEngine>;
