// The editor's server: MCP for the editor's own agent, and calls that a server on stdio hands on.
import { randomBytes, randomUUID, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer as createHttpServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { createMcpHandler } from "@modelcontextprotocol/server";
import type { Caller } from "../engine";
import { NO_PANEL, RELAYED_TYPE, type Relayed } from "./editors";
import { createServer } from "./server";
import type { Backend, Call, ToolSet } from "./tool";

const LARGEST_REQUEST_BYTES = 10_000_000;

// In the older protocol each request meets a new server, and a client repeats only its session's id. So that id holds
// the client's name, and keeps its request ids apart from another client's.
const SESSION = "mcp-session-id";
const newSession = (client: unknown): string =>
  `${randomUUID()}.${Buffer.from(String(client).slice(0, 200)).toString("base64url")}`;
const clientIn = (session: string): string | null =>
  Buffer.from(session.split(".")[1] ?? "", "base64url").toString() || null;

export interface Listening {
  backend: Backend;
  toolSet(): ToolSet;
  folders(): string[];
  hasReviewers(caller: Caller): Promise<boolean>;
}

export interface Listener {
  port: number;
  token: string;
  close(): void;
}

/** On loopback only, for those who have the token, and never for a web page. */
export async function listen({ backend, toolSet, folders, hasReviewers }: Listening): Promise<Listener> {
  const token = randomBytes(32).toString("base64url");
  const calls = new Map<string, AbortController>();
  const cancellable = (key: string, response: ServerResponse): AbortSignal => {
    const controller = new AbortController();
    calls.set(key, controller);
    response.on("close", () => calls.get(key) === controller && calls.delete(key));
    return controller.signal;
  };
  const mcp = createMcpHandler(
    ({ era, requestInfo }) => {
      const session = requestInfo?.headers.get(SESSION) ?? "";
      return createServer({
        era,
        toolSet: toolSet(),
        backend,
        asksForRoots: false,
        callerOf: (client) => ({ client: client ?? clientIn(session), roots: folders(), home: null, terms: {} }),
        // The older protocol cancels in a request of its own.
        ...(era === "legacy" && {
          cancellationOf: (id) => (calls.get(`${session} ${id}`) ?? new AbortController()).signal,
        }),
      });
    },
    { maxRequestBodySize: LARGEST_REQUEST_BYTES },
  );

  async function serveMcp(request: IncomingMessage, response: ServerResponse, url: URL, body: string): Promise<void> {
    const { id, method, params } = body.trimStart().startsWith("{") ? JSON.parse(body) : ({} as Record<string, never>);
    const session = request.headers[SESSION] ?? "";
    if (method === "initialize") response.setHeader(SESSION, newSession(params?.clientInfo?.name));
    if (method === "tools/call") cancellable(`${session} ${id}`, response);
    if (method === "notifications/cancelled") calls.get(`${session} ${params?.requestId}`)?.abort();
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
    if (!url.searchParams.has("insists") && !(await hasReviewers(call.caller)))
      return void response.writeHead(NO_PANEL).end();
    const say = (message: Relayed): boolean => response.write(`${JSON.stringify(message)}\n`);
    response.writeHead(200, { "content-type": RELAYED_TYPE }).flushHeaders();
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
