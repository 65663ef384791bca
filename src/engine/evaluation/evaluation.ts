import { UserError } from "../errors";
import type { Services } from "../service/host";
import { prepareReview } from "../service/prepare";
import type { PreparedReview } from "../service/prepared";
import type { CommonRequest } from "../service/request";
import { type Case, readCases } from "./cases";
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

/** A panel on a folder of cases. Each is a review of its own under the usual ceilings, and is paid for once. */
export class Evaluation {
  private constructor(
    private readonly services: Services,
    private readonly request: CommonRequest,
    private readonly cases: Case[],
    /** For the questions that a front end asks before anything is sent. */
    readonly first: PreparedReview,
    readonly plan: { cases: number; faulty: number; usualUsd: number; subscriptionCalls: number },
  ) {}

  /** Reads and checks every case. Nothing is sent. */
  static async of(services: Services, folder: string, request: CommonRequest): Promise<Evaluation> {
    const cases = await readCases(folder);
    const plan = {
      cases: cases.length,
      faulty: cases.filter(({ defects }) => defects.length > 0).length,
      usualUsd: 0,
      subscriptionCalls: 0,
    };
    let first: PreparedReview | undefined;
    for (const one of cases) {
      const prepared = await prepareCase(services, request, one);
      const { files, usualUsd, subscriptionCalls } = prepared.plan;
      const stray = one.defects
        .flatMap(({ places }) => places)
        .find(({ path }) => !files.some((file) => file.path === path && file.sent));
      if (stray)
        throw new UserError(`${one.name}.json names ${stray.path}, which its patch does not send. Correct it.`);
      plan.usualUsd += usualUsd;
      plan.subscriptionCalls += subscriptionCalls;
      first ??= prepared;
    }
    return new Evaluation(services, request, cases, first as PreparedReview, plan);
  }

  async run({ answeredUsd, signal, onCase }: Running): Promise<EvaluationResult> {
    const { services } = this;
    const result: EvaluationResult = { models: {}, scores: [], cases: [], left: 0, stopped: null, costUsd: 0 };
    for (const [index, one] of this.cases.entries()) {
      if (signal.aborted) result.stopped = "It was cancelled.";
      if (result.stopped !== null) break;
      onCase(one.name, index);
      const { id, done } = await (await prepareCase(services, this.request, one)).start(answeredUsd);
      const cancel = (): void => services.runs.get(id)?.cancel();
      signal.addEventListener("abort", cancel);
      const { peers, costUsd, state, nextSteps } = await done.finally(() =>
        signal.removeEventListener("abort", cancel),
      );
      result.costUsd += costUsd;
      // What a ceiling kept a peer from reading says nothing of that peer.
      if (state === "cancelled") result.stopped = "It was cancelled.";
      else if (nextSteps.some(({ action }) => action === "raise_ceiling"))
        result.stopped = `A ceiling stopped ${one.name}. Raise it and run again: finished cases are not paid for twice.`;
      else
        result.cases.push({
          name: one.name,
          review: id,
          defects: one.defects.length,
          outcomes: outcomesOf(services.store.events(id), one),
        });
      for (const peer of peers) result.models[peer.id] = peer.model;
    }
    const outcomesFor = (name: string) =>
      result.cases.flatMap(({ defects, outcomes }) => (outcomes[name] ? [{ defects, outcome: outcomes[name] }] : []));
    const scores = Object.keys(result.cases[0]?.outcomes ?? {}).map((name) => scoreOf(name, outcomesFor(name)));
    return { ...result, scores, left: this.cases.length - result.cases.length };
  }
}

/** The case's name could give its answer away, and so stays out of the patch's. */
function prepareCase(services: Services, request: CommonRequest, { name, patch, task }: Case): Promise<PreparedReview> {
  return prepareReview(services, {
    ...request,
    task,
    target: { kind: "patch", name: "of a case", bytes: patch },
    asCase: true,
  }).catch((error: unknown) => {
    throw error instanceof UserError ? new UserError(`${name}: ${error.message}`) : error;
  });
}
