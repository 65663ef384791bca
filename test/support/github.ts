import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { pathToFileURL } from "node:url";
import MarkdownIt from "markdown-it";
import { runJob } from "../../src/action/gate";
import type { PullRequest } from "../../src/action/github";
import { Job as RunnerJob } from "../../src/action/job";
import { BOT, GitHubApi, nodeId, type Post, SITE, type Thread, TOKEN } from "./github-api";
import { CHANGED_LINE, cartSource, FILE, notReady, ready, SOUND_LINE } from "./replies";
import { type Files, Repository } from "./repository";
import { PROJECT, World } from "./world";

export const [SUCCESS, FAILURE, ERROR, PENDING] = ["success", "failure", "error", "pending"].map(
  (state) => `cross-review: ${state}`,
);
export const FIXED_LINE = "for (let i = 0; i !== items.length; i++) {";

const AT_ONCE = { key: () => ({ schedule: async () => {} }) };
/** Octokit would wait a second between two writes, and three between two comments. */
const NO_PAUSES = {
  throttle: { write: AT_ONCE, notifications: AT_ONCE, retryAfterBaseValue: 1 },
  retry: { retryAfterBaseValue: 1 },
};

export interface Event {
  name: string;
  payload: object;
}

export interface Job {
  code: number | null;
  stdout: string;
  workspace: Repository;
  summary: string;
  outputs: Record<string, string>;
  /** How many calls the vendors got. */
  paid: number;
  /** How many comments were added or edited, and threads resolved. */
  writes: number;
}

export function pushed(number = 1, name = "pull_request"): Event {
  return { name, payload: { pull_request: { number } } };
}

/** A bare repository and a loopback API, for the action to run against. */
export class Forge {
  /** Jobs run the built action in a process of its own, at Octokit's real pace. */
  isBuilt = false;

  private constructor(
    readonly world: World,
    readonly remote: Repository,
    readonly api: GitHubApi,
  ) {}

  /** Pull request 1 brings `CHANGED_LINE` in, from the branch "topic", which is checked out in `world.repo`. */
  static async withPull(t: Parameters<typeof World.empty>[0], atBase: Files = {}): Promise<Forge> {
    const world = await World.empty(t);
    const { repo } = world;
    const remote = new Repository(join(world.folder, "remote.git"));
    repo.git("init", "--bare", "--initial-branch=main", remote.root);
    const forge = new Forge(world, remote, await GitHubApi.start(t, remote));
    repo.commit({ [FILE]: cartSource(SOUND_LINE), ...atBase });
    repo.git("switch", "-c", "topic");
    repo.commit({ [FILE]: cartSource(CHANGED_LINE) });
    forge.push();
    return forge;
  }

  /** The panel has objected to it. From then on, the peers would approve anything that they are asked afresh. */
  static async objectedTo(...args: Parameters<typeof Forge.withPull>): Promise<Forge> {
    const forge = await Forge.withPull(...args);
    forge.world.vendors.scripts.all = notReady();
    const { code, stdout } = await forge.run();
    assert.equal(code, 1, stdout);
    forge.world.vendors.scripts.all = ready();
    return forge;
  }

  /** Pushes every branch, and HEAD as this pull request. */
  push(number = 1, base = "main", from = "team/shop"): PullRequest {
    const { repo } = this.world;
    repo.git("push", "--force", this.remote.root, "refs/heads/*:refs/heads/*", `HEAD:refs/pull/${number}/head`);
    const source = { full_name: from, pushed_at: new Date().toISOString() };
    this.api.pulls[number] = {
      ...{ number, node_id: `PULL_${number}`, title: "Sum the cart", state: "open" },
      user: { login: from === "team/shop" ? "author" : "stranger" },
      base: { ref: base, repo: { full_name: "team/shop", default_branch: "main" } },
      head: { sha: repo.git("rev-parse", "HEAD").trim(), repo: source },
    };
    return this.api.pulls[number];
  }

  /** The last status, as "context: state". */
  get status(): string {
    return `${this.api.statuses.at(-1)?.context}: ${this.api.statuses.at(-1)?.state}`;
  }

  /** What the gate has posted of one kind. */
  said(kind: Post["kind"]): string[] {
    return this.api.posts.filter((post) => post.kind === kind && post.login === BOT).map(({ body }) => body);
  }

