import type { PeerId } from "../../peers/catalog";
import type { Seat } from "../../peers/seats";
import type { Review, Stop } from "../../review/model";
import { currentSnapshot, isBlocking, lastRound, openClaims, votersOf } from "../../review/queries";
import { runPanel } from "../panel/panel";
import { CANCELLED, whyNotBegin } from "../panel/rounds";
import { awaitedPeers, decideText } from "./gate";
import { type DraftContext, draftingOf, materialOf, NO_LOOK_UPS } from "./material";
import { promptToRevise, revise } from "./revise";
import { roundRecord } from "./rounds";
import { draftStanding, isAway, lastWriting } from "./standing";

/** Takes a text as far as its mode goes, and returns what stopped it early, if anything did. Run again, it goes on. */
export async function runDraft(context: DraftContext): Promise<Stop | null> {
  const { run } = context;
  const { mode, lead } = draftingOf(run.review);
  if (mode === "circular") return passAround(context);
  for (;;) {
    if (run.signal.aborted) return CANCELLED;
    if (currentSnapshot(run.review).shards === 0 || draftingOf(run.review).due === "revise") {
      if (lead === null) return null;
      const stop = whyNoMoreRounds(run.review) ?? (await write(context, lead, lastRound(run.review)));
      if (stop !== "written") return stop;
    }
    const stop = await vote(context);
    if (stop !== null || draftingOf(run.review).due === "vote") return stop;
  }
}

async function write(context: DraftContext, peer: PeerId, round: number): Promise<Stop | null | "written"> {
  const seat = context.seats.find((known) => known.peer === peer) as Seat;
  const tooDear = whyNotBegin(context, [{ seat, prompt: promptToRevise(context) }]);
  // A reply that is paid for already needs no money.
  if (tooDear && !lastWriting(context.run.review, peer, round)) return tooDear;
  return (await revise(context, peer, round)) ? "written" : context.run.signal.aborted ? CANCELLED : null;
}

/** One round. The next is the panel's cross-examination, since all then see what is open. */
async function vote(context: DraftContext): Promise<Stop | null> {
  const { run } = context;
  const startedAt = Date.now();
  const { rounds, mode } = draftingOf(run.review);
  const callsBefore = run.review.calls.length;
  const runCheck = (): never => {
    throw new Error("A text has no checks.");
  };
  const panel = { ...context, material: materialOf(run.store, run.review), lookUps: NO_LOOK_UPS, runCheck };
  const stop = await runPanel(panel, (rounds.at(-1)?.lastTurn ?? 0) + 1);
  if (stop !== null && stop.kind !== "rounds") return stop;

  const { review } = run;
  const round = roundRecord(
    run.store,
    review,
    votersOf(review).map(({ peer }) => peer),
    startedAt,
  );
  const hasStalled = review.calls.length === callsBefore && draftingOf(review).revisions.at(-1)?.edits.length === 0;
  const lacksMoney = round.peers.some(({ problem }) => problem?.kind === "budget");
  const isWorthRevising = round.decision.verdict !== "approved" && hasWorkForLead(review) && !hasStalled && !lacksMoney;
  run.record({ type: "round_ended", round, next: mode !== "vote" && isWorthRevising ? "revise" : "vote" });
  return null;
}

function hasWorkForLead(review: Review): boolean {
  const isHeldTo = (peer: PeerId): boolean => draftStanding(review, peer).status === "NOT_READY";
  return (
    review.asks.some(({ state }) => state === "open") ||
    openClaims(review).some((claim) => isBlocking(review, claim) || isHeldTo(claim.by))
  );
}

function whyNoMoreRounds(review: Review): Stop | null {
  const { rounds, since, spareRounds } = draftingOf(review);
  const [before, last] = [rounds.at(-2), rounds.at(-1)].map((round) =>
    round?.peers.flatMap(({ asked }) => asked).join(),
  );
  const areAsksMoving = last !== before && !openClaims(review).some((claim) => isBlocking(review, claim));
  if (rounds.length - since.rounds < review.maxRounds + (areAsksMoving ? spareRounds : 0)) return null;
  return { kind: "rounds", message: `The panel was not unanimous within the limit of ${review.maxRounds} on rounds.` };
}

/** Each peer in its turn, until a full turn leaves the text unchanged. */
async function passAround(context: DraftContext): Promise<Stop | null> {
  const { run } = context;
  const asked = new Set<PeerId>();
  for (;;) {
    const { review } = run;
    // One who was away in an earlier run is asked again, if the others are not enough.
    const missed =
      decideText(review).verdict === "approved"
        ? []
        : review.seats
            .map(({ peer }) => peer)
            .filter((peer) => !asked.has(peer) && isAway(review, lastWriting(review, peer)));
    const awaited = [...awaitedPeers(review), ...missed];
    if (awaited.length === 0) return null;
    if (run.signal.aborted) return CANCELLED;
    const limit = whyNoMoreRounds(review);
    if (limit) return limit;

    const { rounds, revisions } = draftingOf(review);
    const order = review.seats.map(({ peer }) => peer);
    const next = order.indexOf(revisions.at(-1)?.by ?? "") + 1;
    const peer = [...order.slice(next), ...order.slice(0, next)].find((seated) => awaited.includes(seated)) as PeerId;
    asked.add(peer);
    const startedAt = Date.now();
    const outcome = await write(context, peer, (rounds.at(-1)?.lastTurn ?? 0) + 1);
    if (outcome === "written")
      run.record({ type: "round_ended", round: roundRecord(run.store, run.review, [peer], startedAt), next: "vote" });
    else if (
      outcome !== null ||
      !isAway(run.review, lastWriting(run.review, peer)) ||
      awaitedPeers(run.review).includes(peer)
    )
      return outcome;
  }
}
