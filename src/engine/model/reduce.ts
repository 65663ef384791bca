import type { ClaimMade, FindingsMerged, RecordedEvent, ReplyChecked, TurnOpening } from "./events";
import { highestNumber, isAtLeast, isBlocking, isOlder, isVerified, lastRound, sameCall, sameTurn } from "./queries";
import type { Claim, Finding, Review, Turn, TurnKey } from "./review";

/** What a protocol makes of an event, or null to leave it to `changesBy`. */
export type Reducer<Own = never> = (review: Review, event: RecordedEvent<Own>) => Partial<Review> | null;

export function reduce(review: Review | null, event: RecordedEvent, own?: Reducer): Review {
  if (event.type === "review_started") {
    const { type: _type, snapshot, at, ...start } = event;
    const empty = {
      seats: [],
      ceilings: null,
      maxRounds: 0,
      calls: [],
      turns: [],
      excused: [],
      stop: null,
      decision: null,
    };
    const begun: Review = { ...start, ...empty, snapshots: [snapshot], createdAt: at, updatedAt: at, events: 1 };
    return { ...begun, ...own?.(begun, event) };
  }
  if (review === null) throw new Error(`${event.type} came before review_started.`);
  const changes = own?.(review, event) ?? changesBy(review, event);
  return {
    ...review,
    ...changes,
    ...(event.imported && { imported: true }),
    updatedAt: event.at,
    events: review.events + 1,
  };
}

export function changesBy(review: Review, event: Exclude<RecordedEvent, { type: "review_started" }>): Partial<Review> {
  switch (event.type) {
    case "run_started":
      return {
        seats: event.seats,
        ceilings: event.ceilings,
        maxRounds: event.maxRounds,
        stop: null,
        decision: null,
      };
    case "turns_opened":
      return { turns: event.turns.reduce(withOpenTurn, review.turns) };
    case "turn_softened":
      return { turns: updateTurn(review.turns, event.turn, () => ({ softened: true })) };
    case "call_started": {
      const { key, model, effort, reserved, subscription, charge, at } = event;
      return {
        calls: [
          ...review.calls,
          { key, model, effort, reserved, subscription, charge, startedAt: at, endedAt: null, result: null },
        ],
      };
    }
    case "call_finished":
      return {
        calls: review.calls.map((call) =>
          sameCall(call.key, event.key) ? { ...call, endedAt: event.at, result: event.result } : call,
        ),
      };
    case "reply_checked":
      return withReply(review, event);
    case "reply_answered":
      return {
        turns: updateTurn(review.turns, event.turn, ({ answers, told }) => ({
          answers: { ...answers, [event.stage]: event.message },
          told: [...told, ...event.told],
        })),
      };
    case "turn_ended":
      return {
        turns: updateTurn(review.turns, event.turn, (turn) => ({
          endings: [...turn.endings, event.problem],
          ended: true,
        })),
      };
    case "findings_merged":
      return {
        findings: event.groups.map((group) => merged(review, group)),
        numbersTaken: highestNumber(
          review.findings.filter(({ settled }) => settled),
          review.numbersTaken,
        ),
      };
    case "evidence_added":
      return { evidence: replaceOrAdd(review.evidence, event.evidence, ({ id }) => id === event.evidence.id) };
    case "ask_answered":
      return { asks: update(review.asks, event.ask, ({ answers }) => ({ answers: [...answers, event.answer] })) };
    case "check_updated":
      return { checks: review.checks.with(event.index, event.check), checkInputs: event.inputs ?? review.checkInputs };
    case "finding_dismissed":
      return { findings: update(review.findings, event.finding, () => ({ dismissal: event.reason })) };
    case "finding_remembered":
      return { findings: update(review.findings, event.finding, () => ({ memory: event.memory })) };
    case "findings_recalled": {
      // They come first, since a merge keeps the dismissal of a group's first finding.
      const others = review.findings.filter(({ id }) => !event.findings.some((recalled) => recalled.id === id));
      return { findings: [...event.findings, ...others] };
    }
    case "finding_reopened":
      return { findings: update(review.findings, event.finding, reopened) };
    case "finding_marked":
      return {
        findings: update(review.findings, event.finding, () => ({
          mark: { kind: event.kind, reason: event.reason, at: event.at },
        })),
      };
    case "finding_replied": {
      const { by, from, text } = event;
      const reply = { by, ...(from && { from }), text, round: lastRound(review) };
      return {
        findings: update(review.findings, event.finding, ({ replies = [] }) => ({ replies: [...replies, reply] })),
      };
    }
    case "ask_waived":
      return { asks: update(review.asks, event.ask, () => ({ state: "waived" as const })) };
    case "file_waived":
      return { waivedFiles: [...(review.waivedFiles ?? []), event.path] };
    case "peer_excused":
      return { excused: [...review.excused, event.peer] };
    case "document_moved": {
      const target = { ...review.subject.target, file: event.file };
      return { subject: { ...review.subject, target }, thread: event.thread };
    }
    case "run_stopped":
      return { stop: event.stop };
    case "run_ended":
      return { decision: event.decision };
    default:
      throw new Error(`Unknown event ${(event satisfies never as RecordedEvent).type}.`);
  }
}

