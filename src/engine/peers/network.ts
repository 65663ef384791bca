import { messageOf, UserError } from "../errors";
import type { Fetch } from "./peer";

export interface Network {
  fetch: Fetch;
  /** The proxy that is configured, to tell its faults from the vendor's. */
  proxy: string | null;
  close(): Promise<void>;
}

/** Requests that follow HTTPS_PROXY, HTTP_PROXY and NO_PROXY, with no limit on a silent stream but the engine's own. */
export async function environmentNetwork(env: NodeJS.ProcessEnv): Promise<Network> {
  const { EnvHttpProxyAgent, fetch } = await import("./undici");
  const proxyIn = (name: string): string => {
    const value = (env[name.toLowerCase()] || env[name] || "").trim();
    return value === "" || value.includes("://") ? value : `http://${value}`;
  };
  const [httpProxy, httpsProxy] = [proxyIn("HTTP_PROXY"), proxyIn("HTTPS_PROXY")];
  const noProxy = env.no_proxy || env.NO_PROXY || "";
  try {
    const dispatcher = new EnvHttpProxyAgent({ httpProxy, httpsProxy, noProxy, headersTimeout: 0, bodyTimeout: 0 });
    return {
      fetch: (url, init) => (fetch as unknown as Fetch)(url, { ...init, dispatcher } as RequestInit),
      proxy: httpsProxy || httpProxy || null,
      close: () => dispatcher.destroy(),
    };
  } catch (error) {
    throw new UserError(
      `The proxy in HTTPS_PROXY or HTTP_PROXY cannot be used (${messageOf(error)}). Write it as http://host:port.`,
    );
  }
}
