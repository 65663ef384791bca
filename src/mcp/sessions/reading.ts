// The tools that read one session, or list them.
import { isBusy, sessionNamed, type TextReview, type Texts } from "../../engine";
import type { Context } from "./context";
import { convergenceOf, iso, roundOf } from "./rounds";
import { alarmOf, failedAttemptsOf, healthOf, jobOf, outcomeOf, scopeOf, sessionOf } from "./session";

const LONGEST_PREVIEW = 200;

export function summaryOf(texts: Texts, review: TextReview) {
  return {
    ...{ session_id: review.id, outcome: "open", ...outcomeOf(review), rounds: review.drafting.rounds.length },
    ...{
      caller: scopeOf(review).petitioner,
      task_preview: texts.subjectOf(review).task.slice(0, LONGEST_PREVIEW).toWellFormed(),
    },
    ...{ created_at: iso(review.createdAt), updated_at: iso(review.updatedAt), health: healthOf(review).state },
  };
}

export async function list(
  { limit, offset, outcome_filter, detail }: { limit: number; offset: number; outcome_filter: string; detail: string },
  { engine: { texts } }: Context,
) {
  const isWanted = (review: TextReview): boolean => (outcomeOf(review).outcome ?? "open") === outcome_filter;
  // Without a filter, only the page is read.
  const matching = outcome_filter === "all" ? texts.newestFirst() : (await texts.all()).reviews.filter(isWanted);
  const { reviews } = await texts.all(matching.slice(offset, offset + limit));
  const sessions = reviews.map((review) => (detail === "full" ? sessionOf : summaryOf)(texts, review));
  return {
    sessions,
    pagination: {
      total: matching.length,
      returned: sessions.length,
      offset,
      limit,
      has_more: offset + limit < matching.length,
    },
  };
}

export function controlOf({ activity: state, drafting }: TextReview) {
  return state === "cancelling"
    ? { status: "cancel_requested" }
    : drafting.closure?.reason === "session_cancelled"
      ? { status: "cancelled" }
      : null;
}

export function poll({ session_id, detail }: { session_id: string; detail: string }, context: Context) {
  const { texts } = context;
  const review = sessionNamed(context, session_id);
  const { rounds, jobs, closure } = review.drafting;
  const health = healthOf(review);
  const alarm = alarmOf(review);
  const waitingFor = review.turns.filter(({ ended }) => !ended).map(({ key }) => key.peer);
  const hasFinalText = detail === "full" && review.drafting.revisions.length > 0;
  return {
    ...{ session_id, ...outcomeOf(review), health, control: controlOf(review) },
    in_flight: isBusy(review) ? { round: rounds.length + 1, peers: [...new Set(waitingFor)] } : null,
    active_round_number: isBusy(review) ? rounds.length + 1 : null,
    latest_completed_round_number: rounds.length || null,
    rounds: rounds.length,
    latest_round: rounds.length === 0 ? null : roundOf(review, rounds.length - 1, detail === "full" ? texts : null),
    ...(hasFinalText && { final_text: texts.finalText(review) }),
    jobs: jobs.map((job) => jobOf(review, job)),
    needs_attention: closure === null && (health.state === "blocked" || health.state === "stale"),
    notices: alarm ? [alarm.text] : [],
  };
}

export function checkConvergence({ session_id }: { session_id: string }, context: Context) {
  const review = sessionNamed(context, session_id);
  const last = review.drafting.rounds.at(-1);
  // A later draft, ruling or piece of evidence can have changed the verdict since that round.
  const decision = review.decision ?? {
    verdict: "undecided" as const,
    reasons: [healthOf(review).detail],
    nextSteps: [],
  };
  return {
    ...{ session_id, ...outcomeOf(review), convergence: last ? convergenceOf({ ...last, decision }) : null },
    ...{
      convergence_health: healthOf(review),
      convergence_scope: scopeOf(review),
      failed_attempts: failedAttemptsOf(review),
    },
  };
}

type Told = [type: string, message: string, rest?: { peer?: string; data?: object }];

function told(event: ReturnType<Texts["events"]>[number], isRoundOpen: boolean): Told[] {
  const opening: Told[] = isRoundOpen ? [] : [["round.started", "A round has started."]];
  switch (event.type) {
    case "review_started":
      return [["session.created", "The session is open."]];
    case "turns_opened":
      return opening;
    case "call_started":
      return [
        [
          "peer.call.started",
          `${event.key.peer} is called.`,
          { peer: event.key.peer, data: { model: event.model, attempt: event.key.attempt } },
        ],
      ];
    case "call_finished": {
      const {
        key: { peer },
        result: { problem, usage },
      } = event;
      return [
        [
          problem ? "peer.call.failed" : "peer.call.completed",
          `${peer} ${problem?.message ?? "has answered"}.`,
          { peer, data: { usage } },
        ],
      ];
    }
    case "text_revised":
      return [
        [
          "session.draft_revised",
          event.revision.note,
          { peer: event.revision.by, data: { changed: event.revision.edits.length > 0 } },
        ],
      ];
    case "round_ended":
      return [
        ...opening,
        [
          "round.completed",
          event.round.decision.reasons[0] ?? "",
          { data: { converged: event.round.decision.verdict === "approved" } },
        ],
      ];
    case "evidence_added":
      return event.evidence.forAll
        ? [["session.evidence_attached", event.evidence.name, { data: { sha256: event.evidence.sha256 } }]]
        : [];
    case "note_added":
      return [[`session.${event.note.kind}`, event.note.text, { data: event.note.facts }]];
    case "review_closed":
      return [
        [
          event.closure.reason === "session_cancelled" ? "session.cancelled" : "session.finalized",
          event.closure.reason,
        ],
      ];
    default:
      return [];
  }
}

export function events(
  { session_id, since_seq, limit }: { session_id: string; since_seq: number; limit: number },
  context: Context,
) {
  let [round, isRoundOpen] = [0, false];
  const all = context.texts.events(sessionNamed(context, session_id).id).flatMap((event) =>
    told(event, isRoundOpen).map(([type, message, rest]) => {
      if (type === "round.started") [round, isRoundOpen] = [round + 1, true];
      if (type === "round.completed") isRoundOpen = false;
      return { type, ts: iso(event.at), round: round || undefined, message, ...rest };
    }),
  );
  const page = all.map((event, index) => ({ seq: index + 1, ...event })).slice(since_seq, since_seq + limit);
  return {
    session_id,
    events: page,
    next_seq: page.at(-1)?.seq ?? since_seq,
    has_more: since_seq + limit < all.length,
  };
}
