// The four tools that start rounds.
import { randomUUID } from "node:crypto";
import {
  type Closure,
  type Identity,
  REFUSALS,
  type Review,
  type TextReview,
  type TextSubmission,
  UserError,
  WRITING,
} from "../../engine";
import { type Context, identify, ownSession, refusal, requireOpenAndIdle, sessionNamed } from "./access";
import { breaksLimits } from "./checklist";
import { type Preflight, preflight } from "./preflight";
import { iso, roundOf } from "./rounds";
import { type Args, type loop, type round, SIX_PEERS } from "./schemas";
import { closureOf, failedAttemptsOf, jobOf, sessionOf } from "./session";

const SPARE_ROUNDS = 2;

type RoundArgs = Args<typeof round>;
type LoopArgs = Args<typeof loop> & { session_id?: string };

interface Started {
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

/** On what is given, and else on what is stored. */
export async function checkClaims(
  { engine }: Context,
  review: TextReview,
  given: { task?: string; draft?: string; evidence?: string },
): Promise<Preflight> {
  const stored = engine.texts.subjectOf(review);
  const kept = engine.texts
    .evidenceOf(review)
    .filter(({ item }) => item.forAll && (item.origin === "user" || !given.evidence));
  const { evidencePreflight, truthfulnessPreflight } = engine.texts.settings().sessions;
  const found = preflight({
    task: given.task ?? stored.task,
    draft: given.draft ?? stored.text,
    evidence: [given.evidence ?? "", ...kept.map(({ item, read }) => `${item.name}\n${read()}`)].join("\n"),
    models: Object.fromEntries((await engine.panel()).map(({ peer, model }) => [peer, model])),
  });
  return {
    claimsWork: evidencePreflight && found.claimsWork && (kept.length > 0 || Boolean(given.evidence?.trim())),
    unsupported: evidencePreflight ? found.unsupported : [],
    contradictions: truthfulnessPreflight ? found.contradictions : [],
  };
}

function conclude(review: Review, isLoop: boolean): Closure | null {
  const { decision, stop, drafting, turns } = review;
  const isCircle = drafting?.mode === "circular";
  const endings = turns.flatMap(({ key, endings }) =>
    key.round === turns.at(-1)?.key.round ? (endings.at(-1) ?? []) : [],
  );
  const writer = turns.at(-1)?.key.shard === WRITING ? turns.at(-1)?.endings.at(-1) : null;
  if (decision?.verdict === "approved")
    return closureOf("converged", isCircle ? "circular_full_rotation_no_change" : "unanimous_ready");
  if (stop?.kind === "cancelled") return closureOf("aborted", "session_cancelled");
  if (stop?.kind === "budget")
    return closureOf(
      "max-rounds",
      review.snapshots.at(-1)?.shards === 0 || drafting?.due === "revise"
        ? "generation_budget_preflight"
        : "budget_preflight",
    );
  if (endings.some(({ kind }) => kind === "budget")) return closureOf("max-rounds", "budget_exceeded");
  if (breaksLimits(review)) return closureOf("aborted", "evidence_checklist_contract_violation");
  if (!isLoop) return null;
  if (!writer)
    return closureOf("max-rounds", isCircle ? "circular_max_rotations_exceeded" : "max_rounds_without_unanimity");
  const reasons = {
    empty: "lead_empty_revision_repeated",
    review: "lead_meta_review_drift",
    invented: "lead_fabrication_repeated",
  };
  const kind = (Object.keys(REFUSALS) as (keyof typeof REFUSALS)[]).find((known) =>
    writer.message.includes(REFUSALS[known]),
  );
  return closureOf("aborted", kind ? reasons[kind] : "lead_failed");
}

async function start(context: Context, args: RoundArgs | LoopArgs, jobKind: string | null): Promise<Started> {
  const { engine } = context;
  const { texts } = engine;
  const { caller, task, evidence, review_focus: focus } = args;
  const looping = "mode" in args ? args : null;
  const draft = "mode" in args ? args.initial_draft?.trim() && args.initial_draft : args.draft;
  identify(context, caller);
  const known = args.session_id === undefined ? null : requireOpenAndIdle(ownSession(context, args.session_id, caller));
  const petitioner = known ? known.drafting.petitioner : caller;
  const others = (await engine.panel()).map(({ peer }) => peer).filter((peer) => peer !== petitioner);
  if (others.length === 0)
    throw refusal("no_eligible_reviewer_peers", "no peer but the caller has a key. Only the user can add one.");
  const review = known ?? (await openSession(context, caller, { task, focus, draft: draft || undefined }));

  const namedLead = caller === "operator" ? looping?.lead_peer : undefined;
  const notices = [
    args.peers.length < SIX_PEERS.length && "peers is ignored: the user chooses the reviewers.",
    looping?.lead_peer && !namedLead && "lead_peer is ignored: the lead is drawn by lot.",
  ].filter((notice) => typeof notice === "string");
  const refuse = async (failure: string, text: string, closure: Closure | null): Promise<Started> => {
    const noted = await texts.note(review.id, { kind: "refusal", by: caller, text, facts: { class: failure } });
    return { review: closure ? await texts.close(review.id, closure) : noted, notices: [...notices, text], done: null };
  };
  const { unsupported, contradictions, claimsWork } = await checkClaims(context, review, {
    task,
    draft: draft || undefined,
    evidence,
  });
  for (const [gate, problems] of Object.entries({ truthfulness: contradictions, evidence: unsupported })) {
    if (problems.length > 0)
      return refuse(
        `${gate}_preflight`,
        `${problems.join(" ")} Pass the raw output as evidence, or drop the claim.`,
        looping && closureOf("aborted", `needs_${gate}_preflight`),
      );
  }
  if (looping?.mode === "circular" && others.length < 2)
    return refuse(
      "unknown",
      "A circle takes two peers besides the caller.",
      closureOf("aborted", "circular_rotation_too_small"),
    );

  const settings = texts.settings();
  const efforts = Object.entries(args.reasoning_effort_overrides ?? {}).map(([peer, effort]) => [
    peer,
    effort === "ultra" ? "max" : effort,
  ]);
  const submission: TextSubmission = {
    ...{ task, focus, evidence, claimsWork, draft: draft || undefined, byPerson: caller === "operator" },
    mode: looping?.mode ?? "vote",
    lead: namedLead ?? (caller === "operator" && others.includes("codex") ? "codex" : null),
    callerStatus: "mode" in args ? "READY" : args.caller_status,
    spareRounds: looping?.allow_auto_extension ? SPARE_ROUNDS : 0,
    maxRounds: looping?.max_rounds ?? settings.sessions.maxRounds,
    untilStopped: looping?.until_stopped ?? false,
    maxCostUsd: looping?.max_cost_usd,
    efforts: Object.fromEntries(efforts),
    job: jobKind === null ? null : { id: randomUUID(), kind: jobKind },
    conclude: (ended) => conclude(ended, looping !== null),
  };
  const prepared = await texts.submit(review, submission);
  const { cannotStart, warnings, ceilingUsd } = prepared.plan;
  if (cannotStart !== null) throw refusal("no_eligible_reviewer_peers", cannotStart);
  const missing =
    submission.untilStopped && settings.untilStoppedUsd === null
      ? "UNTIL_STOPPED_MAX_COST_USD"
      : prepared.needsCeiling && "MAX_SESSION_COST_USD";
  if (missing)
    return refuse(
      "budget_preflight",
      `CROSS_REVIEW_${missing} is not set. Only the user can set it.`,
      closureOf("max-rounds", "financial_controls_missing"),
    );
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

async function finish(context: Context, { review, done }: Started): Promise<TextReview> {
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
  const session = sessionOf(context.engine.texts, review);
  const { length } = review.drafting.rounds;
  const hasRun = started.done !== null && length > before;
  const round = hasRun
    ? roundOf(review, length - 1, context.engine.texts)
    : refusedRound(review, args, started.done === null);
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
  const { texts } = context.engine;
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
  const polled = done ? review : context.engine.texts.recordRefusedJob(review.id, { id: randomUUID(), kind });
  const job = polled.drafting.jobs.at(-1);
  return {
    session_id: review.id,
    job: job && jobOf(polled, job),
    poll_tool: "session_poll",
    events_tool: "session_events",
    notices,
  };
}
