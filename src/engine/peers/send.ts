import { yieldToEventLoop } from "../base/event-loop";
import type { Wire } from "../model/catalog";
import { isSameModel } from "../model/model-names";
import { CANCELLED, isTurnedAway, type Problem } from "../model/problem";
import type { Usage } from "../model/prompt";
import type { Settings } from "../settings/settings";
import { maskKeys } from "../subject/secrets/masker";
import type {
  Access,
  Adapter,
  Connection,
  HttpAccess,
  ListedModel,
  ModelListing,
  PeerRequest,
  Transcript,
} from "./connection";
import { diagnose, type Exchange, kindInStream, problemOf, retryAfterMs, webPageProblem } from "./diagnose";
import type { TokenBounds } from "./estimate";
import { headersFor } from "./headers";
import { forgetKey, maskPrintedKeys, withKey } from "./key-command";
import type { Network } from "./network";
import { type Allowance, allowancesIn, timeUntilRoom } from "./rate-limits";

const ADAPTERS: Record<Wire, () => Promise<Adapter>> = {
  responses: () => import("./adapters/responses"),
  chat: () => import("./adapters/chat"),
  messages: () => import("./adapters/messages"),
  gemini: () => import("./adapters/gemini"),
};

const LONGEST_REPLY_CHARS = 2_000_000;
const LOOK_UP_TIMEOUT_MS = 20_000;
/** Reasoning is hidden, so only the clock bounds it. Both figures are assumed to be well beyond any of these vendors'. */
const MOST_TOKENS_A_SECOND = 500;
const SECONDS_TO_STOP = 4;

export interface Line {
  network: Network;
  route: Access;
  /** Takes the user's keys out of what a vendor sends back. */
  mask(text: string): string;
}

/** A line that still lacks its route. */
export function lineFor(network: Network, { allKeys }: Pick<Settings, "allKeys">): Omit<Line, "route"> {
  return { network, mask: (text) => maskKeys(text, allKeys) };
}

export interface Sent {
  text: string;
  servedModel: string | null;
  usage: Usage | null;
  problem: Problem | null;
  /** Nothing reached a model, so nothing is owed. */
  free: boolean;
  /** For a call that reported no usage. */
  bounds: TokenBounds;
  retryAfterMs: number | null;
}

export interface SendOptions {
  signal: AbortSignal;
  timeoutMs: number;
  onProgress(characters: number): void;
  /** Called as soon as the response's headers are in. */
  onAllowances?(allowances: Allowance[]): void;
}

/** One request and its outcome. It never throws, and never retries. */
export async function send(line: Line, request: PeerRequest, options: SendOptions): Promise<Sent> {
  const stop = new AbortController();
  const stopWith = (problem: Problem) => (): void => stop.abort(problem);
  const cancel = stopWith(CANCELLED);
  const deadline = setTimeout(
    stopWith({ kind: "timeout", message: `timed out after ${options.timeoutMs / 1000} s` }),
    options.timeoutMs,
  );
  options.signal.addEventListener("abort", cancel);
  if (options.signal.aborted) cancel();

  let characters = 0;
  const transcript: Transcript = {
    text: "",
    servedModel: null,
    usage: null,
    ending: null,
    detail: "",
    progress(piece) {
      characters += piece.length;
      if (characters > LONGEST_REPLY_CHARS)
        stop.abort({ kind: "unreadable", message: `sent more than ${LONGEST_REPLY_CHARS} characters` });
      options.onProgress(characters);
    },
  };
  const { route, network } = line;
  const mask = (text: string): string => line.mask(maskPrintedKeys(text));
  const exchange: Exchange = { attempted: false, response: null, error: null };
  let thrown: unknown = null;
  const startedAt = Date.now();
  try {
    if ("driver" in route) {
      await route.driver.check(stop.signal);
      exchange.attempted = true;
      await route.driver.stream(request, transcript, stop.signal);
    } else {
      const adapter = await ADAPTERS[route.wire]();
      // Loading an SDK is a stall of its own.
      await yieldToEventLoop();
      const connection = connect(network, await withKey(route, stop.signal), stop.signal, exchange, options);
      await adapter.stream(connection, request, transcript);
    }
  } catch (error) {
    thrown = error;
  } finally {
    clearTimeout(deadline);
    options.signal.removeEventListener("abort", cancel);
  }

  const replyBegan = characters > 0 || transcript.hasBegun === true;
  let problem: Problem | null;
  if (stop.signal.aborted && transcript.ending === null) problem = stop.signal.reason as Problem;
  else if (thrown !== null && (transcript.ending === null || !stop.signal.aborted)) {
    problem = diagnose(thrown, exchange, { proxy: line.network.proxy, replyBegan, mask });
  } else problem = problemOfEnding(transcript.ending, mask(transcript.detail), replyBegan);
  if (problem?.kind === "broken_stream" && !replyBegan) problem = webPageProblem(exchange) ?? problem;
  // Frees the socket of a stream that was left unread.
  cancel();
  if (problem?.kind === "key" && exchange.attempted) forgetKey(route);

  const served = servedModelOf(route, request.model, exchange, transcript);
  const usage = isPlausible(transcript.usage) ? transcript.usage : null;
  const refusedAtTheDoor = problem?.kind === "refusal" && (exchange.response?.status ?? 0) >= 400;
  const wroteNothing = problem !== null && (isTurnedAway(problem) || refusedAtTheDoor || !exchange.attempted);
  const input = transcript.inputTokens !== undefined && transcript.inputTokens > 0 ? transcript.inputTokens : undefined;
  // After a gateway's own error, such as a 504, the vendor may still be writing.
  const hasStopped =
    "driver" in route
      ? transcript.ending === "complete"
      : route.stopsOnHangUp && problem !== null && (exchange.response?.status ?? 200) < 300;
  const seconds = (Date.now() - startedAt) / 1000 + SECONDS_TO_STOP;
  const written = hasStopped ? Math.ceil(seconds * MOST_TOKENS_A_SECOND) + characters : undefined;
  return {
    text: mask(transcript.text),
    servedModel: served === null ? null : mask(served),
    usage,
    problem,
    free: usage === null && wroteNothing && input === undefined,
    bounds: { input, output: wroteNothing ? 0 : written },
    retryAfterMs: retryAfterMs(thrown, exchange) ?? (problem?.kind === "rate_limit" ? timeUntilRoom(exchange) : null),
  };
}

