import { listed } from "../../../base/format";
import { isOfInterest } from "../../../findings/support";
import type { PeerId } from "../../../model/catalog";
import { currentSnapshot } from "../../../model/queries";
import type { Decision, Review } from "../../../model/review";
import { positionOf } from "./position";
import {
  ADD_PEER,
  absences,
  doubts,
  gaps,
  objections,
  olderDefects,
  type Reason,
  type Seated,
  unheardOnOlder,
} from "./reasons";
import { howIndependent, lackOfVendors } from "./vendors";

/** The verdict of the panel. Pure: objections first, then everything that approval needs. */
export function decide(review: Review): Decision {
  // An excused peer neither bars approval nor lends its vendor to it. What it left open still stands.
  const seats = review.seats.map((seat): Seated => ({ ...seat, ...positionOf(review, seat.peer) }));
  const counted = seats.filter(({ peer }) => !review.excused.includes(peer));
  const overridden = overridesIn(review).map(mention);
  const absent = absences(counted);
  const unfinished = gaps(review, counted);
  const outOfRounds: Reason[] =
    review.stop?.kind === "rounds"
      ? [{ reason: review.stop.message, steps: [{ action: "more_rounds", text: "Resume with more rounds." }] }]
      : [];

  const against = objections(review, seats);
  const asides = [...absent.map(({ reason }) => mention(reason)), ...overridden];
  if (against.length > 0) return decision("changes_requested", [...against, ...unfinished, ...outOfRounds, ...asides]);

  const open = [...unfinished, ...doubts(review, counted), ...unheardOnOlder(review, counted)];
  if (open.length > 0) return decision("undecided", [...open, ...outOfRounds, ...absent, ...overridden]);

  const ready = counted.filter(({ status }) => status === "READY").map(({ peer }) => peer);
  const vendors = ready.map((peer) => answeringVendor(review, peer));
  const lack = lackOfVendors(vendors, review.terms);
  if (lack) {
    const reason = `Approval takes ${lack.takes}, and ${lack.has} said ready.`;
    return decision("undecided", [{ reason, steps: absent.length > 0 ? [] : [ADD_PEER] }, ...absent, ...overridden]);
  }

  const how = overridden.length === 0 ? "said ready, each with a quote that checks" : "have nothing left open";
  const passed = review.checks.map(({ command }) => mention(`The check "${command}" passed.`));
  return decision("approved", [
    mention(`${listed(ready)} read ${whatWasRead(review)} and ${how}.`),
    mention(howIndependent(vendors, review.terms.author)),
    ...olderDefects(review).map(mention),
    ...passed,
    ...asides,
  ]);
}

function whatWasRead(review: Review): string {
  const { shards } = currentSnapshot(review);
  const subject = review.terms.ofText ? "text" : "change";
  const waived = review.waivedFiles?.length ? ", but for what was waived," : "";
  return `the ${shards > 1 ? `${subject} in ${shards} separate parts` : `whole ${subject}`}${waived}`;
}

export function mention(reason: string): Reason {
  return { reason, steps: [] };
}

export function decision(verdict: Decision["verdict"], verdictReasons: Reason[]): Decision {
  const steps = new Map(verdictReasons.flatMap(({ steps }) => steps).map((step) => [step.text, step]));
  return { verdict, reasons: verdictReasons.map(({ reason }) => reason), nextSteps: [...steps.values()] };
}

/** Each thing that a person has set aside, as a sentence. */
export function overridesIn(review: Review): string[] {
  const dismissed = review.findings.filter((finding) => finding.dismissal !== null && isOfInterest(review, finding));
  return [
    ...dismissed.map(
      ({ id, dismissal, memory }) => `Override: ${id} was ${memory?.kind ?? "dismissed"} (${dismissal}).`,
    ),
    ...review.asks
      .filter(({ state }) => state === "waived")
      .map(({ id, peer }) => `Override: ${peer}'s ask ${id} was waived.`),
    ...(review.waivedFiles ?? []).map((path) => `Override: the unread file ${path} was waived.`),
    ...review.excused.map((peer) => `Override: ${peer} was excused.`),
  ];
}

/** Null unless one vendor's models gave all of the peer's replies. */
function answeringVendor(review: Review, peer: PeerId): string | null {
  const answered = review.calls.filter(({ key, result }) => key.peer === peer && result?.problem === null);
  const [vendor = null, ...others] = new Set(answered.map(({ result }) => result?.vendor));
  return others.length === 0 ? vendor : null;
}
