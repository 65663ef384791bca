import { type CallEstimate, estimateCall, leastToBegin } from "../../budget/estimate";
import { formatMicros } from "../../budget/money";
import { whatIsLeft } from "../../calls/attempt";
import type { CallContext } from "../../calls/run";
import { QuoteChecker } from "../../evidence/quotes";
import { type Prompt, promptBytes } from "../../peers/peer";
import type { Seat } from "../../peers/seats";
import type { Citation, Review, TurnKey } from "../../review/model";
import { findTurn } from "../../review/queries";
import { firstPrompt, type Material } from "./material";
import { type TurnPlan, takeTurn } from "./turn";

const SHARDS_AT_ONCE = 4;

/** Runs the panel as far as it can go. Run again over a stored review, it makes only the calls that are missing. */
export async function runPanel(context: CallContext, material: Material, seats: readonly Seat[]): Promise<void> {
  const { run } = context;
  const due = blindRound(run.review, material, seats).filter(({ key }) => !isDone(run.review, key));
  const estimates = new Map(
    due.map((plan) => [plan, estimateTurn(plan.seat, plan.prompt, context.settings.timeoutMs)]),
  );

  if (run.review.calls.length === 0) {
    const needed = leastToBegin([...estimates.values()]);
    const shortfall = run.store.ledger.shortfall(run.id, needed, context.ceilings);
    if (shortfall) {
      const message = `Not begun for lack of money: the first round needs ${formatMicros(needed)} to cover its worst case, and ${whatIsLeft(shortfall, context.ceilings)}.`;
      return run.record({ type: "run_stopped", stop: { kind: "budget", message } });
    }
  }
  // The dearest reserve first, while there is most room.
  await playRound(
    context,
    due.sort((a, b) => (estimates.get(b)?.worst ?? 0) - (estimates.get(a)?.worst ?? 0)),
  );
}

export function estimateTurn(seat: Seat, prompt: Prompt, timeoutMs: number): CallEstimate {
  const [model] = seat.models;
  return model ? estimateCall(seat, model, promptBytes(prompt), timeoutMs) : { worst: 0, usual: 0 };
}

function blindRound(review: Review, material: Material, seats: readonly Seat[]): TurnPlan[] {
  const quotes = new QuoteChecker(material.snapshot.files);
  return material.shards.flatMap(({ paths }, shard) => {
    const prompt = firstPrompt(material, shard, review.terms.blockingSeverity);
    const isInShard = ({ anchor }: Citation): boolean => anchor !== null && paths.includes(anchor.path);
    return seats.map((seat) => ({
      key: { snapshot: material.snapshot.id, round: 1, peer: seat.peer, shard },
      seat,
      prompt,
      quotes,
      isInShard,
    }));
  });
}

function isDone(review: Review, key: TurnKey): boolean {
  const turn = findTurn(review, key);
  return turn?.ended === true && turn.endings.at(-1) === null;
}

async function playRound(context: CallContext, plans: TurnPlan[]): Promise<void> {
  const { run } = context;
  run.record({ type: "turns_opened", turns: plans.map(({ key }) => key) });
  const lanes = [...new Set(plans.map(({ seat }) => seat))].flatMap((seat) => {
    const queue = plans.filter((plan) => plan.seat === seat).values();
    return Array.from({ length: SHARDS_AT_ONCE }, async () => {
      try {
        for (const plan of queue) await takeTurn(context, plan);
      } catch (error) {
        // What cannot be recorded must not be paid for.
        run.cancel();
        throw error;
      }
    });
  });
  const failed = (await Promise.allSettled(lanes)).find((lane) => lane.status === "rejected");
  if (failed) throw failed.reason;
}
