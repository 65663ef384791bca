// One run: take up the kept review, apply a maintainer's override, review what is new, and keep the result.
import { type ChangeRequest, type Engine, messageOf, type Report, UserError } from "../engine";
import { fetchPullRequest, nameHead } from "./checkout";
import type { Git } from "./git";
import { branchIn, KeptReviews } from "./kept-reviews";
import { Objections } from "./objections";
import { annotate } from "./results";
import type { Command, Trigger } from "./trigger";

export type Choices = Pick<ChangeRequest, "peers" | "author" | "maxCostUsd">;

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
  const base = fetchPullRequest(git, pull);
  const kept = new KeptReviews(git, pull);
  const branch = branchIn(kept.read(kept.ofPull)) ?? `pull-${pull.number}`;
  const refs = { base, head: nameHead(git, branch) };
  const objections = new Objections(git, pull.number);
  const changed = git.run(["diff", "--name-only", "--no-renames", "-z", `${base}...${pull.head.sha}`, "--"]).stdout;
  const others = objections.ofOthers(new Set(changed.split("\0")));
  await takeUpOthers(engine, folder, base, others, [branch, branchIn(kept.read(kept.ofCode))]);
  const takeUp = async (ref: string): Promise<string | null> => {
    const bundle = kept.read(ref);
    return bundle && engine.importReview(folder, bundle, base);
  };
  const ofCode = await takeUp(kept.ofCode);
  const own = await takeUp(kept.ofPull);
  const refusal = command && (await override(engine, own ?? ofCode, command, kept, objections));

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
  if (report.files.length > 0) {
    kept[report.verdict === "changes_requested" ? "insist" : "keep"](
      [kept.ofPull, kept.ofCode],
      engine.exportReview(id),
      `Review ${id} of ${pull.head.sha}: ${report.verdict}`,
    );
    objections.note(report, kept.tree);
  }
  return { report, refusal };
}

/** The engine carries their findings only to a change that has the same code. */
async function takeUpOthers(
  engine: Engine,
  folder: string,
  base: string,
  others: Iterable<{ ref: string; bundle: Buffer }>,
  ownBranches: (string | null)[],
): Promise<void> {
  const taken = new Set(ownBranches);
  for (const { ref, bundle } of others) {
    // Pull requests that once had the same files share a branch's name, and each has its own state of the review.
    const branch = branchIn(bundle);
    if (branch !== null && taken.has(branch)) continue;
    taken.add(branch);
    await engine.importReview(folder, bundle, base).catch((error: unknown) => {
      throw new UserError(`${ref} cannot be imported: ${messageOf(error)} To drop it: git push origin --delete ${ref}`);
    });
  }
}

/** Returns why not, if it was refused. */
async function override(
  engine: Engine,
  id: string | null,
  { override, by, at }: Command,
  kept: KeptReviews,
  objections: Objections,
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
  objections.note(engine.report(id), kept.tree);
  return null;
}
