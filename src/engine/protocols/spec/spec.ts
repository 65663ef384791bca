import type { Stop } from "../../review/model";
import type { Step } from "../../review/pipeline";
import { currentSnapshot } from "../../review/queries";
import { CANCELLED, whyNotBegin } from "../stops";
import { playAudit, promptFor } from "./audit";
import { draftOf, type SpecContext } from "./context";
import { routeFor } from "./route";
import { playSettle } from "./settle";
import { nextStep, unfinishedStep } from "./steps";
import { tasksOf } from "./tasks";

/**
 * Takes a spec or a plan through its stages, and returns what stopped it early, if anything did. Run again over a stored
 * review, it makes only the calls that are missing.
 */
export async function runPipeline(context: SpecContext): Promise<Stop | null> {
  const { run } = context;
  for (;;) {
    const due = nextStep(run.review);
    if (typeof due === "string") return null;
    const stop = run.signal.aborted ? CANCELLED : await context.drift();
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
            route: kind === "audit" ? routeFor(run.review, stage) : null,
            ended: kind === "auto_settle",
          };
    if (step !== open) run.record({ type: "step_opened", step });
    if (step.ended) continue;
    const tooDear = run.review.calls.length === 0 && whyNotAudit(context, step);
    if (tooDear) return tooDear;

    const isDone = await (kind === "settle" ? playSettle(context, step) : playAudit(context, step));
    if (!isDone) return run.signal.aborted ? CANCELLED : null;
    if (kind !== "settle") run.record({ type: "step_ended" });
  }
}

function whyNotAudit(context: SpecContext, step: Step): Stop | null {
  const { review, store } = context.run;
  const draft = draftOf(store, review);
  const calls = tasksOf(review, step, () => draft).flatMap((task) => {
    const seat = context.seats.find(({ peer }) => peer === task.peers[0]);
    return seat ? [{ seat, prompt: promptFor(review, draft, [], task) }] : [];
  });
  return whyNotBegin(context, calls);
}
