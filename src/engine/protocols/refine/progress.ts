// Whether another turn at a text could change anything. Pure.
import { leadClaim, stateOf, supportOf } from "../../findings/support";
import type { PeerId } from "../../model/catalog";
import { currentSnapshot, isAtLeast, isBlocking, openClaims, votersOf } from "../../model/queries";
import type { Evidence, Finding, Review, Stop } from "../../model/review";
import { refinePosition } from "./position";
import type { RefineRevision } from "./state";
import { refineStateOf } from "./versions";

/** What all are shown, and the answers to asks. */
export function evidenceForWriter({ evidence, asks }: Review): Evidence[] {
  const answers = asks.flatMap((ask) => ask.answers.flatMap((answer) => ("evidence" in answer ? answer.evidence : [])));
  return evidence.filter(({ id, forAll }) => forAll || answers.includes(id));
}

/** Names all that a writer is told beside the text. */
export function briefOf(review: Review): string[] {
  return [
    ...new Set(openClaims(review).map(({ finding }) => finding)),
    ...review.asks.filter(({ state }) => state === "open").map(({ id }) => id),
    ...evidenceForWriter(review).map(({ sha256 }) => sha256),
    ...(review.terms.focus === null ? [] : [`focus ${review.terms.focus}`]),
  ];
}

/** The turns taken at this very text since it was handed in, with nothing new to hear since. */
export function standingRevisions(review: Review): RefineRevision[] {
  const { revisions, since } = refineStateOf(review);
  return revisions.slice(since.revisions).filter((revision) => stillStands(review, revision));
}

function stillStands(review: Review, { snapshot, brief }: RefineRevision): boolean {
  return snapshot === currentSnapshot(review).id && briefOf(review).every((name) => brief.includes(name));
}

/** The turn that a writer would only repeat: the lead left this text as it is, or a change to it has been undone. */
export function stallOf(review: Review): RefineRevision | undefined {
  const { mode, lead, revisions } = refineStateOf(review);
  const undone = standingRevisions(review).find(({ by, edits }) => edits.length > 0 && !review.excused.includes(by));
  if (undone || mode === "circular") return undone;
  return revisions.find((turn) => turn.by === lead && turn.edits.length === 0 && stillStands(review, turn));
}

/** What a voter said of an earlier version waits for that voter, since the lead may have mended it already. */
export function hasWorkForLead(review: Review): boolean {
  const { id } = currentSnapshot(review);
  const isAwaited = (peer: PeerId): boolean =>
    votersOf(review).some((voter) => voter.peer === peer) &&
    !review.turns.some(({ key, replies }) => key.peer === peer && key.snapshot === id && replies.some(isReadable));
  const isHeldTo = (peer: PeerId): boolean => refinePosition(review, peer).status === "NOT_READY";
  return (
    review.asks.some(({ peer, state }) => state === "open" && !isAwaited(peer)) ||
    openClaims(review).some((claim) => !isAwaited(claim.by) && (isBlocking(review, claim) || isHeldTo(claim.by)))
  );
}

/** Errors in a document that do not block, that two vendors agree on, and that its lead has not been told of. */
export function hasErrorsToWorkIn(review: Review): boolean {
  const { original, lead, revisions } = refineStateOf(review);
  const isDue = (finding: Finding): boolean =>
    stateOf(finding) === "open" &&
    supportOf(review, finding) === "confirmed" &&
    isAtLeast(leadClaim(finding).severity, "medium") &&
    !revisions.some(({ brief }) => brief.includes(finding.id));
  return original !== null && lead !== null && review.findings.some(isDue);
}

const isReadable = ({ status }: { status: string | null }): boolean => status !== null;

export function whyNoMoreRounds(review: Review): Stop | null {
  const { rounds, since, spareRounds } = refineStateOf(review);
  const [before, last] = [rounds.at(-2), rounds.at(-1)].map((round) =>
    round?.peers.flatMap(({ asked }) => asked).join(),
  );
  const areAsksMoving = last !== before && !openClaims(review).some((claim) => isBlocking(review, claim));
  // Finishing a round on a resume is no new round.
  const played = new Set(rounds.slice(since.rounds).map(({ lastTurn }) => lastTurn)).size;
  if (played < review.maxRounds + (areAsksMoving ? spareRounds : 0)) return null;
  return { kind: "rounds", message: `The panel was not unanimous within the limit of ${review.maxRounds} on rounds.` };
}
