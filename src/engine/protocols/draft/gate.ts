// The verdict on a text. Pure.
import type { PeerId } from "../../peers/catalog";
import { WRITING } from "../../review/drafting";
import type { Decision, Evidence, Review } from "../../review/model";
import { currentSnapshot, votersOf } from "../../review/queries";
import { listed } from "../../wording";
import { decide, decision, independentVendors, mention } from "../panel/gate";
import { doubts, type Obstacle, objections, RAISE, RESUME, stepsFor } from "../panel/obstacles";
import { draftingOf } from "./material";
import { isAway, lastWriting } from "./standing";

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

/** Those who have left the current text as it is, one after another. */
export function contentPeers(review: Review): PeerId[] {
  const { revisions, since } = draftingOf(review);
  const own = revisions.slice(since.revisions);
  return own.slice(own.findLastIndex(({ edits }) => edits.length > 0) + 1).map(({ by }) => by);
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

/** The writer whose turn failed, if that is the last thing that happened. */
function failedWriter(review: Review): Obstacle[] {
  const turn = review.turns.at(-1);
  const problem = turn?.key.shard === WRITING && turn.ended ? turn.endings.at(-1) : null;
  if (!turn || !problem || problem.kind === review.stop?.kind) return [];
  const { peer } = turn.key;
  return [{ reason: `${peer}, whose turn it was to write, ${problem.message}.`, steps: stepsFor({ peer, problem }) }];
}

function halted({ stop }: Review): Obstacle[] {
  const more = { action: "more_rounds", text: "Resume with more rounds." } as const;
  return stop
    ? [{ reason: stop.message, steps: [stop.kind === "budget" ? RAISE : stop.kind === "rounds" ? more : RESUME] }]
    : [];
}

function decideCircle(review: Review): Decision {
  const against = objections(review, []);
  const awaited = awaitedPeers(review);
  const content = contentPeers(review);
  const served = content.map(
    (peer) =>
      review.calls.findLast(({ key, result }) => key.peer === peer && result?.problem === null)?.result?.vendor ?? null,
  );
  const open = [
    ...doubts(review, []),
    ...(awaited.length > 0
      ? [mention(`${listed(awaited)} ${awaited.length === 1 ? "has" : "have"} not left this version unchanged.`)]
      : []),
  ];
  if (against.length + open.length > 0)
    return decision(against.length > 0 ? "changes_requested" : "undecided", [
      ...against,
      ...open,
      ...halted(review),
      ...failedWriter(review),
    ]);
  return independentVendors(served, review.terms.author).length < 2
    ? decision("undecided", [
        {
          reason: "A full turn takes two vendors besides the author's.",
          steps: [{ action: "add_peer", text: "Seat a peer of another vendor." }],
        },
      ])
    : decision("approved", [mention(`${listed(content)} each read the whole text, and left it unchanged.`)]);
}

/** About the current version, wherever that is kept. */
export function decideText(review: Review): Decision {
  const { mode, callerStatus, claimsWork } = draftingOf(review);
  if (currentSnapshot(review).shards === 0)
    return decision("undecided", [mention("There is no text yet."), ...halted(review), ...failedWriter(review)]);
  const verdict = mode === "circular" ? decideCircle(review) : decide({ ...review, seats: votersOf(review) });
  if (verdict.verdict !== "approved") {
    const failed = decision("undecided", mode === "circular" ? [] : failedWriter(review));
    return {
      ...verdict,
      reasons: [...verdict.reasons, ...failed.reasons],
      nextSteps: [...failed.nextSteps, ...verdict.nextSteps],
    };
  }
  const shown = review.evidence.filter(({ forAll }) => forAll);
  const unproven = claimsWork && !(shown.length > 0 && shown.every((item) => isCorroborated(review, item)));
  const reasons = [
    callerStatus !== "READY" && `Its submitter says ${callerStatus}.`,
    unproven && "The text claims work done, and no two reviewers have quoted the submitter's evidence for it.",
  ].filter((reason) => reason !== false);
  return reasons.length === 0 ? verdict : decision("undecided", reasons.map(mention));
}

export function hasUnacceptedRevisions(review: Review): boolean {
  const { original } = draftingOf(review);
  return original !== null && original.snapshot !== currentSnapshot(review).id;
}

/** A file is approved only once it holds the text that was. */
export function decideDraft(review: Review): Decision {
  const verdict = decideText(review);
  if (verdict.verdict !== "approved" || !hasUnacceptedRevisions(review)) return verdict;
  return {
    verdict: "changes_requested",
    reasons: ["The panel is unanimous on the revised text, and your file does not have it yet.", ...verdict.reasons],
    nextSteps: [{ action: "accept_edits", text: "Look at the edits, and accept them into your file." }],
  };
}
