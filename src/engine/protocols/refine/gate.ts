// The verdict on a text. Pure.

import { listed } from "../../base/format";
import type { PeerId } from "../../model/catalog";
import { isStopped } from "../../model/problem";
import { currentSnapshot, votersOf } from "../../model/queries";
import type { Decision, Evidence, NextStep, Review } from "../../model/review";
import { decide, decision, mention, overridesIn } from "../shared/gate/gate";
import { doubts, EXCUSE, objections, RAISE, RESUME, type Reason, stepsFor } from "../shared/gate/reasons";
import { howIndependent, independentVendors, lackOfVendors } from "../shared/gate/vendors";
import { isAway, lastWriting } from "./position";
import { hasWorkForLead, stallOf, standingRevisions } from "./progress";
import { WRITING } from "./state";
import { refineStateOf } from "./versions";

const ADD_PEER: NextStep = { action: "add_peer", text: "Seat a reviewer of another vendor." };

/** A submitter's evidence counts once reviewers of two other vendors have quoted it. */
export function isCorroborated(review: Review, { id, origin }: Evidence): boolean {
  const cited = [
    ...review.turns.flatMap(({ key, replies }) =>
      replies.flatMap(({ evidence }) => evidence.map((citation) => ({ peer: key.peer, citation }))),
    ),
    ...review.findings.flatMap(({ votes }) => votes),
  ];
  const vendors = votersOf(review)
    .filter(({ peer }) => cited.some((entry) => entry.peer === peer && entry.citation.anchor?.evidence === id))
    .map(({ vendor }) => vendor);
  return origin !== "agent" || independentVendors(vendors, review.terms.author).length >= 2;
}

/** Those who have left the current text as it is. */
function contentPeers(review: Review): PeerId[] {
  return standingRevisions(review).flatMap(({ by, edits }) => (edits.length === 0 ? by : []));
}

/** Those of the circle who have yet to leave it so. One who cannot be reached is passed over, unless it is required. */
export function awaitedPeers(review: Review): PeerId[] {
  const content = contentPeers(review);
  const isPassedOver = (peer: PeerId): boolean => {
    const turn = lastWriting(review, peer);
    return turn?.key.snapshot === currentSnapshot(review).id && isAway(review, turn);
  };
  return review.seats
    .filter(
      ({ peer, required }) =>
        !content.includes(peer) && !review.excused.includes(peer) && (required || !isPassedOver(peer)),
    )
    .map(({ peer }) => peer);
}

/** The vendors whose models answered a peer's calls to write. */
function writingVendors({ calls }: Review, peer: PeerId | null, snapshot?: string): (string | null)[] {
  return calls
    .filter(({ key }) => key.peer === peer && key.shard === WRITING && (snapshot ?? key.snapshot) === key.snapshot)
    .flatMap(({ result }) => (result?.problem === null ? [result.vendor] : []));
}

/** A writer's failed turn at the current text. */
function failedWriter(review: Review, peer: PeerId, wayOut: NextStep): Reason[] {
  const turn = lastWriting(review, peer);
  const problem = turn?.key.snapshot === currentSnapshot(review).id && turn.ended ? turn.endings.at(-1) : null;
  if (!problem || problem.kind === review.stop?.kind) return [];
  const steps = [...stepsFor({ peer, problem }), ...(isStopped(problem) ? [] : [wayOut])];
  return [{ reason: `${peer}, whose turn it was to write, ${problem.message}.`, steps }];
}

function failedLead(review: Review): Reason[] {
  const { lead } = refineStateOf(review);
  const again = { action: "review_again", text: "If it cannot finish, refine again with another lead." } as const;
  return lead === null ? [] : failedWriter(review, lead, again);
}

function stalled(review: Review): Reason[] {
  const turn = stallOf(review);
  if (turn === undefined) return [];
  if (turn.edits.length === 0)
    return [mention(`${turn.by} has left the text as it is, and has nothing new to hear, so it was not asked again.`)];
  const text = "Settle the disputed passage yourself, or say in the task what you want, and refine again.";
  const reason = `The text is back at a version that ${turn.by} has changed before, so more rounds would go in circles.`;
  return [{ reason, steps: [{ action: "review_again", text }] }];
}

