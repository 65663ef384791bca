// What each peer has not been told yet, and whether that is worth a call. Pure.
import { possibleDuplicates } from "../../../findings/duplicates";
import { dismissalsEchoedBy } from "../../../findings/memory";
import {
  isInEvidence,
  isOfInterest,
  isUpheldBy,
  leadClaim,
  raisersOf,
  rebuttals,
  stateOf,
} from "../../../findings/support";
import type { PeerId } from "../../../model/catalog";
import { isBlocking, isGrave, isOlder, lastStatus, turnsOf } from "../../../model/queries";
import type { Ask, Claim, Evidence, Finding, Review, Turn } from "../../../model/review";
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
  /** It asks whether a finding repeats another, which could shorten the report. */
  tidies: boolean;
}

export function toldOf({ id, answers }: Ask): string {
  return `ask ${id} ${answers.length}`;
}

export function evidenceIdsOf(asks: readonly Ask[]): string[] {
  return asks.flatMap(({ answers }) => answers.flatMap((answer) => ("evidence" in answer ? [answer.evidence] : [])));
}

/** Its reports can lie in several files, and one that is out of scope may be of an excluded one. */
function claimToShow(finding: Finding): Claim {
  const claims = finding.claims.filter(({ outOfScope }) => !outOfScope);
  return leadClaim(claims.length > 0 ? { ...finding, claims } : finding);
}

function inSendableWords(claim: Claim): Claim {
  if (claim.withheld === undefined) return claim;
  const title = claim.withheld === "title" ? "A defect in the quoted code" : claim.title;
  return { ...claim, title, detail: "Withheld, since it may repeat a file that you are not to be shown." };
}

/** An earlier review's rule may be from a file that is excluded by now. */
function withRuleIfSent(claim: Claim, { carried }: Finding, { snapshot }: PromptInput): Claim {
  const { rule, ...rest } = claim;
  return rule && carried && !snapshot.rules.some(({ path }) => path === rule.path) ? rest : claim;
}

export function dismissalsAmong(findings: readonly Finding[]): Briefing["dismissed"] {
  return findings.flatMap((finding) =>
    finding.dismissal === null
      ? []
      : [{ id: finding.id, claim: inSendableWords(claimToShow(finding)), reason: finding.dismissal }],
  );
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
  const doubts = (first || review.terms.ofText ? [] : possibleDuplicates(review)).filter(
    ({ finding, other }) =>
      raisersOf(finding).includes(peer) &&
      [finding, other].every((one) => ofShard.includes(one)) &&
      isNew(`resemblance ${finding.id} ${other.id}`, false),
  );
  const objects = lastStatus(review, peerShard) === "NOT_READY";
  const findings = ofShard.flatMap((finding): ShownFinding[] => {
    // The blind round shows only what earlier reviews left open.
    if (stateOf(finding) !== "open" || (first && !finding.carried)) return [];
    const own = finding.claims.find(({ by, state, outOfScope }) => by === peer && state === "open" && !outOfScope);
    const atStake = finding.claims.some((claim) => holdsUp(review, claim) || isGraveAndOlder(review, claim));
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
    const claim = withRuleIfSent(inSendableWords(own ?? claimToShow(finding)), finding, promptInput);
    const ratings = finding.votes.filter((vote) => vote.severity && vote.peer !== peer).length;
    // A higher rating needs a vote, and a lower one may be all that this peer's objection rested on.
    const weighs = isBlocking(review, claim) ? !hasHadItsSay : objects && isUpheldBy(finding, peer);
    const rerated = !own && ratings > 0 && isNew(`rating ${finding.id} ${ratings}`, weighs);
    const resembles = doubts.filter((doubt) => doubt.finding === finding).map(({ other }) => other.id);
    const isNamed = resembles.length > 0 || doubts.some(({ other }) => other === finding);
    const echoes = (own && !review.terms.ofText && holdsUp(review, own) ? dismissalsEchoedBy(review, own) : [])
      .filter((other) => !wasLeftOpenBeside(finding, other) && isNew(`echo ${finding.id} ${other.id}`, true))
      .map(({ id }) => id);
    if (!isUnseen && !rerated && !isNamed && against.length + replies.length + echoes.length === 0) return [];
    return [
      {
        ...{ id: finding.id, claim, own: own !== undefined, earlier: claim.codeChanged, older: isOlder(claim) },
        ...{ known: own !== undefined && !finding.carried && !review.terms.ofText, rerated, resembles, echoes },
        ...{ rebuttals: against, replies },
      },
    ];
  });

  const isGroundless = objects && groundsOf(review, peerShard).length === 0;
  const closed = ofShard.filter(
    (finding) =>
      finding.dismissal === null &&
      stateOf(finding) !== "open" &&
      isUpheldBy(finding, peer) &&
      isNew(`closed ${finding.id}`, isGroundless),
  );
  const asks = review.asks.filter(
    (ask) =>
      ask.peer === peer &&
      ask.shard === shard &&
      (ask.state === "open" || ask.carried) &&
      (first || ask.answers.length > 0) &&
      isNew(toldOf(ask), true),
  );

  const wanted = new Set([
    ...evidenceIdsOf(asks),
    ...findings.flatMap(({ claim, rebuttals }) =>
      [claim, ...rebuttals].map(({ citation }) => citation.anchor?.evidence),
    ),
  ]);
  const evidence = review.evidence.filter(({ id, forAll, origin, shard: shownIn }) => {
    // A check's output never buys a round by itself, and is not waited for in the blind one.
    const isDue = wanted.has(id) || (forAll && (origin !== "engine" || !first));
    return isDue && shownIn !== shard && isNew(`evidence ${id}`, forAll && origin !== "engine");
  });

  const shown = review.evidence.filter(
    (item) => item.shard === shard || evidence.includes(item) || known.has(`evidence ${item.id}`),
  );
  const isInSight = (finding: Finding): boolean => {
    const { by, citation } = leadClaim(finding);
    if (by === "engine") return false;
    if (findings.some(({ echoes }) => echoes.includes(finding.id))) return true;
    return ofShard.includes(finding) || shown.some((item) => isInEvidence(item, citation));
  };
  const dismissed = dismissalsAmong(
    review.findings.filter((finding) => finding.dismissal !== null && isInSight(finding)),
  ).filter(({ id }) => isNew(`dismissed ${id}`, false));

  const seat = review.seats.findIndex((seated) => seated.peer === peer);
  return {
    round,
    first,
    ofChange: !review.terms.ofText,
    alone: review.isAdvisory === true,
    focus: first ? review.terms.focus : null,
    spec: first ? (review.terms.spec?.path ?? null) : null,
    checks: first ? review.checks.map(({ command }) => command) : [],
    update: first ? promptInput.update : null,
    findings: inOwnOrder(findings, seat),
    dismissed,
    closed: closed.map(({ id }) => id),
    asks,
    evidence,
    told,
    matters,
    tidies: doubts.length > 0,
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

/** A person who dismissed one of two findings of this very review has seen both, and so has told them apart. */
function wasLeftOpenBeside(finding: Finding, dismissed: Finding): boolean {
  return !finding.carried && !dismissed.carried;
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

/** It would block, but for its raiser's word that the change is not its cause. That word is put to the other peers. */
export function isGraveAndOlder(review: Review, claim: Claim): boolean {
  return claim.state === "open" && isOlder(claim) && isGrave(review, claim);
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
