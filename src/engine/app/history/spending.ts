import { toUsd } from "../../base/money";
import type { Budget } from "../../report/json";
import type { Services } from "../host";
import { readBudget } from "../reviews/reading";

const DAYS = 30;

export interface PeerSpend {
  peer: string;
  costUsd: number;
  /** Some call's usage is unknown, and it is charged at its worst case. */
  costEstimated: boolean;
  subscriptionCalls: number;
  /** Against the same tokens with no cache. Writing a cache that is never read makes it negative. */
  savedUsd: number;
}

export interface Spending {
  budget: Budget;
  /** Each of the last 30 local days, oldest first. */
  days: { day: string; peers: PeerSpend[] }[];
  /** Over those days, the dearest first. */
  peers: PeerSpend[];
}

export function readSpending(services: Services): Spending {
  const { charges } = services.store;
  const days = Array.from({ length: DAYS }, (_, index) => charges.dayOf(Date.now() - (DAYS - 1 - index) * 86_400_000));
  const rows = charges.since(days[0] as string);
  const byPeer = (some: typeof rows): PeerSpend[] =>
    [...new Set(some.map(({ peer }) => peer))].map((peer) => {
      const sum = (column: "amount" | "calls" | "saved" | "estimated"): number =>
        some.reduce((total, row) => total + (row.peer === peer ? row[column] : 0), 0);
      return {
        peer,
        costUsd: toUsd(sum("amount")),
        costEstimated: sum("estimated") > 0,
        subscriptionCalls: sum("calls"),
        savedUsd: toUsd(sum("saved")),
      };
    });
  return {
    budget: readBudget(services),
    days: days.map((day) => ({ day, peers: byPeer(rows.filter((row) => row.day === day)) })),
    peers: byPeer(rows).sort((a, b) => b.costUsd - a.costUsd || b.subscriptionCalls - a.subscriptionCalls),
  };
}
