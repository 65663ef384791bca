import type { ClaimMade, RecordedEvent, ReplyChecked } from "./events";
import type { Finding, Review, Turn, TurnKey } from "./model";
import { sameCall, sameTurn } from "./queries";

export function replay(events: readonly RecordedEvent[]): Review {
  const review = events.reduce<Review | null>(reduce, null);
  if (review === null) throw new Error("A review has no events.");
  return review;
}

export function reduce(review: Review | null, event: RecordedEvent): Review {
  if (event.type === "review_started") {
    const { id, protocol, subject, terms, snapshot, at } = event;
    const empty = {
      seats: [],
      ceilings: null,
      calls: [],
      turns: [],
      findings: [],
      asks: [],
      stop: null,
      decision: null,
    };
    return { id, protocol, subject, terms, snapshots: [snapshot], createdAt: at, updatedAt: at, events: 1, ...empty };
  }
  if (review === null) throw new Error(`${event.type} came before review_started.`);
  return { ...review, ...changes(review, event), updatedAt: event.at, events: review.events + 1 };
}

function changes(review: Review, event: Exclude<RecordedEvent, { type: "review_started" }>): Partial<Review> {
  switch (event.type) {
    case "claims_made":
      return { findings: event.claims.reduce(withClaim, review.findings) };
    case "run_started":
      return { seats: event.seats, ceilings: event.ceilings, stop: null, decision: null };
    case "turns_opened":
      return { turns: event.turns.reduce(withOpenTurn, review.turns) };
    case "call_started": {
      const { key, model, effort, reserved, charge, at } = event;
      return {
        calls: [...review.calls, { key, model, effort, reserved, charge, startedAt: at, endedAt: null, result: null }],
      };
    }
    case "call_finished":
      return {
        calls: review.calls.map((call) =>
          sameCall(call.key, event.key) ? { ...call, endedAt: event.at, result: event.result } : call,
        ),
      };
    case "reply_checked":
      return withReply(review, event);
    case "turn_ended":
      return {
        turns: updateTurn(review.turns, event.turn, (turn) => ({
          endings: [...turn.endings, event.problem],
          ended: true,
        })),
      };
    case "run_stopped":
      return { stop: event.stop };
    case "run_ended":
      return { decision: event.decision };
    default:
      throw new Error(`Unknown event ${(event satisfies never as RecordedEvent).type}.`);
  }
}

function withReply(review: Review, event: ReplyChecked): Partial<Review> {
  const findings = event.claims.reduce(withClaim, review.findings).map((finding) => {
    const votes = event.votes.filter((cast) => cast.finding === finding.id).map(({ vote }) => vote);
    return votes.length === 0 ? finding : { ...finding, votes: [...finding.votes, ...votes] };
  });
  return {
    findings,
    asks: event.asks.reduce((asks, ask) => replaceOrAdd(asks, ask, ({ id }) => id === ask.id), review.asks),
    turns: updateTurn(review.turns, event.turn, (turn) => ({ replies: [...turn.replies, event.reply] })),
  };
}

function withClaim(findings: Finding[], { finding: id, claim }: ClaimMade): Finding[] {
  const finding = findings.find((known) => known.id === id) ?? { id, claims: [], votes: [] };
  const claims = replaceOrAdd(finding.claims, claim, ({ by }) => by === claim.by);
  return replaceOrAdd(findings, { ...finding, claims }, (known) => known.id === id);
}

function withOpenTurn(turns: Turn[], key: TurnKey): Turn[] {
  const isIt = (turn: Turn): boolean => sameTurn(turn.key, key);
  return replaceOrAdd(turns, { key, replies: [], endings: [], ...turns.find(isIt), ended: false }, isIt);
}

function updateTurn(turns: Turn[], key: TurnKey, change: (turn: Turn) => Partial<Turn>): Turn[] {
  return turns.map((turn) => (sameTurn(turn.key, key) ? { ...turn, ...change(turn) } : turn));
}

function replaceOrAdd<T>(items: T[], item: T, isIt: (known: T) => boolean): T[] {
  const index = items.findIndex(isIt);
  return index === -1 ? [...items, item] : items.with(index, item);
}
