// The tools that add sessions up.
import {
  checklistOf,
  identify,
  isBusy,
  isUnresolved,
  refusal,
  requireOperator,
  roundsAsking,
  sessionNamed,
  type TextReview,
} from "../../engine";
import type { CATALOG } from "./catalog";
import type { Context } from "./context";
import { summaryOf } from "./reading";
import { roundOf, totalsOf } from "./rounds";
import type { Args } from "./schemas";
import { failedAttemptsOf, healthOf, outcomeOf } from "./session";

type Scope = { session_id?: string };

async function reviewsIn({ session_id }: Scope, context: Context): Promise<TextReview[]> {
  return session_id === undefined ? (await context.texts.all()).reviews : [sessionNamed(context, session_id)];
}

function tally(names: string[]): Record<string, number> {
  return Object.fromEntries([...new Set(names)].map((name) => [name, names.filter((other) => other === name).length]));
}

function sessionCounts(reviews: TextReview[]) {
  const counts = tally(reviews.map((review) => outcomeOf(review).outcome ?? "open"));
  return {
    total: reviews.length,
    converged: counts.converged ?? 0,
    aborted: counts.aborted ?? 0,
    max_rounds: counts["max-rounds"] ?? 0,
    unfinished: counts.open ?? 0,
  };
}

function byPeer(reviews: TextReview[]) {
  const results = reviews.flatMap((review) =>
    review.drafting.rounds.flatMap((_, index) => roundOf(review, index, null).peers),
  );
  const [calls, failures] = [reviews.flatMap((review) => review.calls), reviews.flatMap(failedAttemptsOf)];
  const asks = reviews.flatMap(checklistOf).filter(isUnresolved);
  const peers = new Set([...calls.map(({ key }) => key.peer), ...results.map(({ peer }) => peer)]);
  return Object.fromEntries(
    [...peers].map((peer) => {
      const statuses = results.filter((result) => result.peer === peer).map(({ status }) => status);
      const own = calls.filter(({ key }) => key.peer === peer);
      const { READY = 0, NOT_READY = 0, NEEDS_EVIDENCE = 0 } = tally(statuses);
      const { cost, latency_ms } = totalsOf(own);
      return [
        peer,
        {
          ...{ results_total: statuses.length, ready: READY, not_ready: NOT_READY, needs_evidence: NEEDS_EVIDENCE },
          failures_by_class: tally(
            failures
              .filter((failure) => failure.peer === peer && failure.attempts > 0)
              .map(({ failure_class }) => failure_class),
          ),
          open_asks: asks.filter((ask) => ask.peer === peer).length,
          avg_latency_ms: Math.round(latency_ms / Math.max(1, own.length)),
          total_cost_usd: cost.total_cost,
        },
      ];
    }),
  );
}

export async function metrics(scope: Scope, context: Context) {
  const reviews = await reviewsIn(scope, context);
  const { usage, cost } = totalsOf(reviews.flatMap(({ calls }) => calls));
  return {
    sessions: sessionCounts(reviews),
    rounds: reviews.reduce((sum, { drafting }) => sum + drafting.rounds.length, 0),
    total_usage: usage,
    total_cost: cost,
    peer_failures: tally(reviews.flatMap(failedAttemptsOf).map(({ failure_class }) => failure_class)),
    per_peer_health: byPeer(reviews),
  };
}

export async function reliability(scope: Scope, context: Context) {
  return { by_peer: byPeer(await reviewsIn(scope, context)) };
}

