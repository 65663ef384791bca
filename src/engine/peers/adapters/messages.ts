// Anthropic's Messages protocol.

import Anthropic from "@anthropic-ai/sdk";
import { traitsOf } from "../../model/model-names";
import type { Usage } from "../../model/prompt";
import {
  type Connection,
  isCachePoint,
  type ListedModel,
  type ModelListing,
  NO_SDK_TIMEOUT,
  type PeerRequest,
  type Transcript,
} from "../connection";

const ENDINGS: Partial<Record<Anthropic.StopReason, Transcript["ending"]>> = {
  end_turn: "complete",
  max_tokens: "cut_off",
  model_context_window_exceeded: "cut_off",
  refusal: "refusal",
};

function clientFor(connection: Connection): Anthropic {
  return new Anthropic({
    apiKey: connection.key,
    authToken: null,
    baseURL: connection.baseUrl,
    defaultHeaders: connection.headers,
    fetch: connection.fetch,
    maxRetries: 0,
    timeout: NO_SDK_TIMEOUT,
    streamIdleTimeout: null,
    openTelemetry: false,
    logLevel: "off",
  });
}

export async function stream(connection: Connection, request: PeerRequest, transcript: Transcript): Promise<void> {
  const { prompt } = request;
  const effort = request.effort as Anthropic.OutputConfig["effort"];
  const events = await clientFor(connection).messages.create(
    {
      model: request.model,
      max_tokens: request.maxOutputTokens,
      system: prompt.system,
      messages: prompt.messages.map(({ role, text }, index) => ({
        role,
        content: [
          {
            type: "text",
            text,
            ...(isCachePoint(prompt.messages, index) && { cache_control: { type: "ephemeral", ttl: "5m" } }),
          },
        ],
      })),
      ...(traitsOf(request.model).adaptiveThinking && { thinking: { type: "adaptive" } }),
      output_config: { format: { type: "json_schema", schema: prompt.schema }, ...(effort && { effort }) },
      stream: true,
    },
    { signal: connection.signal },
  );

  let opening: Anthropic.Usage | undefined;
  let ending: Transcript["ending"] = null;
  for await (const event of events) {
    if (event.type === "message_start") {
      transcript.servedModel = event.message.model || null;
      opening = event.message.usage;
      if (opening) transcript.inputTokens = convertUsage(opening, opening).input;
    } else if (event.type === "content_block_start") {
      transcript.hasBegun = true;
      if (event.content_block.type === "text") transcript.text += event.content_block.text;
    } else if (event.type === "content_block_delta") {
      if (event.delta.type === "thinking_delta") transcript.progress(event.delta.thinking);
      if (event.delta.type !== "text_delta") continue;
      transcript.text += event.delta.text;
      transcript.progress(event.delta.text);
    } else if (event.type === "message_delta" && event.delta.stop_reason) {
      ending = ENDINGS[event.delta.stop_reason] ?? "failed";
      transcript.detail = event.delta.stop_details?.category ?? event.delta.stop_reason;
      transcript.usage = event.usage ? convertUsage(opening, event.usage) : null;
    } else if (event.type === "message_stop") {
      transcript.ending = ending;
    }
  }
}

function convertUsage(opening: Anthropic.Usage | undefined, last: Anthropic.MessageDeltaUsage): Usage {
  const cacheRead = last.cache_read_input_tokens ?? opening?.cache_read_input_tokens ?? 0;
  const cacheWrite = last.cache_creation_input_tokens ?? opening?.cache_creation_input_tokens ?? 0;
  return {
    input: (last.input_tokens ?? opening?.input_tokens ?? Number.NaN) + cacheRead + cacheWrite,
    cacheRead,
    cacheWrite,
    output: last.output_tokens,
    reasoning: last.output_tokens_details?.thinking_tokens ?? 0,
  };
}

export async function lookUp(connection: Connection, model: string): Promise<ModelListing> {
  const info = await clientFor(connection).models.retrieve(model, {}, { signal: connection.signal });
  return { found: info.lifecycle !== "retired", retiresAt: info.retires_at ?? null };
}

export async function list(connection: Connection): Promise<ListedModel[]> {
  const { data } = await clientFor(connection).models.list({ limit: 1000 }, { signal: connection.signal });
  return data
    .filter(({ lifecycle }) => lifecycle !== "retired")
    .map(({ id, retires_at }) => ({ id, retiresAt: retires_at ?? null }));
}
