// The SDK's real clients, of both lines, on the built server and on the editor's listener.
import { pathToFileURL } from "node:url";
import { Client, StreamableHTTPClientTransport, type Tool } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as OldClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as OldStdio } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport as OldHttp } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ListRootsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { type Brief, type Host, openEngine } from "../../src/engine";
import { announce } from "../../src/mcp/editors";
import { type Listener, listen } from "../../src/mcp/listener";
import { hasReviewers, localBackend } from "../../src/mcp/local";
import { DEFAULT_TOOLS } from "../../src/mcp/tools";
import { BARE_ENV } from "./repository";
import { CLI, type World } from "./world";

type Scope = { after(release: () => unknown): void };
type Site = Pick<World, "repo" | "dataDir" | "env">;

/** The current SDK in the protocol that opens with "initialize" and in that of 2026, and the older SDK. */
export const SDKS = ["2.x", "2.x, protocol of 2026", "1.x"] as const;

/** A model of none of the peers' vendors, so that they all count. */
export const AS_OUTSIDER = { model: "house-model" };

export interface Connection {
  sdk?: (typeof SDKS)[number];
  /** The client's name. */
  name?: string;
  /** Without any, the client declares none, and the server's folder counts. */
  roots?: string[];
  args?: string[];
  env?: Record<string, string | undefined>;
  launch?: { command: string; args: string[] };
}

export interface CallOptions {
  signal?: AbortSignal;
  onprogress?(progress: { message?: string }): void;
}

interface Result {
  content: { text: string }[];
  structuredContent?: unknown;
  isError?: boolean;
}

export const SERVER = { command: process.execPath, args: [CLI, "mcp"] };

/** What the extension starts, without an editor around it. It has the world's keys. */
export async function startListener(t: Scope, world: Site, host: Partial<Host> = {}): Promise<Listener> {
  const engine = openEngine({ env: { ...world.env }, ...host });
  const folders = [world.repo.root];
  const listener = await listen({
    backend: localBackend(engine),
    toolSet: () => DEFAULT_TOOLS,
    folders: () => folders,
    hasReviewers: (caller) => hasReviewers(engine, caller),
  });
  announce(world.dataDir, { port: listener.port, token: listener.token, folders });
  t.after(() => {
    listener.close();
    engine.close();
  });
  return listener;
}

/** For a server on stdio that can review only through an editor. */
export function withoutKeys({ dataDir, env }: Site): Record<string, string | undefined> {
  return { ...BARE_ENV, CROSS_REVIEW_DATA_DIR: dataDir, CROSS_REVIEW_MCP_WAIT_MS: env.CROSS_REVIEW_MCP_WAIT_MS };
}

export class McpAgent {
  private constructor(
    readonly client: Client | OldClient,
    readonly tools: Tool[],
    readonly pid: number | null,
  ) {}

  static onStdio(t: Scope, world: Site, connection: Connection = {}): Promise<McpAgent> {
    const { sdk, args = [], env = world.env, launch = SERVER } = connection;
    const server = {
      ...launch,
      args: [...launch.args, ...args],
      cwd: world.repo.root,
      env: env as { [k: string]: string },
    };
    return McpAgent.connect(t, sdk === "1.x" ? new OldStdio(server) : new StdioClientTransport(server), connection);
  }

  static onHttp(t: Scope, { port, token }: Listener, connection: Connection = {}): Promise<McpAgent> {
    const Transport = connection.sdk === "1.x" ? OldHttp : StreamableHTTPClientTransport;
    const requestInit = { headers: { authorization: `Bearer ${token}` } };
    return McpAgent.connect(t, new Transport(new URL(`http://127.0.0.1:${port}/mcp`), { requestInit }), connection);
  }

  private static async connect(t: Scope, transport: object, connection: Connection): Promise<McpAgent> {
    const client = clientFor(connection);
    t.after(() => client.close());
    await client.connect(transport as never);
    // The client checks results against the output schemas that it has seen.
    const { tools } = await client.listTools();
    return new McpAgent(client, tools as Tool[], (transport as { pid?: number }).pid ?? null);
  }

  /** The result's data. A refusal is thrown, with its text. */
  async call<T = Brief>(name: string, args: Record<string, unknown> = {}, options?: CallOptions): Promise<T> {
    const { client } = this;
    const request = { name, arguments: args };
    const { content, structuredContent, isError } = (await (client instanceof OldClient
      ? client.callTool(request, undefined, options)
      : client.callTool(request, options))) as Result;
    if (isError) throw new Error(content[0]?.text);
    return (structuredContent ?? JSON.parse(content[0]?.text ?? "")) as T;
  }

  review(args: Record<string, unknown> = {}, options?: CallOptions): Promise<Brief> {
    return this.call("review_diff", { ...AS_OUTSIDER, ...args }, options);
  }

  /** Reads the review until it is no longer running. */
  async outcomeOf(id: string): Promise<Brief> {
    const brief = await this.call("get_review", { id });
    return brief.verdict === "running" ? this.outcomeOf(id) : brief;
  }
}

function clientFor({ sdk, name = "test-agent", roots }: Connection): Client | OldClient {
  const [info, capabilities] = [{ name, version: "1" }, roots ? { roots: {} } : {}];
  const listRoots = () => ({ roots: (roots ?? []).map((root) => ({ uri: pathToFileURL(root).href })) });
  if (sdk === "1.x") {
    const client = new OldClient(info, { capabilities });
    if (roots) client.setRequestHandler(ListRootsRequestSchema, listRoots);
    return client;
  }
  const pinned = sdk === "2.x, protocol of 2026" && { versionNegotiation: { mode: { pin: "2026-07-28" } } };
  const client = new Client(info, { capabilities, ...pinned });
  if (roots) client.setRequestHandler("roots/list", listRoots);
  return client;
}
