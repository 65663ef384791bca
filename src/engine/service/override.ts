import { Run } from "../calls/run";
import { decide } from "../protocols/panel/gate";
import { type Override, overrideEvent } from "../protocols/panel/overrides";
import type { Report } from "../report/report";
import { interruptionEvents } from "../review/interruption";
import { LIMITS, requireLength } from "../subject/limits";
import { Masker } from "../subject/secrets/masker";
import type { Services } from "./host";
import { showReview } from "./reading";
import { requireNewest } from "./thread";

/** Records a person's decision, and works the verdict out again. It calls nobody. */
export async function applyOverride(services: Services, id: string, given: Override): Promise<Report> {
  const { store } = services;
  const fullId = store.resolveId(id);
  const override = given.kind === "dismiss" ? { ...given, reason: await maskedReason(services, given.reason) } : given;
  store.transaction(() => {
    requireNewest(services, fullId);
    const run = new Run(store, fullId, (changed) => services.notify(changed));
    if (run.review.decision === null) run.record(...interruptionEvents(run.review));
    run.record(overrideEvent(run.review, override));
    run.record({ type: "run_ended", decision: decide(run.review) });
    run.close();
  });
  return showReview(services, fullId);
}

async function maskedReason(services: Services, reason: string): Promise<string> {
  requireLength("reason", reason, LIMITS.reasonChars);
  return (await Masker.create((await services.settings()).allKeys, [])).maskAtOnce(reason, null);
}
