// A merge queue's commit passes if each pull request in it is approved, and is there as it was reviewed. Nothing is paid.
import { UserError } from "../engine";
import type { Git } from "./git";
import type { GitHub } from "./github";
import type { MergeGroup } from "./job";
import { PullRecord } from "./record";

const QUEUE = "refs/heads/gh-readonly-queue/";
const FETCHED = "refs/remotes/queue";

interface Entry {
  number: number;
  from: string;
  to: string;
}

/**
 * Each entry has a branch that starts at the one before it. Those before count too, since a queue can be set to merge
 * entries that have failed once a later one passes.
 */
function entriesOf(git: Git, { head_sha, base_ref }: MergeGroup): Entry[] {
  const base = `${FETCHED}/base`;
  git.fetch([`+${base_ref}:${base}`, `+${QUEUE}*:${FETCHED}/entries/*`]);
  const branches = git.must(["for-each-ref", "--format=%(objectname) %(refname)", `${FETCHED}/entries`]);
  const numbers = new Map([...branches.matchAll(/^(\w+) .*\/pr-(\d+)[^/\n]*$/gm)].map(([, tip, pull]) => [tip, pull]));
  const line = numbers.has(head_sha) ? git.must(["rev-list", "--first-parent", `${base}..${head_sha}`]) : "";
  if (line === "") throw new UserError("This group has left the merge queue.");
  const commits = line.split("\n");
  const tips = commits.filter((commit) => numbers.has(commit));
  return tips.map((to, index) => ({
    number: Number(numbers.get(to)),
    to,
    from: tips[index + 1] ?? `${commits.at(-1)}^`,
  }));
}

/** Null if the group may be merged. */
export async function whyNotMerge(git: Git, github: GitHub, group: MergeGroup): Promise<string | null> {
  for (const { number, from, to } of entriesOf(git, group)) {
    const pull = await github.pullRequest(number);
    const record = new PullRecord(git, number);
    if (!record.covers(pull) || (await github.status(pull)) !== "success")
      return `#${number} has no approval of its newest commit. Comment /cross-review there.`;
    if (record.state.reviewed?.patch !== git.patchId(from, to))
      return `In the queue, #${number} changes other lines than were approved. Update its branch, and queue it again.`;
  }
  return null;
}
