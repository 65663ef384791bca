// What holds an agent back where a person is free.
import { UserError } from "../errors";
import { findingNamed } from "../protocols/panel/overrides";
import { asReused, type Report } from "../report/report";
import type { Finding, Review } from "../review/model";
import type { Services } from "../service/host";
import { showReview } from "../service/reading";
import { type Reply, readRunRequest } from "../service/request";
import { ASK_THE_USER, MOST_REBUTTALS } from "./brief";
import type { Caller } from "./caller";

/** An agent can edit its own server's configuration, so --max-cost there only lowers a ceiling that the user has set. */
export function ceilingOf(services: Services, { terms: { maxCostUsd } }: Caller): number | undefined {
  const { askedUsd } = readRunRequest({ maxCostUsd });
  return askedUsd === null ? undefined : Math.min(askedUsd, services.settingsWith().maxCostUsd ?? askedUsd);
}

/** The objection to a spec that has not changed since. Another mode or profile buys no second draw. */
export async function standingObjection(services: Services, { id, decision, stop }: Review): Promise<Report | null> {
  if (decision?.verdict !== "changes_requested" || stop !== null) return null;
  const report = await showReview(services, id);
  return report.stale || report.nextSteps.some(({ action }) => action === "resume") ? null : asReused(report);
}

export function requireRebuttalsLeft(services: Services, review: Review, rebuttals: readonly Reply[]): void {
  for (const finding of rebuttals.map((rebuttal) => findingNamed(review, rebuttal.finding))) {
    if (rebuttalsOf(services, review, finding) >= MOST_REBUTTALS)
      throw new UserError(
        `${finding.id} has had its ${MOST_REBUTTALS} rebuttals. Fix it. If it is wrong: ${ASK_THE_USER}`,
      );
  }
}

/** In every review that the finding has been carried through, or else any edit would buy new ones. */
function rebuttalsOf({ store }: Services, newest: Review, { origin }: Finding): number {
  const ids = new Set([newest.id]);
  let sum = 0;
  for (const id of ids) {
    const { findings, continues } = store.load(id);
    const finding = findings.find((known) => known.origin === origin);
    sum += finding?.replies?.filter(({ by }) => by === "agent").length ?? 0;
    if (finding?.carried) for (const earlier of continues) ids.add(earlier);
  }
  return sum;
}
