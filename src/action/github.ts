// What the gate asks of GitHub's API.
import { Octokit } from "@octokit/core";
import { paginateRest } from "@octokit/plugin-paginate-rest";
import { retry } from "@octokit/plugin-retry";
import { throttling } from "@octokit/plugin-throttling";
import { messageOf, openNetwork, UserError } from "../engine";
import type { Job } from "./job";

const TIMEOUT_MS = 30_000;
const LONGEST_DESCRIPTION = 140;
/** A secondary limit asks for a minute. The hourly one can ask for more than a job should idle. */
const LONGEST_WAIT_SECONDS = 180;
/** A post that ends in a server's error may have been made. The next run looks, and makes it if it is missing. */
const ONCE = { retries: 0 };

export const DEPENDABOT = "dependabot[bot]";

const Client = Octokit.plugin(paginateRest, retry, throttling);

export interface PullRequest {
  number: number;
  node_id: string;
  title: string;
  state: string;
  draft?: boolean;
  user: { login: string };
  base: { ref: string; repo: { full_name: string; default_branch: string } };
  head: { sha: string; repo: { full_name: string; pushed_at: string | null } | null };
}

export type State = "pending" | "success" | "failure" | "error";

/** A commit that is to be merged, and where to. */
export interface Candidate {
  base: { ref: string; repo: { default_branch: string } };
  head: { sha: string };
}

export interface LineComment {
  path: string;
  body: string;
  side: "LEFT" | "RIGHT";
  line: number;
  start_side?: "RIGHT";
  start_line?: number;
}

/** Options of Octokit's plugins, in place of their own pauses. */
export type Pacing = Partial<Record<"throttle" | "retry", object>>;

export class GitHubError extends UserError {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** GitHub may ban a caller that goes on after it. */
export class RateLimitError extends GitHubError {}

/** REST and GraphQL say it in the same words. */
export function lacksPermission(error: unknown): boolean {
  return /Resource not accessible by/i.test(messageOf(error));
}

export function isFork({ head, base }: Pick<PullRequest, "base" | "head">): boolean {
  return head.repo?.full_name !== base.repo.full_name;
}

/** A status belongs to a commit, and a verdict to its diff against one branch. It must not count for another. */
function contextOf({ base }: Candidate): string {
  return base.ref === base.repo.default_branch ? "cross-review" : `cross-review (${base.ref})`;
}

export class GitHub {
  private readonly repository: { owner: string; repo: string };
  private readonly writers = new Map<string, boolean>();

  private constructor(
    private readonly job: Job,
    private readonly client: InstanceType<typeof Client>,
  ) {
    const [owner = "", repo = ""] = (job.env.GITHUB_REPOSITORY ?? "").split("/");
    this.repository = { owner, repo };
  }

  static async open(job: Job, pacing: Pacing): Promise<GitHub> {
    // Unlike the global fetch, it goes through a self-hosted runner's proxy.
    const { fetch } = await openNetwork(job.env, undefined);
    const mayWait = (seconds: number, _request: unknown, _client: unknown, waits: number): boolean =>
      waits < 2 && seconds <= LONGEST_WAIT_SECONDS;
    const client = new Client({
      auth: job.input("TOKEN"),
      baseUrl: job.env.GITHUB_API_URL,
      userAgent: "cross-review",
      request: {
        fetch: (url: string, init: RequestInit) => fetch(url, { ...init, signal: AbortSignal.timeout(TIMEOUT_MS) }),
      },
      throttle: { onRateLimit: mayWait, onSecondaryRateLimit: mayWait, ...pacing.throttle },
      retry: pacing.retry,
    });
    client.hook.error("request", (error, { method, url }) => {
      const status = "status" in error ? error.status : 0;
      const step = lacksPermission(error) ? " Check the workflow's permissions." : "";
      const said = error.message.replace(/\.?( - https:\S+)?$/, "");
      const failed = `${method} ${url.split("{repo}").at(-1)} failed at GitHub: ${said}.`;
      if (!/rate limit/i.test(said)) throw new GitHubError(status, failed + step);
      const headers = "response" in error ? error.response?.headers : undefined;
      const resetAt = headers?.["x-ratelimit-remaining"] === "0" && Number(headers["x-ratelimit-reset"]);
      const when = resetAt ? `after ${new Date(resetAt * 1000).toISOString().slice(11, 16)} UTC` : "in a few minutes";
      throw new RateLimitError(status, `${failed} Run the job again ${when}.`);
    });
    return new GitHub(job, client);
  }

  /** As it is now: the event of a re-run, or of a run that had to wait, is an old one. */
  async pullRequest(pull_number: number): Promise<PullRequest> {
    const route = "GET /repos/{owner}/{repo}/pulls/{pull_number}";
    return (await this.client.request(route, { ...this.repository, pull_number })).data;
  }

