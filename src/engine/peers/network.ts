import type { Agent } from "node:http";
import { Readable } from "node:stream";
import { UserError } from "../base/errors";
import type { Fetch } from "./connection";

export interface Network {
  fetch: Fetch;
  /** The proxy that is configured, to tell its faults from the vendor's. */
  proxy: string | null;
}

/** The editor puts its own proxy handling into Node's http module, and `url` is its setting. */
export interface HostProxy {
  url: string | null;
}

/**
 * Requests go through Node's http module and not the global fetch, which ends a stream after five silent minutes,
 * however long a model needs to think.
 */
export async function openNetwork(env: NodeJS.ProcessEnv, hostProxy: HostProxy | undefined): Promise<Network> {
  const proxies = hostProxy
    ? {}
    : { "https:": proxyIn(env, "HTTPS_PROXY") ?? proxyIn(env, "HTTP_PROXY"), "http:": proxyIn(env, "HTTP_PROXY") };
  const { default: fetch } = await import("node-fetch");
  return {
    proxy: hostProxy ? hostProxy.url : (proxies["https:"] ?? null),
    async fetch(address, { method, headers, body, signal, redirect } = {}) {
      const url = new URL(String(address));
      const proxy = isExempt(url, env.no_proxy || env.NO_PROXY || "") ? undefined : proxies[url.protocol as "https:"];
      const agent = proxy ? await tunnelThrough(proxy) : undefined;
      const response = await fetch(url, {
        method,
        // A kept connection that the server has just closed would fail as a paid call.
        headers: { ...Object.fromEntries(new Headers(headers)), connection: "close" },
        body: body as string,
        signal,
        redirect,
        agent,
      });
      return new Response(Readable.toWeb(response.body as Readable) as ReadableStream, {
        status: response.status,
        headers: [...response.headers],
      });
    },
  };
}

function proxyIn(env: NodeJS.ProcessEnv, name: string): string | undefined {
  const value = (env[name.toLowerCase()] || env[name])?.trim();
  if (!value) return undefined;
  const url = URL.parse(value.includes("://") ? value : `http://${value}`);
  if (url === null || !/^https?:$/.test(url.protocol))
    throw new UserError(`${name} is not the address of an HTTP proxy. Write it as http://host:port.`);
  return url.href;
}

/** As curl reads NO_PROXY: a name covers its subdomains. */
function isExempt({ hostname, port, protocol }: URL, noProxy: string): boolean {
  const names = [`.${hostname}`, `.${hostname}:${port || (protocol === "https:" ? 443 : 80)}`];
  const entries = noProxy
    .toLowerCase()
    .split(/[\s,]+/)
    .filter(Boolean);
  return entries.some(
    (entry) => entry === "*" || names.some((name) => name.endsWith(`.${entry.replace(/^\*?\./, "")}`)),
  );
}

async function tunnelThrough(proxy: string): Promise<Agent> {
  const { HttpsProxyAgent } = await import("https-proxy-agent");
  const agent = new HttpsProxyAgent(proxy);
  // The agent would pass the proxy's refusal off as the vendor's answer.
  agent.on("proxyConnect", ({ statusCode }: { statusCode: number }) => {
    if (statusCode !== 200) throw new Error(`the proxy answered HTTP ${statusCode}`);
  });
  return agent;
}
