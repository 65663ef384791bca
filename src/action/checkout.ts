// The pull request as git objects. Nothing of it is ever checked out or run.
import { UserError } from "../engine";
import type { Git } from "./git";
import type { PullRequest } from "./github";

const DEPTHS = [50, 500, 5000];
const HEAD = "refs/remotes/pull/fetched";

/** Fetches both sides, deep enough to hold their merge base. Returns the base's whole name, since a tag can take a short one. */
export function fetchPullRequest(git: Git, pull: PullRequest): string {
  const base = `refs/remotes/origin/${pull.base.ref}`;
  const trunk = pull.base.repo.default_branch;
  const branches = [...new Set([pull.base.ref, trunk])].map(
    (name) => `+refs/heads/${name}:refs/remotes/origin/${name}`,
  );
  const fetch = (...flags: string[]): void => git.fetch([...branches, `+refs/pull/${pull.number}/head:${HEAD}`], flags);
  // The default branch's policy applies whatever the base, and a job's checkout does not record which branch that is.
  git.must(["config", "init.defaultBranch", trunk]);
  git.must(["symbolic-ref", "refs/remotes/origin/HEAD", `refs/remotes/origin/${trunk}`]);
  const isShallow = (): boolean => git.must(["rev-parse", "--is-shallow-repository"]) === "true";
  const mergeBases = (): string[] => git.run(["merge-base", "--all", base, HEAD]).stdout.split("\n").filter(Boolean);
  // Where history is cut off before the sides meet, git finds an older ancestor, and a revert would not show.
  const isDeepEnough = (depth: number): boolean => {
    fetch(`--depth=${depth}`);
    return mergeBases().length === 1 && git.must(["rev-list", "--max-parents=0", `${base}...${HEAD}`]) === "";
  };
  if (!isShallow()) fetch();
  else if (!DEPTHS.some(isDeepEnough) && isShallow()) fetch("--unshallow");
  if (git.must(["rev-parse", HEAD]) !== pull.head.sha)
    throw new UserError("The pull request has just changed. The run for its new commit decides.");

  const [mergeBase, another] = mergeBases();
  if (mergeBase === undefined || another !== undefined)
    throw new UserError(
      `There is no single merge base, so no diff shows what a merge would do. Merge ${pull.base.ref} into the pull request, or rebase it.`,
    );
  return base;
}

/** A review goes on with the imported one of its branch's name, whatever has become of the code. */
export function nameHead(git: Git, branch: string): string {
  const ref = `refs/remotes/pull/${branch}`;
  git.must(["update-ref", ref, HEAD]);
  return ref;
}
