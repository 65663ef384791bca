// The GitHub Action: a gate for pull requests. It exits as the command line does.
import { mkdtempSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { messageOf, openEngine, UserError } from "../engine";
import { Git } from "./git";
import { GitHub, type PullRequest } from "./github";
import { annotate, outcomeOf, publish, setOutputs } from "./results";
import { reviewPullRequest } from "./review";
import { type Trigger, triggerOf } from "./trigger";

const EXIT_CODES = { success: 0, failure: 1, error: 2, pending: 2, refused: 3 };

const { env } = process;
const input = (name: string): string | undefined => env[`INPUT_${name}`]?.trim() || undefined;
const isOn = (name: string): boolean => input(name)?.toLowerCase() === "true";

/** Anyone can open or edit a fork's pull request, and must not undo a commit's verdict by that. */
async function waitForMaintainer(github: GitHub, pull: PullRequest): Promise<number> {
  const waiting = "A fork is reviewed once a maintainer comments /cross-review.";
  annotate("notice", waiting);
  if (await github.hasStatus(pull)) return 0;
  await github.setStatus(pull, "pending", waiting);
  return EXIT_CODES.pending;
}

async function gate(github: GitHub, trigger: Trigger): Promise<number> {
  const dataDir = mkdtempSync(join(env.RUNNER_TEMP ?? "", "cross-review-"));
  const engine = openEngine({ env: { ...env, CROSS_REVIEW_DATA_DIR: dataDir } });
  const choices = { peers: input("PEERS"), author: input("AUTHOR"), maxCostUsd: input("MAX_COST") };
  try {
    const { report, refusal } = await reviewPullRequest(
      engine,
      new Git(env.GITHUB_WORKSPACE ?? ".", env),
      trigger,
      choices,
    );
    publish(report, env);
    const outcome = outcomeOf(report);
    const passes = outcome === "approved" || (outcome === "nothing_to_review" && isOn("ALLOW_EMPTY"));
    const state = passes ? "success" : outcome === "changes_requested" ? "failure" : "error";
    await github.setStatus(trigger.pull, state, report.nothingToReview ? "Nothing to review." : report.headline);
    if (!passes) annotate("error", [report.headline, ...report.reasons].join("\n"));
    if (refusal !== null) annotate("error", refusal);
    return EXIT_CODES[refusal === null ? state : "refused"];
  } finally {
    engine.close();
  }
}

async function main(): Promise<number> {
  // Any other event of a pull request runs the workflow as the pull request has it.
  if (env.GITHUB_EVENT_NAME !== "pull_request_target" && env.GITHUB_EVENT_NAME !== "issue_comment")
    throw new UserError("Cross Review runs on pull_request_target and issue_comment, which a change cannot rewrite.");
  const github = new GitHub(env);
  const event = JSON.parse(readFileSync(env.GITHUB_EVENT_PATH ?? "", "utf8"));
  const trigger = await triggerOf(event, github, isOn("AUTHOR_MAY_OVERRIDE"));
  if (trigger === null || trigger.pull.state !== "open") return 0;
  const { pull, command } = trigger;
  setOutputs(env, { commit: pull.head.sha, "pull-request": pull.number });
  if (pull.head.repo?.full_name !== pull.base.repo.full_name && command === null && !isOn("REVIEW_FORKS"))
    return waitForMaintainer(github, pull);

  await github.setStatus(pull, "pending", "The review is running.");
  try {
    return await gate(github, trigger);
  } catch (error) {
    annotate("error", messageOf(error));
    await github.setStatus(pull, "error", messageOf(error));
    return EXIT_CODES.refused;
  }
}

process.exitCode = EXIT_CODES.refused;
main().then(
  (code) => {
    process.exitCode = code;
  },
  (error: unknown) => annotate("error", messageOf(error)),
);
