import { mergeFindings } from "../../findings/merge";
import type { Stop } from "../../review/model";
import { hasAnswered, lastRound, turnsOf } from "../../review/queries";
import { allOrCancel, CANCELLED, whyRoundIsTooDear } from "../stops";
import { answerAsks, runChecks } from "./answers";
import { newsFor } from "./briefing";
import type { PanelContext } from "./context";
import { callsOf, lanesOf, opening, openTurns, openUnfinished, playRound, wasCutShort } from "./rounds";

/**
 * Runs the panel as far as it can go, and returns what stopped it early, if anything did. Run again over a stored
 * review, it makes only the calls that are missing.
 */
export async function runPanel(
  context: PanelContext,
  lastAllowed = context.run.review.maxRounds,
): Promise<Stop | null> {
  const { run } = context;
  const { keys, tooDear } = openUnfinished(context);
  if (tooDear) return tooDear;

  await allOrCancel(context, [playRound(context, keys), runChecks(context)]);
  for (;;) {
    const merged = mergeFindings(run.review);
    if (merged) run.record(merged);
    await answerAsks(context);

    // A peer is called again only when it has something new to hear that could change the result.
    const round = lastRound(run.review) + 1;
    const due = lanesOf(run.review)
      .filter((lane) => hasAnswered(turnsOf(run.review, lane).at(-1)))
      .map((lane) => ({ lane, news: newsFor(run.review, context.material, lane, round) }))
      .filter(({ news }) => news.matters);
    if (run.signal.aborted && (due.length > 0 || wasCutShort(run.review))) return CANCELLED;
    if (due.length === 0) return null;
    if (round > lastAllowed)
      return {
        kind: "rounds",
        message: `The peers had more to hear when the limit of ${run.review.maxRounds} on rounds was reached.`,
      };

    const next = openTurns(context, () => due.map(({ lane, news }) => opening(context, lane, news)));
    const overRound = whyRoundIsTooDear(context, () => callsOf(context, next));
    if (overRound) return overRound;
    await playRound(context, next);
  }
}
