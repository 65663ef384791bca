// A review as a session.
import { type Closure, checklistOf, isBusy, type Job, type TextReview, type Texts, VERSION } from "../../engine";
import { failureOf, iso, roundOf, totalsOf } from "./rounds";

const OUTCOMES = { approved: "converged", abandoned: "aborted", exhausted: "max-rounds" } as const;
export type SessionOutcome = (typeof OUTCOMES)[Closure["outcome"]];

export function closureOf(outcome: SessionOutcome, reason: string): Closure {
  return { outcome: outcome === "converged" ? "approved" : outcome === "aborted" ? "abandoned" : "exhausted", reason };
}

export function outcomeOf({ drafting: { closure } }: TextReview): {
  outcome?: SessionOutcome;
  outcome_reason?: string;
} {
  return closure ? { outcome: OUTCOMES[closure.outcome], outcome_reason: closure.reason } : {};
}

export function notesOf({ drafting }: TextReview, kind: string): TextReview["drafting"]["notes"] {
  return drafting.notes.filter((note) => note.kind === kind);
}

/** The last escalation or refusal, until the peers are next at work. */
export function alarmOf({ drafting: { notes, rounds }, calls }: TextReview) {
  const since = Math.max(rounds.at(-1)?.endedAt ?? 0, calls.at(-1)?.startedAt ?? 0);
  return notes.findLast(({ kind, at }) => (kind === "escalation" || kind === "refusal") && at >= since);
}

export function healthOf(review: TextReview): { state: string; detail: string } {
  const { activity: state, decision, drafting } = review;
  const { closure, rounds } = drafting;
  const alarm = alarmOf(review);
  if (closure)
    return {
      state:
        closure.outcome === "approved" ? "converged" : closure.reason === "session_cancelled" ? "cancelled" : "blocked",
      detail: closure.reason,
    };
  if (isBusy(review) && alarm?.kind !== "escalation")
    return { state: "running", detail: `Round ${rounds.length + 1} is running.` };
  if (state === "interrupted")
    return { state: "stale", detail: "Its process died. Send the draft again: paid replies are kept." };
  if (alarm) return { state: "blocked", detail: alarm.text };
  if (decision?.verdict === "approved")
    return { state: "idle", detail: "Nothing blocks it now. Send the draft again, or finalize it." };
  return rounds.length === 0 && review.stop === null
    ? { state: "idle", detail: "No round has run." }
    : { state: "blocked", detail: decision?.reasons.join(" ") ?? "" };
}

export function scopeOf({ seats, drafting: { petitioner, lead } }: TextReview) {
  return {
    petitioner: petitioner ?? "operator",
    lead_peer: lead,
    reviewer_peers: seats.map(({ peer }) => peer).filter((peer) => peer !== lead),
  };
}

export function failedAttemptsOf(review: TextReview) {
  return [
    ...review.calls.flatMap((call) =>
      call.result?.problem ? [failureOf(review, call.key.peer, call.result.problem, [call])] : [],
    ),
    ...notesOf(review, "refusal").map(({ by, text, facts }) => ({
      ...{ peer: by, provider: "none", model: "none", failure_class: facts.class ?? "unknown" },
      ...{ message: text, retryable: false, attempts: 0, latency_ms: 0 },
    })),
  ];
}

export function jobOf(review: TextReview, { id, kind, startedAt, end }: Job) {
  const status = end?.how ?? (isBusy(review) ? "running" : "failed");
  const { closure } = review.drafting;
  const outcome = closure && end && closure.at <= end.at + 1000 ? OUTCOMES[closure.outcome] : undefined;
  return {
    ...{ job_id: id, kind, session_id: review.id, status, started_at: iso(startedAt) },
    ...(status === "failed" && { error: "Its process died before it ended." }),
    ...(end && { completed_at: iso(end.at), result_summary: { outcome, converged: end.approved, rounds: end.rounds } }),
  };
}

function evidenceFilesOf(texts: Texts, review: TextReview) {
  return texts.evidenceOf(review).map(({ item, isVerified }) => ({
    ...{ id: item.id, label: item.name, path: `evidence/${item.id}`, sha256: item.sha256, bytes: item.bytes },
    ...{ origin: item.origin === "user" ? "operator" : "caller", verified: isVerified, active: item.forAll },
  }));
}

export function sessionOf(texts: Texts, review: TextReview) {
  const { id, createdAt, updatedAt, terms, drafting, calls } = review;
  const { usage, cost } = totalsOf(calls);
  const [contest] = notesOf(review, "contest");
  return {
    ...{ session_id: id, version: VERSION, created_at: iso(createdAt), updated_at: iso(updatedAt) },
    ...{
      task: texts.subjectOf(review).task,
      caller: drafting.petitioner ?? "operator",
      review_focus: terms.focus ?? undefined,
    },
    ...outcomeOf(review),
    rounds: drafting.rounds.map((_, index) => roundOf(review, index, texts)),
    totals: { usage, cost },
    convergence_health: healthOf(review),
    convergence_scope: scopeOf(review),
    evidence_checklist: checklistOf(review),
    evidence_files: evidenceFilesOf(texts, review),
    failed_attempts: failedAttemptsOf(review),
    operator_escalations: notesOf(review, "escalation").map(({ at, by, text, facts }) => ({
      ts: iso(at),
      caller: by,
      reason: text,
      severity: facts.severity,
    })),
    contestation: contest && {
      contested_at: iso(contest.at),
      reason: contest.text,
      original_outcome: outcomeOf(review).outcome,
      new_session_id: contest.facts.session,
    },
    contests_session_id: notesOf(review, "contests")[0]?.facts.session,
  };
}
