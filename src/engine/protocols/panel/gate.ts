import { PEERS, type PeerId } from "../../peers/catalog";
import { isTurnedAway } from "../../peers/problem";
import { remedy } from "../../peers/remedy";
import type { Decision, NextStep, Review, SeatRecord } from "../../review/model";
import { currentSnapshot, isBlocking, isVerified, openClaims } from "../../review/queries";
import { count, listed } from "../../wording";
import { type Standing, standingOf } from "./standing";

/** Something that stands in the way of approval, with the way out. */
interface Obstacle {
  reason: string;
  steps: NextStep[];
}

type Seated = SeatRecord & Standing;

const RESUME: NextStep = { action: "resume", text: "Resume the review. Replies that are paid for are kept." };
const RAISE: NextStep = {
  action: "raise_ceiling",
  text: "Raise the ceiling and resume, or review with fewer peers or files.",
};
const FIX: NextStep = { action: "fix", text: "Fix the findings, then review again." };

/** The verdict of the panel. Pure: objections first, then everything that approval needs. */
export function decide(review: Review): Decision {
  const seats = review.seats.map((seat): Seated => ({ ...seat, ...standingOf(review, seat.peer) }));
  const objections = objectionsIn(review, seats);
  const obstacles = [
    ...scopeObstacles(review),
    ...stopObstacles(review),
    ...seats.flatMap((seat) => peerObstacles(review, seat)),
  ];
  const absences = seats.filter(isMerelyAbsent).map(absence);
  const mentions = absences.map(({ reason }) => ({ reason, steps: [] }));
  if (objections.length > 0) return decision("changes_requested", [...objections, ...obstacles, ...mentions]);

  const ready = seats.filter(({ status }) => status === "READY");
  const vendors = independentVendors(
    ready.map(({ peer }) => answeringVendor(review, peer)),
    review.terms.author,
  );
  const doubts = [...obstacles, ...unsettled(review, seats)];
  if (doubts.length === 0 && vendors.length >= 2) {
    const agreed = `${listed(ready.map(({ peer }) => peer))} read the whole change and said ready, each with a quote that checks.`;
    return decision("approved", [{ reason: agreed, steps: [] }, ...mentions]);
  }
  return decision("undecided", [
    ...doubts,
    ...(doubts.length === 0 ? [tooFewVendors(review, vendors, absences.length > 0)] : []),
    ...absences,
  ]);
}

function decision(verdict: Decision["verdict"], obstacles: Obstacle[]): Decision {
  const steps = new Map(obstacles.flatMap(({ steps }) => steps).map((step) => [step.text, step]));
  return { verdict, reasons: obstacles.map(({ reason }) => reason), nextSteps: [...steps.values()] };
}

/** The vendors that count towards the two that approval takes. */
export function independentVendors(vendors: readonly (string | null)[], author: PeerId | null): string[] {
  const authors = author && PEERS[author].vendor;
  return [...new Set(vendors.flatMap((vendor) => (vendor === null || vendor === authors ? [] : [vendor])))];
}

/** Null unless one vendor's models gave all of the peer's replies. */
function answeringVendor(review: Review, peer: PeerId): string | null {
  const answered = review.calls.filter(({ key, result }) => key.peer === peer && result?.problem === null);
  const [vendor = null, ...others] = new Set(answered.map(({ result }) => result?.vendor));
  return others.length === 0 ? vendor : null;
}

function objectionsIn(review: Review, seats: Seated[]): Obstacle[] {
  const verified = openClaims(review).filter(isVerified);
  const objections: Obstacle[] = [];
  const secrets = verified.filter(({ by }) => by === "engine");
  if (secrets.length > 0) {
    objections.push({
      reason: `The change adds ${secrets.length === 1 ? "a secret" : "secrets"} (${idsOf(secrets)}).`,
      steps: [
        {
          action: "fix",
          text: "Take the secret out and revoke it. If it is none, list it under falseSecrets in .cross-review.json on the base branch.",
        },
      ],
    });
  }
  for (const { peer, status } of seats) {
    const own = verified.filter(({ by }) => by === peer);
    const blocking = own.filter((claim) => isBlocking(review, claim));
    if (blocking.length > 0) {
      objections.push({
        reason: `${peer} found ${count(blocking.length, "blocking defect")} (${idsOf(blocking)}).`,
        steps: [FIX],
      });
    } else if (status === "NOT_READY" && own.length > 0) {
      objections.push({ reason: `${peer} stands on not ready over ${idsOf(own)}.`, steps: [FIX] });
    }
  }
  return objections;
}