/** Null if the route does not say. */
function servedModelOf(route: Access, model: string, { response }: Exchange, transcript: Transcript): string | null {
  const named = response?.headers.get("x-ms-served-model") || transcript.servedModel;
  if (named === null || "driver" in route) return named;
  if (named === route.openRouter?.slug) return model;
  // A deployment's name, sent back, confirms nothing.
  return named === route.sentModel && !isSameModel(model, named) ? null : String(named);
}

function problemOfEnding(ending: Transcript["ending"], detail: string, replyBegan: boolean): Problem | null {
  switch (ending) {
    case "complete":
      return null;
    case "cut_off":
      return { kind: "cut_off", message: `was cut off before the end of its reply (${detail})` };
    case "refusal":
      return problemOf("refusal", detail);
    case "failed":
      return problemOf(kindInStream(detail, replyBegan), detail);
    case null:
      return problemOf("broken_stream", "the stream ended without the vendor's sign of success");
  }
}

/** Figures that are missing or make no sense count as unknown, never as zero. */
function isPlausible(usage: Usage | null): usage is Usage {
  return (
    usage !== null && usage.input > 0 && Object.values(usage).every((value) => Number.isFinite(value) && value >= 0)
  );
}

/** Whether a peer can be called with this model. It costs nothing. */
export function lookUp(line: Line, model: string): Promise<ModelListing | Problem> {
  return ask(line, (adapter, connection) => adapter.lookUp(connection, model), { found: true, retiresAt: null });
}

/** The models that a key can use. It costs nothing. */
export function listModels(line: Line): Promise<ListedModel[] | Problem> {
  return ask(line, (adapter, connection) => adapter.list(connection), []);
}

/** Asks a route something that costs nothing. */
export async function ask<T>(
  line: Line,
  overHttp: (adapter: Adapter, connection: Connection) => Promise<T>,
  ofDriver: T,
): Promise<T | Problem> {
  const { network, route } = line;
  const exchange: Exchange = { attempted: false, response: null, error: null };
  let signal: AbortSignal | undefined;
  try {
    // A key's command has a time limit of its own.
    const access = "driver" in route ? route : await withKey(route);
    signal = AbortSignal.timeout(LOOK_UP_TIMEOUT_MS);
    if ("driver" in access) return await access.driver.check(signal).then(() => ofDriver);
    const answer = await overHttp(await ADAPTERS[access.wire](), connect(network, access, signal, exchange));
    return webPageProblem(exchange) ?? answer;
  } catch (error) {
    if (signal?.aborted) return problemOf("network", `no answer in ${LOOK_UP_TIMEOUT_MS / 1000} s`);
    const mask = (text: string): string => line.mask(maskPrintedKeys(text));
    const problem =
      webPageProblem(exchange) ?? diagnose(error, exchange, { proxy: network.proxy, replyBegan: false, mask });
    if (problem.kind === "key") forgetKey(route);
    return problem;
  }
}

/** Notes in `exchange` what happens beneath the SDK. */
function connect(
  network: Network,
  route: HttpAccess,
  signal: AbortSignal,
  exchange: Exchange,
  { onAllowances }: Pick<SendOptions, "onAllowances"> = {},
): Connection {
  const fetch: Connection["fetch"] = async (url, init) => {
    signal.throwIfAborted();
    Object.assign(exchange, { attempted: true, response: null });
    try {
      // A redirect would take the key and the code to a place that the user did not name.
      const response = await network.fetch(url, {
        ...init,
        headers: headersFor(route, new Headers(init?.headers)),
        redirect: "manual",
      });
      exchange.response = response;
      onAllowances?.(allowancesIn(response.headers));
      return response;
    } catch (error) {
      exchange.error = error;
      throw error;
    }
  };
  return { ...route, fetch, signal };
}
