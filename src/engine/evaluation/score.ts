// How a panel did on cases whose defects are known. Pure.
import { toUsd } from "../budget/money";
import { mergeFindings } from "../findings/merge";
import { standingOf } from "../protocols/panel/standing";
import type { RecordedEvent } from "../review/events";
import type { Call, Claim, Review } from "../review/model";
import { busyTime, isBlocking, spentOn } from "../review/queries";
import { reduce, replay } from "../review/reduce";
import type { Label } from "./cases";

/** A reviewer often quotes the line beside the faulty one. */
const NEAR_LINES = 3;
const Z_95 = 1.96;

/** What one peer, the union or the panel made of one case. */
export interface Outcome {
  approved: boolean;
  objected: boolean;
  defectsFound: number;
  /** Blocking findings, and those of them that lie at a known defect. */
  findings: number;
  hits: number;
  costUsd: number;
  subscriptionCalls: number;
  ms: number;
}

export interface Share {
  count: number;
  of: number;
  /** The 95% Wilson interval; null with nothing to count. */
  interval: [low: number, high: number] | null;
}

export interface Mean {
  mean: number;
  /** 95%, by the normal approximation; null with one case. */
  interval: [low: number, high: number] | null;
}

export interface Score {
  name: string;
  recall: Share;
  precision: Share;
  /** Of the cases with a defect, of the clean ones, and of all. */
  falseApprovals: Share;
  falseAlarms: Share;
  undecided: Share;
  costUsd: Mean;
  subscriptionCalls: number;
  ms: Mean;
}

export const UNION = "union";
export const CROSS_EXAMINED = "cross-examined";

function outcomeOf(
  review: Review,
  { defects }: Label,
  isOf: (claim: Claim) => boolean,
  calls: Call[],
): Omit<Outcome, "approved"> {
  const findings = review.findings
    .map(({ claims }) =>
      claims.filter(
        (claim) => claim.state === "open" && claim.by !== "engine" && isBlocking(review, claim) && isOf(claim),
      ),
    )
    .filter((claims) => claims.length > 0);
  const isAt = ({ places }: Label["defects"][number], claims: Claim[]): boolean =>
    claims.some(({ citation: { anchor } }) =>
      places.some(
        ({ path, line, endLine = line }) =>
          anchor?.path === path && anchor.line <= endLine + NEAR_LINES && anchor.endLine >= line - NEAR_LINES,
      ),
    );
  const { cost, subscriptionCalls } = spentOn(calls);
  return {
    objected: findings.some((claims) => claims.some(({ citation }) => citation.anchor !== null)),
    defectsFound: defects.filter((defect) => findings.some((claims) => isAt(defect, claims))).length,
    findings: findings.length,
    hits: findings.filter((claims) => defects.some((defect) => isAt(defect, claims))).length,
    ...{ costUsd: toUsd(cost), subscriptionCalls, ms: busyTime(calls).ms },
  };
}

/** Each peer and their union as of the blind round, and the panel as of the end. One review gives them all. */
export function outcomesOf(events: RecordedEvent[], label: Label): Record<string, Outcome> {
  const later = events.findIndex(
    (event) => event.type === "turns_opened" && event.turns.some(({ key }) => key.round > 1),
  );
  const [early, final] = [replay(later === -1 ? events : events.slice(0, later)), replay(events)];
  const merge = mergeFindings(early);
  const blind = merge ? reduce(early, { ...merge, at: 0 }) : early;
  const approves = (review: Review, peers: string[], { objected }: Pick<Outcome, "objected">): boolean => {
    const statuses = peers.map((peer) => standingOf(review, peer).status).filter((status) => status !== "ABSENT");
    return !objected && statuses.length > 0 && statuses.every((status) => status === "READY");
  };
  const of = (review: Review, peers: string[]): Outcome => {
    const outcome = outcomeOf(
      review,
      label,
      ({ by }) => peers.includes(by),
      review.calls.filter(({ key }) => peers.includes(key.peer)),
    );
    return { ...outcome, approved: approves(review, peers, outcome) };
  };
  const peers = final.seats.map(({ peer }) => peer);
  return {
    ...Object.fromEntries(peers.map((peer) => [peer, of(blind, [peer])])),
    [UNION]: of(blind, peers),
    [CROSS_EXAMINED]: of(final, peers),
  };
}

export function share(count: number, of: number): Share {
  if (of === 0) return { count, of, interval: null };
  const [centre, spread] = [count + Z_95 ** 2 / 2, Z_95 * Math.sqrt((count * (of - count)) / of + Z_95 ** 2 / 4)];
  const bound = (value: number): number => Math.min(1, Math.max(0, value / (of + Z_95 ** 2)));
  return { count, of, interval: [bound(centre - spread), bound(centre + spread)] };
}

function meanOf(values: number[]): Mean {
  const mean = values.reduce((sum, value) => sum + value, 0) / Math.max(1, values.length);
  const error = Math.sqrt(
    values.reduce((sum, value) => sum + (value - mean) ** 2, 0) / (values.length - 1) / values.length,
  );
  return { mean, interval: values.length < 2 ? null : [Math.max(0, mean - Z_95 * error), mean + Z_95 * error] };
}

export function scoreOf(name: string, cases: { defects: number; outcome: Outcome }[]): Score {
  const sum = (of: (one: (typeof cases)[number]) => number | boolean): number =>
    cases.reduce((total, one) => total + Number(of(one)), 0);
  return {
    name,
    recall: share(
      sum(({ outcome }) => outcome.defectsFound),
      sum(({ defects }) => defects),
    ),
    precision: share(
      sum(({ outcome }) => outcome.hits),
      sum(({ outcome }) => outcome.findings),
    ),
    falseApprovals: share(
      sum(({ defects, outcome }) => defects > 0 && outcome.approved),
      sum(({ defects }) => defects > 0),
    ),
    falseAlarms: share(
      sum(({ defects, outcome }) => defects === 0 && outcome.objected),
      sum(({ defects }) => defects === 0),
    ),
    undecided: share(
      sum(({ outcome }) => !outcome.approved && !outcome.objected),
      cases.length,
    ),
    costUsd: meanOf(cases.map(({ outcome }) => outcome.costUsd)),
    subscriptionCalls: sum(({ outcome }) => outcome.subscriptionCalls),
    ms: meanOf(cases.map(({ outcome }) => outcome.ms)),
  };
}
