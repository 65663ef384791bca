// The editor's server: MCP for the editor's own agent, and calls that a server on stdio hands on.
import { randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer as createHttpServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { NO_PANEL, type Relayed } from "./editors";
import { createServer } from "./server";
import type { Backend, Call, ToolSet } from "./tool";

const LARGEST_REQUEST_BYTES = 10_000_000;

export interface Listening {
  backend: Backend;
  toolSet(): ToolSet;
  folders(): string[];
  hasPanel(): Promise<boolean>;
}

export interface Listener {
  port: number;
  token: string;
  close(): void;
}

/** On loopback only, for those who have the token, and never for a web page. */
export async function listen({ backend, toolSet, folders, hasPanel }: Listening): Promise<Listener> {
  const token = randomBytes(32).toString("base64url");
  const calls = new Map<string, AbortController>();
  const cancellable = (key: string, response: ServerResponse): AbortSignal => {
    const controller = new AbortController();
    calls.set(key, controller);
    response.on("close", () => calls.get(key) === controller && calls.delete(key));
    return controller.signal;
  };
  const mcp = createMcpHandler(({ era }) =>
    createServer({
      toolSet: toolSet(),
      backend,
      asksForRoots: false,
      callerOf: (client) => ({ client, roots: folders(), home: null, terms: {} }),
      // The older protocol cancels in a request of its own, which another instance of the server gets.
      ...(era === "legacy" && { cancellationOf: (id) => (calls.get(`mcp ${id}`) ?? new AbortController()).signal }),
    }),
  );

  async function serveMcp(request: IncomingMessage, response: ServerResponse, url: URL, body: string): Promise<void> {
    const { id, method, params } = body.trimStart().startsWith("{") ? JSON.parse(body) : ({} as Record<string, never>);
    if (method === "tools/call") cancellable(`mcp ${id}`, response);
    if (method === "notifications/cancelled") calls.get(`mcp ${params?.requestId}`)?.abort();
    const gone = new AbortController();
    response.on("close", () => response.writableFinished || gone.abort());
    const headers = request.headers as Record<string, string>;
    const answer = await mcp.fetch(
      new Request(url, { method: request.method, headers, body: body || null, signal: gone.signal }),
    );
    response.writeHead(answer.status, Object.fromEntries(answer.headers)).flushHeaders();
    await pipeline(Readable.from(answer.body ?? []), response);
  }

  async function serveCall(response: ServerResponse, url: URL, body: string): Promise<void> {
    const since = Date.now();
    const call = JSON.parse(body) as Call;
    const signal = cancellable(url.pathname, response);
    if (!url.searchParams.has("insists") && !call.caller.terms.peers && !(await hasPanel()))
      return void response.writeHead(NO_PANEL).end();
    const say = (message: Relayed): boolean => response.write(`${JSON.stringify(message)}\n`);
    response.writeHead(200).flushHeaders();
    say({ outcome: await backend(call, { since, signal, onProgress: (progress) => say({ progress }) }) });
    response.end();
  }

  async function serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const refusal = refusalOf(request, port, token);
    if (refusal !== null) return void response.writeHead(refusal, { connection: "close" }).end();
    const url = new URL(request.url ?? "/", `http://127.0.0.1:${port}`);
    const body = await text(request);
    if (url.pathname === "/mcp") return serveMcp(request, response, url, body);
    if (!url.pathname.startsWith("/calls/")) return void response.writeHead(404).end();
    if (request.method === "POST") return serveCall(response, url, body);
    calls.get(url.pathname)?.abort();
    response.writeHead(204).end();
  }

  const server = createHttpServer((request, response) =>
    serve(request, response).catch(() => (response.headersSent ? response.destroy() : response.writeHead(400).end())),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  return {
    port,
    token,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

/** The status with which a request is turned away, if it is. */
function refusalOf({ headers, method }: IncomingMessage, port: number, token: string): number | null {
  const isLoopback = [`127.0.0.1:${port}`, `localhost:${port}`].includes(headers.host ?? "");
  if (!isLoopback || headers.origin !== undefined) return 403;
  const [given, wanted] = [Buffer.from(headers.authorization ?? ""), Buffer.from(`Bearer ${token}`)];
  if (given.length !== wanted.length || !timingSafeEqual(given, wanted)) return 401;
  if (method === "POST" && headers["content-length"] === undefined) return 411;
  return Number(headers["content-length"] ?? 0) > LARGEST_REQUEST_BYTES ? 413 : null;
}
