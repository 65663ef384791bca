import type { PeerId } from "../../model/catalog";
import { isInvalidReply } from "../../model/problem";
import { answerOf, currentSnapshot, findTurn, lastRound, votersOf } from "../../model/queries";
import type { Review, Stop } from "../../model/review";
import type { Seat } from "../../model/seat";
import { STOPPED_BY_CANCEL } from "../shared/run";
import { unseenUpdatesFor } from "../shared/voting/briefing";
import { peerShardsOf } from "../shared/voting/rounds";
import { runVote } from "../shared/voting/run";
import { awaitedPeers, decideText } from "./gate";
import { isAway, lastWriting, refinePosition } from "./position";
import { hasErrorsToWorkIn, hasWorkForLead, stallOf, whyNoMoreRounds } from "./progress";
import { promptToRevise, revise } from "./revise";
import { roundRecord } from "./rounds";
import { WRITING } from "./state";
import { NO_LOOK_UPS, type RefineContext, refineInputOf, refineStateOf } from "./versions";

/** Takes a text as far as its mode goes, and returns what stopped it early, if anything did. Run again, it goes on. */
export async function runRefine(context: RefineContext): Promise<Stop | null> {
  const { run } = context;
  const { mode, lead, due } = refineStateOf(run.review);
  if (mode === "circular") return passAround(context);
  let isLeadsTurn =
    currentSnapshot(run.review).shards === 0 ||
    (due === "revise" && isWorthRevising(run.review) && !hasWordForVoters(context));
  for (;;) {
    if (run.signal.aborted) return STOPPED_BY_CANCEL;
    if (isLeadsTurn) {
      if (lead === null) return null;
      const stop = whyNoMoreRounds(run.review) ?? (await write(context, lead, writingRound(run.review)));
      // A limit that keeps the lead from lesser errors takes no approval away.
      if (stop !== "written") return stop?.kind !== "cancelled" && isUnanimous(run.review) ? null : stop;
    }
    const stop = await vote(context);
    if (stop !== null && stop.kind !== "rounds") return stop;
    isLeadsTurn = refineStateOf(run.review).due === "revise";
    if (isLeadsTurn) continue;
    // With nothing for the lead to do, the voters go on only while they have more to hear from each other.
    if (stop === null || !mayGoOn(run.review)) return null;
    const limit = whyNoMoreRounds(run.review);
    if (limit) return limit;
  }
}

function mayGoOn(review: Review): boolean {
  const lacksMoney = votersOf(review).some(({ peer }) => refinePosition(review, peer).problem?.kind === "budget");
  return refineStateOf(review).mode !== "vote" && !isUnanimous(review) && !lacksMoney;
}

function isUnanimous(review: Review): boolean {
  return decideText(review).verdict === "approved";
}

function isWorthRevising(review: Review): boolean {
  if (isUnanimous(review)) return hasErrorsToWorkIn(review);
  return mayGoOn(review) && hasWorkForLead(review) && stallOf(review) === undefined;
}

/** A reply or an answer is heard by the voter that it is meant for, before the lead changes the text. */
function hasWordForVoters({ run: { review, blobs } }: RefineContext): boolean {
  const promptInput = refineInputOf(blobs, review);
  return peerShardsOf(review).some((peerShard) => {
    const { findings, asks, evidence } = unseenUpdatesFor(review, promptInput, peerShard, lastRound(review) + 1);
    return asks.length + evidence.length > 0 || findings.some(({ replies }) => replies.length > 0);
  });
}

/** The lead writes in the round that it answers, unless it has answered that one already. */
function writingRound(review: Review): number {
  const round = lastRound(review);
  return refineStateOf(review).revisions.at(-1)?.round === round ? round + 1 : round;
}

async function write(context: RefineContext, peer: PeerId, round: number): Promise<Stop | null | "written"> {
  const { review, signal } = context.run;
  const seat = context.seats.find((known) => known.peer === peer) as Seat;
  const key = { snapshot: currentSnapshot(review).id, round, peer, shard: WRITING };
  const isPaidFor =
    answerOf(review, { ...key, stage: 0 }) !== null && !findTurn(review, key)?.endings.some(isInvalidReply);
  const overBudget = isPaidFor
    ? null
    : context.run.checkBudget(() => [{ seat, prompt: promptToRevise(context) }], true);
  if (overBudget) return overBudget;
  return (await revise(context, peer, round)) ? "written" : signal.aborted ? STOPPED_BY_CANCEL : null;
}

/** One round. The next is the panel's cross-examination, since all then see what is open. */
async function vote(context: RefineContext): Promise<Stop | null> {
  const { run } = context;
  const startedAt = Date.now();
  const runCheck = (): never => {
    throw new Error("A text has no checks.");
  };
  const panel = { ...context, promptInput: refineInputOf(run.blobs, run.review), lookUps: NO_LOOK_UPS, runCheck };
  const ended = Math.max(
    refineStateOf(run.review).rounds.at(-1)?.lastTurn ?? 0,
    ...run.review.turns.flatMap(({ key }) => (key.shard === WRITING ? key.round : [])),
  );
  const stop = await runVote(panel, whyNoMoreRounds(run.review) ? ended : ended + 1);
  if (stop !== null && stop.kind !== "rounds") return stop;

  const { review } = run;
  const voters = votersOf(review).map(({ peer }) => peer);
  const round = roundRecord(run.blobs, review, voters, startedAt);
  run.record({ type: "round_ended", round, next: isWorthRevising(review) ? "revise" : "vote" });
  return stop;
}

/** Each peer in its turn, until a full turn leaves the text unchanged. */
async function passAround(context: RefineContext): Promise<Stop | null> {
  const { run } = context;
  const asked = new Set<PeerId>();
  for (;;) {
    const { review } = run;
    if (isUnanimous(review) || stallOf(review)) return null;
    const order = review.seats.map(({ peer }) => peer);
    // One who was away in an earlier run is asked again, since the others are not enough.
    const missed = order.filter(
      (peer) => !asked.has(peer) && !review.excused.includes(peer) && isAway(review, lastWriting(review, peer)),
    );
    const awaited = [...awaitedPeers(review), ...missed];
    if (awaited.length === 0) return null;
    if (run.signal.aborted) return STOPPED_BY_CANCEL;
    const limit = whyNoMoreRounds(review);
    if (limit) return limit;

    const { rounds, revisions } = refineStateOf(review);
    const next = order.indexOf(revisions.at(-1)?.by ?? "") + 1;
    const peer = [...order.slice(next), ...order.slice(0, next)].find((seated) => awaited.includes(seated)) as PeerId;
    asked.add(peer);
    const startedAt = Date.now();
    const round = Math.max(rounds.at(-1)?.lastTurn ?? 0, revisions.at(-1)?.round ?? 0) + 1;
    const outcome = await write(context, peer, round);
    if (outcome === "written")
      run.record({ type: "round_ended", round: roundRecord(run.blobs, run.review, [peer], startedAt), next: "vote" });
    else if (outcome !== null || awaitedPeers(run.review).includes(peer)) return outcome;
  }
}
