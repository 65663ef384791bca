import { formatUsd } from "./format";

/** Whole micro-dollars. */
export type Micros = number;

export function fromUsd(usd: number): Micros {
  return Math.round(usd * 1e6);
}

export function toUsd(micros: Micros): number {
  return micros / 1e6;
}

/** Rounded up, so that a ceiling of the amount that is shown is enough. */
export function toWholeCentsUsd(micros: Micros): number {
  return Math.ceil(micros / 10_000) / 100;
}

export function formatMicros(micros: Micros): string {
  return formatUsd(toUsd(micros));
}

export interface Ceilings {
  review: Micros;
  day: Micros;
  /** Subscriptions are counted in calls. */
  calls: { review: number; day: number };
  /** The user's setting for one review, which `review` may differ from. */
  savedReview?: Micros;
}

/** What a ceiling had no room for, in micro-dollars or in calls. */
export interface Lack {
  ceiling: "review" | "day";
  unit: "money" | "calls";
  needed: number;
}
