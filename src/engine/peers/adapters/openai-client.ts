import OpenAI from "openai";
import { isSameModel } from "../../model/model-names";
import { type Connection, type Fetch, type ListedModel, type ModelListing, NO_SDK_TIMEOUT } from "../connection";

const OWN_HEADERS = new Set(["accept", "authorization", "content-type", "user-agent"]);

export function openAiClient(connection: Connection): OpenAI {
  // The SDK adds OpenAI's organisation, project and custom headers from the environment, whoever it talks to.
  const withOwnHeadersOnly: Fetch = (url, init) =>
    connection.fetch(url, {
      ...init,
      headers: [...new Headers(init?.headers)].filter(([name]) => OWN_HEADERS.has(name)),
    });
  return new OpenAI({
    // Left empty, the SDK would use OPENAI_API_KEY.
    apiKey: connection.key || "none",
    adminAPIKey: null,
    baseURL: connection.baseUrl,
    defaultHeaders: { Authorization: `Bearer ${connection.key || "none"}` },
    fetch: connection.dialect === "codex" ? connection.fetch : withOwnHeadersOnly,
    maxRetries: 0,
    timeout: NO_SDK_TIMEOUT,
    logLevel: "off",
  });
}

export async function lookUp(connection: Connection, model: string): Promise<ModelListing> {
  if (connection.dialect !== "codex")
    return { found: (await list(connection)).some(({ id }) => isSameModel(model, id)), retiresAt: null };
  const found = await openAiClient(connection).models.retrieve(model, { signal: connection.signal });
  return { found: true, retiresAt: found.shutdown_date ?? null };
}

export async function list(connection: Connection): Promise<ListedModel[]> {
  const { data } = await openAiClient(connection).models.list({ signal: connection.signal });
  return data.map(({ id, shutdown_date }) => ({ id, retiresAt: shutdown_date ?? null }));
}
