// The Responses protocol, as OpenAI, Azure, xAI and Perplexity each speak it.

import type OpenAI from "openai";
import { traitsOf } from "../../model/model-names";
import type { Usage } from "../../model/prompt";
import { type Connection, isCachePoint, type PeerRequest, type Transcript } from "../connection";
import { openAiClient } from "./openai-client";
import { sendOrConcede } from "./refusals";

export { list, lookUp } from "./openai-client";

type Params = OpenAI.Responses.ResponseCreateParamsStreaming;

const NOT_ON_EVERY_DEPLOYMENT = /prompt_cache_(breakpoint|options)|service_tier/;

export async function stream(connection: Connection, request: PeerRequest, transcript: Transcript): Promise<void> {
  for await (const event of await open(connection, request)) {
    if (event.type === "response.output_item.added") transcript.hasBegun = true;
    if (event.type === "response.output_text.delta") transcript.text += event.delta;
    if ("delta" in event && typeof event.delta === "string") transcript.progress(event.delta);
    if ("response" in event) transcript.servedModel = event.response?.model || transcript.servedModel;
    if (event.type === "response.refusal.done") transcript.ending = "refusal";
    if (
      event.type === "response.completed" ||
      event.type === "response.incomplete" ||
      event.type === "response.failed"
    ) {
      if (event.response) readEnding(event.response, transcript);
      return;
    }
  }
}

function open(
  connection: Connection,
  request: PeerRequest,
): Promise<AsyncIterable<OpenAI.Responses.ResponseStreamEvent>> {
  const { dialect, signal } = connection;
  const send = (isOpenAis: boolean): ReturnType<typeof open> =>
    openAiClient(connection).responses.create(paramsFor(connection, request, isOpenAis), { signal });
  if (dialect !== "azure") return send(dialect === "codex");
  return sendOrConcede(connection, NOT_ON_EVERY_DEPLOYMENT, (concedes) => send(!concedes));
}

/** `isOpenAis` adds the fields that only OpenAI's own service is sure to take. */
function paramsFor(connection: Connection, request: PeerRequest, isOpenAis: boolean): Params {
  const { dialect, vendorMayStore, webSearch, sentModel } = connection;
  const { prompt, model, effort, cacheKey } = request;
  const explicitCache = isOpenAis && traitsOf(model).explicitCache === true;
  const input = prompt.messages.map(({ role, text }, index): OpenAI.Responses.EasyInputMessage => {
    if (!explicitCache || role === "assistant") return { type: "message", role, content: text };
    const breakpoint = isCachePoint(prompt.messages, index) && {
      prompt_cache_breakpoint: { mode: "explicit" as const },
    };
    return { type: "message", role, content: [{ type: "input_text", text, ...breakpoint }] };
  });
  const common: Params = {
    model: sentModel ?? model,
    stream: true,
    store: vendorMayStore,
    max_output_tokens: request.maxOutputTokens,
    ...(effort && { reasoning: { effort } }),
  };
  const format = { name: "review", schema: prompt.schema };

  if (dialect === "perplexity") {
    // It answers 400 to a field that it does not know, and a preset would run another vendor's model.
    const search = webSearch && { tools: [{ type: "web_search" as const }], max_steps: 1 };
    const own = { response_format: { type: "json_schema", json_schema: format }, ...search };
    return { ...common, instructions: prompt.system, input, ...own };
  }
  return {
    ...common,
    input: [{ type: "message", role: "system", content: prompt.system }, ...input],
    text: { format: { type: "json_schema", strict: true, ...format } },
    prompt_cache_key: cacheKey,
    ...(isOpenAis && { service_tier: "default" }),
    ...(explicitCache && { prompt_cache_options: { mode: "explicit" } }),
  };
}

function readEnding(response: OpenAI.Responses.Response, transcript: Transcript): void {
  // A model may comment on its work in messages of their own before it answers.
  const messages = (response.output ?? []).flatMap((item) =>
    item.type === "message" && item.phase !== "commentary" ? [item] : [],
  );
  const parts = messages.flatMap((message) => message.content ?? []);
  const refusal = parts.find((part) => part.type === "refusal");
  const reason = response.incomplete_details?.reason;
  transcript.text = parts.map((part) => (part.type === "output_text" ? part.text : "")).join("") || transcript.text;
  transcript.usage = response.usage ? convertUsage(response.usage) : null;
  transcript.detail =
    refusal?.refusal ??
    reason ??
    (response.error ? `${response.error.code}: ${response.error.message}` : `${response.status}`);

  if (refusal || transcript.ending === "refusal" || reason === "content_filter") transcript.ending = "refusal";
  else if (response.status === "completed") transcript.ending = "complete";
  else transcript.ending = response.status === "incomplete" ? "cut_off" : "failed";
}

interface PerplexityUsage {
  input_tokens_details?: { cache_read_input_tokens?: number; cache_creation_input_tokens?: number };
  cost?: { total_cost?: number };
}

function convertUsage(usage: OpenAI.Responses.ResponseUsage & PerplexityUsage): Usage {
  const cache = usage.input_tokens_details;
  return {
    input: usage.input_tokens,
    cacheRead: cache?.cached_tokens ?? cache?.cache_read_input_tokens ?? 0,
    cacheWrite: cache?.cache_write_tokens ?? cache?.cache_creation_input_tokens ?? 0,
    // xAI may count reasoning beside the output; the total has it either way.
    output: Math.max(usage.output_tokens, (usage.total_tokens ?? 0) - usage.input_tokens),
    reasoning: usage.output_tokens_details?.reasoning_tokens ?? 0,
    ...(typeof usage.cost?.total_cost === "number" && { reportedUsd: usage.cost.total_cost }),
  };
}
