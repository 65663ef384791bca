// How the end of a run closes its session.
import { type Closure, REFUSALS, type Review, WRITING } from "../../engine";
import { breaksLimits } from "./checklist";
import { closureOf } from "./session";

const LEAD_REASONS: Record<string, string> = {
  [REFUSALS.empty]: "lead_empty_revision_repeated",
  [REFUSALS.review]: "lead_meta_review_drift",
  [REFUSALS.invented]: "lead_fabrication_repeated",
};

/** Null leaves it open for another draft. */
export function conclude(review: Review, isLoop: boolean): Closure | null {
  const { decision, stop, drafting, turns, calls } = review;
  const isCircle = drafting?.mode === "circular";
  const last = turns.at(-1);
  const endings = turns.flatMap(({ key, endings }) => (key.round === last?.key.round ? (endings.at(-1) ?? []) : []));
  if (decision?.verdict === "approved")
    return closureOf("converged", isCircle ? "circular_full_rotation_no_change" : "unanimous_ready");
  if (stop?.kind === "cancelled") return closureOf("aborted", "session_cancelled");
  if (breaksLimits(review)) return closureOf("aborted", "evidence_checklist_contract_violation");
  if (stop?.kind === "budget") {
    const wasToWrite = isCircle || review.snapshots.at(-1)?.shards === 0 || drafting?.due === "revise";
    return closureOf("max-rounds", wasToWrite ? "generation_budget_preflight" : "budget_preflight");
  }
  if (endings.some(({ kind }) => kind === "budget")) return closureOf("max-rounds", "budget_exceeded");
  if (!isLoop) return null;

  // A writer that turned the request away is passed over, so such a circle ends for want of peers.
  const failure = last?.key.shard === WRITING && stop === null ? last.endings.at(-1) : null;
  const answering = new Set(calls.flatMap(({ key, result }) => (result?.free ? [] : key.peer)));
  const wasTurnedAway = calls.at(-1)?.result?.free === true;
  if (isCircle && stop === null && (!failure || wasTurnedAway) && answering.size < 2)
    return closureOf("aborted", "circular_rotation_too_small");
  if (!failure || (isCircle && wasTurnedAway))
    return closureOf("max-rounds", isCircle ? "circular_max_rotations_exceeded" : "max_rounds_without_unanimity");
  const [, reason = "lead_failed"] =
    Object.entries(LEAD_REASONS).find(([flaw]) => failure.message.includes(flaw)) ?? [];
  return closureOf("aborted", reason);
}