  get summary(): string {
    const all = this.said("comment").filter((body) => body.startsWith("<!-- cross-review summary"));
    assert.equal(all.length, 1);
    return all[0] ?? "";
  }

  thread(index = 0): Thread {
    return this.api.threads[index] ?? assert.fail(`There is no thread ${index}.`);
  }

  comment(login: string, body: string, number = 1): Event & { post: Post } {
    const post = this.api.add("comment", number, login, body);
    const payload = { issue: { number, pull_request: {} }, comment: { node_id: nodeId(post) } };
    return { name: "issue_comment", payload, post };
  }

  reply(login: string, body: string, { posts } = this.thread()): Event & { post: Post } {
    const post = this.api.add("line", posts[0].pull, login, body);
    posts.push(post);
    const payload = { pull_request: { number: post.pull }, comment: { node_id: nodeId(post) } };
    return { name: "pull_request_review_comment", payload, post };
  }

  /** The thread's file, as GitHub's button "Commit suggestion" would leave it. */
  withSuggestion({ path, line, start_line = line, posts }: Thread): Files {
    const blocks = new MarkdownIt({ html: true }).parse(posts[0].body, {}).filter(({ info }) => info === "suggestion");
    assert.equal(blocks.length, 1, posts[0].body);
    const lines = readFileSync(this.world.repo.path(path), "utf8").split(/(?<=\n)/);
    const ending = lines[0]?.endsWith("\r\n") ? "\r\n" : "\n";
    lines.splice(start_line - 1, line - start_line + 1, blocks[0]?.content.replaceAll("\n", ending) ?? "");
    return { [path]: lines.join("") };
  }

  /** One job, on a fresh clone of depth 1 as actions/checkout leaves it. */
  async run({ name, payload }: Event = pushed(), own: Record<string, string> = {}, ref?: string): Promise<Job> {
    const { world, api } = this;
    const temp = mkdtempSync(join(world.folder, "job-"));
    const [workspace, eventFile, summary, output] = ["workspace", "event", "summary", "output"].map((name) =>
      join(temp, name),
    ) as [string, string, string, string];
    const branch = ref ? ["--branch", ref] : [];
    world.repo.git("clone", "--depth=1", "--template=", ...branch, pathToFileURL(this.remote.root).href, workspace);
    writeFileSync(eventFile, JSON.stringify({ repository: { default_branch: "main" }, ...payload }));
    const env = {
      ...{ ...world.env, CROSS_REVIEW_MAX_SESSION_COST_USD: undefined, INPUT_MAX_COST: "20", INPUT_TOKEN: TOKEN },
      ...{ GITHUB_EVENT_NAME: name, GITHUB_EVENT_PATH: eventFile, GITHUB_SERVER_URL: SITE, GITHUB_RUN_ID: "1" },
      ...{ GITHUB_API_URL: api.url, GITHUB_REPOSITORY: "team/shop", GITHUB_WORKSPACE: workspace, RUNNER_TEMP: temp },
      ...{ GITHUB_STEP_SUMMARY: summary, GITHUB_OUTPUT: output, ...own },
    };
    const before = { paid: world.vendors.calls.length, writes: api.writes };
    const exit = await (this.isBuilt ? runBuilt(env, workspace) : runHere(env));
    const read = (file: string): string => (existsSync(file) ? readFileSync(file, "utf8") : "");
    const outputs = Object.fromEntries(
      [...read(output).matchAll(/^(.+?)=(.*)$/gm)].map(([, name, value]) => [name, value]),
    );
    const done = { paid: world.vendors.calls.length - before.paid, writes: api.writes - before.writes };
    return { ...exit, ...done, workspace: new Repository(workspace), summary: read(summary), outputs };
  }
}

async function runHere(env: NodeJS.ProcessEnv): Promise<Pick<Job, "code" | "stdout">> {
  const lines: string[] = [];
  const code = await runJob(new RunnerJob(env, (line) => lines.push(line)), NO_PAUSES);
  return { code, stdout: lines.join("") };
}

async function runBuilt(env: NodeJS.ProcessEnv, cwd: string): Promise<Pick<Job, "code" | "stdout">> {
  const child = spawn(process.execPath, [join(PROJECT, "dist", "action.js")], { cwd, env });
  const closed = new Promise<number | null>((resolve) => child.on("close", resolve));
  const [code, stdout, stderr] = await Promise.all([closed, text(child.stdout), text(child.stderr)]);
  assert.equal(stderr, "");
  return { code, stdout };
}
