// The four tools that start rounds.

import { randomUUID } from "node:crypto";
import { type StartedRound, sessionNamed, type TextReview } from "../../engine";
import type { Context } from "./context";
import { iso, roundOf } from "./rounds";
import { failedAttemptsOf, jobOf, sessionOf } from "./session";
import { type LoopArgs, type RoundArgs, start } from "./start";

async function finish(context: Context, { review, done }: StartedRound): Promise<TextReview> {
  const { signal, onProgress } = context.waiting;
  const cancel = (): boolean => done !== null && context.engine.cancel(review.id);
  if (signal.aborted) cancel();
  signal.addEventListener("abort", cancel);
  onProgress(`Session ${review.id} is running.`);
  await done?.finally(() => signal.removeEventListener("abort", cancel));
  return sessionNamed(context, review.id);
}

export async function askPeers(args: RoundArgs, context: Context) {
  const started = await start(context, args, null);
  const before = started.review.drafting.since.rounds;
  const review = await finish(context, started);
  const session = sessionOf(context.texts, review);
  const { length } = review.drafting.rounds;
  const hasRun = started.done !== null && length > before;
  const round = hasRun ? roundOf(review, length - 1, context.texts) : refusedRound(review, args, started.done === null);
  return { session, round, converged: session.outcome === "converged", notices: started.notices };
}

/** What stands for a round that was not begun, or not ended. */
function refusedRound(review: TextReview, { caller_status }: RoundArgs, wasRefused: boolean) {
  const reason = wasRefused ? (failedAttemptsOf(review).at(-1)?.message ?? "") : (review.stop?.message ?? "");
  const failure = review.stop?.kind === "budget" ? "budget_preflight" : "cancelled";
  const none = {
    ready_peers: [],
    not_ready_peers: [],
    needs_evidence_peers: [],
    rejected_peers: [],
    skipped_peers: [],
  };
  return {
    ...{
      round: review.drafting.rounds.length + 1,
      started_at: iso(review.updatedAt),
      completed_at: iso(review.updatedAt),
      caller_status,
      peers: [],
    },
    rejected: wasRefused
      ? failedAttemptsOf(review).slice(-1)
      : review.seats.map(({ peer, vendor, model }) => ({
          peer,
          provider: vendor?.toLowerCase(),
          model,
          failure_class: failure,
          message: reason,
          retryable: false,
          attempts: 0,
          latency_ms: 0,
        })),
    convergence: { converged: false, reason, blocking_details: [reason], ...none },
  };
}

export async function runUntilUnanimous(args: LoopArgs, context: Context) {
  const { texts } = context;
  const started = await start(context, args, null);
  const review = await finish(context, started);
  const session = sessionOf(texts, review);
  const final_text = texts.finalText(review, args.initial_draft);
  return {
    session,
    final_text,
    converged: session.outcome === "converged",
    rounds: session.rounds.length,
    notices: started.notices,
  };
}

export async function startJob(args: RoundArgs | LoopArgs, context: Context) {
  const kind = "mode" in args ? "run_until_unanimous" : "ask_peers";
  const { review, notices, done } = await start(context, args, kind);
  // A run that breaks shows as a failed job.
  done?.catch(() => {});
  const polled = done ? review : context.texts.recordRefusedJob(review.id, { id: randomUUID(), kind });
  const job = polled.drafting.jobs.at(-1);
  return {
    session_id: review.id,
    job: job && jobOf(polled, job),
    poll_tool: "session_poll",
    events_tool: "session_events",
    notices,
  };
}
