// A loopback stand-in for GitHub's API of one repository, team/shop.
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { parsePatch } from "diff";
import { GraphQLError, graphql } from "graphql";
import type { LineComment, PullRequest } from "../../src/action/github";
import { graphSchema, Operation } from "./github-description";
import type { Repository } from "./repository";
import type { Json } from "./wires";

export const TOKEN = "loopback-token-of-github";
export const BOT = "github-actions[bot]";
export const SITE = "https://github.example";
const WRITERS: Record<string, string> = { author: "write", maintainer: "admin", "helper[bot]": "write" };
const LONGEST_BODY = 65_536;
const FORBIDDEN = "Resource not accessible by integration";
const REPO = "/repos/{owner}/{repo}";

export type Scope = "contents" | "pull-requests" | "statuses";

export interface Post {
  id: number;
  kind: "comment" | "review" | "line";
  pull: number;
  login: string;
  body: string;
  createdAt: string;
  edit?: { by: string; at: string };
  /** A maintainer has hidden it. */
  isMinimized?: boolean;
  /** In a review that has not been submitted, which only its writer sees. */
  isPending?: boolean;
}

export interface Thread extends Omit<LineComment, "body"> {
  id: string;
  isResolved: boolean;
  posts: [Post, ...Post[]];
}

export interface Fault {
  /** Of "METHOD /path", and of a GraphQL request's query after it. */
  on: RegExp;
  status: number;
  /** The request takes effect, and its answer is lost. */
  isDone?: boolean;
  times?: number;
}

class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly headers: Record<string, string> = {},
  ) {
    super(message);
  }
}

type Handler = (path: Record<string, string>, body: Json) => object;

export const nodeId = ({ id }: Post): string => `POST_${id}`;
export const urlOf = ({ pull, id, kind }: Post): string => `${SITE}/team/shop/pull/${pull}#${kind}-${id}`;

export class GitHubApi {
  url = "";
  readonly pulls: Record<number, PullRequest & { body?: string | null }> = {};
  readonly statuses: { commit: string; context: string; state: string; description: string }[] = [];
  readonly posts: Post[] = [];
  readonly threads: Thread[] = [];
  readonly requests: { method: string; path: string; authorization?: string }[] = [];
  /** How often something other than a status was written. */
  writes = 0;
  mayWrite: Scope[] = ["contents", "pull-requests", "statuses"];
  /** Anyone can read it without a token. */
  isPublic = false;
  faults: Fault[] = [];
  /** Lower than GitHub's, so that a short list has pages. */
  longestPage = 3;
  /** After so many requests, the next meets the secondary rate limit. */
  burst = Number.POSITIVE_INFINITY;
  private sinceLimit = 0;
  /** What is left of the primary rate limit in each API, and when it starts anew, in seconds since 1970. */
  hourly = { rest: Number.POSITIVE_INFINITY, graphql: Number.POSITIVE_INFINITY, resetAt: 0 };
  /** Whose token the gate has. */
  viewer = BOT;
  // Ids have outgrown 32 bits.
  private nextId = 2 ** 32;
  /** What broke GitHub's descriptions. It fails the test, whatever the caller makes of the answer. */
  private readonly breaches: unknown[] = [];

  private constructor(private readonly remote: Repository) {}

  static async start(t: { after(release: () => unknown): void }, remote: Repository): Promise<GitHubApi> {
    const api = new GitHubApi(remote);
    const server = createServer(async (request, response) => {
      const { status, body, headers } = await api.serve(request).catch((error: unknown) => {
        if (!(error instanceof Refusal)) api.breaches.push(error);
        const { status = 400, message, headers } = error as Refusal;
        return { status, headers, body: { message, documentation_url: "https://docs.github.com/rest" } };
      });
      response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
    });
    await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
    t.after(() => {
      server.close();
      if (api.breaches.length > 0) throw api.breaches[0];
    });
    api.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    return api;
  }

