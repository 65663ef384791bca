import OpenAI from "openai";
import { isSameModel } from "../models";
import { type Connection, type Fetch, type ModelListing, NO_SDK_TIMEOUT } from "../peer";

const OWN_HEADERS = new Set(["accept", "authorization", "content-type", "user-agent"]);

export function openAiClient(connection: Connection): OpenAI {
  // The SDK adds OpenAI's organisation, project and custom headers from the environment, whoever it talks to.
  const withOwnHeadersOnly: Fetch = (url, init) =>
    connection.fetch(url, {
      ...init,
      headers: [...new Headers(init?.headers)].filter(([name]) => OWN_HEADERS.has(name)),
    });
  return new OpenAI({
    apiKey: connection.key,
    adminAPIKey: null,
    baseURL: connection.baseUrl,
    defaultHeaders: { Authorization: `Bearer ${connection.key}` },
    fetch: connection.peer === "codex" ? connection.fetch : withOwnHeadersOnly,
    maxRetries: 0,
    timeout: NO_SDK_TIMEOUT,
    logLevel: "off",
  });
}

export async function lookUp(connection: Connection, model: string): Promise<ModelListing> {
  const { models } = openAiClient(connection);
  const options = { signal: connection.signal };
  if (connection.peer === "codex") {
    return { found: true, retiresAt: (await models.retrieve(model, options)).shutdown_date ?? null };
  }
  const { data } = await models.list(options);
  return { found: data.some(({ id }) => isSameModel(model, id)), retiresAt: null };
}
