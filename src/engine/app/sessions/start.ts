// From what a program sends to a running round, or to the reason why there is none.

import { UserError } from "../../base/errors";
import type { Closure } from "../../protocols/refine/state";
import { identify, ownSession, refusal, requireOpenAndIdle, type SessionCall, sessionNamed } from "./access";
import { breaksLimits } from "./checklist";
import { checkClaims } from "./claims";
import { abandoned, exhausted } from "./closures";
import { conclude } from "./conclude";
import type { TextSubmission } from "./submit";
import type { TextReview } from "./texts";
import type { Identity } from "./tokens";

export interface RoundRequest
  extends Omit<TextSubmission, "claimsWork" | "terms" | "whyHalt" | "conclude" | "byPerson"> {
  /** Left out, a session is opened. */
  session?: string;
  by: Identity;
  /** The session closes with the run, however that ends. */
  isLoop: boolean;
}

export interface StartedRound {
  review: TextReview;
  notices: string[];
  /** Null if the session was refused its round. */
  done: Promise<unknown> | null;
}

export function openSession(
  call: SessionCall,
  caller: Identity,
  texts: { task: string; focus?: string; draft?: string },
): Promise<TextReview> {
  const { roots, home } = call.caller;
  return call.texts.open({
    ...texts,
    petitioner: caller === "operator" ? null : caller,
    folder: home ?? roots[0] ?? null,
  });
}

export async function startRound(call: SessionCall, request: RoundRequest): Promise<StartedRound> {
  const { texts } = call;
  const { session, by, task, focus, draft } = request;
  identify(call, by);
  const known = session === undefined ? null : requireOpenAndIdle(ownSession(call, session, by));
  const petitioner = known ? known.drafting.petitioner : by;
  if ((await texts.panel(call.caller.terms)).every(({ peer, problem }) => peer === petitioner || problem !== null))
    throw refusal("no_eligible_reviewer_peers", "no reviewer but the caller can be called. Only the user can add one.");
  if (known) return run(call, known, request);

  const review = await openSession(call, by, { task, focus, draft });
  return run(call, review, request).catch(async (error: unknown) => {
    // An error names no session, so nobody would go on with this one.
    await texts.close(review.id, abandoned("request_refused"));
    throw error;
  });
}

async function run(call: SessionCall, review: TextReview, request: RoundRequest): Promise<StartedRound> {
  const {
    texts,
    caller: { terms },
  } = call;
  const { by, isLoop } = request;
  const isCircle = request.mode === "circular";
  const notices: string[] = [];
  const refuse = async (failure: string, text: string, closure: Closure | null): Promise<StartedRound> => {
    const noted = await texts.note(review.id, { kind: "refusal", by: by, text, facts: { class: failure } });
    return { review: closure ? await texts.close(review.id, closure) : noted, notices: [text], done: null };
  };

  const { gates, needsCorroboration, evidence } = await checkClaims(call, review, { ...request, caller: by });
  for (const [gate, problems] of Object.entries(gates)) {
    const text = `${problems.join(" ")} Pass the raw output as evidence, or drop the claim.`;
    if (problems.length > 0)
      return refuse(`${gate}_preflight`, text, isLoop ? abandoned(`needs_${gate}_preflight`) : null);
  }
  if (isCircle && needsCorroboration)
    return refuse(
      "evidence_preflight",
      "The text claims work done, and a circle has no votes that could quote your evidence. Use ship mode, or drop the claim.",
      abandoned("needs_evidence_preflight"),
    );

  const prepared = await texts.submit(review, {
    ...{ ...request, terms, evidence, claimsWork: needsCorroboration, byPerson: by === "operator" },
    whyHalt: (now) => (breaksLimits(now) ? "The reviewers have asked for more than one session can answer." : null),
    conclude: (ended) => conclude(ended, isLoop),
  });
  const { cannotStart, warnings, ceilingUsd } = prepared.plan;
  if (cannotStart !== null && isCircle) return refuse("unknown", cannotStart, abandoned("circular_rotation_too_small"));
  if (cannotStart !== null) throw refusal("no_eligible_reviewer_peers", cannotStart);
  const { untilStoppedUsd, sessions } = texts.settings();
  const unpayable = sessions.expectsStubs
    ? "The stub setting is on, but there are no stubs here, and calls cost money. Only the user can turn it off."
    : request.untilStopped && untilStoppedUsd === null
      ? "CROSS_REVIEW_UNTIL_STOPPED_MAX_COST_USD is not set. Only the user can set it."
      : prepared.needsCeiling && "CROSS_REVIEW_MAX_SESSION_COST_USD is not set. Only the user can set it.";
  if (unpayable) return refuse("budget_preflight", unpayable, exhausted("financial_controls_missing"));
  const consent = texts.awaitedConsent(prepared);
  if (consent !== null) throw refusal("operator_authority_required", `${consent} Do not retry until they have.`);
  if ((request.maxCostUsd ?? 0) > (ceilingUsd ?? Number.POSITIVE_INFINITY))
    notices.push(`max_cost_usd cannot raise the user's ceiling of $${ceilingUsd}.`);

  const { done } = await prepared.start().catch((error: unknown) => {
    // Another host may have been quicker.
    if (error instanceof UserError) requireOpenAndIdle(sessionNamed(call, review.id));
    throw error;
  });
  return { review: sessionNamed(call, review.id), notices: [...notices, ...warnings], done };
}
