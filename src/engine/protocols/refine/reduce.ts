import type { RecordedEvent } from "../../model/events";
import { currentSnapshot } from "../../model/queries";
import { changesBy } from "../../model/reduce";
import type { Ask, Decision, Review, Stop } from "../../model/review";
import type { Job, RefineEvent, RefineState } from "./state";

export function reduceRefine(review: Review, event: RecordedEvent<RefineEvent>): Partial<Review> | null {
  const state = review.state as RefineState;
  const { rounds, revisions, since } = state;
  const { at } = event;
  const changed = (fields: Partial<RefineState>): Partial<Review> => withState({ ...state, ...fields });
  switch (event.type) {
    case "review_started":
      return changed({});
    case "run_started":
    case "run_ended": {
      const decision = event.type === "run_ended" ? event.decision : null;
      return { ...changed({ jobs: endedJobs(state, review.stop, decision, at) }), ...changesBy(review, event) };
    }
    case "text_submitted": {
      const { job } = event.submission;
      const jobs = [...state.jobs, ...(job ? [{ ...job, startedAt: at, end: null }] : [])];
      const counts = { ...since, rounds: rounds.length, revisions: revisions.length };
      return {
        ...changed({ ...event.submission, jobs, since: counts, due: "vote" }),
        terms: { ...review.terms, focus: event.focus },
      };
    }
    case "text_replaced": {
      const { snapshot, findings } = event;
      // Shards are cut anew.
      const asks = review.asks.map((ask) => ({ ...ask, shard: 0 }));
      return { snapshots: [...review.snapshots, snapshot], findings, asks };
    }
    case "job_refused": {
      const end = { at, how: "completed" as const, rounds: rounds.length, approved: false };
      return changed({ jobs: [...state.jobs, { ...event.job, startedAt: at, end }] });
    }
    case "text_revised":
      return changed({ revisions: [...revisions, event.revision], due: "vote" });
    case "text_accepted":
      return changed({
        original: { document: event.document, snapshot: currentSnapshot(review).id },
        since: { ...since, accepted: revisions.length },
        ...(state.original?.snapshot !== currentSnapshot(review).id && {
          beforeAcceptance: { original: state.original, accepted: since.accepted },
        }),
      });
    case "acceptance_undone": {
      const { original, accepted } = state.beforeAcceptance ?? { ...state, ...since };
      return changed({ original, since: { ...since, accepted }, beforeAcceptance: undefined });
    }
    case "round_ended":
      return changed({ rounds: [...rounds, { ...event.round, endedAt: at }], due: event.next });
    case "ask_judged":
      return changed({ judgments: [...state.judgments, { ...event.judgment, at }] });
    case "ask_ruled": {
      const { ask: id, effect, note } = event.ruling;
      const ruled = (ask: Ask): Ask =>
        effect === "answer"
          ? { ...ask, answers: [...ask.answers, { declined: `other reviewers find it answered already: ${note}` }] }
          : { ...ask, state: effect === "waive" ? "waived" : "open" };
      const asks = review.asks.map((ask) => (ask.id === id ? ruled(ask) : ask));
      return { ...changed({ rulings: [...state.rulings, { ...event.ruling, at }] }), asks };
    }
    case "note_added":
      return changed({ notes: [...state.notes, { ...event.note, at }] });
    case "review_closed":
      return changed({ closure: { ...event.closure, at } });
    default:
      return null;
  }
}

/** A job lasts as long as its run. */
function endedJobs(state: RefineState, stop: Stop | null, decision: Decision | null, at: number): Job[] {
  const how =
    decision === null || stop?.kind === "interrupted"
      ? "failed"
      : stop?.kind === "cancelled"
        ? "cancelled"
        : "completed";
  const end: Job["end"] = { at, how, rounds: state.rounds.length, approved: decision?.verdict === "approved" };
  return state.jobs.map((job) => (job.end ? job : { ...job, end }));
}

export function withState(state: RefineState): Partial<Review> {
  return { state, lead: state.lead, isClosed: state.closure !== null };
}