function halted({ stop }: Review): Reason[] {
  const more = { action: "more_rounds", text: "Resume with more rounds." } as const;
  return stop
    ? [{ reason: stop.message, steps: [stop.kind === "budget" ? RAISE : stop.kind === "rounds" ? more : RESUME] }]
    : [];
}

function decideCircle(review: Review): Decision {
  const against = objections(review, []);
  const [awaited, content] = [awaitedPeers(review), contentPeers(review)];
  const failed = review.seats
    .filter(({ peer }) => !review.excused.includes(peer))
    .flatMap(({ peer }) => failedWriter(review, peer, EXCUSE));
  const overridden = overridesIn(review).map(mention);
  const open = [
    ...doubts(review, []),
    ...(awaited.length > 0
      ? [mention(`${listed(awaited)} ${awaited.length === 1 ? "has" : "have"} not left this version unchanged.`)]
      : []),
  ];
  if (against.length + open.length > 0) {
    const verdictReasons = [...against, ...open, ...stalled(review), ...halted(review), ...failed, ...overridden];
    return decision(against.length > 0 ? "changes_requested" : "undecided", verdictReasons);
  }
  const served = content.map((peer) => writingVendors(review, peer, currentSnapshot(review).id).at(-1) ?? null);
  const lack = lackOfVendors(served, review.terms);
  if (lack) {
    const reason = `A full turn takes ${lack.takes}.`;
    const steps = failed.map(({ steps, ...rest }) => ({ ...rest, steps: steps.filter((step) => step !== EXCUSE) }));
    return decision("undecided", [{ reason, steps: failed.length > 0 ? [] : [ADD_PEER] }, ...steps, ...overridden]);
  }
  return decision("approved", [
    mention(`${listed(content)} each read the whole text, and left it unchanged.`),
    mention(howIndependent(served, review.terms.author)),
    ...failed.map(({ reason }) => mention(reason)),
    ...overridden,
  ]);
}

function decideVote(review: Review): Decision {
  // A fallback or a router can have another vendor's model write for the lead.
  const writers = writingVendors(review, refineStateOf(review).lead);
  const voters = votersOf(review);
  const verdict = decide({ ...review, seats: voters });
  if (verdict.verdict === "approved") {
    const seats = voters.filter(({ vendor }) => vendor === null || !writers.includes(vendor));
    return seats.length === voters.length ? verdict : decide({ ...review, seats });
  }
  const own = decision("undecided", hasWorkForLead(review) ? [...failedLead(review), ...stalled(review)] : []);
  const steps = new Map([...own.nextSteps, ...verdict.nextSteps].map((step) => [step.text, step]));
  return { ...verdict, reasons: [...verdict.reasons, ...own.reasons], nextSteps: [...steps.values()] };
}

/** About the current version, wherever that is kept. */
export function decideText(review: Review): Decision {
  const { mode, callerStatus, claimsWork } = refineStateOf(review);
  if (currentSnapshot(review).shards === 0) {
    const failed = review.seats.flatMap(({ peer }) => failedWriter(review, peer, RESUME));
    return decision("undecided", [mention("There is no text yet."), ...halted(review), ...failed]);
  }
  const verdict = mode === "circular" ? decideCircle(review) : decideVote(review);
  if (verdict.verdict !== "approved") return verdict;
  const shown = review.evidence.filter(({ forAll }) => forAll);
  const unproven = claimsWork && !(shown.length > 0 && shown.every((item) => isCorroborated(review, item)));
  const reasons = [
    callerStatus !== "READY" && `Its submitter says ${callerStatus}.`,
    unproven && "The text claims work done, and no two reviewers have quoted the submitter's evidence for it.",
  ].filter((reason) => reason !== false);
  return reasons.length === 0 ? verdict : decision("undecided", reasons.map(mention));
}

export function hasUnacceptedRevisions(review: Review): boolean {
  const { original } = refineStateOf(review);
  return original !== null && original.snapshot !== currentSnapshot(review).id;
}

/** A file is approved only once it holds the text that was. */
export function decideRefine(review: Review): Decision {
  const verdict = decideText(review);
  if (verdict.verdict !== "approved" || !hasUnacceptedRevisions(review)) return verdict;
  return {
    verdict: "changes_requested",
    reasons: ["The panel is unanimous on the revised text, and your file does not have it yet.", ...verdict.reasons],
    nextSteps: [{ action: "accept_edits", text: "Look at the edits, and accept them into your file." }],
  };
}
