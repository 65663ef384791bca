// Each vendor's stream, written by hand from its SDK's types. None of this was recorded from a live API.
import type { Wire } from "../../src/engine/model/catalog";

export interface Tokens {
  /** With cache reads and writes in it. */
  input: number;
  cacheRead?: number;
  cacheWrite?: number;
  /** With reasoning in it. */
  output: number;
  reasoning?: number;
}

export interface Completion {
  pieces: string[];
  model: string | null;
  ending: "complete" | "cut_off" | "refusal" | "strange";
  tokens: Tokens | null;
  /** Merged into the vendor's usage object. */
  extraUsage?: object | undefined;
}

/** Server-sent events: those before the text, one per piece of it, and those that end the stream. */
export interface Frames {
  opening: string[];
  pieces: string[];
  closing: string[];
}

const data = (payload: object): string => `data: ${JSON.stringify(payload)}\n\n`;
export const typed = (payload: { type: string; [field: string]: unknown }): string =>
  `event: ${payload.type}\n${data(payload)}`;

function responses({ pieces, model, ending, tokens, extraUsage }: Completion): Frames {
  const status = { complete: "completed", refusal: "completed", cut_off: "incomplete", strange: "failed" }[ending];
  const content =
    ending === "refusal"
      ? { type: "refusal", refusal: "I can't help with that." }
      : { type: "output_text", text: pieces.join("") };
  const item = { type: "message", id: "msg_1", role: "assistant", content: [content] };
  const response = {
    id: "resp_1",
    model: model ?? undefined,
    status,
    incomplete_details: ending === "cut_off" ? { reason: "max_output_tokens" } : null,
    error: ending === "strange" ? { code: "server_error", message: "Something broke." } : null,
    output: [{ type: "reasoning", summary: [] }, item],
    usage: tokens && {
      input_tokens: tokens.input,
      input_tokens_details: { cached_tokens: tokens.cacheRead ?? 0, cache_write_tokens: tokens.cacheWrite ?? 0 },
      output_tokens: tokens.output,
      output_tokens_details: { reasoning_tokens: tokens.reasoning ?? 0 },
      total_tokens: tokens.input + tokens.output,
      ...extraUsage,
    },
  };
  return {
    opening: [
      typed({ type: "response.created", response: { model: model ?? undefined, status: "in_progress", output: [] } }),
    ],
    pieces: pieces.map((delta) => typed({ type: "response.output_text.delta", delta })),
    closing: [typed({ type: "response.output_item.done", item }), typed({ type: `response.${status}`, response })],
  };
}

function messages({ pieces, model, ending, tokens }: Completion): Frames {
  const { input = 0, cacheRead = 0, cacheWrite = 0, output = 0, reasoning = 0 } = tokens ?? {};
  const usage = tokens && {
    input_tokens: input - cacheRead - cacheWrite,
    cache_read_input_tokens: cacheRead,
    cache_creation_input_tokens: cacheWrite,
    output_tokens: 1,
  };
  const stop = {
    complete: "end_turn",
    cut_off: "max_tokens",
    refusal: "refusal",
    strange: "schema_enforcement_failed",
  }[ending];
  return {
    opening: [
      typed({
        type: "message_start",
        message: { id: "msg_1", type: "message", role: "assistant", model, content: [], usage },
      }),
      typed({ type: "content_block_start", index: 0, content_block: { type: "thinking", thinking: "" } }),
      typed({ type: "content_block_delta", index: 0, delta: { type: "thinking_delta", thinking: "Hm." } }),
      typed({ type: "content_block_stop", index: 0 }),
      typed({ type: "content_block_start", index: 1, content_block: { type: "text", text: "" } }),
    ],
    pieces: pieces.map((text) => typed({ type: "content_block_delta", index: 1, delta: { type: "text_delta", text } })),
    closing: [
      typed({ type: "content_block_stop", index: 1 }),
      typed({
        type: "message_delta",
        delta: { stop_reason: stop },
        usage: tokens && { output_tokens: output, output_tokens_details: { thinking_tokens: reasoning } },
      }),
      typed({ type: "message_stop" }),
    ],
  };
}

function gemini({ pieces, model, ending, tokens }: Completion): Frames {
  const modelVersion = model ?? undefined;
  const chunk = (part: object): string =>
    data({ modelVersion, candidates: [{ content: { role: "model", parts: [part] } }] });
  const finishReason = { complete: "STOP", cut_off: "MAX_TOKENS", refusal: "SAFETY", strange: "OTHER" }[ending];
  const usageMetadata = tokens && {
    promptTokenCount: tokens.input,
    cachedContentTokenCount: tokens.cacheRead,
    candidatesTokenCount: tokens.output - (tokens.reasoning ?? 0),
    thoughtsTokenCount: tokens.reasoning,
  };
  return {
    opening: [chunk({ text: "Hm.", thought: true })],
    pieces: pieces.map((text) => chunk({ text })),
    closing: [data({ modelVersion, candidates: [{ finishReason }], usageMetadata })],
  };
}

function chat({ pieces, model, ending, tokens, extraUsage }: Completion): Frames {
  const chunk = (delta: object, reason: string | null = null): string =>
    data({ model, choices: [{ index: 0, delta, finish_reason: reason }] });
  const reason = {
    complete: "stop",
    cut_off: "length",
    refusal: "content_filter",
    strange: "insufficient_system_resource",
  }[ending];
  const usage = tokens && {
    prompt_tokens: tokens.input,
    prompt_cache_hit_tokens: tokens.cacheRead ?? 0,
    completion_tokens: tokens.output,
    completion_tokens_details: { reasoning_tokens: tokens.reasoning ?? 0 },
    ...extraUsage,
  };
  return {
    opening: [": keep-alive\n\n", chunk({ role: "assistant", reasoning_content: "Hm." })],
    pieces: pieces.map((content) => chunk({ content })),
    closing: [chunk({}, reason), data({ model, choices: [], usage }), "data: [DONE]\n\n"],
  };
}

export const FRAMES: Record<Wire, (completion: Completion) => Frames> = { responses, messages, gemini, chat };

// biome-ignore lint/suspicious/noExplicitAny: tests read whatever an SDK put on the wire
export type Json = any;

/** The system prompt, then each message, whatever the wire. */
export function textsIn(body: Json): string[] {
  const textOf = (content: Json): string =>
    typeof content === "string" ? content : content.map((part: Json) => part.text).join("");
  const system = body.system ?? body.instructions ?? body.systemInstruction?.parts;
  const turns: Json[] = body.input ?? body.messages ?? body.contents ?? [];
  return [...(system ? [textOf(system)] : []), ...turns.map((turn) => textOf(turn.content ?? turn.parts ?? ""))];
}
