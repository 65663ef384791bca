import type { Micros } from "../budget/money";
import {
  type Call,
  type CallKey,
  type Claim,
  type Review,
  SEVERITIES,
  type Severity,
  type SnapshotRecord,
  type Turn,
  type TurnKey,
} from "./model";

export function sameTurn(a: TurnKey, b: TurnKey): boolean {
  return a.peer === b.peer && a.shard === b.shard && a.round === b.round && a.snapshot === b.snapshot;
}

export function sameCall(a: CallKey, b: CallKey): boolean {
  return sameTurn(a, b) && a.stage === b.stage && a.attempt === b.attempt;
}

export function currentSnapshot(review: Review): SnapshotRecord {
  return review.snapshots.at(-1) as SnapshotRecord;
}

export function findTurn(review: Review, key: TurnKey): Turn | undefined {
  return review.turns.find((turn) => sameTurn(turn.key, key));
}

export function callsOfTurn(review: Review, key: TurnKey): Call[] {
  return review.calls.filter((call) => sameTurn(call.key, key));
}

export function isAtLeast(severity: Severity, threshold: Severity): boolean {
  return SEVERITIES.indexOf(severity) <= SEVERITIES.indexOf(threshold);
}

export function isBlocking(review: Review, claim: Claim): boolean {
  return isAtLeast(claim.severity, review.terms.blockingSeverity);
}

export function isVerified(claim: Claim): boolean {
  return claim.citation.anchor !== null;
}

/** The claims that stand, each with its finding's id. */
export function openClaims(review: Review): (Claim & { finding: string })[] {
  return review.findings.flatMap(({ id, claims }) =>
    claims.filter(({ state }) => state === "open").map((claim) => ({ ...claim, finding: id })),
  );
}

export function spentOn(calls: readonly Call[]): { cost: Micros; estimated: boolean } {
  return {
    cost: calls.reduce((sum, call) => sum + (call.result?.cost ?? 0), 0),
    estimated: calls.some((call) => call.result?.estimated),
  };
}
