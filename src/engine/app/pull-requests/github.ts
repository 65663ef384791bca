// Reading pull requests from GitHub. Nothing here writes.

import * as z from "zod";
import { messageOf, UserError } from "../../base/errors";
import type { Services } from "../host";
import { hasOwnApi, type Server } from "./servers";

const TIMEOUT_MS = 30_000;
const MOST_LISTED = 100;

const commit = z.string().regex(/^[0-9a-f]{40,64}$/);
const listedPull = z.object({
  number: z.int(),
  title: z.string(),
  draft: z.boolean().nullish(),
  user: z.object({ login: z.string() }).nullish(),
});
const wholePull = listedPull.extend({
  body: z.string().nullish(),
  state: z.string(),
  merged: z.boolean().nullish(),
  base: z.object({ ref: z.string(), sha: commit, repo: z.object({ default_branch: z.string() }) }),
  head: z.object({ sha: commit }),
});

export type ListedPull = z.infer<typeof listedPull>;
export type Pull = z.infer<typeof wholePull>;

interface Refusal {
  status?: number;
  response?: { headers: Record<string, string | undefined> };
}

/** One repository of one server. */
export class GitHubProject {
  /** The one that the last request went with. */
  token: string | undefined;

  constructor(
    private readonly services: Services,
    readonly server: Server,
    readonly name: string,
  ) {}

  /** Those that changed last come first. */
  openPulls(): Promise<ListedPull[]> {
    const query = `state=open&sort=updated&direction=desc&per_page=${MOST_LISTED}`;
    return this.read(`pulls?${query}`, z.array(listedPull), `repository ${this.name}`);
  }

  pull(number: number): Promise<Pull> {
    return this.read(`pulls/${number}`, wholePull, `pull request #${number} in ${this.name}`);
  }

  /** A public repository needs no token, so the user is asked to sign in only after a refusal. */
  private async read<T>(path: string, schema: z.ZodType<T>, what: string): Promise<T> {
    const { origin, token } = this.server;
    const account = hasOwnApi(this.server) ? this.services.gitHubAccount : undefined;
    this.token = (await account?.token(origin, false)) ?? token;
    const data = await this.get(path)
      .catch(async (error: Refusal) => {
        const mayHelp = this.token === undefined && [401, 403, 404, 429].includes(error.status ?? 0);
        this.token ??= mayHelp ? await account?.token(origin, true) : undefined;
        if (mayHelp && this.token) return this.get(path);
        throw error;
      })
      .catch((error: unknown) => {
        throw error instanceof UserError ? error : this.explained(error, what, account !== undefined);
      });
    const parsed = schema.safeParse(data);
    if (parsed.success) return parsed.data;
    throw new UserError(`${this.host} did not answer as GitHub does. A proxy may want a sign-in.`);
  }

  private async get(path: string): Promise<unknown> {
    const [{ Octokit }, { fetch }] = await Promise.all([import("@octokit/core"), this.services.network()]);
    const request = { fetch, signal: AbortSignal.timeout(TIMEOUT_MS) };
    const octokit = new Octokit({ baseUrl: this.server.api, auth: this.token, userAgent: "cross-review", request });
    return (await octokit.request(`GET /repos/${this.name}/${path}`)).data;
  }

  private get host(): string {
    return new URL(this.server.api).host;
  }

  private explained(error: unknown, what: string, canSignIn: boolean): UserError {
    const { host, token } = this;
    const { status, response } = error as Refusal;
    const words = (token ? messageOf(error).replaceAll(token, "…") : messageOf(error)).slice(0, 300).replace(/\.$/, "");
    const giveToken = canSignIn ? "sign in to GitHub" : `set ${this.server.variable} (gh auth token prints one)`;
    if (!response) return new UserError(`${host} could not be reached: ${words}. Check the network and the proxy.`);
    if (status === 429 || (status === 403 && /rate limit/i.test(words)))
      return new UserError(`The rate limit of ${host} is used up. Try later${token ? "" : `, or ${giveToken}`}.`);
    if (status === 401) return new UserError(`${host} wants a ${token ? "valid " : ""}token: ${giveToken}.`);
    if (status !== 404) return new UserError(`${host} answered HTTP ${status}: ${words}.`);
    const ifPrivate = token ? "check that your token may read it" : giveToken;
    return new UserError(
      `${host} shows no ${what}. If it is private, ${ifPrivate}. In a fork, add the original as the remote "upstream".`,
    );
  }
}
