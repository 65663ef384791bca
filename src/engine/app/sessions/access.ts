// Who may do what with a session.

import { UserError } from "../../base/errors";
import { PEER_IDS } from "../../model/catalog";
import type { Caller } from "../agents/caller";
import type { TextReview, Texts } from "./texts";
import type { Identity } from "./tokens";

/** One call of a program's. */
export interface SessionCall {
  texts: Texts;
  caller: Caller;
}

/** Its message begins with a code that programs can match. */
export class Refusal extends UserError {}

export function refusal(code: string, explanation: string): Refusal {
  return new Refusal(`${code}: ${explanation}`);
}

/** Returns whether a token proves the identity that is claimed. */
export function identify({ texts, caller: { client, token } }: SessionCall, claimed: Identity): boolean {
  const bound = PEER_IDS.find((peer) => client?.toLowerCase().includes(peer));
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
      "the operator needs its token in CROSS_REVIEW_CALLER_TOKEN. An agent passes its own reviewer id as caller.",
    );
  if (texts.settings().sessions.requireToken)
    throw refusal("identity_forgery_blocked", `${claimed} needs its token in CROSS_REVIEW_CALLER_TOKEN.`);
  return false;
}

export function requireOperator(call: SessionCall, claimed: Identity): void {
  if (claimed !== "operator")
    throw refusal("operator_authority_required", "only the operator, a person, may do this. Do not retry.");
  identify(call, claimed);
}

export function sessionNamed({ texts }: SessionCall, id: string): TextReview {
  const review = texts.load(id);
  if (review === null) throw refusal("session_not_found", "there is no such session. See session_list.");
  return review;
}

/** For its petitioner with its token, or the operator. */
export function ownSession(call: SessionCall, id: string, claimed: Identity): TextReview {
  const isProven = identify(call, claimed);
  const review = sessionNamed(call, id);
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

export function isBusy({ activity: state }: TextReview): boolean {
  return state === "running" || state === "cancelling";
}

export function requireOpenAndIdle(review: TextReview, busyCode = "background_job_already_running"): TextReview {
  if (review.drafting.closure)
    throw refusal("session_already_finalized", "the session is closed. Open a new one, or contest it.");
  if (isBusy(review)) throw refusal(busyCode, "a round is running. Poll the session until it ends.");
  return review;
}
