// What a reply's votes do to the findings.

import { isProse } from "../../../evidence/code-lines";
import { latestVotes, needsTwoVendors } from "../../../findings/support";
import type { ClaimMade, ReplyChecked } from "../../../model/events";
import { isAtLeast, isHearsay, isVerified, turnsOf, votersOf } from "../../../model/queries";
import type { Citation, Claim, Review, Severity, Vote } from "../../../model/review";
import type { PeerReply } from "../prompts/reply";
import { type ClaimContext, mayBeOlder } from "./claims";

const proves = (review: Review, citation: Citation): boolean =>
  citation.anchor !== null && !isHearsay(review, citation);

/** The votes that count. */
export function votesIn(reply: PeerReply, context: ClaimContext): ReplyChecked["votes"] {
  const { review, turn, quotes } = context;
  return reply.votes.flatMap((said) => {
    const [id, of] = [said.finding, said.of ?? ""].map((name) => name.trim().toUpperCase()) as [string, string];
    if (!mayVoteOn(id, context)) return [];
    const citation = quotes.check(said.path, said.quote);
    const own = review.findings
      .find((finding) => finding.id === id)
      ?.claims.find(({ by, state }) => by === turn.peer && state === "open");
    const isDuplicate = said.vote === "duplicate" && of !== id && mayVoteOn(of, context) && !review.terms.ofText;
    const vote: Vote = {
      ...{ peer: turn.peer, round: turn.round, reason: said.reason, citation },
      vote: said.vote !== "duplicate" || isDuplicate ? said.vote : own ? "uphold" : "unsure",
      ...(isDuplicate && { of }),
    };
    const { severity } = said;
    const rerates =
      own && severity && !["reject", "fixed"].includes(vote.vote) && mayRerate(review, own, severity, citation);
    return [{ finding: id, vote: rerates ? { ...vote, severity } : vote }];
  });
}

/** Lowering a finding can lift an objection, so it takes the same proof as a withdrawal. */
function mayRerate(review: Review, own: Claim, severity: Severity, citation: Citation): boolean {
  if (severity === own.severity || own.outOfScope) return false;
  return isAtLeast(severity, own.severity) || proves(review, citation);
}

/** Only on what it has raised or been shown in this shard: any other id is a guess. */
function mayVoteOn(id: string, { review, turn }: ClaimContext): boolean {
  const finding = review.findings.find((known) => known.id === id);
  const wasShown = turnsOf(review, turn).some(({ told }) => told.includes(`finding ${id}`));
  return (
    finding !== undefined &&
    (wasShown || finding.claims.some(({ by, shard }) => by === turn.peer && shard === turn.shard))
  );
}

/** Two vendors, the raiser's among them, show a fix in another file. Words about code do not mend it. */
function isFixedElsewhere({ seats }: Review, claim: Claim, forFixed: Vote[], raiserHasLeft: boolean): boolean {
  const peers = forFixed
    .filter(({ citation }) => isProse(claim.citation.path) || !isProse(citation.path))
    .map(({ peer }) => peer);
  const vendors = new Set(peers.map((peer) => seats.find((seat) => seat.peer === peer)?.vendor ?? peer));
  return vendors.size > 1 && (raiserHasLeft || peers.includes(claim.by));
}

/** The claims that a reply's votes close, rate anew or give a new place. */
export function claimsVotedOn(votes: ReplyChecked["votes"], { review, turn }: ClaimContext): ClaimMade[] {
  return votes.flatMap(({ finding: id, vote: cast }) => {
    const { vote, citation, severity } = cast;
    const isProof = proves(review, citation);
    const { claims = [], votes: earlier = [], dismissal } = review.findings.find((finding) => finding.id === id) ?? {};
    // It must still stand if the dismissal is undone.
    if (dismissal) return [];
    const forFixed = latestVotes({ votes: [...earlier, cast] }).filter(
      (said) => said.vote === "fixed" && proves(review, said.citation),
    );
    return claims.flatMap((claim): ClaimMade[] => {
      if (claim.state !== "open" || claim.outOfScope || claim.by === "engine") return [];
      const isOwn = claim.by === turn.peer;
      const change = (fields: Partial<Claim>): ClaimMade[] => [{ finding: id, claim: { ...claim, ...fields } }];
      // Models give in to each other easily, so taking back a verified finding takes a quote.
      if (vote === "reject" && isOwn && (isProof || !isVerified(claim))) return change({ state: "withdrawn" });
      const raiserHasLeft = !votersOf(review).some(({ peer }) => peer === claim.by);
      const isAgreed = needsTwoVendors(review, claim)
        ? isFixedElsewhere(review, claim, forFixed, raiserHasLeft)
        : isOwn || raiserHasLeft;
      if (vote === "fixed") return isProof && claim.codeChanged && isAgreed ? change({ state: "fixed" }) : [];
      const isPlaced = vote === "uphold" && citation.anchor !== null && !isVerified(claim);
      const place = isPlaced && { citation, ...(claim.older && { older: mayBeOlder(review, citation) }) };
      return isOwn && (place || severity) ? change({ ...place, ...(severity && { severity }) }) : [];
    });
  });
}
