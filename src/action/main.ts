// The GitHub Action: a gate for pull requests. It exits as the command line does.
import { mkdtempSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Engine, messageOf, type Report, UserError } from "../engine";
import { Checkout } from "./checkout";
import { GitHub } from "./github";
import { annotate, outcomeOf, publish, setOutputs } from "./results";
import { type Trigger, triggerOf } from "./trigger";

const { env } = process;
const input = (name: string): string | undefined => env[`INPUT_${name}`]?.trim() || undefined;
const isOn = (name: string): boolean => input(name)?.toLowerCase() === "true";

async function review({ pull, override, maintainer }: Trigger, engine: Engine): Promise<Report> {
  const folder = env.GITHUB_WORKSPACE ?? ".";
  const checkout = new Checkout(folder, env, pull);
  const refs = checkout.fetch();
  const bundle = checkout.readReview();
  const carried = bundle && (await engine.importReview(folder, bundle));
  if (override) {
    if (carried === null) throw new UserError("This pull request has no review yet. Comment /cross-review first.");
    await engine.override(carried, override);
    checkout.keepReview(engine.exportReview(carried), `Override by ${maintainer}: ${override.kind}`);
  }
  const prepared = await engine.prepare({
    ...{ folder, target: { kind: "range", ...refs }, task: pull.title, noChecks: true, noSecondDraw: true },
    ...{ peers: input("PEERS"), author: input("AUTHOR"), maxCostUsd: input("MAX_COST") },
  });
  for (const warning of prepared.plan.warnings) annotate("warning", warning);
  const { id, done } = await prepared.start();
  // A job that is cancelled keeps what it has paid for.
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => engine.cancel(id));
  const report = await done;
  // An empty change takes no findings over, so the review that has them stays.
  if (report.shards > 0 || report.findings.length > 0)
    checkout.keepReview(engine.exportReview(id), `Review ${id} of ${pull.head.sha}: ${report.verdict}`);
  return report;
}

async function main(): Promise<number> {
  const github = new GitHub(env);
  const trigger = await triggerOf(
    JSON.parse(readFileSync(env.GITHUB_EVENT_PATH ?? "", "utf8")),
    github,
    isOn("AUTHOR_MAY_OVERRIDE"),
  );
  if (trigger === null || trigger.pull.state !== "open") return 0;
  const { head, base, number } = trigger.pull;
  setOutputs(env, { commit: head.sha, "pull-request": number });
  if (head.repo?.full_name !== base.repo.full_name && trigger.maintainer === null && !isOn("REVIEW_FORKS")) {
    const waiting = "A fork is reviewed once a maintainer comments /cross-review.";
    annotate("notice", waiting);
    await github.setStatus(head.sha, "pending", waiting);
    return 2;
  }

  await github.setStatus(head.sha, "pending", "The review is running.");
  const engine = new Engine({
    env: { ...env, CROSS_REVIEW_DATA_DIR: mkdtempSync(join(env.RUNNER_TEMP ?? "", "cross-review-")) },
  });
  try {
    const report = await review(trigger, engine);
    publish(report, env);
    const outcome = outcomeOf(report);
    const passes = outcome === "approved" || (outcome === "nothing_to_review" && isOn("ALLOW_EMPTY"));
    await github.setStatus(
      head.sha,
      passes ? "success" : outcome === "changes_requested" ? "failure" : "error",
      report.nothingToReview ? "Nothing to review." : report.headline,
    );
    if (!passes) annotate("error", [report.headline, ...report.reasons].join("\n"));
    return passes ? 0 : outcome === "changes_requested" ? 1 : 2;
  } catch (error) {
    await github.setStatus(head.sha, "error", messageOf(error));
    throw error;
  } finally {
    engine.close();
  }
}

process.exitCode = 3;
main().then(
  (code) => {
    process.exitCode = code;
  },
  (error: unknown) => annotate("error", messageOf(error)),
);
