// What each peer has not been told yet, and whether that is worth a call. Pure.
import { isOfInterest, isUpheldBy, leadClaim, rebuttals, stateOf } from "../../findings/support";
import type { PeerId } from "../../peers/catalog";
import { type Briefing, roundMessage, type ShownFinding } from "../../prompts/round";
import type { Claim, Evidence, Finding, Review, Turn } from "../../review/model";
import { isBlocking, lastStatus, turnsOf } from "../../review/queries";
import type { Material } from "./material";

/** One peer's conversation about one shard. */
export interface Lane {
  peer: PeerId;
  shard: number;
}

export interface News extends Omit<Briefing, "evidence"> {
  evidence: Evidence[];
  /** Names each thing told, so that none is told twice. */
  told: string[];
  /** Something in it could change the result. */
  matters: boolean;
}

export function newsFor(review: Review, material: Material, lane: Lane, round: number): News {
  const { peer, shard } = lane;
  const known = new Set(turnsOf(review, lane).flatMap((turn: Turn) => turn.told));
  // Each version of a text is read blind once.
  const first = round === 1 || turnsOf(review, lane).length === 0;
  const told: string[] = [];
  let matters = false;
  const isNew = (name: string, weighty: boolean): boolean => {
    if (known.has(name)) return false;
    told.push(name);
    matters ||= weighty;
    return true;
  };

  const concernsLane = ({ claims }: Finding): boolean =>
    claims.some((claim) => claim.by !== "engine" && claim.shard === shard && !claim.outOfScope);
  const ofLane = review.findings.filter((finding) => concernsLane(finding) && isOfInterest(review, finding));
  const findings = ofLane.flatMap((finding): ShownFinding[] => {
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

  const objects = lastStatus(review, lane) === "NOT_READY" && groundsOf(review, lane).length === 0;
  const closed = ofLane.filter(
    (finding) =>
      finding.dismissal === null &&
      stateOf(finding) !== "open" &&
      isUpheldBy(finding, peer) &&
      isNew(`closed ${finding.id}`, objects),
  );
  const dismissed = ofLane.flatMap((finding) =>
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
    alone: review.protocol === "opinion",
    focus: first ? review.terms.focus : null,
    spec: first ? (review.terms.spec?.path ?? null) : null,
    checks: first ? review.checks.map(({ command }) => command) : [],
    update: first ? material.update : null,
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

/** The news in words, and with other peers' words cut to their titles. `textOf` reads a piece of evidence. */
export function messagesFor(
  news: News,
  textOf: (hash: string) => string,
): { full: string | null; brief: string | null } {
  const briefing = { ...news, evidence: news.evidence.map((item) => ({ item, text: textOf(item.sha256) })) };
  const [full, brief] = [roundMessage(briefing, false), roundMessage(briefing, true)];
  return { full, brief: brief === full ? null : brief };
}

/** Whether a claim stands between the change and its approval. */
function holdsUp(review: Review, claim: Claim): boolean {
  if (claim.state !== "open" || claim.by === "engine") return false;
  const lane = { peer: claim.by, shard: claim.shard };
  return (
    isBlocking(review, claim) ||
    (lastStatus(review, lane) === "NOT_READY" && !groundsOf(review, lane).some((ground) => isBlocking(review, ground)))
  );
}

/** The open claims that a peer has made or upheld on a shard. */
export function groundsOf(review: Review, { peer, shard }: Lane): (Claim & { finding: string })[] {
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
