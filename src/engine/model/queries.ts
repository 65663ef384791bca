import { UserError } from "../base/errors";
import type { Micros } from "../base/money";
import { PEERS } from "./catalog";
import { isTurnedAway } from "./problem";
import {
  type Call,
  type CallKey,
  type Citation,
  type Claim,
  type ReplyStatus,
  type Review,
  SEVERITIES,
  type SeatRecord,
  type Severity,
  type SnapshotRecord,
  type Turn,
  type TurnKey,
} from "./review";
import type { ManifestEntry, Subject } from "./subject";

export function sameTurn(a: TurnKey, b: TurnKey): boolean {
  return a.peer === b.peer && a.shard === b.shard && a.round === b.round && a.snapshot === b.snapshot;
}

export function sameCall(a: CallKey, b: CallKey): boolean {
  return sameTurn(a, b) && a.stage === b.stage && a.attempt === b.attempt;
}

export function currentSnapshot(review: Review): SnapshotRecord {
  return review.snapshots.at(-1) as SnapshotRecord;
}

/** Changed source that no peer could read, and no person has waived. */
export function unreadFiles(review: Review): ManifestEntry[] {
  return currentSnapshot(review).manifest.filter(({ path, unread }) => unread && !review.waivedFiles?.includes(path));
}

/** Those that failed in an earlier review, and have neither taken a request in this one nor been excused. */
export function unheardPeers({ failedBefore = [], calls, excused }: Review): SeatRecord[] {
  const tookRequest = (peer: string): boolean =>
    calls.some(({ key, result }) => key.peer === peer && !(result?.problem && isTurnedAway(result.problem)));
  return failedBefore.filter(({ peer }) => !excused.includes(peer) && !tookRequest(peer));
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

/** Grave enough to block, if the change is its cause. */
export function isGrave(review: Review, claim: Claim): boolean {
  if (claim.outsideFocus) return claim.severity === "critical";
  return [review.terms.blockingSeverity, severityByRule(review, claim)].some(
    (least) => least !== undefined && isAtLeast(claim.severity, least),
  );
}

/** The least severity that a rule lets block in the claim's file, if any does. */
export function severityByRule({ terms: { stricter = [] } }: Review, claim: Claim): Severity | undefined {
  const covering = stricter.filter(({ paths }) => paths.includes(claim.citation.path));
  return SEVERITIES.findLast(
    (least) => least === claim.blocksFrom || covering.some(({ severity }) => severity === least),
  );
}

/** A change answers for every line that it touches, also if it touches it after the finding was made. */
export function isOlder({ older, citation }: Claim): boolean {
  return older === true && citation.anchor?.inChange === false;
}

export function isBlocking(review: Review, claim: Claim): boolean {
  return isGrave(review, claim) && !isOlder(claim);
}

export function isVerified(claim: Claim): boolean {
  return claim.citation.anchor !== null;
}

/** The claims that stand, each with its finding's id. */
export function openClaims(review: Pick<Review, "findings">): (Claim & { finding: string })[] {
  const findings = review.findings.filter(({ dismissal }) => dismissal === null);
  return findings.flatMap(({ id, claims }) =>
    claims.filter(({ state }) => state === "open").map((claim) => ({ ...claim, finding: id })),
  );
}

export function findingNumber({ id }: { id: string }): number {
  return Number(id.slice(1));
}

export function highestNumber(findings: readonly { id: string }[], taken = 0): number {
  return findings.reduce((highest, finding) => Math.max(highest, findingNumber(finding)), taken);
}

/** A peer's turns at a shard of the current snapshot, oldest first. */
export function turnsOf(review: Review, { peer, shard }: Pick<TurnKey, "peer" | "shard">): Turn[] {
  const { id } = currentSnapshot(review);
  return review.turns.filter(({ key }) => key.peer === peer && key.shard === shard && key.snapshot === id);
}

export function hasAnswered(turn: Turn | undefined): boolean {
  return turn?.ended === true && turn.endings.at(-1) === null;
}

export function lastStatus(review: Review, peerShard: Pick<TurnKey, "peer" | "shard">): ReplyStatus | null {
  return (
    turnsOf(review, peerShard)
      .flatMap(({ replies }) => replies)
      .findLast(({ status }) => status !== null)?.status ?? null
  );
}

export function lastRound({ turns }: Review): number {
  return turns.reduce((last, { key }) => Math.max(last, key.round), 0);
}

/** The blob of the whole reply that a stage of a turn got, if it got one. */
export function answerOf(review: Review, key: Omit<CallKey, "attempt">): string | null {
  return (
    callsOfTurn(review, key).find((call) => call.key.stage === key.stage && call.result?.problem === null)?.result
      ?.reply ?? null
  );
}

export function spentOn(calls: readonly Call[]): { cost: Micros; estimated: boolean; subscriptionCalls: number } {
  return {
    cost: calls.reduce((sum, call) => sum + (call.result?.cost ?? 0), 0),
    estimated: calls.some((call) => call.result?.estimated),
    subscriptionCalls: calls.filter((call) => call.subscription && !call.result?.free).length,
  };
}

/** Time with a call in flight. Shards overlap, and a resumed review has gaps. */
export function busyTime(calls: readonly Call[]): { ms: number; busySince: number | null } {
  let ms = 0;
  let counted = 0;
  for (const { startedAt, endedAt } of calls) {
    if (endedAt === null) return { ms, busySince: Math.max(counted, startedAt) };
    ms += Math.max(0, endedAt - Math.max(counted, startedAt));
    counted = Math.max(counted, endedAt);
  }
  return { ms, busySince: null };
}

export function scopeOf(review: Review): string {
  const { spec } = review.terms;
  return `${currentSnapshot(review).scope}${spec ? `, against the spec ${spec.path}` : ""}`;
}

/** What an agent says of its own work proves nothing, and a language server can be wrong or out of date. */
export function isHearsay({ evidence }: Review, { anchor }: Citation): boolean {
  return evidence.some(({ id, origin }) => id === anchor?.evidence && (origin === "agent" || origin === "editor"));
}

/** All seats but those of the vendor that writes the text. */
export function votersOf({ seats, lead: leader }: Review): SeatRecord[] {
  const lead = seats.find(({ peer }) => peer === leader);
  return seats.filter((seat) => seat !== lead && (!lead?.vendor || seat.vendor !== lead.vendor));
}

export function requireOpen({ id, isClosed }: Review): void {
  if (isClosed) throw new UserError(`Review ${id} is closed for good. Start a new one.`);
}

/** Whether a seat is of the author's vendor; null if either is not known. */
export function isSelfReview({ terms: { author } }: Review, seat: SeatRecord | undefined): boolean | null {
  return author === null || !seat?.vendor ? null : seat.vendor === PEERS[author].vendor;
}

/** The review can answer for `subject` as it is. */
export function isOfSamePlace(review: Review, subject: Subject, superseded: readonly Review[]): boolean {
  return (
    review.subject.root === subject.root &&
    (superseded.some(({ id }) => id === review.id) || review.subject.target.kind === subject.target.kind)
  );
}

/** A cancel, a crash or a ceiling ended it before its reviewers did. It must not be running. */
export function wasLeftUnfinished({ decision, stop, turns }: Review): boolean {
  return (
    decision === null ||
    ["cancelled", "interrupted", "budget"].includes(stop?.kind ?? "") ||
    (decision.verdict === "undecided" && turns.some(({ endings }) => endings.at(-1)?.kind === "budget"))
  );
}

export function hasPaidReply({ calls }: Review): boolean {
  return calls.some(({ result }) => result?.problem === null);
}
