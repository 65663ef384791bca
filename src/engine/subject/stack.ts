// A branch that is stacked on another one, which is its upstream.

import type { Repository } from "./git";
import { trunkOf } from "./trunk";

export interface Stack {
  /** The parent's full ref, and its short name without the remote. */
  ref: string;
  branch: string;
  /** The parent's last commit that the stacked branch has. */
  fork: string;
  /** The trunk's full ref, and the commit at which the whole stack leaves it. */
  trunk: string;
  trunkBase: string;
}

/**
 * Null unless the parent holds commits of `heads` that the trunk lacks. Only merge bases count, never a fork point
 * from a log: what a parent has dropped by a rebase, or left behind by being deleted, is the stacked branch's to answer for.
 */
export async function stackOf(repository: Repository, own: string | null, heads: string[]): Promise<Stack | null> {
  const trunk = await trunkOf(repository);
  if (own === null || trunk === null || own === trunk.branch) return null;
  const format = "--format=%(refname) %(upstream) %(upstream:remoteref) %(push)";
  const row = await repository.ask(["for-each-ref", format, `refs/heads/${own}`]);
  const [name, ref, merged = "", pushedTo] = row?.split(" ") ?? [];
  const branch = /^refs\/heads\/(.+)/.exec(merged)?.[1];
  if (name !== `refs/heads/${own}` || !ref || !branch || branch === own || branch === trunk.branch) return null;

  const [fork, trunkBase] = await Promise.all(
    [ref, trunk.ref].map((tip) => repository.ask(["merge-base", tip, ...heads])),
  );
  if (!fork || !trunkBase || fork === trunkBase) return null;
  if ((await repository.ask(["merge-base", trunkBase, fork])) !== trunkBase) return null;
  const isOwnCopy =
    !ref.startsWith("refs/heads/") &&
    (pushedTo === ref || branch.endsWith(`/${own}`) || (await hasCommitsOf(repository, own, `${trunk.ref}..${ref}`)));
  return isOwnCopy ? null : { ref, branch, fork, trunk: trunk.ref, trunkBase };
}

/** A branch may be pushed under another name, or renamed after a push. Its log tells which commits were made on it. */
async function hasCommitsOf(repository: Repository, own: string, range: string): Promise<boolean> {
  const [log, commits] = await Promise.all([
    repository.ask(["log", "--walk-reflogs", "--format=%H %gs", `refs/heads/${own}`, "--"]),
    repository.ask(["rev-list", range, "--"]),
  ]);
  if (!log || commits === null) return true;
  const theirs = new Set(commits.split("\n"));
  return [...log.matchAll(/^(\w+) (.*)$/gm)].some(([, commit = "", message = ""]) => {
    const isRebased = /\(finish\)/.test(message) && !message.endsWith(commit);
    return theirs.has(commit) && (isRebased || /^(commit|cherry-pick|revert|am)\b|: Merge made/.test(message));
  });
}
