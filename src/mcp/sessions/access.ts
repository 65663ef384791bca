// Who may do what with a session.
import { type Caller, type Engine, type Identity, type TextReview, UserError, type Waiting } from "../../engine";
import { SIX_PEERS } from "./schemas";

export interface Context {
  engine: Engine;
  caller: Caller;
  waiting: Waiting;
}

export function refusal(code: string, explanation: string): UserError {
  return new UserError(`${code}: ${explanation}`);
}

/** Returns whether a token proves the identity that is claimed. */
export function identify({ engine: { texts }, caller: { client, token } }: Context, claimed: Identity): boolean {
  const bound = SIX_PEERS.find((peer) => client?.toLowerCase().includes(peer));
  if (bound !== undefined && bound !== claimed)
    throw refusal(
      "identity_forgery_blocked",
      `this host is ${bound}, and cannot act as ${claimed}. Pass caller: "${bound}".`,
    );
  if (token?.trim()) {
    if (texts.tokens.identityOf(token) === claimed) return true;
    throw refusal("identity_forgery_blocked", `CROSS_REVIEW_CALLER_TOKEN is stale, or is not ${claimed}'s.`);
  }
  if (claimed === "operator")
    throw refusal(
      "operator_authority_required",
      "the operator needs its token in CROSS_REVIEW_CALLER_TOKEN. An agent passes its own peer id as caller.",
    );
  if (texts.settings().sessions.requireToken)
    throw refusal("identity_forgery_blocked", `${claimed} needs its token in CROSS_REVIEW_CALLER_TOKEN.`);
  return false;
}

export function requireOperator(context: Context, claimed: Identity): void {
  if (claimed !== "operator")
    throw refusal("operator_authority_required", "only the operator, a person, may do this. Do not retry.");
  identify(context, claimed);
}

export function sessionNamed({ engine }: Context, id: string): TextReview {
  const review = engine.texts.load(id);
  if (review === null) throw refusal("session_not_found", "there is no such session. See session_list.");
  return review;
}

/** For its petitioner with its token, or the operator. */
export function ownSession(context: Context, id: string, claimed: Identity): TextReview {
  const isProven = identify(context, claimed);
  const review = sessionNamed(context, id);
  if (claimed === "operator") return review;
  if (!isProven)
    throw refusal(
      "session_owner_token_required",
      `${claimed} needs its token in CROSS_REVIEW_CALLER_TOKEN to go on with a session.`,
    );
  if (review.drafting.petitioner !== claimed)
    throw refusal("session_owner_mismatch", "another caller opened this session.");
  return review;
}

export function isBusy({ state }: TextReview): boolean {
  return state === "running" || state === "cancelling";
}

export function requireOpenAndIdle(review: TextReview, busyCode = "background_job_already_running"): TextReview {
  if (review.drafting.closure)
    throw refusal("session_already_finalized", "the session is closed. Open a new one, or contest it.");
  if (isBusy(review)) throw refusal(busyCode, "a round is running. Poll the session until it ends.");
  return review;
}
