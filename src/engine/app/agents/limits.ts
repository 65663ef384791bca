// What holds an agent back where a person is free.
import { NeedsPerson } from "../../base/errors";
import type { Finding, Review } from "../../model/review";
import { findingNamed } from "../../protocols/shared/gate/overrides";
import { type Reply, readRunRequest } from "../../protocols/shared/request";
import { loweredUsd } from "../../settings/ceilings";
import { LIMITS } from "../../subject/limits";
import type { Services } from "../host";
import { MOST_REBUTTALS } from "./brief";
import type { Caller } from "./caller";

/** The rest of the day's ceilings is kept for reviews that somebody asks for. */
export const UNASKED_DAY_SHARE = 0.5;

export function ceilingOf(services: Services, { terms: { maxCostUsd } }: Caller): number | undefined {
  const { askedUsd } = readRunRequest({ maxCostUsd });
  return askedUsd === null ? undefined : loweredUsd(services.settingsWith(), askedUsd);
}

export function requireRebuttalsLeft(services: Services, review: Review, rebuttals: readonly Reply[]): void {
  for (const finding of rebuttals.map((rebuttal) => findingNamed(review, rebuttal.finding))) {
    if (rebuttalsOf(services, review, finding) >= MOST_REBUTTALS)
      throw new NeedsPerson(`${finding.id} has had its ${MOST_REBUTTALS} rebuttals. Fix it. If it is wrong:`);
  }
}

export function requireEvidenceLeft({ evidence }: Review, added: number): void {
  if (added + evidence.filter(({ origin }) => origin === "agent").length > LIMITS.attachments)
    throw new NeedsPerson(`The review has had ${LIMITS.attachments} pieces of your evidence.`);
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