  add(kind: Post["kind"], pull: number, login: string, body: string): Post {
    requireBody(body);
    const post = { id: this.nextId++, kind, pull, login, body, createdAt: new Date().toISOString() };
    this.posts.push(post);
    return post;
  }

  /** A thread goes with its last comment. */
  delete(...gone: Post[]): void {
    for (const list of [this.posts, ...this.threads.map(({ posts }) => posts)])
      list.splice(0, list.length, ...list.filter((post) => !gone.includes(post)));
    this.threads.splice(0, this.threads.length, ...this.threads.filter(({ posts }) => posts.length > 0));
  }

  private async serve(request: IncomingMessage): Promise<{ status: number; body: unknown; headers?: object }> {
    const { method = "", headers } = request;
    const url = new URL(request.url ?? "", this.url);
    const sent = await text(request);
    const body = sent === "" ? undefined : JSON.parse(sent);
    const { authorization } = headers;
    this.requests.push({ method, path: url.pathname, authorization });
    if (!headers["user-agent"]) throw new Refusal(403, "Please make sure your request has a User-Agent header");
    if (authorization && authorization.replace(/^(bearer|token) /i, "") !== TOKEN)
      throw new Refusal(401, "Bad credentials");
    if (!authorization && !(this.isPublic && method === "GET")) throw new Refusal(404, "Not Found");
    if (this.sinceLimit++ >= this.burst) {
      this.sinceLimit = 0;
      throw new Refusal(403, "You have exceeded a secondary rate limit.", { "retry-after": "1" });
    }
    const resource = url.pathname === "/graphql" ? "graphql" : "rest";
    if (this.hourly[resource]-- <= 0) {
      const message = "API rate limit exceeded for installation ID 1.";
      const limit = { "x-ratelimit-remaining": "0", "x-ratelimit-reset": String(this.hourly.resetAt) };
      if (resource === "rest") throw new Refusal(403, message, limit);
      return { status: 200, headers: limit, body: { errors: [{ type: "RATE_LIMITED", message }] } };
    }

    const asked = `${method} ${url.pathname} ${body?.query ?? ""}`.trim();
    const fault = this.faults.find(({ on, times }) => times !== 0 && on.test(asked));
    if (fault?.times) fault.times--;
    if (fault && !fault.isDone) throw new Refusal(fault.status, "Server Error");
    const answer = url.pathname === "/graphql" ? await this.graph(body) : this.rest(method, url, body);
    if (fault) throw new Refusal(fault.status, "Server Error");
    return answer;
  }

  private rest(method: string, url: URL, body: Json): { status: number; body: unknown; headers?: object } {
    for (const [route, handle] of Object.entries(this.routes)) {
      const pattern = new RegExp(`^${route.replace(/\{(\w+)\}/g, "(?<$1>[^/]+)")}$`);
      const path = pattern.exec(`${method} ${decodeURIComponent(url.pathname)}`)?.groups;
      if (path === undefined) continue;
      if (`${path.owner}/${path.repo}` !== "team/shop") break;
      const operation = new Operation(route);
      operation.checkRequest(url.searchParams, body);
      const scope = route.includes("/statuses/") ? "statuses" : "pull-requests";
      if (method !== "GET" && !this.mayWrite.includes(scope)) throw new Refusal(403, FORBIDDEN);
      const given = handle(path, body);
      if (method !== "GET" && scope !== "statuses") this.writes++;
      if (!Array.isArray(given)) return operation.answer(given);

      const size = Math.min(this.longestPage, Number(url.searchParams.get("per_page") ?? 30));
      const page = Number(url.searchParams.get("page") ?? 1);
      url.searchParams.set("page", String(page + 1));
      const headers = page * size < given.length ? { link: `<${url}>; rel="next"` } : {};
      return { ...operation.answer(given.slice((page - 1) * size, page * size)), headers };
    }
    throw new Refusal(404, "Not Found");
  }

