// From a starter's arguments to a running round, or to the reason why there is none.
import { randomUUID } from "node:crypto";
import { type Closure, type Identity, type TextReview, type TextSubmission, UserError } from "../../engine";
import { type Context, identify, ownSession, refusal, requireOpenAndIdle, sessionNamed } from "./access";
import { breaksLimits } from "./checklist";
import { checkClaims } from "./claims";
import { conclude } from "./conclude";
import { type Args, type loop, type round, SIX_PEERS } from "./schemas";
import { closureOf } from "./session";

const SPARE_ROUNDS = 2;

export type RoundArgs = Args<typeof round>;
export type LoopArgs = Args<typeof loop> & { session_id?: string };

export interface Started {
  review: TextReview;
  notices: string[];
  /** Null if the session was refused its round. */
  done: Promise<unknown> | null;
}

export function openSession(
  context: Context,
  caller: Identity,
  texts: { task: string; focus?: string; draft?: string },
): Promise<TextReview> {
  const { roots, home } = context.caller;
  return context.engine.texts.open({
    ...texts,
    petitioner: caller === "operator" ? null : caller,
    folder: home ?? roots[0] ?? null,
  });
}

function draftOf(args: RoundArgs | LoopArgs): string | undefined {
  return "mode" in args ? (args.initial_draft?.trim() ? args.initial_draft : undefined) : args.draft;
}

export async function start(context: Context, args: RoundArgs | LoopArgs, jobKind: string | null): Promise<Started> {
  const { texts } = context.engine;
  const { caller, task, review_focus: focus } = args;
  identify(context, caller);
  const known = args.session_id === undefined ? null : requireOpenAndIdle(ownSession(context, args.session_id, caller));
  const petitioner = known ? known.drafting.petitioner : caller;
  if ((await texts.panel(context.caller.terms)).every(({ peer, problem }) => peer === petitioner || problem !== null))
    throw refusal("no_eligible_reviewer_peers", "no peer but the caller can be called. Only the user can add one.");
  if (known) return run(context, known, args, jobKind);

  const review = await openSession(context, caller, { task, focus, draft: draftOf(args) });
  return run(context, review, args, jobKind).catch(async (error: unknown) => {
    // An error names no session, so nobody would go on with this one.
    await texts.close(review.id, closureOf("aborted", "request_refused"));
    throw error;
  });
}

function submissionOf(
  args: RoundArgs | LoopArgs,
  jobKind: string | null,
): Omit<TextSubmission, "claimsWork" | "evidence" | "terms"> {
  const looping = "mode" in args ? args : null;
  const byPerson = args.caller === "operator";
  const efforts = Object.entries(args.reasoning_effort_overrides ?? {});
  return {
    ...{ task: args.task, focus: args.review_focus, draft: draftOf(args), byPerson },
    mode: looping?.mode ?? "vote",
    lead: (byPerson && looping?.lead_peer) || null,
    preferredLead: byPerson ? "codex" : null,
    callerStatus: "mode" in args ? "READY" : args.caller_status,
    spareRounds: looping?.allow_auto_extension ? SPARE_ROUNDS : 0,
    maxRounds: looping?.max_rounds,
    untilStopped: looping?.until_stopped ?? false,
    maxCostUsd: looping?.max_cost_usd,
    efforts: Object.fromEntries(efforts.map(([peer, effort]) => [peer, effort === "ultra" ? "max" : effort])),
    job: jobKind === null ? null : { id: randomUUID(), kind: jobKind },
    whyHalt: (review) => (breaksLimits(review) ? "The peers have asked for more than one session can answer." : null),
    conclude: (ended) => conclude(ended, looping !== null),
  };
}

async function run(
  context: Context,
  review: TextReview,
  args: RoundArgs | LoopArgs,
  jobKind: string | null,
): Promise<Started> {
  const { texts } = context.engine;
  const { terms } = context.caller;
  const looping = "mode" in args ? args : null;
  const submission = submissionOf(args, jobKind);
  const isCircle = submission.mode === "circular";
  const notices = [
    new Set(args.peers).size < SIX_PEERS.length && "peers is ignored: the user chooses the reviewers.",
    looping?.lead_peer && !submission.lead && "lead_peer is ignored: the lead is drawn by lot.",
  ].filter((notice) => typeof notice === "string");
  const refuse = async (failure: string, text: string, closure: Closure | null): Promise<Started> => {
    const noted = await texts.note(review.id, { kind: "refusal", by: args.caller, text, facts: { class: failure } });
    return { review: closure ? await texts.close(review.id, closure) : noted, notices: [...notices, text], done: null };
  };

  const { gates, needsCorroboration, evidence } = await checkClaims(context, review, { ...args, draft: draftOf(args) });
  for (const [gate, problems] of Object.entries(gates)) {
    const text = `${problems.join(" ")} Pass the raw output as evidence, or drop the claim.`;
    if (problems.length > 0)
      return refuse(`${gate}_preflight`, text, looping && closureOf("aborted", `needs_${gate}_preflight`));
  }
  if (isCircle && needsCorroboration)
    return refuse(
      "evidence_preflight",
      "The text claims work done, and a circle has no votes that could quote your evidence. Use ship mode, or drop the claim.",
      closureOf("aborted", "needs_evidence_preflight"),
    );

  const prepared = await texts.submit(review, { ...submission, terms, evidence, claimsWork: needsCorroboration });
  const { cannotStart, warnings, ceilingUsd } = prepared.plan;
  if (cannotStart !== null && isCircle)
    return refuse("unknown", cannotStart, closureOf("aborted", "circular_rotation_too_small"));
  if (cannotStart !== null) throw refusal("no_eligible_reviewer_peers", cannotStart);
  const { untilStoppedUsd, sessions } = texts.settings();
  const unpayable = sessions.expectsStubs
    ? "The stub setting is on, but there are no stubs here, and calls cost money. Only the user can turn it off."
    : submission.untilStopped && untilStoppedUsd === null
      ? "CROSS_REVIEW_UNTIL_STOPPED_MAX_COST_USD is not set. Only the user can set it."
      : prepared.needsCeiling && "CROSS_REVIEW_MAX_SESSION_COST_USD is not set. Only the user can set it.";
  if (unpayable) return refuse("budget_preflight", unpayable, closureOf("max-rounds", "financial_controls_missing"));
  const consent = texts.awaitedConsent(prepared);
  if (consent !== null) throw refusal("operator_authority_required", `${consent} Do not retry until they have.`);
  if ((looping?.max_cost_usd ?? 0) > (ceilingUsd ?? Number.POSITIVE_INFINITY))
    notices.push(`max_cost_usd cannot raise the user's ceiling of $${ceilingUsd}.`);

  const { done } = await prepared.start().catch((error: unknown) => {
    // Another host may have been quicker.
    if (error instanceof UserError) requireOpenAndIdle(sessionNamed(context, review.id));
    throw error;
  });
  return { review: sessionNamed(context, review.id), notices: [...notices, ...warnings], done };
}
