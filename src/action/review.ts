// One run: take up the kept review, apply a maintainer's override, review what is new, and keep the result.
import { type Engine, messageOf, type Report, type ReviewRequest, UserError } from "../engine";
import { fetchPullRequest } from "./checkout";
import type { Git } from "./git";
import { KeptReviews } from "./kept-reviews";
import { annotate } from "./results";
import type { Command, Trigger } from "./trigger";

export type Choices = Pick<ReviewRequest, "peers" | "author" | "maxCostUsd">;

export interface Reviewed {
  report: Report;
  /** Why the comment's override was not made. The review stands as it was. */
  refusal: string | null;
}

export async function reviewPullRequest(
  engine: Engine,
  git: Git,
  { pull, command }: Trigger,
  choices: Choices,
): Promise<Reviewed> {
  const { folder } = git;
  const refs = fetchPullRequest(git, pull);
  const kept = new KeptReviews(git, pull);
  const takeUp = async (ref: string): Promise<string | null> => {
    const bundle = kept.read(ref);
    return bundle && engine.importReview(folder, bundle, refs.base);
  };
  const ofCode = await takeUp(kept.ofCode);
  const own = await takeUp(kept.ofPull);
  const refusal = command && (await override(engine, own ?? ofCode, command, kept));

  const prepared = await engine.prepare({
    ...{ ...choices, folder, target: { kind: "range", ...refs }, task: pull.title },
    ...{ noChecks: true, noSecondDraw: true, allowEmpty: true },
  });
  for (const warning of prepared.plan.warnings) annotate("warning", warning);
  const { id, done } = await prepared.start();
  // A job that is cancelled keeps what it has paid for.
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => engine.cancel(id));
  const report = await done;
  // An empty change takes no findings over, so the review that has them stays.
  if (report.files.length > 0)
    kept[report.verdict === "changes_requested" ? "insist" : "keep"](
      [kept.ofPull, kept.ofCode],
      engine.exportReview(id),
      `Review ${id} of ${pull.head.sha}: ${report.verdict}`,
    );
  return { report, refusal };
}

/** Returns why not, if it was refused. */
async function override(
  engine: Engine,
  id: string | null,
  { override, by, at }: Command,
  kept: KeptReviews,
): Promise<string | null> {
  if (override === null) return null;
  if (id === null) return "This pull request had no review to overrule.";
  // Whoever can push can also run an old comment's job again.
  if (!(Date.parse(engine.report(id).createdAt) <= Date.parse(at)))
    return "The pull request was reviewed again after that comment. Read the new review, and comment again.";
  try {
    await engine.override(id, override);
  } catch (error) {
    if (error instanceof UserError) return messageOf(error);
    throw error;
  }
  kept.keep([kept.ofPull], engine.exportReview(id), `Override by ${by}: ${override.kind}`);
  return null;
}