function idsOf(claims: { finding: string }[]): string {
  return listed([...new Set(claims.map(({ finding }) => finding))]);
}

function scopeObstacles(review: Review): Obstacle[] {
  const { manifest, shards } = currentSnapshot(review);
  const unread = manifest.filter((entry) => entry.unread).map(({ path, reason }) => `${path} (${reason})`);
  if (unread.length > 0) {
    const text = "Review those files yourself, then leave them out with --path, or with exclude in .cross-review.json.";
    return [{ reason: `Changed source was not read: ${listed(unread)}.`, steps: [{ action: "none", text }] }];
  }
  if (shards > 0) return [];
  const reason =
    manifest.length === 0
      ? "Nothing to review: the diff is empty."
      : "Nothing to review: every changed file was set aside.";
  return [{ reason, steps: [{ action: "none", text: "Make a change, or choose another base, commit or path." }] }];
}

function stopObstacles({ stop }: Review): Obstacle[] {
  return stop === null ? [] : [{ reason: stop.message, steps: [stop.kind === "budget" ? RAISE : RESUME] }];
}

function isMerelyAbsent({ status, problem, required }: Seated): boolean {
  return status === "ABSENT" && problem !== null && isTurnedAway(problem) && !required;
}

function absence(seat: Seated): Obstacle {
  return { reason: `${seat.peer} is absent: it ${seat.problem?.message}.`, steps: stepsFor(seat) };
}

function stepsFor({ peer, problem }: Seated): NextStep[] {
  if (problem?.kind === "budget") return [RAISE];
  const text = problem && remedy(peer, problem);
  return text ? [{ action: isTurnedAway(problem) ? "check_peers" : "none", text }, RESUME] : [RESUME];
}

/** A peer that counts and has not finished its reading. */
function peerObstacles(review: Review, seat: Seated): Obstacle[] {
  const { peer, status, problem, required } = seat;
  if (status === "READY" || isMerelyAbsent(seat) || currentSnapshot(review).shards === 0) return [];
  // The run's own stop says it once for all.
  if (review.stop !== null && (problem === null || problem.kind === review.stop.kind)) return [];
  if (problem !== null) {
    const name = required && status === "ABSENT" ? `${peer}, which this repository requires,` : peer;
    return [{ reason: `${name} ${problem.message}.`, steps: stepsFor(seat) }];
  }
  return status === "NOT_READY" || status === "NEEDS_EVIDENCE"
    ? []
    : [{ reason: `${peer} has not answered.`, steps: [RESUME] }];
}

/** Objections whose quotes do not check, and asks. They approve nothing and prove nothing. */
function unsettled(review: Review, seats: Seated[]): Obstacle[] {
  return seats.flatMap(({ peer, status }) => {
    const unverified = openClaims(review).filter(
      (claim) => claim.by === peer && (isBlocking(review, claim) || status === "NOT_READY"),
    );
    const asks = review.asks.filter((ask) => ask.peer === peer && ask.state === "open");
    const obstacles: Obstacle[] = [];
    if (unverified.length > 0 || status === "NOT_READY") {
      obstacles.push({
        reason: `${peer} objects${unverified.length > 0 ? ` (${idsOf(unverified)})` : ""}, but with no quote that checks.`,
        steps: [{ action: "review_again", text: "Judge the unverified objection yourself, then review again." }],
      });
    }
    if (asks.length > 0 || status === "NEEDS_EVIDENCE") {
      obstacles.push({
        reason: `${peer} needs evidence${asks.length > 0 ? `: ${listed(asks.map(({ target }) => target))}` : ", and does not say which"}.`,
        steps: [{ action: "review_again", text: "Review again, and give what was asked for with --task." }],
      });
    }
    return obstacles;
  });
}

function tooFewVendors(review: Review, vendors: string[], someoneAbsent: boolean): Obstacle {
  const { author } = review.terms;
  const besides = author ? ` besides the author's (${PEERS[author].vendor})` : "";
  return {
    reason: `Approval takes two vendors${besides}, and ${vendors.length === 0 ? "none" : `only ${vendors[0]}`} said ready.`,
    steps: someoneAbsent ? [] : [{ action: "add_peer", text: "Seat a peer of another vendor, then review again." }],
  };
}
