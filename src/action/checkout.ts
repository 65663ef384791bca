// The pull request as git objects. Nothing of it is ever checked out or run.
import { type Engine, UserError } from "../engine";
import type { Git } from "./git";
import type { PullRequest } from "./github";

const HEAD = "refs/remotes/pull/fetched";

/** Fetches both sides, deep enough to hold their merge base. Returns the base's whole name, since a tag can take a short one. */
export async function fetchPullRequest(engine: Engine, git: Git, pull: PullRequest): Promise<string> {
  const base = `refs/remotes/origin/${pull.base.ref}`;
  const trunk = pull.base.repo.default_branch;
  const branches = [...new Set([pull.base.ref, trunk])].map(
    (name) => `+refs/heads/${name}:refs/remotes/origin/${name}`,
  );
  // The default branch's policy applies whatever the base, and a job's checkout does not record which branch that is.
  git.must(["config", "init.defaultBranch", trunk]);
  git.must(["symbolic-ref", "refs/remotes/origin/HEAD", `refs/remotes/origin/${trunk}`]);
  const refspecs = [...branches, `+refs/pull/${pull.number}/head:${HEAD}`];
  if ((await engine.fetchPullSides(git.folder, { remote: "origin", refspecs, base, head: HEAD })) !== pull.head.sha)
    throw new UserError("The pull request has just changed. The run for its new commit decides.");
  return base;
}

/** A review goes on with the imported one of its branch's name, whatever has become of the code. */
export function nameHead(git: Git, branch: string): string {
  const ref = `refs/remotes/pull/${branch}`;
  git.must(["update-ref", ref, HEAD]);
  return ref;
}
