import { mergeFindings } from "../../findings/merge";
import type { Stop } from "../../model/review";
import { STOPPED_BY_CANCEL } from "../shared/run";
import type { VotingContext } from "../shared/voting/context";
import { openUnfinished, playRound, wasCutShort } from "../shared/voting/rounds";

/** One peer, one look. Its reply is never corrected, and its asks are not answered. */
export async function runOpinion(context: VotingContext): Promise<Stop | null> {
  const { run } = context;
  const { keys, overBudget } = openUnfinished(context);
  if (overBudget) return overBudget;
  await playRound(context, keys);
  const merged = mergeFindings(run.review);
  if (merged) run.record(merged);
  return run.signal.aborted && wasCutShort(run.review) ? STOPPED_BY_CANCEL : null;
}
