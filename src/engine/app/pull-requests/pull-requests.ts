// A colleague's pull request as a target of review, without checking it out.

import { resolve } from "node:path";
import { sha256 } from "../../base/bytes";
import { UserError } from "../../base/errors";
import type { TargetRequest } from "../../subject/capture";
import { openRepository } from "../../subject/git";
import { fetchSides, type Sides, withToken } from "../../subject/pull-request/fetch";
import { type PullName, remotesOf, requirePullName } from "../../subject/pull-request/remotes";
import type { Services } from "../host";
import { GitHubProject, type ListedPull } from "./github";
import { serverAt } from "./servers";

/** Outside the branches, the tags and the remotes' branches, so that no list of the user's shows them. */
const REFS = "refs/cross-review-pulls";

export async function listPullRequests(services: Services, folder: string): Promise<ListedPull[]> {
  const { project } = await homeOf(services, folder, null);
  return project.openPulls();
}

/** Fetches what it holds now. `typed` is its number or its address. */
export async function pullRequestTarget(services: Services, folder: string, typed: string): Promise<TargetRequest> {
  const { number, project: named } = requirePullName(typed);
  const { remote, project } = await homeOf(services, folder, named);
  const pull = await project.pull(number);
  const { server, name, token } = project;

  // A repository's name can be no part of a ref's: .github, say.
  const refs = `${REFS}/${sha256(`${server.origin}/${name}`.toLowerCase()).slice(0, 12)}`;
  const [base, head, trunk] = [`${refs}/${number}/base`, `${refs}/${number}/head`, `${refs}/trunk`];
  const state = pull.merged ? "merged" : pull.state === "open" ? "open" : "closed";
  const refspecs = [
    `+refs/pull/${number}/head:${head}`,
    // Once it is over, its base branch may hold it, or be gone.
    `+${state === "open" ? `refs/heads/${pull.base.ref}` : pull.base.sha}:${base}`,
    `+refs/heads/${pull.base.repo.default_branch}:${trunk}`,
  ];
  const { git } = services.environment;
  const sides = { remote, refspecs, base, head };
  const fetched = await fetchSides(token ? withToken(git, server.origin, token) : git, resolve(folder), sides);
  if (fetched !== pull.head.sha)
    throw new UserError(`Pull request #${number} has just changed, or ${remote} lags behind it. Try again.`);
  return {
    ...{ kind: "range", base, head },
    pull: { number, project: name, url: `${server.origin}/${name}/pull/${number}`, state, into: pull.base.ref, trunk },
    said: { title: pull.title, description: pull.body ?? "" },
  };
}

/** A stored review's target holds no more than the address, and the pull request may have moved on. */
export function withPullAsItIsNow(services: Services, folder: string, target: TargetRequest): Promise<TargetRequest> {
  return target.kind === "range" && target.pull && !("said" in target)
    ? pullRequestTarget(services, folder, target.pull.url)
    : Promise.resolve(target);
}

/** For a job that knows its pull request already. Returns the head's commit. */
export function fetchPullSides(services: Services, folder: string, sides: Sides): Promise<string> {
  return fetchSides(services.environment.git, resolve(folder), sides);
}

async function homeOf(
  services: Services,
  folder: string,
  named: PullName["project"],
): Promise<{ remote: string; project: GitHubProject }> {
  const { git } = services.environment;
  const remotes = await remotesOf(await openRepository(git, resolve(folder)));
  const enterpriseUrl = services.gitHubAccount?.enterpriseUrl();
  const places = remotes.flatMap(({ name: remote, projects }) => {
    // A job may have cloned a mirror.
    const ofJob = projects.length === 0 && git.env.GITHUB_REPOSITORY;
    return (ofJob ? [{ host: null, name: ofJob }] : projects).map((project) => ({ remote, ...project }));
  });
  const fitting = places
    .filter(({ name }) => named === null || name.toLowerCase() === named.name.toLowerCase())
    .sort((a, b) => Number(b.host === named?.host) - Number(a.host === named?.host));
  for (const { remote, host, name } of fitting) {
    // An address tells the host that an ssh alias stands for.
    const server = serverAt(named?.host ?? host, git.env, enterpriseUrl);
    if (server) return { remote, project: new GitHubProject(services, server, name) };
  }
  if (named && fitting.length === 0)
    throw new UserError(`No remote of this clone is ${named.name}. Add it with git remote add, or use its clone.`);
  const host = named?.host ?? fitting[0]?.host;
  if (!host) throw new UserError("This repository has no remote on GitHub. Add one with git remote add.");
  const setting = services.gitHubAccount ? "the setting github-enterprise.uri" : "GH_HOST";
  throw new UserError(
    `${host} is not known to be a GitHub. For GitHub Enterprise, name it in ${setting}. For an ssh alias, give the pull request's address. On another forge, fetch the branch and review that.`,
  );
}
