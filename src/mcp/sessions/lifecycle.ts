// Cancelling, contesting, recovering and closing sessions.
import {
  closeIdle,
  contestSession,
  escalateSession,
  finalizeSession,
  ownSession,
  reopenInterrupted,
  requireOperator,
  sessionNamed,
} from "../../engine";
import type { CATALOG, ToolName } from "./catalog";
import type { Context } from "./context";
import { controlOf } from "./reading";
import type { Args } from "./schemas";
import { closureOf, jobOf, outcomeOf, sessionOf } from "./session";

type ArgsOf<Name extends ToolName> = Args<(typeof CATALOG)[Name][2]>;

export function cancelJob({ session_id, caller, job_id }: ArgsOf<"session_cancel_job">, context: Context) {
  const review = ownSession(context, session_id, caller);
  const jobs = review.drafting.jobs
    .map((job) => jobOf(review, job))
    .filter((job) => (job_id ?? job.job_id) === job.job_id);
  const running = jobs.filter(({ status }) => status === "running");
  // An awaited call has no job, and can be cancelled all the same.
  if ((job_id === undefined || running.length > 0) && context.engine.cancel(session_id))
    return {
      session_id,
      requested: true,
      matched_jobs: running,
      control: controlOf(sessionNamed(context, session_id)),
    };
  const now = sessionNamed(context, session_id);
  const terminal =
    now.drafting.jobs.map((job) => jobOf(now, job)).findLast((job) => (job_id ?? job.job_id) === job.job_id) ?? null;
  const reason =
    job_id !== undefined && terminal
      ? "job_already_terminal"
      : now.drafting.closure
        ? "session_already_terminal"
        : "no_running_job_matched";
  return {
    session_id,
    requested: false,
    reason,
    terminal_job: terminal,
    final_state: { session_id, outcome: null, ...outcomeOf(now), rounds: now.drafting.rounds.length },
  };
}

export async function recover({ caller }: ArgsOf<"session_recover_interrupted">, context: Context) {
  requireOperator(context, caller);
  const { texts } = context;
  const recovered = await reopenInterrupted(texts, (await texts.all()).reviews);
  return { recovered: recovered.map((review) => sessionOf(texts, review)) };
}

export async function contest(args: ArgsOf<"contest_verdict">, context: Context) {
  const { session_id: session, caller: by, reason, new_task: task, new_initial_draft: draft, new_caller = by } = args;
  const [contested, id] = await contestSession(context, { session, by, reason, next: { by: new_caller, task, draft } });
  return { contested_meta: sessionOf(context.texts, contested), new_session_id: id };
}

export async function escalate({ session_id, caller: by, ...note }: ArgsOf<"escalate_to_operator">, context: Context) {
  return sessionOf(context.texts, await escalateSession(context, session_id, { by, ...note }, context.waiting.signal));
}

export async function finalize({ session_id, caller, outcome, reason }: ArgsOf<"session_finalize">, context: Context) {
  const closure = closureOf(outcome, reason || "operator_finalized");
  return sessionOf(context.texts, await finalizeSession(context, session_id, caller, closure));
}

export async function sweep(args: ArgsOf<"session_sweep">, context: Context) {
  requireOperator(context, args.caller);
  const { engine } = context;
  const { reviews, damaged } = await engine.texts.all();
  const closed = await closeIdle(
    engine.texts,
    reviews,
    args.idle_minutes * 60_000,
    closureOf(args.outcome, args.reason),
  );
  const swept = closed.map((review) => sessionOf(engine.texts, review));
  if (!args.prune_corrupt) return swept;
  const pruned = damaged
    .filter(({ createdAt }) => createdAt <= Date.now() - args.corrupt_min_age_days * 86_400_000)
    .map(({ id }) => id);
  for (const id of pruned) engine.deleteReview(id);
  return {
    swept,
    pruned_corrupt: { scanned: damaged.length, removed: pruned.length, kept: damaged.length - pruned.length },
  };
}
