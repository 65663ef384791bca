export interface Message {
  role: "user" | "assistant";
  text: string;
}

export interface Prompt {
  system: string;
  /** Within a snapshot this only grows at its end, so that vendors' caches hit. */
  messages: Message[];
  schema: Record<string, unknown>;
}

/** Tokens. Cache reads and writes are part of `input`, and reasoning is part of `output`. */
export interface Usage {
  input: number;
  cacheRead: number;
  cacheWrite: number;
  output: number;
  reasoning: number;
  /** The vendor's own figure for the call, where it gives one. */
  reportedUsd?: number;
}

export function promptBytes({ system, messages, schema }: Prompt): number {
  const texts = [system, JSON.stringify(schema), ...messages.map(({ text }) => text)];
  return texts.reduce((bytes, text) => bytes + Buffer.byteLength(text), 0);
}
