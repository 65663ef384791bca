// Replies to findings and answers to asks go to the reviewers, and what those say goes back to the pull request.
import {
  ASK_THE_USER,
  type Engine,
  formatUsd,
  MOST_REBUTTALS,
  messageOf,
  type PreparedReview,
  type ResumeRequest,
  UserError,
} from "../engine";
import { answerOnAsk, answerOnFinding, NO_ANSWER, type Setting } from "./finding-text";
import { type Tracked, track } from "./identity";
import { type Inbox, type Message, type Request, whyOutdated } from "./inbox";
import type { PullRecord } from "./record";

/** What one person has written about one finding since the last run. */
interface Reply {
  finding: Tracked;
  text: string;
  last: Message;
  messages: Message[];
}

export interface Talk {
  engine: Engine;
  id: string;
  inbox: Inbox;
  record: PullRecord;
  maxCostUsd: string | undefined;
  setting: Setting;
  /** Runs the review on, and keeps it. False if the job has been cancelled. */
  run(prepared: PreparedReview): Promise<boolean>;
}

export async function converse(talk: Talk): Promise<void> {
  const { engine, id, inbox, record } = talk;
  let left = inbox.messages.filter((message) => {
    const namesId = message.wish.kind === "answer" || message.wish.finding !== null;
    const outdated = namesId ? whyOutdated(message, engine.report(id)) : null;
    if (outdated !== null) inbox.refuse(message, outdated);
    return outdated === null;
  });
  for (let goesOn = true; goesOn; ) {
    noteAnswers(talk);
    record.save();
    left = left.filter(({ comment }) => !record.state.heard.includes(comment.id));
    const [first] = left;
    if (first === undefined) return;
    const { wish } = first;
    goesOn = await (wish.kind === "answer"
      ? answerAsk(talk, { ...first, wish })
      : reply(talk, nextReplies(talk, left)));
  }
  record.save();
}

/** Those that can go in one round: one for each finding, and all of the same standing. */
function nextReplies({ engine, id, inbox }: Talk, messages: Message[]): Reply[] {
  const findings = track(engine, engine.report(id));
  const replies = new Map<string, Reply>();
  for (const message of messages) {
    const { wish, login, isIndependent } = message;
    if (wish.kind !== "reply" || isIndependent !== messages[0]?.isIndependent) continue;
    const finding = inbox.findingOf({ ...message, wish }, findings);
    const earlier = finding && replies.get(finding.key);
    if (finding?.state !== "open") {
      // In a closed thread, "done" or "thanks" needs no answer.
      if (wish.finding === null) inbox.settle(message);
      else inbox.refuse(message, `This review has no open finding ${wish.finding}.`);
    } else if (earlier === undefined || earlier.last.login === login) {
      const text = earlier ? `${earlier.text}\n\n${wish.text}` : wish.text;
      replies.set(finding.key, { finding, text, last: message, messages: [...(earlier?.messages ?? []), message] });
    }
  }
  return [...replies.values()];
}

async function reply(talk: Talk, replies: Reply[]): Promise<boolean> {
  const { engine, id, inbox, record } = talk;
  const { state } = record;
  // The engine holds such a reply to an agent's limits, and does not remember a withdrawal after it.
  const byAgent = !replies[0]?.last.isIndependent;
  const requestFor = (some: Reply[]): ResumeRequest => ({
    byAgent,
    replies: some.map(({ finding, text, last }) => ({ finding: finding.id, text, from: last.writer })),
  });
  const expectAnswer = ({ finding: { key }, last: { comment, login, thread } }: Reply, round: number): void => {
    if (byAgent) state.replies[key] = (state.replies[key] ?? 0) + 1;
    state.awaited.push({ comment: comment.id, login, thread: thread?.id ?? null, key, review: id, round });
  };
  const taken: Reply[] = [];
  let prepared: PreparedReview | null = null;
  for (const one of replies) {
    const { finding, last, messages } = one;
    for (const message of messages) inbox.settle(message);
    if (byAgent && (state.replies[finding.key] ?? 0) >= MOST_REBUTTALS) {
      const why = `${finding.id} has had its ${MOST_REBUTTALS} replies, so the reviewers did not get this one. Fix it, or ask another maintainer to reply or to dismiss it.`;
      inbox.refuse(last, why, `limit-${finding.key}`);
      continue;
    }
    // A job can end after it has kept the review, and before it has noted what it heard.
    const sent = finding.replies.find(({ text }) => text === one.text);
    if (sent !== undefined) {
      expectAnswer(one, sent.round);
      continue;
    }
    const withIt = await prepare(talk, last, requestFor([...taken, one]));
    if (withIt !== null) taken.push(one);
    prepared = withIt ?? prepared;
  }
  if (prepared === null) return true;

  const { rounds } = engine.report(id);
  for (const one of taken) expectAnswer(one, rounds);
  return talk.run(prepared);
}

async function answerAsk(talk: Talk, request: Request<"answer">): Promise<boolean> {
  const { engine, id, inbox } = talk;
  const ask = request.wish.ask.toUpperCase();
  const attachments = [{ name: `answer of ${request.writer}`, bytes: Buffer.from(request.wish.text) }];
  // Whoever wrote it, a comment is hearsay: a quote of it withdraws no finding.
  const prepared = await prepare(talk, request, { ask, attachments, byAgent: true });
  if (prepared === null) return true;
  const goesOn = await talk.run(prepared);
  inbox.answer(request, answerOnAsk(engine.report(id), ask));
  return goesOn;
}

/** Null if the message is refused. */
async function prepare(
  { engine, id, inbox, maxCostUsd }: Talk,
  message: Request,
  request: ResumeRequest,
): Promise<PreparedReview | null> {
  try {
    const prepared = await engine.prepareResume(id, { ...request, maxCostUsd });
    const { ceilingUsd, leastCeilingUsd, shards } = prepared.plan;
    // A round that the ceiling stops would leave an approved change undecided. This one is on a single shard.
    if (ceilingUsd === null || engine.report(id).costUsd + leastCeilingUsd / shards <= ceilingUsd) return prepared;
    throw new UserError(
      `The review's ceiling of ${formatUsd(ceilingUsd)} leaves no room for another round, so the reviewers did not get this. Push a fix, or ask a maintainer to decide or to raise max-cost.`,
    );
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    inbox.refuse(message, messageOf(error).replace(ASK_THE_USER, "Ask a maintainer to decide."));
    return null;
  }
}

/** A reviewer that has failed answers in a later run. */
function noteAnswers({ engine, id, record, setting }: Talk): void {
  const findings = track(engine, engine.report(id));
  record.state.awaited = record.state.awaited.filter(({ comment, login, thread, key, review, round }) => {
    const finding = findings.find((known) => known.key === key);
    // New code has overtaken the reply, or the thread's closing words are the answer.
    if (review !== id || finding === undefined || (finding.state !== "open" && thread !== null)) return false;
    const text = answerOnFinding(finding, round, setting);
    record.addNote({ id: text === null ? `wait-${comment}` : comment, login, thread, text: text ?? NO_ANSWER });
    return text === null;
  });
}
