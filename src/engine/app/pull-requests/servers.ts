// Which hosts are GitHubs, and which token is for which. A remote alone never makes a host one, or earns it a token.

import { UserError } from "../../base/errors";

export interface Server {
  /** Of its pages and of git, as in https://github.com. */
  origin: string;
  api: string;
  /** From the user's variables. */
  token: string | undefined;
  /** The variable that would give one. */
  variable: string;
}

/** The editor's own sign-in. */
export interface GitHubAccount {
  enterpriseUrl(): string | undefined;
  /** Undefined if there is none for that server. Only with `mayAsk` is the user asked to sign in. */
  token(origin: string, mayAsk: boolean): Promise<string | undefined>;
}

const isCloud = (host: string): boolean => host === "github.com" || host.endsWith(".ghe.com");

function urlIn(name: string, value: string | undefined): URL | null {
  const text = value?.trim();
  if (!text) return null;
  const url = URL.parse(text.includes("://") ? text : `https://${text}`);
  if (url === null || !/^https?:$/.test(url.protocol) || url.username !== "")
    throw new UserError(`${name} is not the address of a server. Write it as https://host.`);
  return url;
}

function apiOf({ hostname, origin }: URL): string {
  return isCloud(hostname) ? `https://api.${hostname}` : `${origin}/api/v3`;
}

/** The variables are those of the gh command and of GitHub Actions. Null if the host is not known to be a GitHub. */
export function serverAt(host: string | null, env: NodeJS.ProcessEnv, enterpriseUrl?: string): Server | null {
  const first = (...names: string[]): Pick<Server, "token" | "variable"> => ({
    token: names.map((name) => env[name]?.trim()).find(Boolean),
    variable: names[0] ?? "",
  });
  const usual = first("GH_TOKEN", "GITHUB_TOKEN");
  const [ofJob, api] = [urlIn("GITHUB_SERVER_URL", env.GITHUB_SERVER_URL), urlIn("GITHUB_API_URL", env.GITHUB_API_URL)];
  // An API that is named alone serves every remote.
  const named = ofJob ?? (api && new URL(api.origin.replace("//api.", "//")));
  if (named && (ofJob === null || host === null || host === ofJob.hostname))
    return { origin: named.origin, api: api?.href.replace(/\/$/, "") ?? apiOf(named), ...usual };
  if (host === null) return null;

  const ofGh = urlIn("GH_HOST", env.GH_HOST);
  const known = [ofGh, urlIn("github-enterprise.uri", enterpriseUrl)].find((url) => url?.hostname === host);
  const url = isCloud(host) ? new URL(`https://${host}`) : known;
  if (!url) return null;
  const own = isCloud(host) ? usual : first("GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN");
  const isMeant = isCloud(host) ? ofJob === null : url === ofGh;
  return { origin: url.origin, api: apiOf(url), variable: own.variable, token: isMeant ? own.token : undefined };
}

/** A sign-in is for the server's own API, and not for another that a variable names. */
export function hasOwnApi({ origin, api }: Server): boolean {
  return new URL(api).origin === new URL(apiOf(new URL(origin))).origin;
}
