// One job. Whatever its event, it brings the pull request up to date: GitHub cancels a waiting job for a newer one.
import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { messageOf, openEngine, UserError } from "../engine";
import { noteApproval, revokeApprovals } from "./approvals";
import { readDiscussion } from "./discussion";
import { holdFork, ON_COMMAND } from "./forks";
import { Git } from "./git";
import { type Candidate, DEPENDABOT, GitHub, isFork, lacksPermission, type Pacing, type PullRequest } from "./github";
import { Inbox } from "./inbox";
import { EXIT_CODES, type Job } from "./job";
import { judgeGroup } from "./merge-queue";
import { Poster } from "./post";
import { PullRecord } from "./record";
import { annotateFindings, outcomeOf, publish } from "./results";
import { type Run, reviewPullRequest } from "./review";

/** These run the workflow as the pull request has it, and so get no secrets for a fork or from Dependabot. */
const FROM_PULL_REQUEST = ["pull_request", "pull_request_review_comment"];
const EVENTS = [...FROM_PULL_REQUEST, "pull_request_target", "issue_comment", "merge_group", "workflow_run"];

/** Returns the exit code. */
export async function runJob(job: Job, pacing: Pacing = {}): Promise<number> {
  try {
    if (!EVENTS.includes(job.env.GITHUB_EVENT_NAME ?? ""))
      throw new UserError(`Cross Review runs on these events: ${EVENTS.join(", ")}.`);
    const { merge_group: group, workflow_run, repository, pull_request, issue, comment } = job.event();
    const [github, git] = [await GitHub.open(job, pacing), new Git(job.env.GITHUB_WORKSPACE ?? ".", job.env)];
    if (workflow_run) {
      await holdFork(github, workflow_run.head_sha, repository);
      return 0;
    }
    if (group) {
      const base = { ref: group.base_ref.replace(/^refs\/heads\//, ""), repo: repository };
      const candidate = { base, head: { sha: group.head_sha } };
      return await orErrorStatus(job, github, candidate, () => judgeGroup(job, git, github, candidate));
    }
    const number = pull_request?.number ?? (issue?.pull_request && issue.number);
    const pull = number ? await github.pullRequest(number) : null;
    if (pull?.state !== "open") return 0;
    const attend = (): Promise<number> => attendTo(job, github, git, pull, comment?.node_id);
    // A job that anyone can start leaves the status alone until it is known to have work.
    return await (comment || isFork(pull) ? attend() : orErrorStatus(job, github, pull, attend));
  } catch (error) {
    job.annotate("error", messageOf(error));
    return EXIT_CODES.refused;
  }
}

async function orErrorStatus(
  job: Job,
  github: GitHub,
  candidate: Candidate,
  work: () => Promise<number>,
): Promise<number> {
  try {
    return await work();
  } catch (error) {
    job.annotate("error", messageOf(error));
    await github.setStatus(candidate, "error", messageOf(error));
    return EXIT_CODES.refused;
  }
}

/** Why new code of this pull request is not reviewed unasked. Anyone can start a job by a comment. */
function whyHeld(job: Job, pull: PullRequest, isComment: boolean): string | null {
  if (isFork(pull) && !job.isOn("REVIEW_FORKS")) return `A fork ${ON_COMMAND}`;
  if (pull.user.login === DEPENDABOT && isComment) return `Dependabot's change ${ON_COMMAND}`;
  return pull.draft ? "A draft is reviewed once it is ready, or a maintainer comments /cross-review." : null;
}

/** `commentId` is that of the comment that started the job, if one did. */
async function attendTo(job: Job, github: GitHub, git: Git, pull: PullRequest, commentId = ""): Promise<number> {
  const { GITHUB_EVENT_NAME = "", GITHUB_ACTOR } = job.env;
  job.setOutputs({ commit: pull.head.sha, "pull-request": pull.number });
  if (FROM_PULL_REQUEST.includes(GITHUB_EVENT_NAME) && (isFork(pull) || GITHUB_ACTOR === DEPENDABOT)) {
    job.annotate("notice", `GitHub gives this job no keys. The pull request ${ON_COMMAND}`);
    return EXIT_CODES.pending;
  }
  const record = new PullRecord(git, pull.number);
  const isRerun = record.state.heard.includes(commentId);
  const inbox = await Inbox.of(job, github, pull, await readDiscussion(github, pull, record.state.names), record);
  const run: Run = { job, git, pull, inbox, record };
  const [held, status] = [whyHeld(job, pull, commentId !== ""), await github.status(pull)];
  // An outsider's comment, or an edit of a fork's pull request, must not undo a commit's verdict or buy another.
  const hasMoved = record.state.reviewed !== null && !record.covers(pull);
  const isNew = held === null && (commentId === "" || hasMoved);
  const hasWork = (status ?? "pending") === "pending" || inbox.messages.length > 0 || isRerun || isNew;

  let code = 0;
  if (inbox.commands.length > 0 || (hasWork && (held === null || record.covers(pull)))) {
    await github.setStatus(pull, "pending", "The review is running.");
    code = await orErrorStatus(job, github, pull, () => review(github, run));
  } else {
    if (held !== null && !record.covers(pull)) job.annotate("notice", held);
    if (held !== null && status === null) {
      await github.setStatus(pull, "pending", held);
      code = pull.draft ? 0 : EXIT_CODES.pending;
    }
    record.save();
    if (inbox.refusals.size > 0 || isRerun) tellOf(job, await new Poster(github, run).postNotes());
    record.save();
  }
  const refusal = inbox.refusals.get(commentId);
  if (refusal !== undefined) job.annotate("error", refusal);
  return refusal === undefined ? code : EXIT_CODES.refused;
}

async function review(github: GitHub, run: Run): Promise<number> {
  const { job, pull } = run;
  const dataDir = mkdtempSync(join(job.env.RUNNER_TEMP ?? "", "cross-review-"));
  // A kept review goes on only with reviewers of the settings.
  const panel = job.input("PEERS") && { CROSS_REVIEW_PEERS: job.input("PEERS") };
  const engine = openEngine({ env: { ...job.env, ...panel, CROSS_REVIEW_DATA_DIR: dataDir } });
  try {
    const report = await reviewPullRequest(engine, run);
    publish(job, report);
    const outcome = outcomeOf(report);
    const passes = outcome === "approved" || (outcome === "nothing_to_review" && job.isOn("ALLOW_EMPTY"));
    if (!passes) job.annotate("error", [report.headline, ...report.reasons].join("\n"));

    if (passes) noteApproval(run);
    else await revokeApprovals(github, run, report);

    const failures = await new Poster(github, run).postReview(engine, report);
    run.record.save();
    const isUnposted = tellOf(job, failures);
    if (failures.length > 0) annotateFindings(job, report);
    // An approval can come with findings, which must not be merged unseen.
    if (passes && isUnposted) throw new UserError("The review passes, but could not be posted. A re-run is free.");
    const state = passes ? "success" : outcome === "changes_requested" ? "failure" : "error";
    await github.setStatus(pull, state, report.nothingToReview ? "Nothing to review." : report.headline);
    return EXIT_CODES[state];
  } finally {
    engine.close();
  }
}

/** Returns whether one of them is a fault. A team may choose a gate that cannot comment. */
function tellOf(job: Job, failures: unknown[]): boolean {
  const fault = failures.find((failure) => !lacksPermission(failure));
  if (fault !== undefined) job.annotate("error", `Not all was posted, and the next run adds it. ${messageOf(fault)}`);
  else if (failures.length > 0)
    job.annotate("notice", "To comment and resolve threads, the token needs pull-requests: write and contents: write.");
  return fault !== undefined;
}
