import type { PeerId } from "../../model/catalog";
import type { Message } from "../../model/prompt";
import type { Settings } from "../../settings/settings";
import type { Pricing } from "../prices";
import type { Peer } from "./peer";

export interface RouteContext {
  settings: Settings;
  pricing: Pricing;
  env: NodeJS.ProcessEnv;
  /** Null outside the editor. */
  editorModels: readonly EditorModel[] | null;
}

/** One way to reach models. It finds its own credentials, and puts them into each of its peers. */
export interface Route {
  /** Null if the name is not one of this route's. */
  find(name: PeerId, context: RouteContext): Peer | null;
  /** The names of those that the user has a key for, has listed, or may have installed. */
  names(context: RouteContext): PeerId[];
}

/** A chat model that the editor offers. */
export interface EditorModel {
  /** The extension that provides it, such as "copilot". */
  provider: string;
  id: string;
  family: string;
  maxInputTokens: number;
  countTokens?(text: string): Promise<number>;
  /** Throws the editor's own errors, with their codes. */
  stream(messages: Message[], signal: AbortSignal): AsyncIterable<string>;
}
