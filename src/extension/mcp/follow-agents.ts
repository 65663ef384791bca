// What the user sees of their agents' reviews, whichever process runs them.
import * as vscode from "vscode";
import { type Hindrance, needsPerson, type ReviewSummary } from "../../engine";
import { setUpPanel } from "../commands/first-run";
import { askFirstQuestions } from "../commands/review";
import { asText, showError } from "../notices";
import type { Parts } from "../parts";
import { isInWorkspace } from "../repositories";

const WATCHED = 20;

/** The panel turns to an agent's review as it starts, without taking the focus. */
export function followAgents({ engine, panel }: Parts, onChange: vscode.Event<void>): vscode.Disposable {
  const openedAt = new Date().toISOString();
  const states = new Map<string, string>();
  const notice = ({ id, state, updatedAt }: ReviewSummary): void => {
    const [before, now] = [states.get(id), state === "running" ? state : updatedAt];
    states.set(id, now);
    if (before === now) return;
    const isBusy =
      panel.reviewId !== null &&
      panel.reviewId !== id &&
      engine.recent(WATCHED).some((other) => other.id === panel.reviewId && other.state === "running");
    if ((before === undefined || state === "running") && !isBusy) panel.show(id, { preserveFocus: true });
    // A change that no run made is the user's own doing.
    const report = state === "finished" && (before === undefined || before === "running") ? engine.report(id) : null;
    if (report === null || !needsPerson(report)) return;
    void vscode.window
      .showWarningMessage(asText(`Your agent's review needs you. ${report.reasons[0] ?? ""}`), "Open the review")
      .then((answer) => answer && panel.show(id));
  };
  return onChange(() => {
    try {
      const recent = engine.recent(WATCHED).filter(({ byAgent, repository }) => byAgent && isInWorkspace(repository));
      for (const review of recent.reverse())
        if (review.updatedAt >= openedAt || review.state === "running") notice(review);
    } catch {
      // The meter reports a store that cannot be read.
    }
  });
}

const showing = new Set<string>();

/** An agent's review could not start, and the user can clear the way. */
export async function tellOfHindrance(parts: Parts, hindrance: Hindrance): Promise<void> {
  const { kind, message } = hindrance;
  if (showing.has(message)) return;
  showing.add(message);
  const said =
    kind === "reviewers" ? message : "Nothing is sent until you agree to who gets the code, and to a ceiling.";
  const answer = await vscode.window.showWarningMessage(
    asText(`Your agent asked for a review. ${said}`),
    kind === "reviewers" ? "Set up reviewers" : "Decide",
  );
  showing.delete(message);
  if (answer === undefined) return;
  const work = hindrance.kind === "reviewers" ? setUpPanel(parts) : askFirstQuestions(parts.engine, hindrance.prepared);
  if ((await work.catch(showError)) !== undefined)
    void vscode.window.showInformationMessage("Tell your agent to ask again.");
}
