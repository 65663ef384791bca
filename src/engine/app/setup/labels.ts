import { count, formatDuration, formatUsd, listed } from "../../base/format";
import { formatCost } from "../../report/labels";
import type { TrackRecord } from "../history/stats";
import type { PeerListing, Preset } from "./reviewers";

export function formatRates({ rates, subscription }: PeerListing): string {
  if (subscription) return "subscription";
  return rates === null ? "price unknown" : `${formatUsd(rates.input)} in, ${formatUsd(rates.output)} out`;
}

export function retirementWarning({ retiresAt }: PeerListing): string | null {
  return retiresAt && `retires on ${retiresAt.slice(0, 10)}`;
}

export function formatPreset({ reviewers, usualUsd, subscriptionCalls }: Preset): string {
  const cost = formatCost({ costUsd: usualUsd, costEstimated: false, subscriptionCalls });
  return `${listed(reviewers.map(({ model }) => model))}; about ${cost} for a round on a 50 KB diff`;
}

/** Each figure with the count that it rests on. */
export function recordFigures(record: TrackRecord): [name: string, figure: string][] {
  const {
    reviews,
    findings,
    marked,
    real,
    compared,
    alone,
    unverified,
    calls,
    failures,
    medianMs,
    costUsd,
    subscriptionCalls,
  } = record;
  const share = (part: number, whole: number): string =>
    whole === 0 ? "-" : `${Math.round((100 * part) / whole)}% (${part} of ${whole})`;
  const perReal = costUsd === null ? `${(subscriptionCalls / real).toFixed(1)} calls` : formatUsd(costUsd / real);
  return [
    ["Reviews", String(reviews)],
    ["Findings", String(findings)],
    ["Confirmed by you", share(real, marked)],
    ["No other reviewer had", share(alone, compared)],
    ["Unverified quotes", share(unverified, findings)],
    ["Failed calls", share(failures, calls)],
    ["Median time", medianMs === 0 ? "-" : formatDuration(medianMs)],
    ["Cost", formatCost({ costUsd, costEstimated: false, subscriptionCalls })],
    ["Per real finding", real === 0 ? "-" : `${perReal} (${count(real, "finding")})`],
  ];
}
