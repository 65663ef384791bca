import type { QuoteChecker } from "../../evidence/quotes";
import { blockingWords } from "../../prompts/panel";
import { parseReply, type Reply } from "../../prompts/reply";
import type { ClaimMade, ReplyChecked } from "../../review/events";
import type { Ask, Citation, Claim, Review, TurnKey } from "../../review/model";
import { isAtLeast, isBlocking, isVerified, openClaims } from "../../review/queries";
import { reduce } from "../../review/reduce";

export interface CheckContext {
  review: Review;
  turn: TurnKey;
  stage: number;
  quotes: QuoteChecker;
  /** Whether a quote is from the shard that the peer was given. */
  isInShard(citation: Citation): boolean;
}

/** Checks a reply's quotes, and whether its status follows from it. Pure. */
export function checkReply(text: string, context: CheckContext): ReplyChecked {
  const { review, turn, stage, quotes } = context;
  const parsed = parseReply(text);
  if ("unreadable" in parsed) {
    const reply = { stage, status: null, summary: "", evidence: [], flaws: [parsed.unreadable] };
    return { type: "reply_checked", turn, reply, claims: [], votes: [], asks: [] };
  }

  const { status, summary } = parsed.reply;
  const evidence = parsed.reply.evidence.map(({ path, quote }) => quotes.check(path, quote));
  const votes = parsed.reply.votes.flatMap(({ finding, vote, reason, path, quote }) => {
    const id = finding.trim().toUpperCase();
    const cast = { peer: turn.peer, round: turn.round, vote, reason, citation: quotes.check(path, quote) };
    return review.findings.some((known) => known.id === id) ? [{ finding: id, vote: cast }] : [];
  });
  const raised = claimsIn(parsed.reply, context);
  const event: ReplyChecked = {
    type: "reply_checked",
    turn,
    reply: { stage, status, summary, evidence, flaws: [] },
    // A finding that the same reply both withdraws and reports stays open.
    claims: [...withdrawals(votes, context), ...raised],
    votes,
    asks: asksIn(parsed.reply, context),
  };
  const cites = [...evidence, ...raised.map(({ claim }) => claim.citation)];
  const flaws = flawsOf(parsed.reply, cites, reduce(review, { ...event, at: 0 }), context);
  if (flaws.length > 0 || status !== "READY") return { ...event, reply: { ...event.reply, flaws } };
  const satisfied = openAsks(context).map((ask): Ask => ({ ...ask, state: "satisfied" }));
  return { ...event, asks: satisfied };
}

function openAsks({ review, turn }: CheckContext): Ask[] {
  return review.asks.filter(({ peer, shard, state }) => peer === turn.peer && shard === turn.shard && state === "open");
}

function claimsIn(reply: Reply, { review, turn, quotes }: CheckContext): ClaimMade[] {
  const earlier = openClaims(review).filter(({ by, shard }) => by === turn.peer && shard === turn.shard);
  const made: ClaimMade[] = [];
  let nextNumber = review.findings.length + 1;
  for (const { path, quote, ...words } of reply.findings) {
    const title = words.title.trim() || words.detail.trim().split("\n")[0] || "Untitled finding";
    const claim: Claim = {
      ...words,
      title,
      by: turn.peer,
      shard: turn.shard,
      citation: quotes.check(path, quote),
      state: "open",
    };
    if (made.some((other) => JSON.stringify(other.claim) === JSON.stringify(claim))) continue;

    const candidates = earlier.filter(({ finding }) => !made.some((other) => other.finding === finding));
    const before =
      candidates.find(
        (old) =>
          old.title.toLowerCase() === title.toLowerCase() &&
          (!isVerified(old) || !isVerified(claim) || samePlace(old, claim)),
      ) ??
      candidates.find(
        (old) => !reply.findings.some((other) => other.title.trim() === old.title) && isRewording(old, claim),
      );
    if (before === undefined) {
      made.push({ finding: `F${nextNumber++}`, claim });
      continue;
    }
    // Saying a verified finding again can sharpen it. Softening it would be a withdrawal, which takes a vote.
    const softer = isVerified(before) && !(isVerified(claim) && isAtLeast(claim.severity, before.severity));
    const { finding, ...kept } = before;
    made.push({ finding, claim: softer ? kept : claim });
  }
  return made;
}

