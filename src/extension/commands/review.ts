import * as vscode from "vscode";
import {
  type AnyRequest,
  type Engine,
  editsOf,
  listed,
  type PreparedReview,
  type Report,
  specLabel,
  UserError,
} from "../../engine";
import { notify, showError, showWarning } from "../notices";
import type { Parts } from "../parts";
import { fileNow } from "../spec/choose-document";
import { type Affordable, askFirstCeiling, offerPanelThatFits, saveCeiling } from "./ceiling";
import { offerSeat, setUpPanel } from "./first-run";
import { chooseFolder, settleUnsavedFiles } from "./folder";
import { noteSteps } from "./get-started";
import { currentReview } from "./history";
import { mendReviewers } from "./mend-reviewers";
import { offerToStage } from "./stage-fixes";

const FURTHER_ROUNDS = 2;

export async function secondOpinion(parts: Parts): Promise<void> {
  const folder = await chooseFolder();
  if (folder !== undefined) await review(parts, { folder, target: { kind: "current" }, protocol: "opinion" as const });
}

export async function reviewAgain(parts: Parts, fresh: boolean, named?: string): Promise<void> {
  const request = parts.engine.requestOf(await currentReview(parts, named));
  if (request === null) throw new UserError("That review was of a patch, which is not kept. Choose the new patch.");
  if ("target" in request) return review(parts, { ...request, fresh });
  const file = await fileNow(request.file);
  if (file === undefined) return;
  // A file that its reviews cannot follow to is reviewed from the start.
  if (file !== request.file) await parts.engine.moveDocument(request.file, file).catch(() => {});
  await review(parts, { ...request, file, fresh });
}

export async function resume(parts: Parts, named?: string): Promise<void> {
  const { id, rounds, nextSteps } = parts.engine.report(await currentReview(parts, named));
  const maxRounds = nextSteps.some(({ action }) => action === "more_rounds") ? rounds + FURTHER_ROUNDS : undefined;
  await runToEnd(parts, await parts.engine.prepareResume(id, { maxRounds }));
}

/** The ceiling in money for one review is raised for that review alone. The others are the user's settings. */
export async function raiseCeiling(parts: Parts, named?: string): Promise<void> {
  const { engine } = parts;
  const { id, raise } = engine.report(await currentReview(parts, named));
  if (raise === null) throw new UserError("No ceiling of yours has stopped this review.");
  const { ceiling, unit, to } = raise;
  const isOwn = ceiling === "review" && unit === "money";
  if (!isOwn) await saveCeiling(engine, unit === "calls" ? `${ceiling}Calls` : ceiling, to);
  await runToEnd(parts, await engine.prepareResume(id, isOwn ? { maxCostUsd: to } : {}));
}

export function prepare({ engine, author }: Parts, request: AnyRequest): Thenable<PreparedReview> {
  const options = { location: vscode.ProgressLocation.Window, title: "Cross Review: reading" };
  return vscode.window.withProgress(options, () =>
    engine.prepare({ ...request, author: request.author ?? author.current }),
  );
}

export async function review(parts: Parts, request: AnyRequest): Promise<void> {
  if ("target" in request && request.target.kind === "current" && !(await settleUnsavedFiles())) return;
  if ("target" in request && request.target.kind === "staged" && !(await offerToStage(parts, request.folder))) return;
  // The change is read first, so that nobody sets up a panel only to hear that this is no repository.
  let prepared = await prepare(parts, request);
  if ((await parts.engine.panel()).length === 0) {
    const way = await setUpPanel(parts, prepared.plan);
    if (way === undefined) return;
    prepared = await prepare(parts, request);
    if (way === "proposal") prepared.confirmRecipients();
  }
  const offer = await offerSeat(parts, prepared);
  if (offer === undefined) return;
  if (offer === "seated") prepared = await prepare(parts, request);
  await runToEnd(parts, prepared, { request: { ...request, author: request.author ?? parts.author.current } });
}

