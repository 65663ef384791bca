// A review's asks as the evidence checklist.

import { sha256 } from "../../base/bytes";
import type { Ask } from "../../model/review";
import type { SessionReview } from "./submit";

export interface ChecklistItem {
  id: string;
  peer: string;
  ask: string;
  reason: string;
  first_round: number;
  last_round: number;
  round_count: number;
  status: string;
  address_method: string | null;
}

/** An ask that is made again after it was met is the same item. */
export function itemIdOf({ peer, target }: Ask): string {
  return sha256(`${peer}\n${target.trim()}`).slice(0, 16);
}

/** A peer can ask one thing of each part of a long text. Those that are still open come last. */
export function asksOfItem(review: SessionReview, id: string): Ask[] {
  return openLast(review).filter((ask) => itemIdOf(ask) === id);
}

function openLast({ asks }: SessionReview): Ask[] {
  const rank = ({ state }: Ask): number => ["satisfied", "waived", "open"].indexOf(state);
  return asks.toSorted((a, b) => rank(a) - rank(b));
}

/** The rounds, from 1, in which its peer asked it. */
export function roundsAsking({ drafting }: SessionReview, { peer, target }: Ask): number[] {
  return drafting.rounds.flatMap(({ peers }, index) =>
    peers.some((one) => one.peer === peer && one.asked.includes(target.trim())) ? [index + 1] : [],
  );
}

export function checklistOf(review: SessionReview): ChecklistItem[] {
  const { rounds, rulings } = review.drafting;
  return [...new Map([...review.asks, ...openLast(review)].map((ask) => [itemIdOf(ask), ask]))].map(([id, ask]) => {
    const asked = roundsAsking(review, ask);
    const last = asked.at(-1) ?? rounds.length + 1;
    const ruling = rulings.findLast((known) => known.ask === ask.id);
    const isJudged = ruling?.effect === "answer" && ruling.round >= last;
    const isReopened = ruling?.effect === "reopen" && ruling.round >= rounds.length;
    const [status, method] =
      ask.state === "waived"
        ? [ruling?.effect === "waive" ? ruling.label : "deferred", null]
        : ask.state === "satisfied" || isJudged
          ? ["addressed", ask.state === "satisfied" ? "requester_reverified" : "judge"]
          : [last < rounds.length && !isReopened ? "not_resurfaced" : "open", null];
    return {
      ...{
        id,
        peer: ask.peer,
        ask: ask.target,
        reason: ask.reason,
        status: status ?? "open",
        address_method: method ?? null,
      },
      ...{ first_round: asked[0] ?? last, last_round: last, round_count: Math.max(1, asked.length) },
    };
  });
}

export function isUnresolved({ status }: ChecklistItem): boolean {
  return status === "open" || status === "not_resurfaced";
}

/** Past these limits, the asks no longer converge on anything. */
export function breaksLimits(review: SessionReview): boolean {
  const inRound = review.drafting.rounds.at(-1)?.peers.map(({ asked }) => asked.length) ?? [];
  const items = checklistOf(review);
  const total = (counts: number[]): number => counts.reduce((sum, count) => sum + count, 0);
  return (
    inRound.some((count) => count > 8) ||
    total(inRound) > 24 ||
    items.length > 64 ||
    total(items.map(({ ask }) => ask.length)) > 64_000
  );
}

const ITEMS_A_PASS = 4;

/** What one pass of these judges takes up, out of the unresolved items or those of them that are named. */
export function asksToJudge(
  review: SessionReview,
  judges: string[],
  named?: string[],
): { wanted: ChecklistItem[]; asks: Ask[]; quorum: number; isCapped: boolean } {
  const wanted = checklistOf(review).filter((item) => isUnresolved(item) && (named?.includes(item.id) ?? true));
  const quorum = Math.min(2, judges.length);
  // An item that these judges may not judge takes no place in the pass.
  const theirs = wanted.filter(({ peer }) => new Set(judges.filter((judge) => judge !== peer)).size >= quorum);
  const later = theirs.slice(ITEMS_A_PASS);
  const asks = wanted.filter((item) => !later.includes(item)).flatMap(({ id }) => asksOfItem(review, id).slice(-1));
  return { wanted, asks, quorum, isCapped: later.length > 0 };
}
