import { isLookUp } from "../../../evidence/look-up-tools";
import { awaitsSecondVendor } from "../../../findings/support";
import type { ClaimMade, ReplyChecked } from "../../../model/events";
import { findTurn, isBlocking, isGrave, isHearsay, isVerified, openClaims } from "../../../model/queries";
import { reduce } from "../../../model/reduce";
import type { Ask, Citation, Review } from "../../../model/review";
import { isRelieved } from "../gate/position";
import { type PeerReply, parseReply } from "../prompts/reply";
import { blockingWords } from "../prompts/rules";
import { groundsOf } from "./briefing";
import { type ClaimContext, claimsIn } from "./claims";
import { claimsVotedOn, votesIn } from "./votes";

export interface CheckContext extends ClaimContext {
  /** The files of the shard that the peer was given. */
  paths: readonly string[];
}

/** Checks a reply's quotes, and whether its status follows from it. Pure. */
export function checkReply(text: string, context: CheckContext): ReplyChecked {
  const { review, turn, stage, quotes } = context;
  const parsed = parseReply(text);
  if ("unreadable" in parsed) {
    const reply = { stage, status: null, summary: "", evidence: [], cited: false, flaws: [parsed.unreadable] };
    return { type: "reply_checked", turn, reply, claims: [], votes: [], asks: [] };
  }

  const { status, summary } = parsed.reply;
  const overview = parsed.reply.overview.trim();
  const evidence = parsed.reply.evidence.map(({ path, quote }) => quotes.check(path, quote));
  const votes = votesIn(parsed.reply, context);
  const raised = claimsIn(parsed.reply, context);
  const cites = [...evidence, ...raised.map(({ claim }) => claim.citation), ...votes.map(({ vote }) => vote.citation)];
  const cited = cites.some((citation) => showsReading(citation, context));
  const satisfied = status === "READY" && cited && parsed.reply.asks.length === 0;
  const event: ReplyChecked = {
    type: "reply_checked",
    turn,
    reply: { stage, status, summary, evidence, cited, flaws: [], ...(overview && { overview }) },
    // A finding that the same reply both closes and reports stays open.
    claims: [...claimsVotedOn(votes, context), ...raised],
    votes,
    asks: satisfied
      ? ownAsks(context, "open").map((ask) => ({ ...ask, state: "satisfied" }))
      : [...settledLookUps(parsed.reply, context), ...newAsks(parsed.reply, context)],
  };
  const blamed = blamedOnChange(event, reduce(review, { ...event, at: 0 }));
  const whole = { ...event, claims: [...event.claims, ...blamed] };
  const after = reduce(review, { ...whole, at: 0 });
  const flaws = [
    ...flawsOf(parsed.reply, whole, cites, after),
    ...unprovenWithdrawals(whole, after),
    ...unanswered(whole, after),
  ];
  return { ...whole, reply: { ...event.reply, flaws } };
}

/** A peer that objects over nothing but another's older finding holds that the change causes it. */
function blamedOnChange({ turn, reply }: ReplyChecked, after: Review): ClaimMade[] {
  const grounds = reply.status === "NOT_READY" ? groundsOf(after, turn) : [];
  if (grounds.some((claim) => isBlocking(after, claim))) return [];
  return grounds
    .filter((claim) => claim.by !== turn.peer && isGrave(after, claim))
    .map(({ finding, ...claim }) => ({ finding, claim: { ...claim, older: false } }));
}

/** Whatever the peer's status, and however light the finding: otherwise it would stand against its raiser's word. */
function unprovenWithdrawals({ turn, votes, claims }: ReplyChecked, after: Review): string[] {
  return votes.flatMap(({ finding: id, vote: { vote, citation } }) => {
    const stands = openClaims(after).some(
      ({ finding, by, outOfScope }) => finding === id && by === turn.peer && !outOfScope,
    );
    if (vote !== "reject" || !stands || claims.some(({ finding }) => finding === id)) return [];
    const fault = citation.quote.trim() === "" ? "you gave no quote" : (citation.problem ?? "your quote is hearsay");
    return `Your finding ${id} is still open, and not withdrawn: ${fault}. Vote "reject" on it with a quote of the ${after.terms.ofText ? "text" : "code"} that shows why, or else "uphold". What somebody says of it proves nothing.`;
  });
}

/** Whoever replies to a finding is owed an answer, once the peer has had its look-ups. The peer is reminded once. */
function unanswered({ turn, reply, asks }: ReplyChecked, after: Review): string[] {
  const { told = [], answers = {} } = findTurn(after, turn) ?? {};
  if (reply.stage > Object.keys(answers).length || asks.some(({ state }) => state === "open")) return [];
  const hasVotedOn = (id: string): boolean =>
    after.findings.some(
      (finding) =>
        finding.id === id && finding.votes.some(({ peer, round }) => peer === turn.peer && round === turn.round),
    );
  return [...new Set(told.flatMap((name) => /^reply (\w+)/.exec(name)?.[1] ?? []))]
    .filter((id) => !hasVotedOn(id))
    .map((id) => `Answer the reply to ${id} with a vote on it.`);
}

