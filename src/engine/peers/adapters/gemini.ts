// The web build of Google's SDK: unlike the Node build it reads no environment variable and brings no cloud sign-in.

import { type GenerateContentResponseUsageMetadata, GoogleGenAI, type ThinkingLevel } from "@google/genai/web";
import type { Usage } from "../../model/prompt";
import type { Connection, ListedModel, ModelListing, PeerRequest, Transcript } from "../connection";

const REFUSALS = ["SAFETY", "RECITATION", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII", "MODEL_ARMOR"];
const ENDINGS: Record<string, Transcript["ending"]> = {
  STOP: "complete",
  MAX_TOKENS: "cut_off",
  CONTINUATION: "cut_off",
  ...Object.fromEntries(REFUSALS.map((reason) => [reason, "refusal"])),
};

function clientFor({ dialect, key, baseUrl, fetch }: Connection): GoogleGenAI {
  const vertexai = dialect === "vertex";
  // An address on Vertex holds the version, the project and the location.
  return new GoogleGenAI({
    apiKey: key,
    vertexai,
    httpOptions: { baseUrl, fetch, ...(vertexai && { apiVersion: "" }) },
  });
}

export async function stream(connection: Connection, request: PeerRequest, transcript: Transcript): Promise<void> {
  const { prompt, effort } = request;
  const chunks = await clientFor(connection).models.generateContentStream({
    model: connection.sentModel ?? request.model,
    contents: prompt.messages.map(({ role, text }) => ({
      role: role === "assistant" ? "model" : "user",
      parts: [{ text }],
    })),
    config: {
      abortSignal: connection.signal,
      systemInstruction: prompt.system,
      maxOutputTokens: request.maxOutputTokens,
      responseMimeType: "application/json",
      responseJsonSchema: prompt.schema,
      ...(effort && { thinkingConfig: { thinkingLevel: effort.toUpperCase() as ThinkingLevel } }),
      // The SDK would otherwise send further billed requests that no reservation covers.
      automaticContinuation: false,
      ...(connection.dialect !== "vertex" && { store: connection.vendorMayStore }),
    },
  });

  let counts: GenerateContentResponseUsageMetadata | undefined;
  for await (const chunk of chunks) {
    const candidate = chunk.candidates?.[0];
    for (const { text = "", thought } of candidate?.content?.parts ?? []) {
      if (!thought) transcript.text += text;
      transcript.progress(text);
    }
    transcript.servedModel = chunk.modelVersion || transcript.servedModel;
    counts = chunk.usageMetadata ?? counts;
    const blocked = chunk.promptFeedback?.blockReason;
    const reason = blocked ?? candidate?.finishReason;
    if (reason) {
      transcript.ending = blocked ? "refusal" : (ENDINGS[reason] ?? "failed");
      transcript.detail = reason;
    }
    // Earlier chunks carry running counts, which are no bill.
    if (transcript.ending !== null && counts) transcript.usage = convertUsage(counts, transcript.text !== "");
  }
}

function convertUsage(counts: GenerateContentResponseUsageMetadata, hasText: boolean): Usage {
  const reasoning = counts.thoughtsTokenCount ?? 0;
  return {
    input: counts.promptTokenCount ?? Number.NaN,
    cacheRead: counts.cachedContentTokenCount ?? 0,
    cacheWrite: 0,
    output: (counts.candidatesTokenCount ?? (hasText ? Number.NaN : 0)) + reasoning,
    reasoning,
  };
}

export async function lookUp(connection: Connection, model: string): Promise<ModelListing> {
  const { models } = clientFor(connection);
  const asked = { model: connection.sentModel ?? model, config: { abortSignal: connection.signal } };
  // On Vertex, only a count shows that this project can call the model in this location.
  await (connection.dialect === "vertex" ? models.countTokens({ ...asked, contents: "Hello" }) : models.get(asked));
  return { found: true, retiresAt: null };
}

export async function list(connection: Connection): Promise<ListedModel[]> {
  const { page } = await clientFor(connection).models.list({
    config: { pageSize: 1000, abortSignal: connection.signal },
  });
  const writers = page.filter(({ supportedActions }) => supportedActions?.includes("generateContent") ?? true);
  return writers.map(({ name = "" }) => ({ id: name.replace(/^models\//, ""), retiresAt: null }));
}