function samePlace(a: Claim, b: Claim): boolean {
  return (
    a.citation.anchor !== null &&
    a.citation.anchor.sha256 === b.citation.anchor?.sha256 &&
    a.citation.path === b.citation.path
  );
}

/** The same severity at the same place, or in the same file where the first quote did not check. */
function isRewording(old: Claim, claim: Claim): boolean {
  return (
    old.severity === claim.severity &&
    (isVerified(old) ? samePlace(old, claim) : old.citation.path === claim.citation.path)
  );
}

/** Only its raiser withdraws a finding; a verified one, only with a quote that checks. */
function withdrawals(votes: ReplyChecked["votes"], { review, turn }: CheckContext): ClaimMade[] {
  return openClaims(review).flatMap(({ finding, ...claim }) => {
    const rejected = votes.some(
      (cast) =>
        cast.finding === finding &&
        cast.vote.vote === "reject" &&
        (!isVerified(claim) || cast.vote.citation.anchor !== null),
    );
    return claim.by === turn.peer && rejected ? [{ finding, claim: { ...claim, state: "withdrawn" } }] : [];
  });
}

function asksIn(reply: Reply, context: CheckContext): Ask[] {
  const { review, turn } = context;
  const asks: Ask[] = [];
  for (const ask of reply.asks) {
    if ([...openAsks(context), ...asks].some(({ kind, target }) => kind === ask.kind && target === ask.target))
      continue;
    asks.push({
      ...ask,
      id: `A${review.asks.length + asks.length + 1}`,
      peer: turn.peer,
      shard: turn.shard,
      state: "open",
    });
  }
  return asks;
}

/** `after` is the review with this reply in it. */
function flawsOf(reply: Reply, cites: Citation[], after: Review, { turn, isInShard }: CheckContext): string[] {
  const own = openClaims(after).filter(({ by, shard }) => by === turn.peer && shard === turn.shard);
  const blocking = own.filter((claim) => isBlocking(after, claim));
  if (blocking.some(isVerified)) return [];

  const unfounded = (reply.status === "NOT_READY" && !own.some(isVerified) ? own : blocking).map(
    ({ finding, title, citation }) =>
      `${finding} (${JSON.stringify(title)}): ${citation.problem}. Report it again under the same title with an exact quote, or withdraw it by voting "reject" on ${finding}.`,
  );
  const grave = blockingWords(after.terms.blockingSeverity);
  switch (reply.status) {
    case "NOT_READY":
      return blocking.length > 0
        ? unfounded
        : [`NOT_READY needs a ${grave} finding with a quote that checks, and you report none.`, ...unfounded];
    case "NEEDS_EVIDENCE":
      return reply.asks.length > 0
        ? unfounded
        : ['NEEDS_EVIDENCE needs an entry in "asks" that names what is missing.', ...unfounded];
    case "READY": {
      const failed = cites.map(
        ({ path, quote, problem }) =>
          `${JSON.stringify(quote.slice(0, 80))} in ${JSON.stringify(path)}: ${problem ?? "that is not in this part"}.`,
      );
      return [
        ...(cites.some(isInShard)
          ? []
          : [
              `READY needs an entry in "evidence" that quotes the change exactly. ${failed.slice(0, 5).join(" ")}`.trim(),
            ]),
        ...(reply.asks.length > 0 ? ["READY asks for nothing. Drop the asks, or answer NEEDS_EVIDENCE."] : []),
        ...unfounded,
      ];
    }
  }
}
