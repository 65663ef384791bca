import { resolve } from "node:path";
import { UserError } from "../../base/errors";
import { type Lack, type Micros, toUsd } from "../../base/money";
import { isStopped, isTurnedAway } from "../../model/problem";
import { spentOn } from "../../model/queries";
import type { Review } from "../../model/review";
import { positionOf } from "../../protocols/shared/gate/position";
import type { CommonRequest } from "../../protocols/shared/request";
import { openRepository } from "../../subject/git";
import { asCallers } from "../agents/shell";
import type { Services } from "../host";
import { prepare } from "../reviews/prepare";
import type { PreparedReview } from "../reviews/prepared";
import { type Case, type Place, readCases } from "./cases";
import { type Outcome, outcomesOf, type Score, scoreOf } from "./score";

export interface EvaluationResult {
  models: Record<string, string>;
  scores: Score[];
  cases: { name: string; review: string; defects: number; outcomes: Record<string, Outcome> }[];
  /** Cases that were not run to their end, and why. They are in no score. */
  left: number;
  stopped: string | null;
  costUsd: number;
}

export interface Running {
  /** The ceiling that the user has just given, if they had none. */
  answeredUsd: number | null;
  signal: AbortSignal;
  onCase(name: string, index: number): void;
}

/** A panel on a folder of cases. Each is a review of its own, and is paid for once. All share one review's ceiling. */
export class Evaluation {
  private constructor(
    private readonly services: Services,
    private readonly request: CommonRequest,
    private readonly cases: Case[],
    /** What each case's review has cost, in this run or an earlier one. */
    private readonly costs: Map<string, Micros>,
    /** For the questions that a front end asks before anything is sent. */
    readonly first: PreparedReview,
    readonly plan: { cases: number; faulty: number; usualUsd: number; subscriptionCalls: number },
  ) {}

  /** Reads and checks every case. Nothing is sent. */
  static async of(services: Services, folder: string, given: CommonRequest): Promise<Evaluation> {
    const request = asCallers(services, given);
    const cases = await readCases(folder, () => openRepository(services.environment.git, resolve(request.folder)));
    const plan = {
      cases: cases.length,
      faulty: cases.filter(({ defects }) => defects.length > 0).length,
      usualUsd: 0,
      subscriptionCalls: 0,
    };
    const costs = new Map<string, Micros>();
    const names = new Map<string, string>();
    const firsts: { any?: PreparedReview; unpaid?: PreparedReview } = {};
    for (const one of cases) {
      const prepared = await prepareCase(services, request, one);
      const { files, shards, usualUsd, subscriptionCalls } = prepared.plan;
      const { kind } = one.target;
      const isUnseen = ({ path }: Place): boolean =>
        !(files.find((file) => file.path === path)?.sent ?? kind !== "patch");
      const stray = one.defects.flatMap(({ places }) => places).find(isUnseen);
      const change = kind === "patch" ? "patch" : "commit";
      if (stray)
        throw new UserError(`${one.name}.json names ${stray.path}, which its ${change} does not send. Correct it.`);
      if (shards === 0) throw new UserError(`The ${change} of ${one.name} holds nothing to review. Delete that case.`);
      // One review would be counted twice, and narrow the intervals for nothing.
      const content = JSON.stringify([files, one.task]);
      if (names.has(content))
        throw new UserError(`${one.name} and ${names.get(content)} are the same case. Delete one.`);
      names.set(content, one.name);
      firsts.any ??= prepared;
      if (prepared.resumedId !== null)
        costs.set(prepared.resumedId, spentOn(services.store.load(prepared.resumedId).calls).cost);
      if (finishedId(services, prepared) !== null) continue;
      firsts.unpaid ??= prepared;
      plan.usualUsd += usualUsd;
      plan.subscriptionCalls += subscriptionCalls;
    }
    return new Evaluation(services, request, cases, costs, (firsts.unpaid ?? firsts.any) as PreparedReview, plan);
  }

