import { pause } from "../base/pause";
import { lowerEffort } from "../model/model-names";
import { isFailure, isStopped, type Problem, type ProblemKind } from "../model/problem";
import { type Prompt, promptBytes } from "../model/prompt";
import { answerOf, callsOfTurn } from "../model/queries";
import type { CallKey } from "../model/review";
import type { Seat } from "../model/seat";
import { usualTokens } from "../peers/estimate";
import { withOtherModel } from "../peers/other-model";
import type { Allowance } from "../peers/rate-limits";
import type { PricedModel } from "../peers/routes/peer";
import { peerAt } from "../peers/seats";
import { lineFor } from "../peers/send";
import { type Attempted, attempt } from "./attempt";
import type { CallContext } from "./writer";

const WORTH_A_RETRY: readonly ProblemKind[] = ["unavailable", "network"];
const WORTH_A_FALLBACK: readonly ProblemKind[] = [
  "model",
  "quota",
  "rate_limit",
  "unavailable",
  "rejected",
  "refusal",
  "other_model",
];

export type Answer = { text: string } | { problem: Problem };

export interface Question {
  key: Omit<CallKey, "attempt">;
  seat: Seat;
  prompt: Prompt;
  /** A blank reply is a problem of the call, and is not kept as its answer. */
  refusesBlank?: boolean;
}

/** A peer's whole reply to a prompt: the stored one if it was paid for before, else from as many attempts as are due. */
export async function callPeer(context: CallContext, question: Question): Promise<Answer> {
  const stored = answerOf(context.run.review, question.key);
  if (stored) return { text: context.run.store.blob<string>(stored) };

  let problem = question.seat.unavailable;
  for (const model of peerAt(question.seat).models) {
    const outcome = await callModel(context, question, model);
    if (outcome.problem === null) return { text: outcome.text };
    // A later "not available" must not hide that the peer took the request and failed.
    if (problem === null || !isFailure(problem)) problem = outcome.problem;
    else if (isStopped(outcome.problem)) problem = after(problem, outcome.problem);
    if (!WORTH_A_FALLBACK.includes(outcome.problem.kind)) break;
  }
  return {
    problem: await withOtherModel(
      problem as Problem,
      peerAt(question.seat),
      lineFor(context.network, context.settings),
    ),
  };
}

/** Money that ran out on a further try must not hide why one was needed. */
function after(cause: Problem, stop: Problem): Problem {
  return stop.kind === "budget" ? { ...stop, message: `${cause.message}, and then ${stop.message}` } : stop;
}

async function callModel(context: CallContext, question: Question, model: PricedModel): Promise<Attempted> {
  const { run, settings } = context;
  const { attempts, baseDelayMs, maxDelayMs } = settings.retry;
  const throttle = run.throttleOf(question.seat.peer, model.name);
  /** Null if no retry is due. Coming back before the vendor's time would only be refused again. */
  const waitAfter = ({ retryAfterMs }: Attempted, tries: number): number | null => {
    const wait = retryAfterMs ?? Math.min(maxDelayMs, baseDelayMs * 2 ** (tries - 1));
    return tries >= attempts || wait > maxDelayMs ? null : wait;
  };
  const tokens = usualTokens(promptBytes(question.prompt));
  // For a longer wait, the vendor's answer shall say whether the call fits.
  const onAllowances = (all: Allowance[]): void =>
    throttle.note(all.filter(({ renewsAt }) => (renewsAt ?? 0) - Date.now() <= maxDelayMs));
  const paidRetries = new Set<ProblemKind>();
  let { effort } = model;
  for (let tries = 0; ; ) {
    const earlier = callsOfTurn(run.review, question.key).filter((call) => call.key.stage === question.key.stage);
    const key = { ...question.key, attempt: earlier.length + 1 };
    const problems = earlier.flatMap(({ result }) => result?.problem ?? []);
    // A call that was made has this problem only if a fitted limit cut it off.
    const needsWholeLimit = problems.some(({ kind }) => kind === "budget");
    // A rate limit uses up attempts only while the vendor answers none of the other shards either.
    const waitForLimit = (refused: Attempted): number | null => waitAfter(refused, throttle.refusalsInARow);
    const outcome = await throttle.pass(
      () =>
        attempt(context, {
          ...question,
          seat: peerAt(question.seat),
          key,
          model,
          effort,
          needsWholeLimit,
          onAllowances,
        }),
      (refused) => waitForLimit(refused) ?? 0,
      tokens,
    );
    const kind = outcome.problem?.kind;
    if (outcome.problem && !outcome.wasMade) {
      const cause = problems.at(-1);
      const isOwnCause = cause !== undefined && (cause.kind === "budget" || (tries > 0 && !isStopped(cause)));
      return isOwnCause ? { ...outcome, problem: after(cause, outcome.problem) } : outcome;
    }
    if (kind === "budget") continue;
    if (kind === undefined || paidRetries.has(kind)) return outcome;
    if (kind === "rate_limit") {
      if (waitForLimit(outcome) === null) return outcome;
      continue;
    }

    tries++;
    if (kind === "cut_off") {
      effort = lowerEffort(model.name, effort);
      if (effort === null) return outcome;
      paidRetries.add(kind);
      continue;
    }
    if (kind === "broken_stream") paidRetries.add(kind);
    else if (!WORTH_A_RETRY.includes(kind)) return outcome;
    const wait = waitAfter(outcome, tries);
    if (wait === null) return outcome;
    await pause(wait, run.signal);
  }
}