/** Health is worked out from the events, so it cannot contradict an outcome, and `repair` finds nothing to mend. */
export async function doctor(
  { caller, limit, repair, include_terminal_findings }: Args<(typeof CATALOG)["session_doctor"][2]>,
  context: Context,
) {
  if (repair) requireOperator(context, caller);
  else identify(context, caller);
  const { texts } = context;
  const { reviews, damaged } = await texts.all();
  const open = reviews.filter(({ drafting }) => drafting.closure === null);
  const idleSince = Date.now() - texts.settings().sessions.staleHours * 3_600_000;
  const stale = open.filter(
    (review) => review.activity === "interrupted" || (!isBusy(review) && review.updatedAt < idleSince),
  );
  const blocked = (include_terminal_findings ? reviews : open).filter((review) => healthOf(review).state === "blocked");
  const listed = (some: TextReview[]) => some.slice(0, limit).map((review) => summaryOf(texts, review));
  return {
    totals: {
      sessions: reviews.length,
      open: open.length,
      stale: stale.length,
      blocked: blocked.length,
      corrupt: damaged.length,
    },
    cost_breakdown: {
      total_cost_usd: totalsOf(reviews.flatMap(({ calls }) => calls)).cost.total_cost,
      by_peer: Object.fromEntries(
        Object.entries(byPeer(reviews)).map(([peer, { total_cost_usd }]) => [peer, total_cost_usd]),
      ),
    },
    findings: {
      open_sessions: listed(open),
      stale_sessions: listed(stale),
      blocked_sessions: listed(blocked),
      corrupt_sessions: damaged.slice(0, limit).map(({ id }) => id),
    },
    recommendations: [
      stale.some(({ activity }) => activity === "interrupted") &&
        "Reopen interrupted sessions with session_recover_interrupted.",
      stale.length > 0 && "Close idle sessions with session_sweep.",
      blocked.length > 0 && "Read what blocks a session with session_check_convergence.",
      damaged.length > 0 && "Remove damaged sessions with session_sweep and prune_corrupt.",
    ].filter(Boolean),
  };
}

/** A judge was right to be satisfied if the ask did not come back, and right not to be if it did. */
export async function precision(
  { peer, since, ...scope }: Scope & { peer?: string; since?: string },
  context: Context,
) {
  const from = since === undefined ? 0 : Date.parse(since);
  if (Number.isNaN(from)) throw refusal("invalid_since", "since must be a time in ISO 8601.");
  const decisions = (await reviewsIn(scope, context)).flatMap((review) =>
    review.drafting.judgments
      .filter(({ shadow, judge, at }) => shadow && at >= from && (peer ?? judge) === judge)
      .map(({ ask: id, judge, round, satisfied, confidence }) => {
        const ask = review.asks.find((known) => known.id === id);
        const wasHeard = review.drafting.rounds
          .slice(round)
          .some(({ peers }) => peers.some((one) => one.peer === ask?.peer && one.problem === null));
        const cameBack = ask !== undefined && roundsAsking(review, ask).some((asked) => asked > round);
        const promotes = satisfied && confidence === "verified";
        return {
          judge,
          kind: wasHeard
            ? `${promotes !== cameBack ? "true" : "false"}_${promotes ? "positive" : "negative"}`
            : "undecided",
        };
      }),
  );
  const ratio = (part: number, whole: number): number | null => (whole === 0 ? null : part / whole);
  const scoreOf = (judge: string) => {
    const kinds = decisions.filter((decision) => decision.judge === judge).map(({ kind }) => kind);
    const {
      true_positive: hits = 0,
      false_positive: alarms = 0,
      false_negative: misses = 0,
      true_negative = 0,
      undecided = 0,
    } = tally(kinds);
    return {
      ...{ decisions_total: kinds.length, decisions_skipped_no_ground_truth: undecided },
      ...{ true_positive: hits, false_positive: alarms, false_negative: misses, true_negative },
      ...{
        precision: ratio(hits, hits + alarms),
        recall: ratio(hits, hits + misses),
        f1: ratio(2 * hits, 2 * hits + alarms + misses),
      },
    };
  };
  const judges = [...new Set(decisions.map(({ judge }) => judge))];
  return {
    decisions_total: decisions.length,
    by_judge_peer: Object.fromEntries(judges.map((judge) => [judge, scoreOf(judge)])),
  };
}
