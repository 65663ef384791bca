// A merge queue's commit passes if each pull request in it is approved, and is there as it was reviewed. Nothing is paid.
import type { Git } from "./git";
import type { Candidate, GitHub } from "./github";
import { EXIT_CODES, type Job } from "./job";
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
function entriesOf(git: Git, { head, base: { ref } }: Candidate): Entry[] {
  const base = `${FETCHED}/base`;
  git.fetch([`+refs/heads/${ref}:${base}`, `+${QUEUE}*:${FETCHED}/entries/*`]);
  const branches = git.must(["for-each-ref", "--format=%(objectname) %(refname)", `${FETCHED}/entries`]);
  const numbers = new Map([...branches.matchAll(/^(\w+) .*\/pr-(\d+)[^/\n]*$/gm)].map(([, tip, pull]) => [tip, pull]));
  if (!numbers.has(head.sha)) return [];
  const commits = git.must(["rev-list", "--first-parent", `${base}..${head.sha}`]).split("\n");
  const tips = commits.filter((commit) => numbers.has(commit));
  return tips.map((to, index) => ({
    number: Number(numbers.get(to)),
    to,
    from: tips[index + 1] ?? `${commits.at(-1)}^`,
  }));
}

async function whyNotMerge(git: Git, github: GitHub, entries: Entry[]): Promise<string | null> {
  for (const { number, from, to } of entries) {
    const pull = await github.pullRequest(number);
    const record = new PullRecord(git, number);
    if (!record.covers(pull) || (await github.status(pull)) !== "success")
      return `#${number} has no approval of its newest commit. Comment /cross-review there.`;
    if (record.state.reviewed?.patch !== git.patchId(from, to))
      return `In the queue, #${number} changes other lines than were approved. Update its branch, and queue it again.`;
  }
  return null;
}

/** Returns the exit code. */
export async function judgeGroup(job: Job, git: Git, github: GitHub, group: Candidate): Promise<number> {
  const entries = entriesOf(git, group);
  if (entries.length === 0) {
    job.annotate("notice", "This group has left the merge queue, so it gets no status.");
    return EXIT_CODES.pending;
  }
  const why = await whyNotMerge(git, github, entries);
  const state = why === null ? "success" : "failure";
  await github.setStatus(group, state, why ?? "Each patch is the one that was approved.");
  if (why !== null) job.annotate("error", why);
  return EXIT_CODES[state];
}
