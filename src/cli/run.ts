import {
  type AnyRequest,
  ASK_THE_USER,
  type CommonRequest,
  type Engine,
  editsOf,
  needsPerson,
  type PreparedReview,
  type Report,
  type ResumeRequest,
  readAttachment,
  renderDryRun,
  UserError,
} from "../engine";
import type { Invocation, Options } from "./arguments";
import { plainFormat, print, printReport } from "./output";
import { showProgress } from "./progress";
import { askBeforeStart, isInteractive, offerUnder, say } from "./questions";

export async function runRequest(options: Options): Promise<ResumeRequest> {
  return {
    maxRounds: options["max-rounds"],
    maxCostUsd: options["max-cost"],
    attachments: await Promise.all((options.attach ?? []).map(readAttachment)),
  };
}

export async function commonRequest(options: Options): Promise<CommonRequest> {
  const { repo = ".", peers, author, task, focus, fresh } = options;
  return { folder: repo, peers, author, task, focus, fresh, ...(await runRequest(options)) };
}

export async function runRequested(engine: Engine, request: AnyRequest, invocation: Invocation): Promise<number> {
  return runToEnd(engine, await engine.prepare(request), invocation, request);
}

/** `request` is that of a new review, whose panel can still be another. */
export async function runToEnd(
  engine: Engine,
  prepared: PreparedReview,
  { options, format }: Invocation,
  request?: AnyRequest,
): Promise<number> {
  const namePanelThatFits = async (): Promise<void> => {
    const offer = prepared.plan.cannotStart === null ? await offerUnder(engine, prepared.plan, request) : null;
    if (offer) say(`For that panel, pass --peers ${offer.peers.join()}`);
  };
  if (options["dry-run"] || options["print-prompt"]) {
    print(renderDryRun(prepared.plan, plainFormat(format), options["print-prompt"] === true));
    await namePanelThatFits();
    return 0;
  }
  const { cannotStart, warnings } = prepared.plan;
  const asks = isInteractive(engine) && cannotStart === null;
  // Where the review cannot start, the one line that says why stands alone.
  if (asks || (cannotStart === null && !prepared.needsCeiling)) {
    for (const warning of warnings) say(warning);
  }
  if (!asks) await namePanelThatFits();
  const answers = asks ? await askBeforeStart(engine, prepared, request) : { prepared, answeredUsd: null };
  const { id, done, isJoined } = await answers.prepared.start(answers.answeredUsd);

  // A second signal finds no handler, and ends the process at once.
  for (const signal of isJoined ? [] : ["SIGINT", "SIGTERM"]) process.once(signal, () => engine.cancel(id));
  const stopProgress = showProgress(engine, id);
  const report = await done.finally(stopProgress);
  // An opinion that a ceiling kept from being asked for is no opinion.
  if (report.opinion && report.rounds === 0 && report.nextSteps.some(({ action }) => action === "raise_ceiling"))
    throw new UserError(`${report.reasons.at(-1)} Raise the ceiling.`);
  const code = printReport(engine, options.write ? await written(engine, report) : report, format);
  if (!engine.hasPerson && needsPerson(report)) process.stderr.write(`${ASK_THE_USER}\n`);
  return options["allow-empty"] && report.nothingToReview && !report.stale ? 0 : code;
}

/** Edits that no auditor has verified are never written. A refusal must not hide the review that was paid for. */
async function written(engine: Engine, report: Report): Promise<Report> {
  const edits = editsOf(report);
  if (!edits?.diff) return report;
  try {
    if (!edits.verified) throw new UserError("The edits are not verified yet, so nothing was written.");
    const accepted = await engine.acceptEdits(report.id);
    say(`The edits are written to ${edits.path}.`);
    return accepted;
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    say(error.message);
    return report;
  }
}
