import { spawn } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { pathToFileURL } from "node:url";
import type { PullRequest } from "../../src/action/github";
import { CHANGED_LINE, cartSource, FILE, SOUND_LINE } from "./replies";
import { type Files, Repository } from "./repository";
import { type Exit, PROJECT, World } from "./world";

const TOKEN = "loopback-token-of-github";
const PERMISSIONS: Record<string, string> = { author: "write", maintainer: "admin", "helper[bot]": "write" };

export interface Job extends Exit {
  workspace: Repository;
  summary: string;
  outputs: Record<string, string>;
  /** How many calls the vendors got. */
  paid: number;
}

export function comment(login: string, body: string, action = "created"): object {
  const user = { login, type: login.endsWith("[bot]") ? "Bot" : "User" };
  const written = { body, user, html_url: "https://example.com/comment", created_at: new Date().toISOString() };
  return { action, issue: { number: 1, pull_request: {} }, comment: written };
}

/** A bare repository and a loopback API, written from GitHub's documentation, for the built action to run against. */
export class Forge {
  readonly pulls: Record<number, PullRequest> = {};
  readonly statuses: { commit: string; context: string; state: string; description: string }[] = [];
  readonly remote: Repository;
  private api = "";

  private constructor(readonly world: World) {
    world.repo.git("init", "--bare", "--initial-branch=main", join(world.folder, "remote.git"));
    this.remote = new Repository(join(world.folder, "remote.git"));
  }

  /** Pull request 1 brings `CHANGED_LINE` in, from the branch "topic", which is checked out in `world.repo`. */
  static async withPull(t: Parameters<typeof World.empty>[0], atBase: Files = {}): Promise<Forge> {
    const forge = new Forge(await World.empty(t));
    const server = createServer(async (request, response) => {
      const isOurs = request.headers.authorization === `Bearer ${TOKEN}`;
      const body = isOurs && forge.answer(request.url ?? "", await text(request));
      response.writeHead(body ? 200 : 404).end(JSON.stringify(body || {}));
    });
    await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
    t.after(() => server.close());
    forge.api = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    const { repo } = forge.world;
    repo.commit({ [FILE]: cartSource(SOUND_LINE), ...atBase });
    repo.git("switch", "-c", "topic");
    repo.commit({ [FILE]: cartSource(CHANGED_LINE) });
    forge.push();
    return forge;
  }

  /** Pushes every branch, and HEAD as this pull request. */
  push(number = 1, base = "main"): PullRequest {
    const { repo } = this.world;
    repo.git("push", "--force", this.remote.root, "refs/heads/*:refs/heads/*", `HEAD:refs/pull/${number}/head`);
    const own = { full_name: "team/shop", default_branch: "main" };
    const head = { sha: repo.git("rev-parse", "HEAD").trim(), repo: own };
    this.pulls[number] = {
      number,
      title: "Sum the cart",
      state: "open",
      user: { login: "author" },
      base: { ref: base, repo: own },
      head,
    };
    return this.pulls[number];
  }

  /** The last status, as "context: state". */
  get status(): string {
    return `${this.statuses.at(-1)?.context}: ${this.statuses.at(-1)?.state}`;
  }

  /** One job, on a fresh clone of depth 1 as actions/checkout leaves it. */
  async run(event: object = { pull_request: { number: 1 } }, env: Record<string, string> = {}): Promise<Job> {
    const { world } = this;
    const temp = mkdtempSync(join(world.folder, "job-"));
    const [workspace, eventFile, summary, output] = ["workspace", "event", "summary", "output"].map((name) =>
      join(temp, name),
    ) as [string, string, string, string];
    world.repo.git("clone", "--depth=1", pathToFileURL(this.remote.root).href, workspace);
    writeFileSync(eventFile, JSON.stringify(event));
    const before = world.vendors.calls.length;
    const child = spawn(process.execPath, [join(PROJECT, "dist", "action.js")], {
      cwd: workspace,
      env: {
        ...{ ...world.env, CROSS_REVIEW_MAX_SESSION_COST_USD: undefined, INPUT_MAX_COST: "20", INPUT_TOKEN: TOKEN },
        ...{
          GITHUB_EVENT_NAME: "comment" in event ? "issue_comment" : "pull_request_target",
          GITHUB_EVENT_PATH: eventFile,
        },
        ...{ GITHUB_API_URL: this.api, GITHUB_REPOSITORY: "team/shop", GITHUB_WORKSPACE: workspace, RUNNER_TEMP: temp },
        ...{ GITHUB_STEP_SUMMARY: summary, GITHUB_OUTPUT: output, ...env },
      },
    });
    const closed = new Promise<number | null>((resolve) => child.on("close", resolve));
    const [code, stdout, stderr] = await Promise.all([closed, text(child.stdout), text(child.stderr)]);
    const read = (file: string): string => (existsSync(file) ? readFileSync(file, "utf8") : "");
    const outputs = Object.fromEntries(
      [...read(output).matchAll(/^(.+?)=(.*)$/gm)].map(([, name, value]) => [name, value]),
    );
    const paid = world.vendors.calls.length - before;
    return { code, stdout, stderr, workspace: new Repository(workspace), summary: read(summary), outputs, paid };
  }

  private answer(url: string, body: string): object | undefined {
    const [, kind, name = ""] = /^\/repos\/team\/shop\/(\w+)\/([^/]+)/.exec(url) ?? [];
    if (kind === "pulls") return this.pulls[Number(name)];
    if (kind === "collaborators") return { permission: PERMISSIONS[decodeURIComponent(name)] ?? "read" };
    if (kind === "commits") return { statuses: this.statuses.filter(({ commit }) => commit === name) };
    if (kind !== "statuses" || JSON.parse(body).description.length > 140) return undefined;
    this.statuses.push({ commit: name, ...JSON.parse(body) });
    return {};
  }
}
