// Chat Completions, as DeepSeek, OpenRouter and OpenAI-compatible servers speak it.

import type OpenAI from "openai";
import { bareName, makerOf, traitsOf } from "../../model/model-names";
import { type Message, promptBytes, type Usage } from "../../model/prompt";
import {
  type Connection,
  isCachePoint,
  type LimitField,
  type OpenRouterTerms,
  type PeerRequest,
  type Transcript,
} from "../connection";
import { refuseIfTruncated } from "../truncation";
import { openAiClient } from "./openai-client";
import { sendOrConcede } from "./refusals";

export { list, lookUp } from "./openai-client";

type Params = OpenAI.ChatCompletionCreateParamsStreaming;

/** OpenAI's words, and those that other servers pass on from their models. */
const ENDINGS = new Map<string, Transcript["ending"]>([
  ...["stop", "eos", "eos_token", "end_turn"].map((reason) => [reason, "complete"] as const),
  ...["length", "model_length", "max_tokens"].map((reason) => [reason, "cut_off"] as const),
  ["content_filter", "refusal"],
]);
/** These refuse `max_tokens`. Some servers ignore the newer field, so it is not sent to all. */
const OPENAI_REASONING = /^(gpt-[5-9]|o\d)/;

/** Mistral and some gateways send a list, in which reasoning has parts of its own. */
type Content = string | { type?: string; text?: string; thinking?: Content }[] | null | undefined;
type Delta = Partial<Record<"content" | "reasoning_content" | "reasoning", Content>>;

export async function stream(connection: Connection, request: PeerRequest, transcript: Transcript): Promise<void> {
  for await (const chunk of await open(connection, request)) {
    const choice = chunk.choices?.[0];
    const delta: Delta = choice?.delta ?? {};
    transcript.text += replyIn(delta.content);
    transcript.progress(allIn(delta.content) + allIn(delta.reasoning_content ?? delta.reasoning));
    transcript.servedModel = chunk.model || transcript.servedModel;
    if (chunk.usage) transcript.usage = convertUsage(chunk.usage, connection.dialect === "openrouter");
    if (choice?.finish_reason) {
      transcript.detail = String(choice.finish_reason);
      transcript.ending = ENDINGS.get(transcript.detail.toLowerCase()) ?? "failed";
    }
  }
  if (connection.dialect === "compatible" && transcript.usage?.input)
    refuseIfTruncated(request.prompt, transcript.usage.input);
}

function open(connection: Connection, request: PeerRequest): Promise<AsyncIterable<OpenAI.ChatCompletionChunk>> {
  const { openRouter, signal } = connection;
  const send = (params: Params): Promise<AsyncIterable<OpenAI.ChatCompletionChunk>> =>
    openAiClient(connection).chat.completions.create(params, { signal });
  if (openRouter) return send(paramsForOpenRouter(openRouter, request));
  // An alias does not tell which model is behind it, but the refusal does.
  return sendOrConcede(connection, /max_completion_tokens/, (concedes) => {
    const isNewer = concedes || OPENAI_REASONING.test(bareName(request.model));
    return send(paramsFor(connection, request, isNewer ? "max_completion_tokens" : "max_tokens"));
  });
}

function paramsFor({ dialect, sentModel }: Connection, request: PeerRequest, limitField: LimitField): Params {
  const { prompt, effort } = request;
  const isCompatible = dialect === "compatible";
  const messages = isCompatible ? alternating(prompt.messages) : prompt.messages;
  return {
    model: sentModel ?? request.model,
    messages: [
      { role: "system", content: prompt.system },
      ...messages.map(({ role, text }) => ({ role, content: text })),
    ],
    // DeepSeek takes no schema; the system prompt shows the shape.
    response_format: isCompatible ? schemaFormat(request) : { type: "json_object" },
    [limitField]: request.maxOutputTokens,
    ...(effort && { reasoning_effort: effort }),
    stream: true,
    stream_options: { include_usage: true },
  };
}

function paramsForOpenRouter(terms: OpenRouterTerms, request: PeerRequest): Params {
  const { prompt, model, effort, cacheKey } = request;
  const { explicitCache } = traitsOf(model);
  // The other makers' caches need no marks.
  const mark = explicitCache
    ? { prompt_cache_breakpoint: { mode: "explicit" as const } }
    : makerOf(model) === "Anthropic" && { cache_control: { type: "ephemeral" } };
  const messages = (mark ? prompt.messages : alternating(prompt.messages)).map(({ role, text }, index) =>
    mark && role === "user"
      ? { role, content: [{ type: "text" as const, text, ...(isCachePoint(prompt.messages, index) && mark) }] }
      : { role, content: text },
  );
  const { input, output } = terms.mostRates(promptBytes(prompt));
  const own = {
    provider: {
      zdr: true,
      data_collection: "deny",
      // A host could else ignore the output limit or the schema.
      require_parameters: true,
      max_price: { prompt: input, completion: output, request: 0 },
    },
    // It keeps a review's calls with one host, and so with its cache.
    session_id: cacheKey,
    ...(effort && { reasoning: { effort } }),
    ...(explicitCache && { prompt_cache_key: cacheKey, prompt_cache_options: { mode: "explicit" as const } }),
  };
  return {
    model,
    messages: [{ role: "system", content: prompt.system }, ...messages],
    ...(terms.takesSchema && { response_format: schemaFormat(request) }),
    [terms.limitField]: request.maxOutputTokens,
    stream: true,
    stream_options: { include_usage: true },
    ...own,
  };
}

function schemaFormat({ prompt }: PeerRequest): OpenAI.ResponseFormatJSONSchema {
  return { type: "json_schema", json_schema: { name: "review", strict: true, schema: prompt.schema } };
}

/** The chat templates of many open models refuse two messages in a row from the user. */
function alternating(messages: readonly Message[]): Message[] {
  const joined: Message[] = [];
  for (const { role, text } of messages) {
    const last = joined.at(-1);
    if (last?.role === role) last.text += `\n\n${text}`;
    else joined.push({ role, text });
  }
  return joined;
}

function replyIn(content: Content): string {
  return allIn(Array.isArray(content) ? content.filter(({ type = "text" }) => /^(output_)?text$/.test(type)) : content);
}

function allIn(content: Content): string {
  return Array.isArray(content) ? content.map((part) => part.text ?? allIn(part.thinking)).join("") : (content ?? "");
}

interface OtherUsage {
  prompt_cache_hit_tokens?: number;
  prompt_tokens_details?: { cache_write_tokens?: number };
  cost?: number | null;
  is_byok?: boolean;
  cost_details?: { upstream_inference_cost?: number | null } | null;
}

function convertUsage(usage: OpenAI.CompletionUsage & OtherUsage, reportsCost: boolean): Usage {
  // On the user's own key with a host, OpenRouter's figure is only its fee.
  const [own, hosts] = [usage.cost, usage.is_byok ? usage.cost_details?.upstream_inference_cost : 0];
  return {
    input: usage.prompt_tokens,
    cacheRead: usage.prompt_cache_hit_tokens ?? usage.prompt_tokens_details?.cached_tokens ?? 0,
    cacheWrite: usage.prompt_tokens_details?.cache_write_tokens ?? 0,
    output: Math.max(usage.completion_tokens, (usage.total_tokens ?? 0) - usage.prompt_tokens),
    reasoning: usage.completion_tokens_details?.reasoning_tokens ?? 0,
    ...(reportsCost && typeof own === "number" && typeof hosts === "number" && { reportedUsd: own + hosts }),
  };
}
