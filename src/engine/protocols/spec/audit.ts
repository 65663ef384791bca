// A step in which peers read the document: an audit, an appeal or the settler's own reading.
import { type Draft, quotesIn, textsOf } from "../../document/draft";
import { pathsIn } from "../../document/paths";
import { quotableFiles } from "../../evidence/items";
import type { QuoteChecker } from "../../evidence/quotes";
import { type Prompt, promptBytes } from "../../peers/peer";
import { isTurnedAway } from "../../peers/problem";
import { parseReply } from "../../prompts/reply";
import { auditPrompt, type NamedFile } from "../../prompts/spec";
import type { ReviewEvent } from "../../review/events";
import type { Review, TurnKey } from "../../review/model";
import type { Step } from "../../review/pipeline";
import { callsOfTurn, findTurn, hasAnswered } from "../../review/queries";
import { converse, invalidReply, type Response } from "../converse";
import { allOrCancel } from "../stops";
import { draftOf, type SpecContext } from "./context";
import { Desk } from "./desk";
import { pipelineOf } from "./fates";
import { raise, withdrawals } from "./raise";
import { type Reading, readAudit } from "./reading";
import { type Task, tasksOf } from "./tasks";

const MOST_NAMED_FILES = 100;

/** The files that the document names, and whether the repository has them. Empty without a repository. */
export async function namedFiles({ text }: Draft, lookUps: SpecContext["lookUps"]): Promise<NamedFile[]> {
  const paths = [...new Set(pathsIn(text).map(({ path }) => path))].slice(0, MOST_NAMED_FILES);
  const known = await Promise.all(paths.map(async (path) => ({ path, tracked: await lookUps.tracks(path) })));
  return known.filter((file): file is NamedFile => file.tracked !== null);
}

export function promptFor(review: Review, draft: Draft, files: NamedFile[], { assignment }: Task): Prompt {
  return auditPrompt(
    { kind: pipelineOf(review).kind, blocking: review.terms.blockingSeverity, draft, files },
    assignment,
  );
}

/** Whether every task has been answered. */
export async function playAudit(context: SpecContext, step: Step): Promise<boolean> {
  const { run } = context;
  const { review } = run;
  const draft = draftOf(run.store, review);
  const files = await namedFiles(draft, context.lookUps);
  const round = pipelineOf(review).steps.length;
  let answered = true;
  const play = async (task: Task): Promise<void> => {
    const keys = task.peers.map((peer) => ({ snapshot: step.snapshot, round, peer, shard: task.slice }));
    const isDone = (): boolean => keys.some((key) => hasAnswered(findTurn(run.review, key)));
    for (const key of keys) {
      if (isDone()) return;
      await takeTurn(context, key, task, draft, promptFor(review, draft, files, task));
      // A peer that took the request and failed may have been about to object, so no other stands in for it.
      const calls = callsOfTurn(run.review, key);
      const ending = findTurn(run.review, key)?.endings.at(-1);
      if (!ending || !isTurnedAway(ending) || calls.some(({ result }) => !result?.free)) break;
    }
    answered &&= isDone();
  };
  await allOrCancel(context, tasksOf(review, step, (id) => draftOf(run.store, review, id)).map(play));
  return answered;
}

async function takeTurn(context: SpecContext, key: TurnKey, task: Task, draft: Draft, prompt: Prompt): Promise<void> {
  const { run } = context;
  const desk = new Desk(context, key, promptBytes(prompt));
  let last = null as Reading | null;
  let faults: string[] = [];
  let stage = -1;
  const quotes = (): QuoteChecker =>
    quotesIn(
      textsOf(draft),
      desk.given.flatMap((item) => quotableFiles(item, run.store.text(item.sha256), item.id)),
    );
  const failure = await converse(context, key, prompt, async (text): Promise<Response> => {
    stage++;
    const parsed = parseReply(text);
    if ("unreadable" in parsed) {
      faults = [parsed.unreadable];
      return { flaws: faults };
    }
    const setting = { review: run.review, key, path: draft.path, assignment: task.assignment, earlier: last };
    last = readAudit(parsed.reply, { ...setting, quotes: quotes() });
    faults = last.faults;
    const answer = await desk.answer(parsed.reply.asks);
    return answer === null ? { flaws: [...last.faults, ...last.blemishes] } : { answer };
  });

  const problem = failure ?? invalidReply(faults);
  const events: ReviewEvent[] = [];
  if (last !== null) {
    const { status, summary, evidence, cited } = last;
    // What a failed turn found stands. What it would close does not.
    const closed = problem === null ? withdrawals(run.review, task, last) : [];
    events.push({
      type: "reply_checked",
      turn: key,
      reply: { stage, status, summary, evidence, cited, flaws: faults },
      claims: [...closed, ...raise(run.review, last.claims, quotes())],
      votes: problem === null ? last.votes : [],
      asks: [],
    });
  }
  run.record(...events, { type: "turn_ended", turn: key, problem });
}
