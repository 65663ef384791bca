// How a panel did on cases whose defects are known. Pure.

import { toUsd } from "../../base/money";
import { mergeFindings } from "../../findings/merge";
import type { RecordedEvent } from "../../model/events";
import { busyTime, isBlocking, isVerified, openClaims, spentOn } from "../../model/queries";
import { reduce } from "../../model/reduce";
import type { Claim, Finding, Review } from "../../model/review";
import { replay } from "../../protocols";
import { positionOf } from "../../protocols/shared/gate/position";
import type { Label } from "./cases";

/** A reviewer often quotes the line beside the faulty one. */
export const NEAR_LINES = 3;
const Z_95 = 1.96;
/** Student's t for 1 to 10 degrees of freedom. Past those, the formula in `meanOf` is within 1%. */
const T_95 = [12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262, 2.228];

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
  /** 95%, by Student's t; null with one case. */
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

const UNMERGED = { origin: "", votes: [], dismissal: null, mark: null, settled: false, carried: false };
const UNION = "union";
const CROSS_EXAMINED = "cross-examined";

/** The gate does not take READY beside an open ask either. */
function isContent(review: Review, peer: string): boolean {
  const isAsking = review.asks.some((ask) => ask.peer === peer && ask.state === "open");
  return positionOf(review, peer).status === "READY" && !isAsking;
}

/** `areContent` is said of the peers whose findings and calls the review holds. */
function outcomeOf(review: Review, { defects }: Label, areContent: boolean): Outcome {
  const counts = (claim: Claim): boolean =>
    claim.state === "open" && claim.by !== "engine" && isBlocking(review, claim);
  const findings = review.findings.map(({ claims }) => claims.filter(counts)).filter((claims) => claims.length > 0);
  const isAt = ({ places }: Label["defects"][number], claims: Claim[]): boolean =>
    claims.some(({ citation: { anchor } }) =>
      places.some(
        ({ path, line, endLine = line }) =>
          anchor?.path === path && anchor.line <= endLine + NEAR_LINES && anchor.endLine >= line - NEAR_LINES,
      ),
    );
  const { cost, subscriptionCalls } = spentOn(review.calls);
  return {
    approved: findings.length === 0 && areContent,
    objected: findings.some((claims) => claims.some(isVerified)),
    defectsFound: defects.filter((defect) => findings.some((claims) => isAt(defect, claims))).length,
    findings: findings.length,
    hits: findings.filter((claims) => defects.some((defect) => isAt(defect, claims))).length,
    ...{ costUsd: toUsd(cost), subscriptionCalls, ms: busyTime(review.calls).ms },
  };
}

/** The review until the peer heard of the others. One that was absent at first answers after their later rounds. */
function blindTo(peer: string, events: RecordedEvent[]): Review {
  const later = events.findIndex(
    (event) => event.type === "turns_opened" && event.turns.some(({ key }) => key.peer === peer && key.round > 1),
  );
  return replay(later === -1 ? events : events.slice(0, later));
}

/** Each peer and their union as of the blind round, and the panel as of the end. One review gives them all. */
export function outcomesOf(events: RecordedEvent[], label: Label): Record<string, Outcome> {
  const final = replay(events);
  const alone = final.seats.map(({ peer }) => {
    const review = blindTo(peer, events);
    return {
      peer,
      content: isContent(review, peer),
      claims: openClaims(review).filter(({ by }) => by === peer),
    };
  });
  const blindOutcome = (some: typeof alone): Outcome => {
    const findings = some
      .flatMap(({ claims }) => claims)
      .map((claim, index): Finding => ({ ...UNMERGED, id: `F${index + 1}`, claims: [claim] }));
    const calls = final.calls.filter(({ key }) => key.round === 1 && some.some(({ peer }) => peer === key.peer));
    const review = { ...final, findings, calls };
    const merge = mergeFindings(review);
    return outcomeOf(
      merge ? reduce(review, { ...merge, at: 0 }) : review,
      label,
      some.every(({ content }) => content),
    );
  };
  return {
    ...Object.fromEntries(alone.map((one) => [one.peer, blindOutcome([one])])),
    [UNION]: blindOutcome(alone),
    [CROSS_EXAMINED]: outcomeOf(
      final,
      label,
      final.seats.every(({ peer }) => isContent(final, peer)),
    ),
  };
}

function share(count: number, of: number): Share {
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
  const margin = error * (T_95[values.length - 2] ?? Z_95 + 2.5 / (values.length - 1));
  return { mean, interval: values.length < 2 ? null : [Math.max(0, mean - margin), mean + margin] };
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
