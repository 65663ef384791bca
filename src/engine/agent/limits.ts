// What holds an agent back where a person is free.
import { loweredUsd } from "../budget/ceilings";
import { UserError } from "../errors";
import { findingNamed } from "../protocols/panel/overrides";
import type { Finding, Review } from "../review/model";
import type { Services } from "../service/host";
import { type Reply, readRunRequest } from "../service/request";
import { ASK_THE_USER, MOST_REBUTTALS } from "./brief";
import type { Caller } from "./caller";

export function ceilingOf(services: Services, { terms: { maxCostUsd } }: Caller): number | undefined {
  const { askedUsd } = readRunRequest({ maxCostUsd });
  return askedUsd === null ? undefined : loweredUsd(services.settingsWith(), askedUsd);
}

/** An objection to a spec that no run could change. Another mode or profile buys no second draw. */
export function isStandingObjection({ decision, stop }: Review): boolean {
  return (
    decision?.verdict === "changes_requested" && !stop && !decision.nextSteps.some(({ action }) => action === "resume")
  );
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
    if (!store.has(id)) continue;
    const { findings, continues } = store.load(id);
    const finding = findings.find((known) => known.origin === origin);
    sum += finding?.replies?.filter(({ by }) => by === "agent").length ?? 0;
    if (finding?.carried) for (const earlier of continues) ids.add(earlier);
  }
  return sum;
}
