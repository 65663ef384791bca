import {
  type Engine,
  type Format,
  oneLine,
  type PreparedReview,
  type ResumeRequest,
  readAttachment,
  renderDryRun,
  UserError,
} from "../engine";
import { type Invocation, type Options, usageError } from "./arguments";
import { print, printReport, withoutSarif } from "./output";
import { showProgress } from "./progress";
import { askFirstQuestions, isInteractive } from "./questions";
import { targetOf } from "./target";

export const diff = (engine: Engine, invocation: Invocation): Promise<number> => review(engine, invocation, false);
export const opinion = (engine: Engine, invocation: Invocation): Promise<number> => review(engine, invocation, true);

async function review(engine: Engine, { options, format }: Invocation, opinion: boolean): Promise<number> {
  const { repo, path, peers, author, task, focus } = options;
  const isDryRun = options["dry-run"] || options["print-prompt"];
  const prepared = await engine.prepare({
    opinion,
    folder: repo ?? ".",
    target: await targetOf(options),
    paths: path,
    peers,
    author,
    task,
    focus,
    checks: options.check,
    noChecks: options["no-checks"],
    fresh: options.fresh,
    ...(await runRequest(options)),
  });
  if (!isDryRun) return runToEnd(engine, prepared, format);
  print(renderDryRun(prepared.plan, withoutSarif(format), options["print-prompt"] === true));
  return 0;
}

export async function resume(engine: Engine, { operands: [id = ""], options, format }: Invocation): Promise<number> {
  return runToEnd(engine, await engine.prepareResume(id, await runRequest(options)), format);
}

export async function answer(
  engine: Engine,
  { operands: [id = "", ask, text], options, format }: Invocation,
): Promise<number> {
  const request = await runRequest(options);
  const attachments = [
    ...(text === undefined ? [] : [{ name: "answer", bytes: Buffer.from(text) }]),
    ...(request.attachments ?? []),
  ];
  if (attachments.length === 0) throw usageError("answer needs a text, or --attach");
  return runToEnd(engine, await engine.prepareResume(id, { ...request, ask, attachments }), format);
}

async function runRequest(options: Options): Promise<ResumeRequest> {
  return {
    maxRounds: options["max-rounds"],
    maxCostUsd: options["max-cost"],
    attachments: await Promise.all((options.attach ?? []).map(readAttachment)),
  };
}

async function runToEnd(engine: Engine, prepared: PreparedReview, format: Format): Promise<number> {
  const { cannotStart, warnings } = prepared.plan;
  const asks = isInteractive() && cannotStart === null;
  // Where the review cannot start, the one line that says why stands alone.
  if (asks || (cannotStart === null && !prepared.needsCeiling)) {
    for (const warning of warnings) process.stderr.write(`${oneLine(warning)}\n`);
  }
  const answeredUsd = asks ? await askFirstQuestions(engine, prepared) : null;
  const { id, done } = await prepared.start(answeredUsd);

  // A second signal finds no handler, and ends the process at once.
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => engine.cancel(id));
  const stopProgress = showProgress(engine, id);
  const report = await done.finally(stopProgress);
  // An opinion that a ceiling kept from being asked for is no opinion.
  if (report.opinion && report.rounds === 0 && report.nextSteps.some(({ action }) => action === "raise_ceiling"))
    throw new UserError(`${report.reasons.at(-1)} Raise the ceiling.`);
  return printReport(report, format);
}
