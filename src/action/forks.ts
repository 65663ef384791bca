// A required name is met by a job or by a status, and takes both where there are both. A fork can name its jobs as it
// likes, so its commit needs a status as soon as it runs any.
import { type GitHub, isFork } from "./github";

export const ON_COMMAND = "is reviewed once a maintainer comments /cross-review.";

export async function holdFork(github: GitHub, sha: string, repo: { default_branch: string }): Promise<void> {
  // The event names no pull request of a fork.
  const pulls = (await github.openPullRequests()).filter(({ head }) => head.sha === sha);
  if (pulls.length > 0 && !pulls.some(isFork)) return;
  // It can be reopened, or given another base, without a run.
  for (const ref of new Set([repo.default_branch, ...pulls.map(({ base }) => base.ref)])) {
    const candidate = { base: { ref, repo }, head: { sha } };
    if ((await github.status(candidate)) === null) await github.setStatus(candidate, "pending", `A fork ${ON_COMMAND}`);
  }
}
