import { currentSnapshot } from "../../model/queries";
import type { Stop } from "../../model/review";
import { STOPPED_BY_CANCEL } from "../shared/run";
import { playAudit, promptFor } from "./audit";
import { auditScopeFor } from "./audit-scope";
import { documentVersionOf, type SpecContext } from "./context";
import { playSettle } from "./settle";
import type { Step } from "./state";
import { nextStep, unfinishedStep } from "./steps";
import { tasksOf } from "./tasks";

/**
 * Takes a spec or a plan through its stages, and returns what stopped it early, if anything did. Run again over a stored
 * review, it makes only the calls that are missing.
 */
export async function runSpec(context: SpecContext): Promise<Stop | null> {
  const { run } = context;
  for (;;) {
    const due = nextStep(run.review);
    if (typeof due === "string") return null;
    const stop = run.signal.aborted ? STOPPED_BY_CANCEL : await context.drift();
    if (stop) return stop;

    const { stage, kind } = due;
    const open = unfinishedStep(run.review);
    const step: Step =
      open?.kind === kind
        ? open
        : {
            stage,
            kind,
            snapshot: currentSnapshot(run.review).id,
            route: kind === "audit" ? auditScopeFor(run.review, stage) : null,
            ended: kind === "auto_settle",
          };
    if (step !== open) run.record({ type: "step_opened", step });
    if (step.ended) continue;
    const overBudget = run.review.calls.length === 0 && whyNotAudit(context, step);
    if (overBudget) return overBudget;

    const isDone = await (kind === "settle" ? playSettle(context, step) : playAudit(context, step));
    if (!isDone) return run.signal.aborted ? STOPPED_BY_CANCEL : null;
    if (kind !== "settle") run.record({ type: "step_ended" });
  }
}

function whyNotAudit(context: SpecContext, step: Step): Stop | null {
  const { review, blobs } = context.run;
  const version = documentVersionOf(blobs, review);
  const calls = tasksOf(review, step, () => version).flatMap((task) => {
    const seat = context.seats.find(({ peer }) => peer === task.peers[0]);
    return seat ? [{ seat, prompt: promptFor(review, version, [], task) }] : [];
  });
  return context.run.checkBudget(() => calls, true);
}