/** The finding without its dismissal, or its remembered withdrawal. */
export function reopened(finding: Finding): Finding {
  const wasWithdrawn = finding.dismissal === null;
  const claims = finding.claims.map(
    (claim): Claim => ({ ...claim, dormant: false, state: wasWithdrawn ? "open" : claim.state }),
  );
  return { ...finding, claims, dismissal: null, memory: undefined };
}

/** With `bySlice`, a reporter has a claim on a finding for each slice, and claims are merged as they come. */
export function withReply(review: Review, event: ReplyChecked, bySlice = false): Partial<Review> {
  const findings = event.claims
    .reduce((all, made) => withClaim(all, made, review, bySlice), review.findings)
    .map((finding) => {
      const votes = event.votes.filter((cast) => cast.finding === finding.id).map(({ vote }) => vote);
      return votes.length === 0 ? finding : { ...finding, votes: [...finding.votes, ...votes] };
    });
  return {
    findings,
    asks: event.asks.reduce((asks, ask) => replaceOrAdd(asks, ask, ({ id }) => id === ask.id), review.asks),
    turns: updateTurn(review.turns, event.turn, (turn) => ({ replies: [...turn.replies, event.reply] })),
  };
}

function withClaim(
  findings: Finding[],
  { finding: id, claim }: ClaimMade,
  review: Review,
  bySlice: boolean,
): Finding[] {
  const fresh = {
    id,
    origin: `${review.id}/${review.events}/${id}`,
    claims: [],
    votes: [],
    dismissal: null,
    mark: null,
    settled: bySlice,
    carried: false,
  };
  const finding: Finding = findings.find((known) => known.id === id) ?? fresh;
  const isOwn = ({ by, shard }: Claim): boolean => by === claim.by && (!bySlice || shard === claim.shard);
  const claims = replaceOrAdd(finding.claims, claim, isOwn);
  return replaceOrAdd(findings, reconciled({ ...finding, claims }), (known) => known.id === id);
}

/** A finding is older only if all its open reports say so, and an open report ends the memory of its withdrawal. */
function reconciled(finding: Finding): Finding {
  const open = finding.claims.filter(({ state }) => state === "open");
  if (finding.dismissal !== null || open.length === 0) return finding;
  const { memory: _, ...rest } = finding;
  if (open.every(({ older }) => older)) return rest;
  return { ...rest, claims: finding.claims.map((claim) => (claim.older ? { ...claim, older: false } : claim)) };
}

function merged(review: Review, { id, from }: FindingsMerged["groups"][number]): Finding {
  const members = from.flatMap((member) => review.findings.find((finding) => finding.id === member) ?? []);
  const [first] = members as [Finding];
  if (members.length === 1) return { ...first, id, settled: true };
  const claims = members.flatMap((member) => member.claims);
  const raisers = [...new Set(claims.map(({ by }) => by))];
  return reconciled({
    ...first,
    id,
    claims: raisers.map((raiser) => claims.filter(({ by }) => by === raiser).reduce((a, b) => weightier(review, a, b))),
    votes: members
      .flatMap(({ votes }) => votes.map((vote) => (vote.of && from.includes(vote.of) ? { ...vote, of: id } : vote)))
      .sort((a, b) => a.round - b.round),
    replies: members.flatMap(({ replies = [] }) => replies),
    mark: members.find(({ mark }) => mark !== null)?.mark ?? null,
    settled: true,
  });
}

/** Two reports of one peer become one that holds the change up at least as much as either did. */
function weightier(review: Review, a: Claim, b: Claim): Claim {
  if (a.state !== "open" || b.state !== "open") return a.state === "open" ? a : b;
  const graver = isAtLeast(a.severity, b.severity) ? a : b;
  const joined = [graver, a, b].map((claim) => ({
    ...claim,
    severity: graver.severity,
    outsideFocus: a.outsideFocus && b.outsideFocus,
    older: isOlder(a) && isOlder(b),
  }));
  // By a rule, it may block in only one of the two files.
  const blocking = joined.filter((claim) => isBlocking(review, claim));
  const choices = blocking.length > 0 ? blocking : joined;
  return choices.find(isVerified) ?? (choices[0] as Claim);
}

function withOpenTurn(turns: Turn[], opening: TurnOpening): Turn[] {
  const isIt = (turn: Turn): boolean => sameTurn(turn.key, opening.key);
  return replaceOrAdd(
    turns,
    { ...opening, softened: false, replies: [], endings: [], ...turns.find(isIt), ended: false },
    isIt,
  );
}

function update<T extends { id: string }>(items: T[], id: string, change: (item: T) => Partial<T>): T[] {
  return items.map((item) => (item.id === id ? { ...item, ...change(item) } : item));
}

function updateTurn(turns: Turn[], key: TurnKey, change: (turn: Turn) => Partial<Turn>): Turn[] {
  return turns.map((turn) => (sameTurn(turn.key, key) ? { ...turn, ...change(turn) } : turn));
}

function replaceOrAdd<T>(items: T[], item: T, isIt: (known: T) => boolean): T[] {
  const index = items.findIndex(isIt);
  return index === -1 ? [...items, item] : items.with(index, item);
}