/** A quote from the peer's own shard or from evidence, but not from the context around it, the spec or hearsay. */
function showsReading(citation: Citation, { review, paths }: CheckContext): boolean {
  const { anchor } = citation;
  if (anchor === null) return false;
  if (anchor.evidence === null) return paths.includes(anchor.path);
  const isContext = review.evidence.some(({ id, shard }) => id === anchor.evidence && shard !== undefined);
  return !isContext && !isHearsay(review, citation) && anchor.path !== review.terms.spec?.path;
}

function ownAsks({ review, turn }: CheckContext, ...states: Ask["state"][]): Ask[] {
  return review.asks.filter(
    ({ peer, shard, state }) => peer === turn.peer && shard === turn.shard && states.includes(state),
  );
}

function isSameAsk(a: Pick<Ask, "kind" | "target">, b: Pick<Ask, "kind" | "target">): boolean {
  return a.kind === b.kind && a.target.trim() === b.target.trim();
}

/** A peer that has had the answer to a look-up, and decides without asking again, is done with it. */
function settledLookUps({ status, asks }: PeerReply, context: CheckContext): Ask[] {
  if (status !== "NOT_READY") return [];
  return ownAsks(context, "open")
    .filter((ask) => isLookUp(ask.kind) && ask.answers.length > 0 && !asks.some((again) => isSameAsk(again, ask)))
    .map((ask) => ({ ...ask, state: "satisfied" }));
}

function newAsks(reply: PeerReply, context: CheckContext): Ask[] {
  const { review, turn } = context;
  const known = ownAsks(context, "open", "waived");
  const asks: Ask[] = [];
  for (const ask of reply.asks) {
    if ([...known, ...asks].some((other) => isSameAsk(other, ask))) continue;
    asks.push({
      ...ask,
      id: `A${review.asks.length + asks.length + 1}`,
      peer: turn.peer,
      shard: turn.shard,
      state: "open",
      answers: [],
    });
  }
  return asks;
}

/** `after` is the review with this reply in it. */
function flawsOf(
  reply: PeerReply,
  { turn, claims, votes, reply: checked }: ReplyChecked,
  cites: Citation[],
  after: Review,
): string[] {
  const own = openClaims(after).filter(
    ({ by, shard, outOfScope }) => by === turn.peer && shard === turn.shard && !outOfScope,
  );
  const blocking = own.filter((claim) => isBlocking(after, claim));
  const grounds = groundsOf(after, turn);
  const isFounded = grounds.some((claim) => isVerified(claim) && isBlocking(after, claim));
  const unfounded = (reply.status === "NOT_READY" && !grounds.some(isVerified) ? own : blocking)
    .filter((claim) => !isVerified(claim))
    .map(({ finding, title, citation, codeChanged, withheld }) => {
      const ways = !codeChanged
        ? `withdraw it by voting "reject" on ${finding}`
        : `vote "fixed" on ${finding} with a quote of the code as it is now`;
      return `${finding}${withheld === "title" ? "" : ` (${JSON.stringify(title)})`}: ${citation.problem}. Report it again under the same title with an exact quote, or ${ways}.`;
    });

  switch (reply.status) {
    case "NOT_READY":
      if (isFounded || isRelieved(after, turn)) return [];
      if (grounds.some((claim) => isBlocking(after, claim))) return unfounded;
      return [
        `NOT_READY needs a ${blockingWords(after.terms.blockingSeverity)} finding that is not older, with a quote that checks, and you have none open.`,
        ...unfounded,
      ];
    case "NEEDS_EVIDENCE":
      return reply.asks.length > 0
        ? unfounded
        : ['NEEDS_EVIDENCE needs an entry in "asks" that names what is missing.', ...unfounded];
    case "READY": {
      const standsBy = (id: string): boolean =>
        claims.some(({ finding }) => finding === id) ||
        votes.some(({ finding, vote }) => finding === id && ["uphold", "duplicate"].includes(vote.vote));
      // It has just reported a blocking defect, and that decides, whatever its status.
      if (blocking.some((claim) => isVerified(claim) && standsBy(claim.finding))) return [];
      const failed = cites.map(
        ({ path, quote, problem }) =>
          `${JSON.stringify(quote.slice(0, 80))} in ${JSON.stringify(path)}: ${problem ?? "that is not in this part"}.`,
      );
      return [
        ...(checked.cited
          ? []
          : [
              `READY needs an entry in "evidence" that quotes the change exactly. ${failed.slice(0, 5).join(" ")}`.trim(),
            ]),
        ...(reply.asks.length > 0 ? ["READY asks for nothing. Drop the asks, or answer NEEDS_EVIDENCE."] : []),
        ...blocking
          .filter((claim) => isVerified(claim) && !awaitsSecondVendor(after, claim))
          .filter((claim) => !votes.some(({ finding, vote }) => finding === claim.finding && vote.vote === "reject"))
          .map(
            ({ finding, codeChanged }) =>
              `Your finding ${finding} is still open. Answer NOT_READY, or vote "${!codeChanged ? "reject" : "fixed"}" on it with a quote that checks.`,
          ),
        ...unfounded,
      ];
    }
  }
}
