// Chat Completions, as DeepSeek and OpenAI-compatible servers speak it.

import type OpenAI from "openai";
import type { Message, Usage } from "../../model/prompt";
import type { Connection, PeerRequest, Transcript } from "../connection";
import { refuseIfTruncated } from "../truncation";
import { openAiClient } from "./openai-client";

export { list, lookUp } from "./openai-client";

const ENDINGS: Record<string, Transcript["ending"]> = {
  stop: "complete",
  length: "cut_off",
  content_filter: "refusal",
};

export async function stream(connection: Connection, request: PeerRequest, transcript: Transcript): Promise<void> {
  const { prompt, effort } = request;
  const isCompatible = connection.dialect === "compatible";
  const chunks = await openAiClient(connection).chat.completions.create(
    {
      model: request.model,
      messages: [
        { role: "system", content: prompt.system },
        ...(isCompatible ? alternating(prompt.messages) : prompt.messages).map(({ role, text }) => ({
          role,
          content: text,
        })),
      ],
      // DeepSeek takes no schema; the system prompt shows the shape.
      response_format: isCompatible
        ? { type: "json_schema", json_schema: { name: "review", strict: true, schema: prompt.schema } }
        : { type: "json_object" },
      max_tokens: request.maxOutputTokens,
      ...(effort && { reasoning_effort: effort }),
      stream: true,
      stream_options: { include_usage: true },
    },
    { signal: connection.signal },
  );
  for await (const chunk of chunks) {
    const choice = chunk.choices?.[0];
    const delta: { content?: string | null; reasoning_content?: string | null; reasoning?: string | null } =
      choice?.delta ?? {};
    transcript.text += delta.content ?? "";
    transcript.progress((delta.content ?? "") + (delta.reasoning_content ?? delta.reasoning ?? ""));
    transcript.servedModel = chunk.model || transcript.servedModel;
    if (chunk.usage) transcript.usage = convertUsage(chunk.usage);
    if (choice?.finish_reason) {
      transcript.ending = ENDINGS[choice.finish_reason] ?? "failed";
      transcript.detail = choice.finish_reason;
    }
  }
  if (isCompatible && transcript.usage?.input) refuseIfTruncated(prompt, transcript.usage.input);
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

function convertUsage(usage: OpenAI.CompletionUsage & { prompt_cache_hit_tokens?: number }): Usage {
  return {
    input: usage.prompt_tokens,
    cacheRead: usage.prompt_cache_hit_tokens ?? usage.prompt_tokens_details?.cached_tokens ?? 0,
    cacheWrite: 0,
    output: Math.max(usage.completion_tokens, (usage.total_tokens ?? 0) - usage.prompt_tokens),
    reasoning: usage.completion_tokens_details?.reasoning_tokens ?? 0,
  };
}
