// Cancelling, contesting, recovering and closing sessions.
import { setTimeout } from "node:timers/promises";
import {
  type Context,
  identify,
  isBusy,
  ownSession,
  refusal,
  requireOpenAndIdle,
  requireOperator,
  sessionNamed,
} from "./access";
import type { CATALOG, ToolName } from "./catalog";
import { controlOf } from "./reading";
import type { Args } from "./schemas";
import { closureOf, jobOf, notesOf, outcomeOf, sessionOf } from "./session";
import { openSession } from "./start";
import { closeIdle, reopenInterrupted } from "./upkeep";

const POLL_MS = 100;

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
  const { texts } = context.engine;
  const recovered = await reopenInterrupted(texts, (await texts.all()).reviews);
  return { recovered: recovered.map((review) => sessionOf(texts, review)) };
}

export async function contest(args: ArgsOf<"contest_verdict">, context: Context) {
  const { session_id, caller, reason, new_task: task, new_initial_draft: draft, new_caller = caller } = args;
  const { texts } = context.engine;
  const review = ownSession(context, session_id, caller);
  if (caller !== "operator") identify(context, new_caller);
  if (review.drafting.closure === null)
    throw refusal("cannot_contest_in_flight_session", "the session is open. Send it a new draft.");
  const contested = refusal(
    "session_already_contested",
    "a session is contested once. Go on with the one that the contest opened.",
  );
  if (notesOf(review, "contest").length > 0) throw contested;
  const { id } = await openSession(context, new_caller, { task, draft });
  const noted = await texts
    .note(session_id, { kind: "contest", by: caller, text: reason, facts: { session: id } }, true)
    .catch((error: unknown) => {
      context.engine.deleteReview(id);
      throw notesOf(sessionNamed(context, session_id), "contest").length > 0 ? contested : error;
    });
  await texts.note(id, { kind: "contests", by: caller, text: reason, facts: { session: session_id } });
  return { contested_meta: sessionOf(texts, noted), new_session_id: id };
}

export async function escalate(
  { session_id, caller, reason, severity }: ArgsOf<"escalate_to_operator">,
  context: Context,
) {
  identify(context, caller);
  const { texts } = context.engine;
  // Only the process that runs a session can write to it.
  const deadline = Date.now() + texts.settings().agentWaitMs;
  while (isBusy(sessionNamed(context, session_id)) && !texts.runsHere(session_id)) {
    if (Date.now() > deadline || context.waiting.signal.aborted)
      throw refusal(
        "background_job_already_running",
        "another host runs this session. Escalate there, or once it ends.",
      );
    await setTimeout(POLL_MS);
  }
  return sessionOf(
    texts,
    await texts.note(session_id, { kind: "escalation", by: caller, text: reason, facts: { severity } }),
  );
}

export async function finalize({ session_id, caller, outcome, reason }: ArgsOf<"session_finalize">, context: Context) {
  requireOperator(context, caller);
  const { texts } = context.engine;
  const review = sessionNamed(context, session_id);
  if (outcomeOf(review).outcome === outcome) return sessionOf(texts, review);
  requireOpenAndIdle(review, "cannot_finalize_in_flight_session");
  if (outcome === "converged" && (review.decision?.verdict !== "approved" || review.drafting.rounds.length === 0))
    throw refusal("session_finalize_outcome_mismatch", "the session has not converged, and finalizing cannot make it.");
  return sessionOf(texts, await texts.close(session_id, closureOf(outcome, reason || "operator_finalized")));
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
