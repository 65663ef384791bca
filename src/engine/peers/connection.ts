import type { ApiPeerId, CloudId, Effort, Wire } from "../model/catalog";
import type { Message, Prompt, Usage } from "../model/prompt";

export interface PeerRequest {
  prompt: Prompt;
  model: string;
  effort: Effort | null;
  maxOutputTokens: number;
  /** The same for all calls that share a prompt's start. */
  cacheKey: string;
}

/** A command of the user's that prints a key. */
export interface KeyCommand {
  command: string;
  env: NodeJS.ProcessEnv;
}

/** What a request must hold for OpenRouter to find it a host at the price that was reserved. */
export interface OpenRouterTerms {
  /** The model's dated name, under which a reply may come. */
  slug: string;
  takesSchema: boolean;
  limitField: LimitField;
  /** USD per million tokens. */
  mostRates(inputTokens: number): { input: number; output: number };
}

export type LimitField = "max_tokens" | "max_completion_tokens";

/** How to reach a peer over HTTP. Holds its key, so it is never stored. */
export interface HttpAccess {
  wire: Wire;
  /** Whose form of that protocol. */
  dialect: ApiPeerId | CloudId | "openrouter" | "compatible";
  /** Empty for an endpoint that wants none, or has a command for it. */
  key: string;
  keyCommand?: KeyCommand;
  /** The header that takes the bare key, where it is no bearer token. */
  keyHeader?: string;
  /** What requests call the model, where that is a deployment or an alias. */
  sentModel?: string;
  openRouter?: OpenRouterTerms;
  baseUrl: string;
  /** Sent with every request, beside the SDK's own. */
  headers?: Record<string, string>;
  /** Set only where the service is known to stop writing, and billing, once the connection is closed. */
  stopsOnHangUp?: boolean;
  vendorMayStore: boolean;
  webSearch: boolean;
}

/** A program or an editor model. Both functions throw a PeerError. */
export interface Driver {
  /** Whether a call can be made. It sends no code, and uses up nothing. */
  check(signal: AbortSignal): Promise<void>;
  stream(request: PeerRequest, transcript: Transcript, signal: AbortSignal): Promise<void>;
}

export type Access = HttpAccess | { driver: Driver };

export type Fetch = (url: string | URL | Request, init?: RequestInit) => Promise<Response>;

export interface Connection extends HttpAccess {
  fetch: Fetch;
  signal: AbortSignal;
}

/** An adapter writes here as the stream comes in, so that what arrived is known however the stream ends. */
export interface Transcript {
  text: string;
  servedModel: string | null;
  usage: Usage | null;
  /** The prompt's tokens, from a vendor that counts them before it answers. */
  inputTokens?: number;
  /** The model is at work, though it may show nothing yet. */
  hasBegun?: boolean;
  /** Stays null until the vendor says how the reply ended. */
  ending: "complete" | "cut_off" | "refusal" | "failed" | null;
  /** The vendor's own words for the ending. */
  detail: string;
  /** Call with each piece of the reply or of its reasoning. */
  progress(piece: string): void;
}

export interface ModelListing {
  found: boolean;
  retiresAt: string | null;
}

export interface ListedModel {
  id: string;
  retiresAt: string | null;
}

/** One wire protocol. Its functions throw what the SDK throws. */
export interface Adapter {
  stream(connection: Connection, request: PeerRequest, transcript: Transcript): Promise<void>;
  /** Free of charge. */
  lookUp(connection: Connection, model: string): Promise<ModelListing>;
  list(connection: Connection): Promise<ListedModel[]>;
}

/** The engine keeps the time, so the SDKs' own timers are set as far off as they go. */
export const NO_SDK_TIMEOUT = 2 ** 31 - 1;

/** The change itself, and the last three things said to the peer: a vendor takes at most four such marks. */
export function isCachePoint(messages: readonly Message[], index: number): boolean {
  const later = messages.slice(index + 1).filter(({ role }) => role === "user");
  return index === 0 || (messages[index]?.role === "user" && later.length < 3);
}
