import type { Drafting, Job } from "./drafting";
import type { DraftingEvent } from "./events";
import type { Ask, Decision, Review } from "./model";
import { currentSnapshot } from "./queries";

export function draftingChanges(review: Review, event: DraftingEvent & { at: number }): Partial<Review> {
  const drafting = review.drafting as Drafting;
  const { rounds, revisions, since } = drafting;
  const { at } = event;
  const changed = (fields: Partial<Drafting>): Partial<Review> => ({ drafting: { ...drafting, ...fields } });
  switch (event.type) {
    case "text_submitted": {
      const { job } = event.submission;
      const jobs = [...drafting.jobs, ...(job ? [{ ...job, startedAt: at, end: null }] : [])];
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
      return changed({ jobs: [...drafting.jobs, { ...event.job, startedAt: at, end }] });
    }
    case "text_revised":
      return changed({ revisions: [...revisions, event.revision], due: "vote" });
    case "text_accepted":
      return changed({
        original: { document: event.document, snapshot: currentSnapshot(review).id },
        since: { ...since, accepted: revisions.length },
      });
    case "round_ended":
      return changed({ rounds: [...rounds, { ...event.round, endedAt: at }], due: event.next });
    case "ask_judged":
      return changed({ judgments: [...drafting.judgments, { ...event.judgment, at }] });
    case "ask_ruled": {
      const { ask: id, effect, note } = event.ruling;
      const ruled = (ask: Ask): Ask =>
        effect === "answer"
          ? { ...ask, answers: [...ask.answers, { declined: `other reviewers find it answered already: ${note}` }] }
          : { ...ask, state: effect === "waive" ? "waived" : "open" };
      const asks = review.asks.map((ask) => (ask.id === id ? ruled(ask) : ask));
      return { ...changed({ rulings: [...drafting.rulings, { ...event.ruling, at }] }), asks };
    }
    case "note_added":
      return changed({ notes: [...drafting.notes, { ...event.note, at }] });
    case "review_closed":
      return changed({ closure: { ...event.closure, at } });
  }
}

/** A job lasts as long as its run. */
export function withJobEnded({ drafting, stop }: Review, decision: Decision | null, at: number): Partial<Review> {
  if (drafting === undefined) return {};
  const how =
    decision === null || stop?.kind === "interrupted"
      ? "failed"
      : stop?.kind === "cancelled"
        ? "cancelled"
        : "completed";
  const end: Job["end"] = { at, how, rounds: drafting.rounds.length, approved: decision?.verdict === "approved" };
  return { drafting: { ...drafting, jobs: drafting.jobs.map((job) => (job.end ? job : { ...job, end })) } };
}
