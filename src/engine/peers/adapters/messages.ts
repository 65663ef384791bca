// Anthropic's Messages protocol, as Anthropic, Bedrock and Vertex each speak it.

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
import { foundIfOnlyEmpty, sendOrConcede } from "./refusals";

const VERTEX_VERSION = "vertex-2023-10-16";
const VERTEX_MODELS = "/publishers/anthropic/models";
/** A Google organisation's policy can withhold schemas from partners' models. */
const SCHEMA_REFUSED = /structured_outputs|allowedPartnerModelFeatures|output_config\.format/;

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
    fetch: connection.fetch,
    maxRetries: 0,
    timeout: NO_SDK_TIMEOUT,
    streamIdleTimeout: null,
    openTelemetry: false,
    logLevel: "off",
  });
}

function paramsFor(request: PeerRequest, hasSchema: boolean): Omit<Anthropic.MessageCreateParamsStreaming, "model"> {
  const { prompt } = request;
  const effort = request.effort as Anthropic.OutputConfig["effort"];
  const format = hasSchema && { format: { type: "json_schema" as const, schema: prompt.schema } };
  return {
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
    ...((format || effort) && { output_config: { ...format, ...(effort && { effort }) } }),
    stream: true,
  };
}

/** Without a schema, the system prompt still shows the reply's shape. */
function open(connection: Connection, request: PeerRequest): Promise<AsyncIterable<Anthropic.RawMessageStreamEvent>> {
  const { dialect, signal, sentModel: model = request.model } = connection;
  const client = clientFor(connection);
  // Bedrock refuses a schema for every model since Opus 4.7.
  if (dialect !== "vertex")
    return client.messages.create({ model, ...paramsFor(request, dialect !== "bedrock") }, { signal });
  const path = `${VERTEX_MODELS}/${encodeURIComponent(model).replace("%40", "@")}:streamRawPredict`;
  return sendOrConcede(connection, SCHEMA_REFUSED, (concedes) => {
    const body = { anthropic_version: VERTEX_VERSION, ...paramsFor(request, !concedes) };
    return client.post(path, { body, stream: true, signal });
  });
}

export async function stream(connection: Connection, request: PeerRequest, transcript: Transcript): Promise<void> {
  const events = await open(connection, request);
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
  const { dialect, signal, sentModel = model } = connection;
  const client = clientFor(connection);
  // Neither cloud has Anthropic's list of models.
  if (dialect === "bedrock")
    return foundIfOnlyEmpty(client.messages.create({ model: sentModel, max_tokens: 1, messages: [] }, { signal }));
  if (dialect === "vertex") {
    const body = { model: sentModel, messages: [{ role: "user", content: "Hello" }] };
    await client.post(`${VERTEX_MODELS}/count-tokens:rawPredict`, { body, signal });
    return { found: true, retiresAt: null };
  }
  const info = await client.models.retrieve(model, {}, { signal });
  return { found: info.lifecycle !== "retired", retiresAt: info.retires_at ?? null };
}

export async function list(connection: Connection): Promise<ListedModel[]> {
  const { data } = await clientFor(connection).models.list({ limit: 1000 }, { signal: connection.signal });
  return data
    .filter(({ lifecycle }) => lifecycle !== "retired")
    .map(({ id, retires_at }) => ({ id, retiresAt: retires_at ?? null }));
}
