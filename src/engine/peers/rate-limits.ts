// What a response's headers say is left of the vendor's rate limits.

import type { Exchange } from "./diagnose";

export interface Allowance {
  /** What one call takes of it: its prompt's tokens, or at least one. */
  unit: "tokens" | "calls";
  left: number;
  /** When it is whole again, if the vendor says. */
  renewsAt: number | null;
}

/** As OpenAI, Azure, xAI and OpenRouter name it, and as Anthropic does. */
const REMAINING = /^(x-ratelimit-remaining(-requests|-(project-)?tokens)?|anthropic-ratelimit-[a-z-]+-remaining)$/;
const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };
/** A greater number counts from 1970, and a lesser one from now. */
const EPOCH_SECONDS = 1e9;

export function allowancesIn(headers: Headers): Allowance[] {
  return [...headers].flatMap(([name, value]) => {
    // Azure sends -1 for what it does not count.
    if (!REMAINING.test(name) || !/^\d+$/.test(value)) return [];
    const unit = /(?<!output-)tokens/.test(name) ? "tokens" : "calls";
    return { unit, left: Number(value), renewsAt: timeIn(headers.get(name.replace("remaining", "reset")) ?? "") };
  });
}

/** From "1m30s", seconds from now, a time since 1970, or a date. */
function timeIn(text: string): number | null {
  if (/^(\d+(\.\d+)?(ms|s|m|h))+$/.test(text)) {
    const parts = [...text.matchAll(/([\d.]+)(ms|s|m|h)/g)];
    return parts.reduce((time, [, amount, unit = ""]) => time + Number(amount) * (UNIT_MS[unit] ?? 0), Date.now());
  }
  if (!/^\d+(\.\d+)?$/.test(text)) return Date.parse(text) || null;
  const number = Number(text);
  if (number < EPOCH_SECONDS) return Date.now() + number * 1000;
  return number < EPOCH_SECONDS * 1000 ? number * 1000 : number;
}

/** Milliseconds until the limits that are used up are renewed. Null if none says. */
export function timeUntilRoom({ response }: Exchange): number | null {
  const usedUp = response ? allowancesIn(response.headers).filter(({ left }) => left === 0) : [];
  const times = usedUp.flatMap(({ renewsAt }) => renewsAt ?? []);
  return times.length === 0 ? null : Math.max(0, Math.max(...times) - Date.now());
}
