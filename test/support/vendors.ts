import {
  createServer,
  type IncomingHttpHeaders,
  type IncomingMessage,
  type Server,
  type ServerResponse,
} from "node:http";
import { createServer as createTlsServer } from "node:https";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { type ApiPeerId, PEER_IDS, PEERS } from "../../src/engine/model/catalog";
import { type Completion, FRAMES, type Json, type Tokens, textsIn } from "./wires";

export interface Received {
  peer: ApiPeerId;
  path: string;
  headers: IncomingHttpHeaders;
  body: Json;
  model: string;
  outputLimit: number;
  /** The system prompt, then each message. */
  texts: string[];
  prompt: string;
  /** How many calls this peer had before this one. */
  nth: number;
  /** Settles when the connection is gone. */
  closed: Promise<void>;
}

export interface Streamed {
  reply: object | string;
  model?: string | null;
  ending?: Completion["ending"];
  tokens?: Tokens | null;
  extraUsage?: object;
  headers?: Record<string, string>;
  /** After the text, in place of the vendor's closing events: end cleanly, cut the socket, go silent, or send these. */
  breakOff?: "close" | "drop" | "hang" | { frames: string };
  /** The stream waits for this after its first piece. */
  pause?: Promise<unknown>;
}

export interface Refused {
  status: number;
  body?: object;
  headers?: Record<string, string>;
}

export type Behaviour = Streamed | Refused | { frames: string };
export type Script = Behaviour | Behaviour[] | ((request: Received) => Behaviour | Promise<Behaviour>);

/** What the Gemini CLI wants to hear of its account before it calls a model. */
const CODE_ASSIST_ACCOUNT = {
  currentTier: { id: "standard-tier" },
  cloudaicompanionProject: "test",
  buckets: [{ modelId: "gemini-3.1-pro-preview", remainingFraction: 1 }],
};

export const keyOf = (peer: ApiPeerId): string => `loopback-credential-of-${peer}`;

/** One loopback server that speaks all six vendors' protocols, each below /<peer>. Its replies are scripted. */
export class Vendors {
  readonly calls: Received[] = [];
  readonly lookUps: Received[] = [];
  scripts: Partial<Record<ApiPeerId | "all", Script>> = {};
  lookUpAnswers: Partial<Record<ApiPeerId, Refused>> = {};
  private readonly server: Server;
  private readonly scheme: string;

  private constructor(tls?: { key: string; cert: string }) {
    const handler = (request: IncomingMessage, response: ServerResponse): void => void this.handle(request, response);
    this.server = tls ? createTlsServer(tls, handler) : createServer(handler);
    this.scheme = tls ? "https" : "http";
  }

  static async start(tls?: { key: string; cert: string }): Promise<Vendors> {
    const vendors = new Vendors(tls);
    await new Promise<void>((listening) => vendors.server.listen(0, "127.0.0.1", listening));
    return vendors;
  }

  get port(): number {
    return (this.server.address() as AddressInfo).port;
  }

  /** Sends every peer here, and gives keys to these. */
  env(withKeys: readonly ApiPeerId[], host = "127.0.0.1"): Record<string, string> {
    return Object.fromEntries([
      ...PEER_IDS.map((peer) => [
        `CROSS_REVIEW_${PEERS[peer].variablePart}_BASE_URL`,
        `${this.scheme}://${host}:${this.port}/${peer}`,
      ]),
      ...withKeys.map((peer) => [PEERS[peer].keyVariables[0], keyOf(peer)]),
    ]);
  }

  callsOf(peer: ApiPeerId): Received[] {
    return this.calls.filter((call) => call.peer === peer);
  }

  close(): Promise<void> {
    this.server.closeAllConnections();
    return new Promise((closed) => this.server.close(() => closed()));
  }

