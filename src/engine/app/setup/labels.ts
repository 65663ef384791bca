import { count, formatDuration, formatUsd, listed } from "../../base/format";
import { formatCost } from "../../report/labels";
import type { TrackRecord } from "../history/stats";
import type { PeerListing, Preset } from "./reviewers";

export function formatRates({ rates, subscription, credits }: PeerListing): string {
  const both = ({ input, output }: { input: number; output: number }): string =>
    `${formatUsd(input)} in, ${formatUsd(output)} out`;
  if (subscription) return credits ? `${both(credits)}, in Copilot's credits` : "subscription";
  return rates === null ? "price unknown" : both(rates);
}

/** What a round takes of Copilot's credits, such as "$0.20 of Copilot's credits". Null if no reviewer's rates there are known. */
export function formatCredits(reviewers: readonly PeerListing[]): string | null {
  const usd = reviewers.reduce((sum, { credits }) => sum + (credits?.usualUsd ?? 0), 0);
  const isWhole = reviewers.every(({ peer, credits }) => credits !== null || !peer.startsWith("copilot/"));
  return usd === 0 ? null : `${formatUsd(usd)}${isWhole ? "" : " or more"} of Copilot's credits`;
}

export function retirementWarning({ retiresAt }: PeerListing): string | null {
  return retiresAt && `retires on ${retiresAt.slice(0, 10)}`;
}

export function formatPreset(preset: Preset): string {
  return `${listed(preset.reviewers.map(({ model }) => model))}; ${formatPresetCost(preset).replace(/^./, (first) => first.toLowerCase())}`;
}

export function formatPresetCost({ reviewers, usualUsd, subscriptionCalls, canApprove }: Preset): string {
  const cost = formatCost({ costUsd: usualUsd, costEstimated: false, subscriptionCalls });
  const credits = formatCredits(reviewers);
  return `${canApprove ? "About" : "Too few vendors to approve; about"} ${cost}${credits ? ` (${credits})` : ""} for a round on a 50 KB diff`;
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
