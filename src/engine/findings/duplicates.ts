// Two findings that may be one defect are put to a raiser, whose word joins them. Pure.

import type { PeerId } from "../model/catalog";
import type { Finding, Review } from "../model/review";
import { resemblanceAmong } from "./affinity";
import { isOlderFinding, latestVotes, raisersOf, stateOf } from "./support";

export interface Doubt {
  /** Its raisers are asked whether it repeats `other`. */
  finding: Finding;
  other: Finding;
}

/** Both are open and by peers. A finding that blocks joins no older one. Earlier reviews know a carried one by its origin. */
function mayRepeat(finding: Finding, other: Finding): boolean {
  const isOpen = (one: Finding): boolean =>
    stateOf(one) === "open" && one.claims.every(({ by, outOfScope }) => by !== "engine" && !outOfScope);
  // One report would be left of the two, and the peer's objection in the other shard would have no ground to dismiss.
  const isAcrossShards = finding.claims.some((ours) =>
    other.claims.some((theirs) => ours.by === theirs.by && ours.shard !== theirs.shard),
  );
  return (
    finding !== other &&
    !isAcrossShards &&
    isOpen(finding) &&
    isOpen(other) &&
    !(finding.carried && other.carried) &&
    (isOlderFinding(finding) || !isOlderFinding(other))
  );
}

/** The groups, joined where every raiser of a finding has called it a duplicate of another. */
export function withVotedDuplicates(findings: readonly Finding[], groups: Finding[][]): Finding[][] {
  let joined = groups;
  for (const finding of findings) {
    const votes = latestVotes(finding).filter(({ vote }) => vote === "duplicate");
    const named = raisersOf(finding).map((raiser) => votes.find(({ peer }) => peer === raiser)?.of);
    const other = findings.find(({ id }) => named.length > 0 && named.every((of) => of === id));
    if (other === undefined || !mayRepeat(finding, other)) continue;
    const pair = joined.filter((group) => group.includes(finding) || group.includes(other));
    const members = findings.filter((member) => pair.some((group) => group.includes(member)));
    // Either may have been merged just now with an earlier finding, whose dismissal would cover them all.
    if (members.filter(({ carried }) => carried).length > 1 || members.some(({ dismissal }) => dismissal !== null))
      continue;
    joined = joined.flatMap((group) => (group === pair[0] ? [members] : pair.includes(group) ? [] : [group]));
  }
  return joined;
}

const known = new WeakMap<Review["findings"], Doubt[]>();

/** Alike, and not enough to be merged unasked. A peer that reports two findings means two. */
export function possibleDuplicates({ findings, seats }: Review): Doubt[] {
  const found = known.get(findings);
  if (found) return found;
  const open = findings.filter((finding) => stateOf(finding) === "open");
  const resemble = resemblanceAmong(open.flatMap(({ claims }) => claims));
  const lastSeat = (peers: PeerId[]): number => seats.findLastIndex(({ peer }) => peers.includes(peer));
  const doubts = open.flatMap((a, index) =>
    open.slice(index + 1).flatMap((b): Doubt[] => {
      const [ours, theirs] = [raisersOf(a), raisersOf(b)];
      if (ours.some((peer) => theirs.includes(peer))) return [];
      if (!a.claims.some((claim) => b.claims.some((other) => resemble(claim, other)))) return [];
      // Asking the fewest and the last seats takes the fewest calls.
      const asksFirst = (ours.length - theirs.length || lastSeat(theirs) - lastSeat(ours)) < 0;
      const ways = [
        { finding: a, other: b },
        { finding: b, other: a },
      ];
      return (asksFirst ? ways : ways.reverse()).filter(({ finding, other }) => mayRepeat(finding, other)).slice(0, 1);
    }),
  );
  known.set(findings, doubts);
  return doubts;
}