  async run({ answeredUsd, signal, onCase }: Running): Promise<EvaluationResult> {
    const { services } = this;
    const result: EvaluationResult = { models: {}, scores: [], cases: [], left: 0, stopped: null, costUsd: 0 };
    for (const [index, one] of this.cases.entries()) {
      if (signal.aborted) result.stopped ??= "It was cancelled.";
      if (result.stopped !== null) break;
      onCase(one.name, index);
      const prepared = await prepareCase(services, this.request, one);
      const id = finishedId(services, prepared) ?? (await this.play(prepared, answeredUsd, signal));
      const review = services.store.load(id);
      this.costs.set(id, spentOn(review.calls).cost);
      for (const { peer, model } of review.seats) result.models[peer] = model;
      const needed = whyUnfinished(review);
      if (needed === null) {
        const outcomes = outcomesOf(services.store.events(id), one);
        result.cases.push({ name: one.name, review: id, defects: one.defects.length, outcomes });
      } else {
        const how = this.request.fresh ? "Run it again without --fresh" : "Run it again";
        result.stopped = `${one.name}: ${needed} ${how} to go on: no reply is paid for twice.`;
      }
    }
    const outcomesFor = (name: string) =>
      result.cases.flatMap(({ defects, outcomes }) => (outcomes[name] ? [{ defects, outcome: outcomes[name] }] : []));
    const scores = Object.keys(result.cases[0]?.outcomes ?? {}).map((name) => scoreOf(name, outcomesFor(name)));
    return { ...result, scores, left: this.cases.length - result.cases.length, costUsd: toUsd(this.spentBeside(null)) };
  }

  private spentBeside(review: string | null): Micros {
    return [...this.costs].reduce((sum, [id, cost]) => sum + (id === review ? 0 : cost), 0);
  }

  private async play(prepared: PreparedReview, answeredUsd: number | null, signal: AbortSignal): Promise<string> {
    const { id, done } = await prepared.start(answeredUsd, { spentBeside: this.spentBeside(prepared.resumedId) });
    const cancel = (): void => this.services.runs.get(id)?.cancel();
    if (signal.aborted) cancel();
    signal.addEventListener("abort", cancel);
    await done.finally(() => signal.removeEventListener("abort", cancel));
    return id;
  }
}

/** What kept a peer from reading, such as a ceiling or a wrong key. That says nothing of the peer, and is not scored. */
function whyUnfinished(review: Review): string | null {
  if (review.decision === null) return "It was interrupted.";
  const { stop } = review;
  if (stop !== null && stop.kind !== "rounds") return outOfMoney(stop.lack) ?? stop.message;
  for (const { peer } of review.seats) {
    const { problem } = positionOf(review, peer);
    if (problem && (isTurnedAway(problem) || isStopped(problem)))
      return outOfMoney(problem.lack) ?? `${peer} ${problem.message}.`;
  }
  return null;
}

/** The review's own message names only its share of the ceiling. */
function outOfMoney(lack: Lack | undefined): string | null {
  const isOurs = lack?.ceiling === "review" && lack.unit === "money";
  return isOurs ? "Too little is left of the cost ceiling, which holds for all cases together. Raise it." : null;
}

/** A peer's own failure is a result. To resume such a review would pay for a second draw. */
function finishedId(services: Services, { resumedId }: PreparedReview): string | null {
  return resumedId !== null && whyUnfinished(services.store.load(resumedId)) === null ? resumedId : null;
}

function prepareCase(
  services: Services,
  request: CommonRequest,
  { name, target, task }: Case,
): Promise<PreparedReview> {
  return prepare(services, {
    ...request,
    protocol: "panel",
    task: task ?? request.task,
    target,
    asCase: true,
  }).catch((error: unknown) => {
    throw error instanceof UserError ? new UserError(`${name}: ${error.message}`) : error;
  });
}
