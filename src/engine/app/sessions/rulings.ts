// Contesting a session, calling the operator to it, and closing it by hand.

import { pause } from "../../base/pause";
import type { Closure } from "../../protocols/refine/state";
import {
  identify,
  isBusy,
  ownSession,
  refusal,
  requireOpenAndIdle,
  requireOperator,
  type SessionCall,
  sessionNamed,
} from "./access";
import { openSession } from "./start";
import type { TextReview } from "./texts";
import type { Identity } from "./tokens";

const POLL_MS = 100;

export interface Contest {
  session: string;
  by: Identity;
  reason: string;
  /** The session that it opens. */
  next: { by: Identity; task: string; draft?: string };
}

/** Returns the contested session, and the id of the new one. */
export async function contestSession(
  call: SessionCall,
  { session, by, reason, next }: Contest,
): Promise<[TextReview, string]> {
  const { texts } = call;
  const isContested = (): boolean => sessionNamed(call, session).drafting.notes.some(({ kind }) => kind === "contest");
  const review = ownSession(call, session, by);
  if (by !== "operator") identify(call, next.by);
  if (review.drafting.closure === null)
    throw refusal("cannot_contest_in_flight_session", "the session is open. Send it a new draft.");
  const contested = refusal(
    "session_already_contested",
    "a session is contested once. Go on with the one that the contest opened.",
  );
  if (isContested()) throw contested;
  const { id } = await openSession(call, next.by, { task: next.task, draft: next.draft });
  const noted = await texts
    .note(session, { kind: "contest", by, text: reason, facts: { session: id } }, true)
    .catch((error: unknown) => {
      texts.delete(id);
      throw isContested() ? contested : error;
    });
  await texts.note(id, { kind: "contests", by, text: reason, facts: { session } });
  return [noted, id];
}

export async function escalateSession(
  call: SessionCall,
  session: string,
  { by, reason, severity }: { by: Identity; reason: string; severity: string },
  signal: AbortSignal,
): Promise<TextReview> {
  identify(call, by);
  const { texts } = call;
  // Only the process that runs a session can write to it.
  const deadline = Date.now() + texts.settings().agentWaitMs;
  while (isBusy(sessionNamed(call, session)) && !texts.runsHere(session)) {
    if (Date.now() > deadline || signal.aborted)
      throw refusal(
        "background_job_already_running",
        "another host runs this session. Escalate there, or once it ends.",
      );
    await pause(POLL_MS, signal);
  }
  return texts.note(session, { kind: "escalation", by, text: reason, facts: { severity } });
}

export async function finalizeSession(
  call: SessionCall,
  session: string,
  by: Identity,
  closure: Closure,
): Promise<TextReview> {
  requireOperator(call, by);
  const review = sessionNamed(call, session);
  if (review.drafting.closure?.outcome === closure.outcome) return review;
  requireOpenAndIdle(review, "cannot_finalize_in_flight_session");
  if (
    closure.outcome === "approved" &&
    (review.decision?.verdict !== "approved" || review.drafting.rounds.length === 0)
  )
    throw refusal("session_finalize_outcome_mismatch", "the session has not converged, and finalizing cannot make it.");
  return call.texts.close(session, closure);
}
