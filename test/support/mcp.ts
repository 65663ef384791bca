// The SDK's real clients, of both lines, on the built server.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import type { Brief } from "../../src/engine";
import { PROJECT, type World } from "./world";

export interface Connection {
  /** The client's name. */
  name?: string;
  /** Without any, the client declares none, and the server's folder counts. */
  roots?: string[];
  /** The protocol of 2026, in place of the one that opens with "initialize". */
  modern?: boolean;
  args?: string[];
  env?: Record<string, string | undefined>;
  launch?: { command: string; args: string[] };
}

export interface CallOptions {
  signal?: AbortSignal;
  onprogress?(progress: { message?: string }): void;
}

export class McpAgent {
  private constructor(
    readonly client: Client,
    readonly pid: number | null,
  ) {}

  static launchOf(world: World, { args = [], env, launch }: Connection = {}) {
    return {
      ...(launch ?? { command: process.execPath, args: [join(PROJECT, "dist", "cli.js"), "mcp", ...args] }),
      cwd: world.repo.root,
      env: (env ?? world.env) as Record<string, string>,
    };
  }

  static clientFor({ name = "test-agent", roots, modern }: Connection): Client {
    const options = {
      capabilities: roots ? { roots: {} } : {},
      ...(modern && { versionNegotiation: { mode: { pin: "2026-07-28" } } }),
    };
    const client = new Client({ name, version: "1" }, options);
    if (roots)
      client.setRequestHandler("roots/list", () => ({
        roots: roots.map((root) => ({ uri: pathToFileURL(root).href })),
      }));
    return client;
  }

  static async onStdio(
    t: { after(release: () => unknown): void },
    world: World,
    connection: Connection = {},
  ): Promise<McpAgent> {
    const transport = new StdioClientTransport(McpAgent.launchOf(world, connection));
    return McpAgent.connect(t, transport, connection);
  }

  static async connect(
    t: { after(release: () => unknown): void },
    transport: Parameters<Client["connect"]>[0],
    connection: Connection = {},
  ): Promise<McpAgent> {
    const client = McpAgent.clientFor(connection);
    t.after(() => client.close());
    await client.connect(transport);
    // The client checks results against the output schemas that it has seen.
    await client.listTools();
    return new McpAgent(client, transport instanceof StdioClientTransport ? transport.pid : null);
  }

  /** The result's data. A refusal is thrown, with its text. */
  async call<T = Brief>(name: string, args: Record<string, unknown> = {}, options?: CallOptions): Promise<T> {
    const { content, structuredContent, isError } = await this.client.callTool({ name, arguments: args }, options);
    const text = content[0]?.type === "text" ? content[0].text : "";
    if (isError) throw new Error(text);
    return (structuredContent ?? JSON.parse(text)) as T;
  }
}
