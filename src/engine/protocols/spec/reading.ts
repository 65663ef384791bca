// What an auditor's reply amounts to, and whether its status follows from it. Pure.
import type { QuoteChecker } from "../../evidence/quotes";
import { isSamePlace } from "../../findings/affinity";
import type { ReplyChecked } from "../../model/events";
import { isBlocking, isVerified } from "../../model/queries";
import type { Citation, Claim, Review, TurnKey } from "../../model/review";
import type { PeerReply } from "../shared/prompts/reply";
import { claimOf } from "../shared/voting/claims";
import type { Assignment } from "./audit-prompt";
import { isResolving } from "./finding-status";

export interface Reading {
  status: PeerReply["status"];
  summary: string;
  evidence: Citation[];
  cited: boolean;
  claims: Claim[];
  votes: ReplyChecked["votes"];
  /** With any of these left, the slice has not been audited. */
  faults: string[];
  /** Worth a correction, and the slice counts without one. */
  blemishes: string[];
}

interface Setting {
  review: Review;
  key: TurnKey;
  /** The document's. */
  path: string;
  assignment: Assignment;
  quotes: QuoteChecker;
  /** From the same turn's last readable reply. */
  earlier: Reading | null;
}

export function readAudit(reply: PeerReply, { review, key, path, assignment, quotes, earlier }: Setting): Reading {
  const cite = (named: string, quote: string): Citation => quotes.check(named.trim() || path, quote);
  const isOfDocument = ({ anchor }: Citation): boolean => anchor?.path === path && anchor.evidence === null;
  const isAppeal = assignment.kind === "appeal";
  const said = (isAppeal ? [] : reply.findings).map((finding) => ({
    ...claimOf(finding, key, cite(finding.path, finding.quote)),
    round: key.round,
    outsideFocus: false,
  }));
  const claims = [...said, ...unretracted(review, earlier?.claims ?? [], said)];
  const votes = assignment.toJudge.flatMap(({ id }) => {
    const cast = reply.votes.filter(({ finding }) => finding.trim().toUpperCase() === id);
    // Of two votes on one finding, the one that keeps it open counts.
    const given = cast.find(({ vote }) => vote !== "fixed" && vote !== "reject") ?? cast[0];
    if (given === undefined) return [];
    const { reason, quote } = given;
    // A spec's findings are not joined by votes, and to call one a duplicate is to stand by it.
    const vote = given.vote === "duplicate" ? "uphold" : given.vote;
    const found = cite(given.path, quote);
    // The code or the parent can prove a finding wrong, but only the document can show it fixed.
    const citation =
      vote === "fixed" && found.anchor !== null && !isOfDocument(found)
        ? { ...found, anchor: null, problem: `the quote is not of ${JSON.stringify(path)}` }
        : found;
    return [{ finding: id, vote: { peer: key.peer, round: key.round, vote, reason, citation } }];
  });
  const evidence = reply.evidence.map((entry) => cite(entry.path, entry.quote));
  const citations = [...evidence, ...[...claims, ...votes.map(({ vote }) => vote)].map(({ citation }) => citation)];
  const cited = citations.some(isOfDocument);

  const counts = (claim: Claim): boolean => !assignment.kind.startsWith("final") || isBlocking(review, claim);
  const hasGrounds = isAppeal || claims.some(counts) || votes.some(({ vote }) => !isResolving(vote));
  const faults = [
    !cited && `You need an entry in "evidence" that quotes ${JSON.stringify(path)} exactly.`,
    reply.status === "NOT_READY" && !hasGrounds && "NOT_READY needs a blocker, or a finding that is not fixed.",
    (reply.status === "NEEDS_EVIDENCE" || (reply.status === "READY" && reply.asks.length > 0)) &&
      "Nothing more can be looked up. Drop the asks, and report what you cannot confirm as a finding.",
    ...assignment.toJudge.map(({ id }) => !votes.some(({ finding }) => finding === id) && `${id} needs your vote.`),
  ];
  const blemishes = [
    ...said.map(
      ({ title, citation }) =>
        citation.problem !== null &&
        `${JSON.stringify(title)}: ${citation.problem}. Report it again under the same title with an exact quote.`,
    ),
    ...votes.flatMap(({ finding, vote: { vote, citation } }) => [
      (vote === "fixed" || vote === "reject") &&
        citation.problem !== null &&
        `Your vote on ${finding} needs a quote of the text as it is now: ${citation.problem}.`,
      vote === "reject" && !isAppeal && `Vote "fixed", "uphold" or "unsure" on ${finding}.`,
    ]),
  ];
  const { status, summary } = reply;
  const [found, lesser] = [faults.filter((fault) => fault !== false), blemishes.filter((flaw) => flaw !== false)];
  return { status, summary, evidence, cited, claims, votes, faults: found, blemishes: lesser };
}

/** Saying nothing withdraws nothing: a blocker from an earlier reply stays, unless this one puts another in its place. */
function unretracted(review: Review, earlier: Claim[], said: Claim[]): Claim[] {
  const blockers = said.filter((claim) => isBlocking(review, claim));
  const isSaidAgain = (old: Claim): boolean =>
    isVerified(old)
      ? blockers.some((claim) => isSamePlace(old, claim) || (isVerified(claim) && claim.title === old.title))
      : blockers.length > 0;
  return earlier.filter((old) => isBlocking(review, old) && !isSaidAgain(old));
}
