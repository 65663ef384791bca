// How the end of a run closes its session.

import type { RevisionFlaw } from "../../protocols/refine/revise";
import { type Closure, WRITING } from "../../protocols/refine/state";
import { breaksLimits } from "./checklist";
import { abandoned, approved, exhausted } from "./closures";
import type { SessionReview } from "./submit";

const LEAD_REASONS: Record<RevisionFlaw, string> = {
  empty: "lead_empty_revision_repeated",
  review: "lead_meta_review_drift",
  invented: "lead_fabrication_repeated",
};

/** Null leaves it open for another draft. */
export function conclude(review: SessionReview, isLoop: boolean): Closure | null {
  const { decision, stop, drafting, turns, calls } = review;
  const isCircle = drafting.mode === "circular";
  const last = turns.at(-1);
  const endings = turns.flatMap(({ key, endings }) => (key.round === last?.key.round ? (endings.at(-1) ?? []) : []));
  if (decision?.verdict === "approved")
    return approved(isCircle ? "circular_full_rotation_no_change" : "unanimous_ready");
  if (stop?.kind === "cancelled") return abandoned("session_cancelled");
  if (breaksLimits(review)) return abandoned("evidence_checklist_contract_violation");
  if (stop?.kind === "budget") {
    const wasToWrite = isCircle || review.snapshots.at(-1)?.shards === 0 || drafting.due === "revise";
    return exhausted(wasToWrite ? "generation_budget_preflight" : "budget_preflight");
  }
  if (endings.some(({ kind }) => kind === "budget")) return exhausted("budget_exceeded");
  if (!isLoop) return null;

  // A writer that turned the request away is passed over, so such a circle ends for want of peers.
  const failure = last?.key.shard === WRITING && stop === null ? last.endings.at(-1) : null;
  const answering = new Set(calls.flatMap(({ key, result }) => (result?.free ? [] : key.peer)));
  const wasTurnedAway = calls.at(-1)?.result?.free === true;
  if (isCircle && stop === null && (!failure || wasTurnedAway) && answering.size < 2)
    return abandoned("circular_rotation_too_small");
  if (!failure || (isCircle && wasTurnedAway))
    return exhausted(isCircle ? "circular_max_rotations_exceeded" : "max_rounds_without_unanimity");
  return abandoned(LEAD_REASONS[failure.flaw as RevisionFlaw] ?? "lead_failed");
}
