// What can stand between a change and its approval, each with the way out.

import { count, listed } from "../../../base/format";
import { awaitsSecondVendor } from "../../../findings/support";
import { isTurnedAway } from "../../../model/problem";
import {
  currentSnapshot,
  isBlocking,
  isVerified,
  openClaims,
  turnsOf,
  unheardPeers,
  unreadFiles,
} from "../../../model/queries";
import { remedy } from "../../../model/remedy";
import type { NextStep, Review, SeatRecord, Stop } from "../../../model/review";
import { remedyFor } from "../../../subject/manifest";
import { groundsOf, isGraveAndOlder } from "../voting/briefing";
import type { PeerPosition } from "./position";

export interface Reason {
  reason: string;
  steps: NextStep[];
}

export type Seated = SeatRecord & PeerPosition;

export const RESUME: NextStep = { action: "resume", text: "Resume the review. Replies that are paid for are kept." };
export const RAISE: NextStep = {
  action: "raise_ceiling",
  text: "Raise the ceiling and resume, or start again with fewer reviewers or files.",
};
const FIX: NextStep = { action: "fix", text: "Fix the findings and review again, or dismiss one that is wrong." };
export const ADD_PEER: NextStep = { action: "add_peer", text: "Seat a reviewer of another vendor, then review again." };
export const EXCUSE: NextStep = { action: "excuse", text: "If a reviewer cannot finish, excuse it." };

const AFTER_STOP: Partial<Record<Stop["kind"], NextStep>> = {
  budget: RAISE,
  overtaken: { action: "review_again", text: "Review again, which takes up that objection." },
};

const MOST_FILES_NAMED = 20;

function idsOf(claims: { finding: string }[]): string[] {
  return [...new Set(claims.map(({ finding }) => finding))];
}

/** Whatever makes the verdict "changes requested". */
export function objections(review: Review, seats: Seated[]): Reason[] {
  const verified = openClaims(review).filter(isVerified);
  const secrets = idsOf(verified.filter(({ by }) => by === "engine"));
  const blocking = verified.filter((claim) => claim.by !== "engine" && isBlocking(review, claim));
  const unseen = idsOf(verified.filter((claim) => claim.outOfScope && isBlocking(review, claim)));
  const halfFixed = idsOf(blocking.filter((claim) => awaitsSecondVendor(review, claim)));
  const shards = Array.from({ length: currentSnapshot(review).shards }, (_, shard) => shard);
  const found: (Reason | false)[] = [
    secrets.length > 0 && {
      reason: `The change adds ${secrets.length === 1 ? "a secret" : "secrets"} (${listed(secrets)}).`,
      steps: [{ action: "fix", text: "Take the secret out and revoke it, or dismiss the finding if it is none." }],
    },
    ...review.checks.map(
      ({ command, state, detail }): Reason | false =>
        state === "failed" && {
          reason: `The check "${command}" failed (${detail}).`,
          steps: [
            { action: "review_again", text: "Make the check pass, then review again." },
            { action: "resume", text: "If the fault was not in the code, resume: that runs the check again." },
          ],
        },
    ),
    blocking.length > 0 && {
      reason: `${listed([...new Set(blocking.map(({ by }) => by))].sort())} found ${count(idsOf(blocking).length, "blocking defect")} (${listed(idsOf(blocking))}).`,
      steps: [FIX],
    },
    halfFixed.length > 0 && {
      reason: `The file of ${listed(halfFixed)} is unchanged, so "fixed" takes two vendors that each quote the code of the fix.`,
      steps: [FIX],
    },
    unseen.length > 0 && {
      reason: `Still open from an earlier review, outside this review's scope: ${listed(unseen)}.`,
      steps: [{ action: "none", text: "Review the whole current diff, so that the reviewers can see a fix." }],
    },
    ...seats.map(({ peer, status }): Reason | false => {
      const grounds =
        status === "NOT_READY" ? shards.flatMap((shard) => groundsOf(review, { peer, shard })).filter(isVerified) : [];
      const isNamedAlready = grounds.some((claim) => isBlocking(review, claim));
      return (
        grounds.length > 0 &&
        !isNamedAlready && { reason: `${peer} stands on not ready over ${listed(idsOf(grounds))}.`, steps: [FIX] }
      );
    }),
  ];
  return found.filter((verdictReason) => verdictReason !== false);
}

/** Whatever was not read, not run or not finished. */
export function gaps(review: Review, seats: Seated[]): Reason[] {
  const { stop } = review;
  const halted = stop !== null && stop.kind !== "rounds";
  const checks = halted ? [] : review.checks.filter(({ state }) => state !== "passed" && state !== "failed");
  return [
    ...scopeGaps(review),
    ...(halted ? [{ reason: stop.message, steps: [AFTER_STOP[stop.kind] ?? RESUME] }] : []),
    ...unheardPeers(review).map(
      ({ peer }): Reason => ({
        reason: `${peer} took this change in an earlier review and failed, and has not answered since.`,
        steps: [{ action: "excuse", text: `Review again with ${peer} on the panel, or excuse it.` }],
      }),
    ),
    ...(review.failedChecks ?? []).map(
      (command): Reason => ({
        reason: `The check "${command}" failed in an earlier review of this work, and an agent's review may not run it.`,
        steps: [{ action: "none", text: 'A person must review again, or list that check with "agents": true.' }],
      }),
    ),
    ...checks.map(
      ({ command, detail }): Reason => ({
        reason: `The check "${command}" does not count: ${detail || "it has not finished"}.`,
        steps: [
          {
            action: "resume",
            text: "Resume once the working tree is what was reviewed and the check can finish, or review with --no-checks.",
          },
        ],
      }),
    ),
    // The run's own stop says it once for all.
    ...seats.flatMap((seat) =>
      halted && (seat.problem === null || seat.problem.kind === stop.kind) ? [] : peerGaps(review, seat),
    ),
  ];
}

