import { fromUsd, toUsd } from "../../base/money";
import { isStopped } from "../../model/problem";
import { busyTime, isVerified, spentOn } from "../../model/queries";
import type { Review } from "../../model/review";
import { isSubscription } from "../../model/seat";
import { protocolOf } from "../../protocols";
import { isConfirmed, latestMarks } from "./marks";

/** One peer's record with one model. Every share can be worked out from its two counts. */
export interface TrackRecord {
  peer: string;
  model: string;
  reviews: number;
  findings: number;
  /** Findings that the user has marked, and those of them that are real. */
  marked: number;
  real: number;
  /** Findings from reviews in which another peer answered too, and those of them that no other peer had. */
  compared: number;
  alone: number;
  unverified: number;
  calls: number;
  failures: number;
  medianMs: number;
  /** Null for a subscription, whose price is not known. */
  costUsd: number | null;
  subscriptionCalls: number;
}

export function trackRecords(oldestFirst: readonly Review[]): TrackRecord[] {
  const marks = latestMarks(oldestFirst);
  const records = new Map<string, TrackRecord & { times: number[] }>();
  const counted = new Set<string>();
  for (const review of oldestFirst) {
    for (const seat of review.seats) {
      const { peer } = seat;
      const own = review.calls.filter(({ key }) => key.peer === peer);
      const answering = own.findLast(({ result }) => result?.problem === null)?.model;
      // A spec's auditors each have another angle, so they cannot be compared.
      const hadCompany =
        !protocolOf(review).hasStages &&
        review.calls.some(({ key, result }) => key.peer !== peer && result?.problem === null);
      for (const model of new Set(own.map((call) => call.model))) {
        const zero = {
          reviews: 0,
          findings: 0,
          marked: 0,
          real: 0,
          compared: 0,
          alone: 0,
          unverified: 0,
          calls: 0,
          failures: 0,
          medianMs: 0,
          subscriptionCalls: 0,
        };
        const record = records.get(`${peer} ${model}`) ?? {
          peer,
          model,
          ...zero,
          costUsd: isSubscription(seat) ? null : 0,
          times: [],
        };
        records.set(`${peer} ${model}`, record);
        const calls = own.filter((call) => call.model === model);
        const { cost, subscriptionCalls } = spentOn(calls);
        record.reviews++;
        record.calls += calls.length;
        record.failures += calls.filter(({ result }) => result?.problem && !isStopped(result.problem)).length;
        record.failures +=
          model === answering
            ? review.turns
                .filter(({ key }) => key.peer === peer)
                .flatMap(({ replies }) => replies)
                .filter(({ status }) => status === null).length
            : 0;
        record.subscriptionCalls += subscriptionCalls;
        if (record.costUsd !== null) record.costUsd = toUsd(fromUsd(record.costUsd) + cost);
        if (model !== answering) continue;

        record.times.push(busyTime(calls).ms);
        for (const { origin, claims } of review.findings) {
          const claim = claims.find(({ by }) => by === peer);
          // A finding that is carried along a branch counts once.
          if (claim === undefined || counted.has(`${peer} ${origin}`)) continue;
          counted.add(`${peer} ${origin}`);
          record.findings++;
          record.marked += Number(marks.has(origin));
          record.real += Number(isConfirmed(marks.get(origin)));
          record.compared += Number(hadCompany);
          record.alone += Number(hadCompany && claims.every(({ by }) => by === peer));
          record.unverified += Number(!isVerified(claim));
        }
      }
    }
  }
  return [...records.values()]
    .map(({ times, ...record }) => ({
      ...record,
      medianMs: times.sort((a, b) => a - b)[Math.floor(times.length / 2)] ?? 0,
    }))
    .sort((a, b) => a.peer.localeCompare(b.peer) || a.model.localeCompare(b.model));
}
