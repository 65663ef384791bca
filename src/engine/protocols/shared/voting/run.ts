import { mergeFindings } from "../../../findings/merge";
import { hasAnswered, lastRound, turnsOf } from "../../../model/queries";
import type { Stop } from "../../../model/review";
import { allOrCancel, STOPPED_BY_CANCEL } from "../run";
import { answerAsks, runChecks } from "./answers";
import { unseenUpdatesFor } from "./briefing";
import type { VotingContext } from "./context";
import {
  callsOf,
  hasRoomFor,
  opening,
  openTurns,
  openUnfinished,
  peerShardsOf,
  playRound,
  wasCutShort,
} from "./rounds";

/**
 * Runs the panel as far as it can go, and returns what stopped it early, if anything did. Run again over a stored
 * review, it makes only the calls that are missing.
 */
export async function runVote(
  context: VotingContext,
  lastAllowed = context.run.review.maxRounds,
): Promise<Stop | null> {
  const { run } = context;
  const { keys, overBudget } = openUnfinished(context);
  if (overBudget) return overBudget;

  await allOrCancel(run, [playRound(context, keys), runChecks(context)]);
  for (;;) {
    const merged = mergeFindings(run.review);
    if (merged) run.record(merged);
    await answerAsks(context);

    const round = lastRound(run.review) + 1;
    const heard = peerShardsOf(run.review)
      .filter((peerShard) => hasAnswered(turnsOf(run.review, peerShard).at(-1)))
      .map((peerShard) => ({
        peerShard,
        updates: unseenUpdatesFor(run.review, context.promptInput, peerShard, round),
      }));
    // A peer is called again only when it has something new to hear that could change the result.
    const due = heard.filter(({ updates }) => updates.matters || updates.tidies);
    const isNeeded = due.some(({ updates }) => updates.matters);
    if (run.signal.aborted && (isNeeded || wasCutShort(run.review))) return STOPPED_BY_CANCEL;
    if (isNeeded && round > lastAllowed)
      return {
        kind: "rounds",
        message: `The reviewers had more to hear when the limit of ${run.review.maxRounds} on rounds was reached.`,
      };
    // A repeated finding is not worth a verdict, so no limit stops the review over one.
    const mayTidy = !run.signal.aborted && round <= lastAllowed && due.length > 0 && hasRoomFor(context, due);
    const called = due.filter(({ updates }) => updates.matters || mayTidy);
    if (called.length === 0) return null;

    const next = openTurns(context, () => called.map(({ peerShard, updates }) => opening(context, peerShard, updates)));
    const overRound = run.checkBudget(() => callsOf(context, next), false);
    if (overRound) return overRound;
    await playRound(context, next);
  }
}