export function startable(prepared: PreparedReview): PreparedReview {
  if (prepared.plan.cannotStart !== null) throw new UserError(prepared.plan.cannotStart);
  return prepared;
}

interface RunOptions {
  /** That of a new review, whose panel can still be another. */
  request?: AnyRequest;
  /** Called once what the run brings, such as a reply, is stored. */
  onStart?(): void;
}

export async function runToEnd(
  { engine, panel, edits }: Parts,
  prepared: PreparedReview,
  { request, onStart }: RunOptions = {},
): Promise<void> {
  const { warnings } = startable(prepared).plan;
  const answers = await askFirstQuestions(engine, prepared, request);
  if (answers === undefined) return;
  for (const warning of warnings) showWarning(warning);

  const { id, done, isJoined } = await answers.prepared.start(answers.ceilingUsd);
  onStart?.();
  const startedAt = Date.now();
  panel.show(id, { preserveFocus: true });
  void noteSteps("hasPanel", prepared.plan.pipeline ? "hasSpecReview" : "hasReview");
  const options = { location: vscode.ProgressLocation.Notification, title: "Cross Review", cancellable: !isJoined };
  const report = await vscode.window.withProgress(options, (progress, cancellation) => {
    cancellation.onCancellationRequested(() => engine.cancel(id));
    const tell = (): void => {
      const { peers, pipeline } = engine.report(id);
      const waiting = peers.filter(({ status }) => status === "PENDING").map((peer) => peer.id);
      if (pipeline) progress.report({ message: specLabel(pipeline) });
      else if (waiting.length > 0) progress.report({ message: `waiting for ${listed(waiting)}` });
    };
    tell();
    const timer = setInterval(tell, 500);
    return done.finally(() => clearInterval(timer));
  });
  void mendReviewers(engine, report).then(
    (isWorthResuming) => isWorthResuming && vscode.commands.executeCommand("crossReview.resume", id),
    showError,
  );
  if (report.reused && !isJoined) await tellOfStoredVerdict(engine, report);
  if (report.nextSteps[0]?.action === "accept_edits" && editsOf(report)?.verified && !report.stale)
    return edits.offer(id, startedAt);
  if (!panel.isShowing(id))
    notify("Information", {
      text: report.headline,
      button: { label: "Open the panel", command: "openReview", target: id },
    });
}

async function tellOfStoredVerdict(engine: Engine, report: Report): Promise<void> {
  const unstaged = (await engine.unstagedFiles(report)).map(({ path }) => path);
  notify(
    "Information",
    unstaged.length > 0
      ? {
          text: `Your edits to ${listed(unstaged)} are not staged, so the verdict is as it was. Stage them, then review again.`,
          button: { label: "Open Source Control", command: "workbench.view.scm" },
        }
      : {
          text: "Nothing has changed since this review, so its stored verdict is shown, at no cost.",
          button: { label: "Review afresh", command: "reviewAfresh", target: report.id },
        },
  );
}

/** On the first run one answer does for both: the question about the ceiling names who gets the code. */
export async function askFirstQuestions(
  engine: Engine,
  prepared: PreparedReview,
  request?: AnyRequest,
): Promise<Affordable | undefined> {
  const answers = await (prepared.needsCeiling ? askFirstCeiling : offerPanelThatFits)(engine, prepared, request);
  if (answers === undefined) return undefined;
  const unconfirmed = answers.prepared.unconfirmedRecipients();
  if (!prepared.needsCeiling && unconfirmed.length > 0) {
    const detail = "Secrets are masked first. You are asked once for each vendor.";
    const answer = await vscode.window.showInformationMessage(
      `Send your code to ${listed(unconfirmed)}?`,
      { modal: true, detail },
      "Send",
    );
    if (answer === undefined) return undefined;
  }
  answers.prepared.confirmRecipients();
  return answers;
}
