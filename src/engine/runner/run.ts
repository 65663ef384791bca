import type { ReviewEvent } from "../model/events";
import type { Run } from "../protocols/shared/run";
import { estimateTurn, whyNotBegin, whyRoundIsOverBudget } from "./budget";
import { takeTurn } from "./turn";
import type { CallContext } from "./writer";

/** Gives a protocol its way to call peers, under the writer's lease and the user's ceilings. */
export function runOf<Own>(context: CallContext): Run<Own> {
  const { run: writer, settings } = context;
  return {
    id: writer.id,
    blobs: writer.store,
    signal: writer.signal,
    get review() {
      return writer.review;
    },
    record: (...events) => writer.record(...(events as ReviewEvent[])),
    recordWith: (work) => writer.recordWith(work as () => ReviewEvent[]),
    cancel: () => writer.cancel(),
    turn: (turn) => takeTurn(context, turn),
    checkBudget: (calls, mustFit) => (mustFit ? whyNotBegin(context, calls()) : whyRoundIsOverBudget(context, calls)),
    worstCost: ({ seat, prompt }) => estimateTurn(seat, prompt, settings.timeoutMs).worst,
  };
}
