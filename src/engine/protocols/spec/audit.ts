// A step in which peers read the document: an audit, an appeal or the settler's own reading.

import { quotableFiles } from "../../evidence/items";
import { type QuoteChecker, quotesIn } from "../../evidence/quotes";
import type { ReviewEvent } from "../../model/events";
import { invalidReply, isTurnedAway } from "../../model/problem";
import type { Prompt } from "../../model/prompt";
import { callsOfTurn, findTurn, hasAnswered } from "../../model/queries";
import type { Review, TurnKey } from "../../model/review";
import { seatOf } from "../../model/seat";
import { pathsIn } from "../../subject/document/paths";
import { type DocumentVersion, textsOf } from "../../subject/document/version";
import { parseReply } from "../shared/prompts/reply";
import { allOrCancel, type Reaction } from "../shared/run";
import { auditPrompt, type NamedFile } from "./audit-prompt";
import { documentVersionOf, type SpecContext } from "./context";
import { specStateOf } from "./finding-status";
import { TurnLookUps } from "./look-ups";
import { raise, withdrawals } from "./raise";
import { type Reading, readAudit } from "./reading";
import type { Step } from "./state";
import { type Task, tasksOf } from "./tasks";

const MOST_NAMED_FILES = 100;

/** The files that the document names, and whether the repository has them. Empty without a repository. */
export async function namedFiles({ text }: DocumentVersion, lookUps: SpecContext["lookUps"]): Promise<NamedFile[]> {
  const paths = [...new Set(pathsIn(text).map(({ path }) => path))].slice(0, MOST_NAMED_FILES);
  const known = await Promise.all(paths.map(async (path) => ({ path, tracked: await lookUps.tracks(path) })));
  return known.filter((file): file is NamedFile => file.tracked !== null);
}

export function promptFor(review: Review, version: DocumentVersion, files: NamedFile[], { assignment }: Task): Prompt {
  return auditPrompt(
    { kind: specStateOf(review).kind, blocking: review.terms.blockingSeverity, version, files },
    assignment,
  );
}

/** Whether every task has been answered. */
export async function playAudit(context: SpecContext, step: Step): Promise<boolean> {
  const { run } = context;
  const { review } = run;
  const version = documentVersionOf(run.blobs, review);
  const files = await namedFiles(version, context.lookUps);
  const round = specStateOf(review).steps.length;
  let answered = true;
  const play = async (task: Task): Promise<void> => {
    const keys = task.peers.map((peer) => ({ snapshot: step.snapshot, round, peer, shard: task.slice }));
    const isDone = (): boolean => keys.some((key) => hasAnswered(findTurn(run.review, key)));
    for (const key of keys) {
      if (isDone()) return;
      await takeAuditTurn(context, key, task, version, promptFor(review, version, files, task));
      // A peer that took the request and failed may have been about to object, so no other stands in for it.
      const calls = callsOfTurn(run.review, key);
      const ending = findTurn(run.review, key)?.endings.at(-1);
      if (!ending || !isTurnedAway(ending) || calls.some(({ result }) => !result?.free)) break;
    }
    answered &&= isDone();
  };
  await allOrCancel(run, tasksOf(review, step, (id) => documentVersionOf(run.blobs, review, id)).map(play));
  return answered;
}

async function takeAuditTurn(
  context: SpecContext,
  key: TurnKey,
  task: Task,
  version: DocumentVersion,
  prompt: Prompt,
): Promise<void> {
  const { run } = context;
  const seat = seatOf(context, key);
  const lookUps = new TurnLookUps(context, seat, prompt);
  let last = null as Reading | null;
  let faults: string[] = [];
  let stage = -1;
  const quotes = (): QuoteChecker =>
    quotesIn(
      textsOf(version),
      lookUps.given.flatMap((item) => quotableFiles(item, run.blobs.text(item.sha256), item.id)),
    );
  const read = async (text: string): Promise<Reaction> => {
    stage++;
    const parsed = parseReply(text);
    if ("unreadable" in parsed) {
      faults = [parsed.unreadable];
      return { flaws: faults };
    }
    const setting = { review: run.review, key, path: version.path, assignment: task.assignment, earlier: last };
    last = readAudit(parsed.reply, { ...setting, quotes: quotes() });
    faults = last.faults;
    const answer = await lookUps.answer(parsed.reply.asks);
    return answer === null ? { flaws: [...last.faults, ...last.blemishes] } : { answer };
  };
  const { failure } = await run.turn({ key, seat, prompt: () => prompt, read });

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
