import { UserError } from "../../base/errors";
import { mergeFindings } from "../../findings/merge";
import type { Report } from "../../report/json";
import type { ReviewWriter } from "../../runner/writer";
import { LIMITS, requireLength } from "../../subject/limits";
import { Masker } from "../../subject/secrets/masker";
import type { Services } from "../host";
import { showReview } from "./reading";

/** Adds to a review that is not running, all or nothing. */
export function amend(services: Services, id: string, change: (run: ReviewWriter) => void): Promise<Report> {
  const { store } = services;
  const fullId = store.resolveId(id);
  store.transaction(() => {
    const run = services.writerOf(fullId);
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

/** What is added to a review that another has continued would be lost to the next. */
export function requireNewest({ store }: Services, id: string): void {
  let newest = id;
  for (let next = store.continuedBy(id); next !== null; next = store.continuedBy(next)) newest = next;
  if (newest !== id) throw new UserError(`Review ${id} has been continued by review ${newest}. Use that one.`);
}
