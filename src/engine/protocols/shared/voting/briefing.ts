// What each peer has not been told yet, and whether that is worth a call. Pure.
import { isOfInterest, isUpheldBy, leadClaim, rebuttals, stateOf } from "../../../findings/support";
import type { PeerId } from "../../../model/catalog";
import { isBlocking, lastStatus, turnsOf } from "../../../model/queries";
import type { Claim, Evidence, Finding, Review, Turn } from "../../../model/review";
import { type Briefing, roundMessage, type ShownFinding } from "../prompts/round";
import type { PromptInput } from "./prompt-input";

/** One peer's conversation about one shard. */
export interface PeerShard {
  peer: PeerId;
  shard: number;
}

export interface UnseenUpdates extends Omit<Briefing, "evidence"> {
  evidence: Evidence[];
  /** Names each thing told, so that none is told twice. */
  told: string[];
  /** Something in it could change the result. */
  matters: boolean;
}

export function unseenUpdatesFor(
  review: Review,
  promptInput: PromptInput,
  peerShard: PeerShard,
  round: number,
): UnseenUpdates {
  const { peer, shard } = peerShard;
  const known = new Set(turnsOf(review, peerShard).flatMap((turn: Turn) => turn.told));
  // Each version of a text is read blind once.
  const first = round === 1 || turnsOf(review, peerShard).length === 0;
  const told: string[] = [];
  let matters = false;
  const isNew = (name: string, weighty: boolean): boolean => {
    if (known.has(name)) return false;
    told.push(name);
    matters ||= weighty;
    return true;
  };

  const concernsShard = ({ claims }: Finding): boolean =>
    claims.some((claim) => claim.by !== "engine" && claim.shard === shard && !claim.outOfScope);
  const ofShard = review.findings.filter((finding) => concernsShard(finding) && isOfInterest(review, finding));
  const findings = ofShard.flatMap((finding): ShownFinding[] => {
    // The blind round shows only what earlier reviews left open.
    if (stateOf(finding) !== "open" || (first && !finding.carried)) return [];
    const own = finding.claims.find(({ by, state }) => by === peer && state === "open");
    const atStake = finding.claims.some((claim) => holdsUp(review, claim));
    const hasHadItsSay = finding.claims.some(({ by }) => by === peer);
    const isUnseen = isNew(`finding ${finding.id}`, atStake && (!hasHadItsSay || own?.codeChanged === true));
    const against = own
      ? rebuttals(finding).filter((vote) =>
          isNew(`rebuttal ${finding.id} ${vote.peer} ${vote.citation.anchor?.sha256}`, holdsUp(review, own)),
        )
      : [];
    const replies = own
      ? (finding.replies ?? []).filter((_, index) => isNew(`reply ${finding.id} ${index}`, true))
      : [];
    const claim = own ?? leadClaim(finding);
    const earlier = claim.codeChanged;
    return isUnseen || against.length + replies.length > 0
      ? [{ id: finding.id, claim, own: own !== undefined, earlier, rebuttals: against, replies }]
      : [];
  });

  const objects = lastStatus(review, peerShard) === "NOT_READY" && groundsOf(review, peerShard).length === 0;
  const closed = ofShard.filter(
    (finding) =>
      finding.dismissal === null &&
      stateOf(finding) !== "open" &&
      isUpheldBy(finding, peer) &&
      isNew(`closed ${finding.id}`, objects),
  );
  const dismissed = ofShard.flatMap((finding) =>
    finding.dismissal !== null && isNew(`dismissed ${finding.id}`, false)
      ? [{ id: finding.id, claim: leadClaim(finding), reason: finding.dismissal }]
      : [],
  );
  const asks = review.asks.filter(
    (ask) =>
      ask.peer === peer &&
      ask.shard === shard &&
      ask.state === "open" &&
      (first || ask.answers.length > 0) &&
      isNew(`ask ${ask.id} ${ask.answers.length}`, true),
  );

  const wanted = new Set([
    ...asks.flatMap(({ answers }) => answers.flatMap((answer) => ("evidence" in answer ? [answer.evidence] : []))),
    ...findings.flatMap(({ claim, rebuttals }) =>
      [claim, ...rebuttals].map(({ citation }) => citation.anchor?.evidence),
    ),
  ]);
  const evidence = review.evidence.filter(({ id, forAll, origin }) => {
    // A check's output never buys a round by itself, and is not waited for in the blind one.
    const isDue = wanted.has(id) || (forAll && (origin !== "engine" || !first));
    return isDue && isNew(`evidence ${id}`, forAll && origin !== "engine");
  });

  return {
    round,
    first,
    alone: review.isAdvisory === true,
    focus: first ? review.terms.focus : null,
    spec: first ? (review.terms.spec?.path ?? null) : null,
    checks: first ? review.checks.map(({ command }) => command) : [],
    update: first ? promptInput.update : null,
    findings: inOwnOrder(
      findings,
      review.seats.findIndex((seat) => seat.peer === peer),
    ),
    dismissed,
    closed: closed.map(({ id }) => id),
    asks,
    evidence,
    told,
    matters,
  };
}

/** The updates in words, and with other peers' words cut to their titles. `textOf` reads a piece of evidence. */
export function messagesFor(
  updates: UnseenUpdates,
  textOf: (hash: string) => string,
): { full: string | null; brief: string | null } {
  const briefing = { ...updates, evidence: updates.evidence.map((item) => ({ item, text: textOf(item.sha256) })) };
  const [full, brief] = [roundMessage(briefing, false), roundMessage(briefing, true)];
  return { full, brief: brief === full ? null : brief };
}

/** Whether a claim stands between the change and its approval. */
function holdsUp(review: Review, claim: Claim): boolean {
  if (claim.state !== "open" || claim.by === "engine") return false;
  const peerShard = { peer: claim.by, shard: claim.shard };
  return (
    isBlocking(review, claim) ||
    (lastStatus(review, peerShard) === "NOT_READY" &&
      !groundsOf(review, peerShard).some((ground) => isBlocking(review, ground)))
  );
}

/** The open claims that a peer has made or upheld on a shard. */
export function groundsOf(review: Review, { peer, shard }: PeerShard): (Claim & { finding: string })[] {
  return review.findings.flatMap((finding) => {
    const open =
      finding.dismissal === null
        ? finding.claims.filter((claim) => claim.state === "open" && claim.shard === shard)
        : [];
    return open
      .filter(({ by }) => by === peer || isUpheldBy(finding, peer))
      .map((claim) => ({ ...claim, finding: finding.id }));
  });
}

/** Each seat starts at another finding, and once those run out reads them backwards, so that no order sways them all. */
function inOwnOrder<T>(items: T[], seat: number): T[] {
  const start = seat % Math.max(1, items.length);
  const turned = [...items.slice(start), ...items.slice(0, start)];
  return Math.floor(seat / items.length) % 2 === 1 ? turned.reverse() : turned;
}
