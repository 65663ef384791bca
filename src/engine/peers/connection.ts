import type { ApiPeerId, Effort, Wire } from "../model/catalog";
import type { Message, Prompt, Usage } from "../model/prompt";

export interface PeerRequest {
  prompt: Prompt;
  model: string;
  effort: Effort | null;
  maxOutputTokens: number;
  /** The same for all calls that share a prompt's start. */
  cacheKey: string;
}

/** How to reach a peer over HTTP. Holds its key, so it is never stored. */
export interface HttpAccess {
  wire: Wire;
  /** Whose form of that protocol. */
  dialect: ApiPeerId | "compatible";
  /** Empty for an endpoint that wants none. */
  key: string;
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