  private readonly routes: Record<string, Handler> = {
    [`GET ${REPO}/pulls`]: () =>
      Object.values(this.pulls).flatMap(({ number, state }) => (state === "open" ? this.described(number) : [])),
    [`GET ${REPO}/pulls/{pull_number}`]: ({ pull_number }) => this.described(Number(pull_number)),
    [`GET ${REPO}/pulls/{pull_number}/files`]: ({ pull_number }) => this.files(Number(pull_number)),
    [`GET ${REPO}/git/commits/{commit_sha}`]: ({ commit_sha = "" }) => ({
      committer: { date: this.remote.git("show", "--no-patch", "--format=%cI", commit_sha).trim() },
    }),
    [`GET ${REPO}/collaborators/{username}/permission`]: ({ username = "" }) => ({
      permission: WRITERS[username] ?? "read",
    }),
    [`GET ${REPO}/commits/{ref}/statuses`]: ({ ref }) =>
      this.statuses.flatMap(({ commit, ...status }) => (commit === ref ? status : [])).reverse(),
    [`POST ${REPO}/statuses/{sha}`]: ({ sha = "" }, status) => {
      if (status.description.length > 140) throw new Refusal(422, "description is too long");
      this.statuses.push({ commit: sha, ...status });
      return status;
    },
    [`POST ${REPO}/pulls/{pull_number}/reviews`]: ({ pull_number }, { body, comments, commit_id, event }) => {
      const pull = Number(pull_number);
      if (event !== "COMMENT") throw new Refusal(422, "GitHub Actions is not permitted to approve pull requests.");
      const files = this.files(pull, commit_id);
      for (const comment of comments) requireInDiff(comment, files);
      for (const posted of [{ body }, ...comments]) requireBody(posted.body);
      const { id } = this.add("review", pull, this.viewer, body);
      for (const { body, ...place } of comments as LineComment[]) {
        const first = this.add("line", pull, this.viewer, body);
        this.threads.push({ id: `THREAD_${first.id}`, isResolved: false, ...place, posts: [first] });
      }
      return { id, body };
    },
    [`POST ${REPO}/issues/{issue_number}/comments`]: ({ issue_number }, { body }) => ({
      id: this.add("comment", Number(issue_number), this.viewer, body).id,
    }),
    [`POST ${REPO}/pulls/{pull_number}/comments/{comment_id}/replies`]: ({ pull_number, comment_id }, { body }) => {
      const { posts } = found(this.threads.find(({ posts }) => posts[0].id === Number(comment_id)));
      posts.push(this.add("line", Number(pull_number), this.viewer, body));
      return { body };
    },
    [`PATCH ${REPO}/issues/comments/{comment_id}`]: ({ comment_id }, { body }) =>
      this.edit("comment", comment_id, body),
    [`PATCH ${REPO}/pulls/comments/{comment_id}`]: ({ comment_id }, { body }) => this.edit("line", comment_id, body),
  };

  private edit(kind: Post["kind"], id: string | undefined, body: string): object {
    requireBody(body);
    const post = found(this.posts.find((known) => known.kind === kind && known.id === Number(id)));
    Object.assign(post, { body, edit: { by: this.viewer, at: new Date().toISOString() } });
    return { id: post.id, body };
  }

  private described(number: number): object {
    return { ...found(this.pulls[number]), html_url: `${SITE}/team/shop/pull/${number}` };
  }

  private files(number: number, commit?: string): { filename: string; patch?: string }[] {
    const { base, head } = found(this.pulls[number]);
    const diff = this.remote.git("-c", "core.quotePath=false", "diff", `${base.ref}...${commit ?? head.sha}`, "--");
    return diff.split(/^(?=diff --git )/m).flatMap((part) => {
      const [, filename] = /^diff --git a\/.* b\/(.*)/.exec(part) ?? [];
      const patch = /^@@ .*/ms.exec(part)?.[0].replace(/\n$/, "");
      return filename ? { filename, ...(patch && { patch }) } : [];
    });
  }

