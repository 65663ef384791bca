import { Run } from "../calls/run";
import { UserError } from "../errors";
import { mergeFindings } from "../findings/merge";
import { decide } from "../protocols/panel/gate";
import { findingNamed, type Override, overrideEvent } from "../protocols/panel/overrides";
import type { Report } from "../report/report";
import { interruptionEvents } from "../review/interruption";
import { MARKS } from "../review/model";
import { LIMITS, requireLength } from "../subject/limits";
import { Masker } from "../subject/secrets/masker";
import type { Services } from "./host";
import { showReview } from "./reading";
import { requireNewest } from "./thread";

/** Records a person's decision, and works the verdict out again. It calls nobody. */
export async function applyOverride(services: Services, id: string, given: Override): Promise<Report> {
  const override = given.kind === "dismiss" ? { ...given, reason: await maskedReason(services, given.reason) } : given;
  return amend(services, id, (run) => {
    requireNewest(services, run.id);
    if (run.review.decision === null) run.record(...interruptionEvents(run.review));
    run.record(overrideEvent(run.review, override));
    run.record({ type: "run_ended", decision: decide(run.review) });
  });
}

/** Any review's findings can be marked, an older one's too. */
export async function markFinding(
  services: Services,
  id: string,
  finding: string,
  mark: string,
  given: string,
): Promise<Report> {
  const kind = MARKS.find((known) => known.replace("_", "") === mark.toLowerCase().replace(/[^a-z]/g, ""));
  if (kind === undefined) throw new UserError(`The mark is "${mark}". It must be real, noise or wont-fix.`);
  const reason = await maskedReason(services, given.trim());
  return amend(services, id, (run) =>
    run.record({ type: "finding_marked", finding: findingNamed(run.review, finding).id, kind, reason }),
  );
}

/** Adds to a review that is not running, all or nothing. */
function amend(services: Services, id: string, change: (run: Run) => void): Promise<Report> {
  const { store } = services;
  const fullId = store.resolveId(id);
  store.transaction(() => {
    const run = new Run(store, fullId, (changed) => services.notify(changed));
    // An interrupted review shows its findings merged, so those are the ids that the user means.
    const merge = mergeFindings(run.review);
    if (merge) run.record(merge);
    change(run);
    run.close();
  });
  return showReview(services, fullId);
}

async function maskedReason(services: Services, reason: string): Promise<string> {
  requireLength("reason", reason, LIMITS.reasonChars);
  return (await Masker.create((await services.settings()).allKeys, [])).maskAtOnce(reason, null);
}
