import { mergeFindings } from "../../findings/merge";
import type { Stop } from "../../review/model";
import type { PanelContext } from "../panel/context";
import { openUnfinished, playRound, wasCutShort } from "../panel/rounds";
import { CANCELLED } from "../stops";

/** One peer, one look. Its reply is never corrected, and its asks are not answered. */
export async function runOpinion(context: PanelContext): Promise<Stop | null> {
  const { run } = context;
  const { keys, tooDear } = openUnfinished(context);
  if (tooDear) return tooDear;
  await playRound(context, keys);
  const merged = mergeFindings(run.review);
  if (merged) run.record(merged);
  return run.signal.aborted && wasCutShort(run.review) ? CANCELLED : null;
}