  private async graph({ query, variables }: Json): Promise<{ status: number; body: unknown }> {
    const connection =
      <T>(all: T[], shown: (one: T) => object) =>
      ({ first, after }: { first?: number; after?: string }): object => {
        if (!first || first > 100) throw new Error("A connection takes a `first` of 1 to 100.");
        const [from, to] = [Number(after ?? 0), Number(after ?? 0) + Math.min(first, this.longestPage)];
        return {
          nodes: all.slice(from, to).map(shown),
          pageInfo: { hasNextPage: to < all.length, endCursor: `${to}` },
        };
      };
    const actor = (login: string): object => ({
      __typename: login.endsWith("[bot]") ? "Bot" : "User",
      login: login.replace("[bot]", ""),
    });
    const comment = (post: Post): object => ({
      ...{ id: nodeId(post), fullDatabaseId: String(post.id), body: post.body, url: urlOf(post) },
      ...{ author: actor(post.login), editor: post.edit && actor(post.edit.by) },
      ...{ isMinimized: post.isMinimized === true, state: post.isPending ? "PENDING" : "SUBMITTED" },
      ...{ createdAt: post.createdAt, publishedAt: post.createdAt, lastEditedAt: post.edit?.at },
    });
    const thread = ({ id, isResolved, posts }: Thread): object => ({
      ...{ __typename: "PullRequestReviewThread", id, isResolved },
      comments: connection(
        posts.filter(({ isPending, login }) => !isPending || login === this.viewer),
        comment,
      ),
    });
    const pullRequest = ({ number }: PullRequest): object => {
      const posts = this.posts.filter(({ pull }) => pull === number);
      const [comments, reviews] = ["comment", "review"].map((wanted) => posts.filter(({ kind }) => kind === wanted));
      const threads = this.threads.filter(({ posts }) => posts[0].pull === number);
      return {
        __typename: "PullRequest",
        comments: connection(comments ?? [], comment),
        reviews: connection(reviews ?? [], comment),
        reviewThreads: connection(threads, thread),
      };
    };
    const setResolved =
      (isResolved: boolean) =>
      ({ input }: Json): object => {
        if (!this.mayWrite.includes("contents") || !this.mayWrite.includes("pull-requests"))
          throw new GraphQLError(FORBIDDEN);
        this.writes++;
        return {
          thread: thread(Object.assign(found(this.threads.find(({ id }) => id === input.threadId)), { isResolved })),
        };
      };
    const rootValue = {
      viewer: { login: this.viewer },
      node: ({ id }: Json): object => {
        const pull = Object.values(this.pulls).find(({ node_id }) => node_id === id);
        return pull ? pullRequest(pull) : thread(found(this.threads.find((known) => known.id === id)));
      },
      resolveReviewThread: setResolved(true),
      unresolveReviewThread: setResolved(false),
    };
    const body = await graphql({ schema: graphSchema(), source: query, variableValues: variables, rootValue });
    this.breaches.push(...(body.errors ?? []).filter(({ message }) => message !== FORBIDDEN));
    return { status: 200, body };
  }
}

function found<T>(thing: T | undefined): T {
  if (thing === undefined) throw new Refusal(404, "Not Found");
  return thing;
}

function requireBody(body: string): void {
  if (body.trim() === "") throw new Refusal(422, "Body can't be blank");
  if (body.length > LONGEST_BODY) throw new Refusal(422, `Body is too long (maximum is ${LONGEST_BODY} characters)`);
}

function requireInDiff(comment: LineComment, files: { filename: string; patch?: string }[]): void {
  const { path, side, line, start_line: first = line } = comment;
  const hunks = parsePatch(files.find(({ filename }) => filename === path)?.patch ?? "")[0]?.hunks ?? [];
  const isInOneHunk = hunks.some(({ oldStart, oldLines, newStart, newLines }) => {
    const [start, length] = side === "LEFT" ? [oldStart, oldLines] : [newStart, newLines];
    return start <= first && line < start + length;
  });
  if (!isInOneHunk || (comment.start_line ?? 0) >= line) throw new Refusal(422, "Line could not be resolved");
}