  private async handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const path = request.url ?? "";
    const peer = path.split("/")[1] as ApiPeerId;
    const closed = new Promise<void>((resolve) => response.on("close", resolve));
    const raw = await text(request).catch(() => null);
    if (raw === null) return;
    const isCodeAssist = path.includes("/v1internal:");
    const isCall = isCodeAssist
      ? path.includes(":streamGenerateContent")
      : /responses|messages|completions|Content/.test(path) && request.method === "POST";
    if (request.headers.upgrade) return answerJson(response, { status: 426 });
    if (isCodeAssist && !isCall) return answerJson(response, { status: 200, body: CODE_ASSIST_ACCOUNT });
    if (!isCall && (request.method !== "GET" || !(peer in PEERS))) return answerJson(response, { status: 404 });
    const outer = JSON.parse(raw || "{}");
    const body = isCodeAssist ? { ...outer.request, model: outer.model } : outer;
    const texts = textsIn(body);
    const model = body.model ?? /models\/([^:?]+)/.exec(path)?.[1] ?? PEERS[peer].defaultModel;
    const received = {
      peer,
      path,
      headers: request.headers,
      body,
      model,
      outputLimit:
        body.max_output_tokens ??
        body.max_completion_tokens ??
        body.max_tokens ??
        body.generationConfig?.maxOutputTokens,
      texts,
      prompt: texts.join("\n"),
      nth: this.callsOf(peer).length,
      closed,
    };
    if (request.method === "GET") {
      this.lookUps.push(received);
      return answerJson(
        response,
        this.lookUpAnswers[peer] ?? { status: 200, body: { id: model, object: "list", data: [{ id: model }] } },
      );
    }

    this.calls.push(received);
    const script = this.scripts[peer] ??
      this.scripts.all ?? { status: 400, body: { error: { message: "No script." } } };
    await play(script, received, response);
  }
}

/** What a service adds to every reply that it streams. */
interface Additions {
  headers?: Record<string, string>;
  usage?(input: number, output: number): object;
}

export async function play(
  script: Script,
  received: Received,
  response: ServerResponse,
  { headers, usage }: Additions = {},
): Promise<void> {
  const behaviour =
    typeof script === "function" ? await script(received) : ([script].flat()[received.nth] ?? [script].flat().at(-1));
  if (behaviour === undefined || "status" in behaviour) return answerJson(response, behaviour ?? { status: 500 });
  response.writeHead(200, {
    "content-type": "text/event-stream",
    ...headers,
    ...("reply" in behaviour && behaviour.headers),
  });
  if ("frames" in behaviour) response.end(behaviour.frames);
  else await stream(response, received, behaviour, usage);
}

export function answerJson(response: ServerResponse, { status, body, headers }: Refused): void {
  response.writeHead(status, { "content-type": "application/json", ...headers });
  response.end(JSON.stringify(body ?? { error: { code: status, message: `Scripted ${status}.` } }));
}

async function stream(
  response: ServerResponse,
  request: Received,
  behaviour: Streamed,
  usage: Additions["usage"],
): Promise<void> {
  const { reply, model = request.model, ending = "complete", extraUsage, breakOff, pause } = behaviour;
  const whole = typeof reply === "string" ? reply : JSON.stringify(reply);
  const { tokens = { input: Math.ceil(Buffer.byteLength(request.prompt) / 4), output: Math.ceil(whole.length / 4) } } =
    behaviour;
  const half = Math.ceil(whole.length / 2);
  const frames = FRAMES[PEERS[request.peer].wire]({
    pieces: [whole.slice(0, half), whole.slice(half)],
    model,
    ending,
    tokens,
    extraUsage: extraUsage ?? (tokens ? usage?.(tokens.input, tokens.output) : undefined),
  });
  if (request.path.includes("/v1internal:")) {
    for (const list of Object.values(frames) as string[][])
      list.splice(0, list.length, ...list.map((frame) => `data: {"response":${frame.slice(6).trim()}}\n\n`));
  }
  response.write([...frames.opening, frames.pieces[0]].join(""));
  await pause;
  if (breakOff === undefined) response.end([frames.pieces[1], ...frames.closing].join(""));
  else if (breakOff === "close") response.end(frames.pieces[1]);
  else if (breakOff === "drop") response.write(frames.pieces[1], () => response.destroy());
  else if (breakOff !== "hang") response.end(breakOff.frames);
}
