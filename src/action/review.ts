// One run: take up the kept review, follow maintainers' commands, review what is new, pass replies on, and keep it all.
import { type Engine, messageOf, type PreparedReview, type Report, UserError } from "../engine";
import { fetchPullRequest, nameHead } from "./checkout";
import { converse } from "./conversation";
import { settingOf } from "./finding-text";
import type { Git } from "./git";
import type { PullRequest } from "./github";
import type { Inbox } from "./inbox";
import type { Job } from "./job";
import { branchIn, KeptReviews } from "./kept-reviews";
import { Objections } from "./objections";
import { applyCommand, undoAgain } from "./overrides";
import type { PullRecord } from "./record";

export interface Run {
  job: Job;
  git: Git;
  pull: PullRequest;
  inbox: Inbox;
  record: PullRecord;
}

const SIGNALS = ["SIGINT", "SIGTERM"];

export async function reviewPullRequest(engine: Engine, { job, git, pull, inbox, record }: Run): Promise<Report> {
  const { folder } = git;
  const commit = pull.head.sha;
  const base = await fetchPullRequest(engine, git, pull);
  const kept = new KeptReviews(git, pull);
  const branch = branchIn(kept.read(kept.ofPull)) ?? `pull-${pull.number}`;
  const refs = { base, head: nameHead(git, branch) };
  const objections = new Objections(git, pull.number);
  const changed = git.run(["diff", "--name-only", "--no-renames", "-z", `${base}...${commit}`, "--"]).stdout;
  const others = objections.ofOthers(new Set(changed.split("\0")));
  await takeUpOthers(engine, folder, base, others, [branch, branchIn(kept.read(kept.ofCode))]);
  const takeUp = async (ref: string): Promise<string | null> => {
    const bundle = kept.read(ref);
    return bundle && engine.importReview(folder, bundle, base);
  };
  const ofCode = await takeUp(kept.ofCode);
  const last = (await takeUp(kept.ofPull)) ?? ofCode;

  for (const command of inbox.commands) {
    if (!(await applyCommand(engine, last, command, inbox, record)) || last === null) continue;
    kept.keep([kept.ofPull], engine.exportReview(last), `Override by ${command.login}: ${command.wish.kind}`);
    objections.note(engine.report(last), kept.tree);
  }
  const patch = git.patchId(git.must(["merge-base", base, commit]), commit);
  // Another title for the same patch would be another question, and be paid for.
  const { title } = record.state.reviewed?.patch === patch ? record.state.reviewed : pull;
  record.state.reviewed = { commit, base: pull.base.ref, patch, title };
  // Before anything is paid for, so that a job that cannot push fails for free.
  record.save();

  let isCancelled = false;
  const run = async (prepared: PreparedReview): Promise<string> => {
    const { id, done } = await prepared.start();
    // A job that is cancelled keeps what it has paid for.
    const cancel = (): void => {
      isCancelled = true;
      engine.cancel(id);
    };
    for (const signal of SIGNALS) process.once(signal, cancel);
    await done;
    for (const signal of SIGNALS) process.off(signal, cancel);
    await undoAgain(engine, id, record);
    const report = engine.report(id);
    // An empty change takes no findings over, so the review that has them stays.
    if (report.files.length === 0) return id;
    kept[report.verdict === "changes_requested" ? "insist" : "keep"](
      [kept.ofPull, kept.ofCode],
      engine.exportReview(id),
      `Review ${id} of ${commit}: ${report.verdict}`,
    );
    objections.note(report, kept.tree);
    record.state.costs[id] = report.costUsd;
    return id;
  };

  const maxCostUsd = job.input("MAX_COST");
  const prepared = await engine.prepare({
    ...{ folder, target: { kind: "range", ...refs }, task: title },
    ...{ peers: job.input("PEERS"), author: job.input("AUTHOR"), maxCostUsd },
    ...{ noChecks: true, noSecondDraw: true, allowEmpty: true },
  });
  for (const warning of prepared.plan.warnings) job.annotate("warning", warning);
  const id = await run(prepared);
  if (!isCancelled) {
    const setting = settingOf(job, pull);
    const runOn = (resumed: PreparedReview): Promise<boolean> => run(resumed).then(() => !isCancelled);
    await converse({ engine, id, inbox, record, maxCostUsd, setting, run: runOn });
  }
  return engine.report(id);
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