  openPullRequests(): Promise<Pick<PullRequest, "base" | "head">[]> {
    return this.client.paginate("GET /repos/{owner}/{repo}/pulls", {
      ...this.repository,
      state: "open",
      per_page: 100,
    });
  }

  /** When its head came, at the latest. Dependabot dates its commits truly, and a fork as it likes. */
  async pushedAt(pull: PullRequest): Promise<number> {
    if (isFork(pull)) return Date.parse(pull.head.repo?.pushed_at ?? "");
    const route = "GET /repos/{owner}/{repo}/git/commits/{commit_sha}";
    const { data } = await this.client.request(route, { ...this.repository, commit_sha: pull.head.sha });
    return Date.parse(data.committer.date);
  }

  /** A file that GitHub shows no diff of has no patch. */
  files(pull_number: number): Promise<{ filename: string; patch?: string }[]> {
    const route = "GET /repos/{owner}/{repo}/pulls/{pull_number}/files";
    return this.client.paginate(route, { ...this.repository, pull_number, per_page: 100 });
  }

  async mayWrite(username: string): Promise<boolean> {
    if (!this.writers.has(username)) {
      const route = "GET /repos/{owner}/{repo}/collaborators/{username}/permission";
      const answer = await this.client.request(route, { ...this.repository, username }).catch((error: unknown) => {
        if (error instanceof GitHubError && error.status === 404) return null;
        throw error;
      });
      this.writers.set(username, ["admin", "write"].includes(answer?.data.permission ?? ""));
    }
    return this.writers.get(username) === true;
  }

  async status(candidate: Candidate): Promise<State | null> {
    const route = "GET /repos/{owner}/{repo}/commits/{ref}/statuses";
    const asked = { ...this.repository, ref: candidate.head.sha, per_page: 100 };
    // The newest comes first.
    for await (const { data } of this.client.paginate.iterator(route, asked)) {
      const ours = data.find(({ context }) => context === contextOf(candidate));
      if (ours) return ours.state as State;
    }
    return null;
  }

  /** A run that a comment started is no check of the pull request, so the gate is a commit status. */
  async setStatus(candidate: Candidate, state: State, description: string): Promise<void> {
    await this.client.request("POST /repos/{owner}/{repo}/statuses/{sha}", {
      ...this.repository,
      sha: candidate.head.sha,
      state,
      context: contextOf(candidate),
      // GitHub takes no character of four bytes here.
      description: description.replace(/[^\u0020-\uffff]/gu, "").slice(0, LONGEST_DESCRIPTION),
      target_url: `${this.job.repositoryUrl}/actions/runs/${this.job.env.GITHUB_RUN_ID}`,
    });
  }

  /** Never a request for changes, which only a person could take back. */
  async addReview({ number, head }: PullRequest, body: string, comments: LineComment[]): Promise<void> {
    await this.client.request("POST /repos/{owner}/{repo}/pulls/{pull_number}/reviews", {
      ...{ ...this.repository, pull_number: number, commit_id: head.sha, body, comments },
      event: "COMMENT",
      request: { ...ONCE },
    });
  }

  async addComment(issue_number: number, body: string): Promise<void> {
    const route = "POST /repos/{owner}/{repo}/issues/{issue_number}/comments";
    await this.client.request(route, { ...this.repository, issue_number, body, request: { ...ONCE } });
  }

  async editComment(comment_id: number, body: string): Promise<void> {
    const route = "PATCH /repos/{owner}/{repo}/issues/comments/{comment_id}";
    await this.client.request(route, { ...this.repository, comment_id, body });
  }

  /** `comment_id` is that of the thread's first comment. */
  async addReply(pull_number: number, comment_id: number, body: string): Promise<void> {
    const route = "POST /repos/{owner}/{repo}/pulls/{pull_number}/comments/{comment_id}/replies";
    await this.client.request(route, { ...this.repository, pull_number, comment_id, body, request: { ...ONCE } });
  }

  async editLineComment(comment_id: number, body: string): Promise<void> {
    const route = "PATCH /repos/{owner}/{repo}/pulls/comments/{comment_id}";
    await this.client.request(route, { ...this.repository, comment_id, body });
  }

  /** It takes the permission contents: write. */
  async setResolved(threadId: string, isResolved: boolean): Promise<void> {
    const mutation = isResolved ? "resolveReviewThread" : "unresolveReviewThread";
    await this.graphql(`mutation ($threadId: ID!) { ${mutation}(input: { threadId: $threadId }) { thread { id } } }`, {
      threadId,
    });
  }

  graphql<T>(query: string, variables: Record<string, unknown>): Promise<T> {
    return this.client.graphql<T>(query, variables);
  }
}