function scopeGaps(review: Review): Reason[] {
  const { manifest, shards } = currentSnapshot(review);
  const unread = unreadFiles(review);
  if (unread.length > 0) {
    const named = unread.map(({ path, reason }) => `${path} (${reason})`);
    const steps: NextStep[] = [
      ...unread.flatMap((file) => remedyFor(file) ?? []).map((text) => ({ action: "none" as const, text })),
      { action: "waive", text: "To go on without an unread file, read it yourself and waive it." },
    ];
    return [{ reason: `Changed source was not read: ${listed(named, MOST_FILES_NAMED)}.`, steps }];
  }
  if (shards > 0) return [];
  const reason =
    manifest.length === 0
      ? "Nothing to review: the diff is empty."
      : "Nothing to review: every changed file was set aside.";
  return [{ reason, steps: [{ action: "none", text: "Make a change, or choose another base, commit or path." }] }];
}

/** A peer that counts and has not finished its reading. */
function peerGaps(review: Review, seat: Seated): Reason[] {
  const { peer, status, problem, required } = seat;
  if (status === "READY" || isMerelyAbsent(seat) || currentSnapshot(review).shards === 0) return [];
  if (problem !== null) {
    const name = required && status === "ABSENT" ? `${peer}, which this repository requires,` : peer;
    return [
      {
        reason: `${name} ${problem.message}.`,
        steps: [...stepsFor(seat), ...(problem.kind === "budget" ? [] : [EXCUSE])],
      },
    ];
  }
  return status === "NOT_READY" || status === "NEEDS_EVIDENCE"
    ? []
    : [{ reason: `${peer} has not answered.`, steps: [RESUME] }];
}

function isMerelyAbsent({ status, problem, required }: Seated): boolean {
  return status === "ABSENT" && problem !== null && isTurnedAway(problem) && !required;
}

export function absences(seats: Seated[]): Reason[] {
  return seats
    .filter(isMerelyAbsent)
    .map((seat) => ({ reason: `${seat.peer} is absent: it ${seat.problem?.message}.`, steps: stepsFor(seat) }));
}

export function stepsFor({ peer, problem }: Pick<Seated, "peer" | "problem">): NextStep[] {
  if (problem?.kind === "budget") return [RAISE];
  const text = problem && remedy(peer, problem);
  return text ? [{ action: isTurnedAway(problem) ? "check_peers" : "none", text }, RESUME] : [RESUME];
}

/** Objections whose quotes do not check, and asks, those of peers that have left too. They prove nothing and approve nothing. */
export function doubts(review: Review, seats: Seated[]): Reason[] {
  const peers = new Set(
    [...seats, ...review.asks].map(({ peer }): string => peer).concat(openClaims(review).map(({ by }) => by)),
  );
  return [...peers].flatMap((peer) => {
    const status = seats.find((seat) => seat.peer === peer)?.status;
    const claims = openClaims(review).filter(
      (claim) => claim.by === peer && (isBlocking(review, claim) || status === "NOT_READY"),
    );
    const asks = review.asks.filter((ask) => ask.peer === peer && ask.state === "open");
    const isEarlier = claims.length > 0 && claims.every(({ codeChanged }) => codeChanged);
    const found: (Reason | false)[] = [
      claims.length > 0 && {
        reason: isEarlier
          ? `${peer} has not confirmed a fix of ${listed(idsOf(claims))}.`
          : `${peer} objects (${listed(idsOf(claims))}), but with no quote that checks.`,
        steps: [
          {
            action: "dismiss",
            text: isEarlier
              ? "If you are sure of your fix and its reviewer does not confirm it, dismiss the finding."
              : "Judge the unverified finding yourself, and dismiss it or fix what it names.",
          },
        ],
      },
      asks.length > 0 && {
        reason: `${peer} needs evidence: ${listed(asks.map(({ id, target }) => `${target} (${id})`))}.`,
        steps: [{ action: "answer", text: "Answer the ask, or waive it." }],
      },
      (status === "NOT_READY" || status === "NEEDS_EVIDENCE") &&
        claims.length + asks.length === 0 && {
          reason: `${peer} is not ready, and names nothing that checks.`,
          steps: [{ action: "excuse", text: "Excuse that reviewer, or review again." }],
        },
    ];
    return found.filter((verdictReason) => verdictReason !== false);
  });
}

/** A grave finding passes as older only once every other peer has had its say. */
export function unheardOnOlder(review: Review, seats: Seated[]): Reason[] {
  const older = openClaims(review).filter((claim) => isGraveAndOlder(review, claim) && !claim.outOfScope);
  return seats.flatMap(({ peer, status }): Reason[] => {
    const unheard = older.filter(
      ({ finding: id, shard }) =>
        !review.findings.some((finding) => finding.id === id && finding.claims.some(({ by }) => by === peer)) &&
        !turnsOf(review, { peer, shard }).some(({ told }) => told.includes(`finding ${id}`)),
    );
    const reason = `${peer} has not been asked whether the change causes ${listed(idsOf(unheard))}.`;
    return status === "READY" && unheard.length > 0 ? [{ reason, steps: review.stop ? [] : [RESUME] }] : [];
  });
}

/** An approval names the grave defects that it lets pass. */
export function olderDefects(review: Review): string[] {
  const ids = idsOf(openClaims(review).filter((claim) => isGraveAndOlder(review, claim)));
  return ids.length === 0 ? [] : [`There before the change, and so not blocking: ${listed(ids)}.`];
}
