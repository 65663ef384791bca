// What the user sees of their agents' reviews, whichever process runs them.
import * as vscode from "vscode";
import { needsPerson, type ReviewSummary, type UserActionNeeded, UserError } from "../../engine";
import { setUpPanel } from "../commands/first-run";
import { askFirstQuestions } from "../commands/review";
import { asText, showError } from "../notices";
import type { Parts } from "../parts";
import { isInWorkspace } from "../repositories";

const WATCHED = 20;

function callUser(panel: Parts["panel"], id: string, reason: string): void {
  void vscode.window
    .showWarningMessage(asText(`Your agent's review needs you. ${reason}`), "Open the review")
    .then((answer) => answer && panel.show(id));
}

/** The panel turns to an agent's review of this workspace as it starts, without taking the focus. */
export function followAgents({ engine, panel }: Parts, onChange: vscode.Event<void>): vscode.Disposable {
  const openedAt = new Date().toISOString();
  const states = new Map<string, string>();
  // This window also serves agents in folders that no window has open.
  const runHere = new Set<string>();
  const notice = ({ id, state, updatedAt, repository }: ReviewSummary, recent: ReviewSummary[]): void => {
    const [before, now] = [states.get(id), state === "running" ? state : updatedAt];
    if (before === now) return;
    const isBusy = recent.some((other) => other.id !== id && other.id === panel.reviewId && other.state === "running");
    if ((before === undefined || state === "running") && !isBusy && isInWorkspace(repository))
      panel.show(id, { preserveFocus: true });
    // A change that no run made is the user's own doing.
    const report = state === "finished" && (before === undefined || before === "running") ? engine.report(id) : null;
    // Another process lets go of a review a moment after its verdict.
    states.set(id, report?.state === "running" ? report.state : now);
    if (report && needsPerson(report)) callUser(panel, id, report.reasons[0] ?? "");
  };
  return vscode.Disposable.from(
    { dispose: engine.onChange((id) => runHere.add(id)) },
    onChange(() => {
      try {
        const recent = engine.recent(WATCHED);
        for (const review of recent.toReversed()) {
          const isNew = review.byAgent && (review.updatedAt >= openedAt || review.state === "running");
          if (isNew && (runHere.has(review.id) || isInWorkspace(review.repository))) notice(review, recent);
        }
      } catch {
        // The meter reports a store that cannot be read.
      }
    }),
  );
}

/** An agent cannot go on, and the user can clear the way. The editor shows a repeated notification once. */
export async function askUserToAct(parts: Parts, needed: UserActionNeeded): Promise<void> {
  if (needed.kind === "dispute")
    return callUser(parts.panel, needed.review, "The agent has had its say, and the reviewers are not convinced.");
  const lacksReviewers = needed.kind === "reviewers";
  const said = lacksReviewers
    ? "No reviewer is ready to take it."
    : "Nothing is sent until you agree to who gets the code, and to a ceiling.";
  const answer = await vscode.window.showWarningMessage(
    `Your agent asked for a review. ${said}`,
    lacksReviewers ? "Set up reviewers" : "Decide",
  );
  if (answer === undefined) return;
  try {
    const way = lacksReviewers ? await setUpPanel(parts) : "other";
    if (way === undefined) return;
    const prepared = await needed.prepare();
    if (prepared.plan.cannotStart !== null) throw new UserError(prepared.plan.cannotStart);
    if (way === "proposal") prepared.confirmRecipients();
    if (await askFirstQuestions(parts.engine, prepared))
      void vscode.window.showInformationMessage("Tell your agent to ask again.");
  } catch (error) {
    showError(error);
  }
}
