// What the gate asks of GitHub's REST API.
import { UserError } from "../engine";

const TIMEOUT_MS = 30_000;
const LONGEST_DESCRIPTION = 140;

export interface PullRequest {
  number: number;
  title: string;
  state: string;
  user: { login: string };
  base: { ref: string; repo: { full_name: string; default_branch: string } };
  head: { sha: string; repo: { full_name: string } | null };
}

/** A status belongs to a commit, and a verdict to its diff against one branch. It must not count for another. */
function contextOf({ base }: PullRequest): string {
  return base.ref === base.repo.default_branch ? "cross-review" : `cross-review (${base.ref})`;
}

export class GitHub {
  constructor(private readonly env: NodeJS.ProcessEnv) {}

  /** As it is now: the event of a re-run, or of a run that had to wait, is an old one. */
  pullRequest(number: number): Promise<PullRequest> {
    return this.ask(`pulls/${number}`);
  }

  async mayWrite(login: string): Promise<boolean> {
    const { permission } = await this.ask<{ permission: string }>(
      `collaborators/${encodeURIComponent(login)}/permission`,
    );
    return permission === "admin" || permission === "write";
  }

  async hasStatus(pull: PullRequest): Promise<boolean> {
    const { statuses } = await this.ask<{ statuses: { context: string }[] }>(
      `commits/${pull.head.sha}/status?per_page=100`,
    );
    return statuses.some(({ context }) => context === contextOf(pull));
  }

  /** A run that a comment started is no check of the pull request, so the gate is a commit status. */
  async setStatus(
    pull: PullRequest,
    state: "pending" | "success" | "failure" | "error",
    description: string,
  ): Promise<void> {
    const { GITHUB_SERVER_URL, GITHUB_REPOSITORY, GITHUB_RUN_ID } = this.env;
    await this.ask(`statuses/${pull.head.sha}`, {
      state,
      context: contextOf(pull),
      // GitHub takes no character of four bytes here.
      description: description.replace(/[^\u0020-\uffff]/gu, "").slice(0, LONGEST_DESCRIPTION),
      target_url: `${GITHUB_SERVER_URL}/${GITHUB_REPOSITORY}/actions/runs/${GITHUB_RUN_ID}`,
    });
  }

  private async ask<T>(path: string, body?: object): Promise<T> {
    const { GITHUB_API_URL, GITHUB_REPOSITORY, INPUT_TOKEN } = this.env;
    const response = await fetch(`${GITHUB_API_URL}/repos/${GITHUB_REPOSITORY}/${path}`, {
      method: body ? "POST" : "GET",
      headers: { authorization: `Bearer ${INPUT_TOKEN}`, accept: "application/vnd.github+json" },
      body: body && JSON.stringify(body),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    if (!response.ok)
      throw new UserError(`GitHub answered ${response.status} for ${path}. Check the workflow's permissions.`);
    return (await response.json()) as T;
  }
}
