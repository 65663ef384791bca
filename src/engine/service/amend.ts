import { Run } from "../calls/run";
import { mergeFindings } from "../findings/merge";
import type { Report } from "../report/report";
import { LIMITS, requireLength } from "../subject/limits";
import { Masker } from "../subject/secrets/masker";
import type { Services } from "./host";
import { showReview } from "./reading";

/** Adds to a review that is not running, all or nothing. */
export function amend(services: Services, id: string, change: (run: Run) => void): Promise<Report> {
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

export async function maskedReason(services: Services, reason: string): Promise<string> {
  requireLength("reason", reason, LIMITS.reasonChars);
  return (await Masker.create((await services.settings()).allKeys, [])).maskAtOnce(reason, null);
}
