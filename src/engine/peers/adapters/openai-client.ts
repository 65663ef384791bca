import OpenAI from "openai";
import { isSameModel } from "../../model/model-names";
import { type Connection, type ListedModel, type ModelListing, NO_SDK_TIMEOUT } from "../connection";
import { foundIfOnlyEmpty, statusOf } from "./refusals";

export function openAiClient(connection: Connection): OpenAI {
  return new OpenAI({
    // Left empty, the SDK would use OPENAI_API_KEY.
    apiKey: connection.key || "none",
    adminAPIKey: null,
    baseURL: connection.baseUrl,
    defaultHeaders: { Authorization: `Bearer ${connection.key || "none"}` },
    fetch: connection.fetch,
    maxRetries: 0,
    timeout: NO_SDK_TIMEOUT,
    logLevel: "off",
  });
}

export async function lookUp(connection: Connection, model: string): Promise<ModelListing> {
  const { dialect, signal, sentModel = model } = connection;
  const client = openAiClient(connection);
  // Azure lists the models that could be deployed, and not the deployments.
  if (dialect === "azure") return foundIfOnlyEmpty(client.responses.create({ model: sentModel }, { signal }));
  if (dialect === "openrouter") {
    // Its list is public, and says nothing of the key.
    await unlessMissing(client.get("/key", { signal }));
    return { found: true, retiresAt: null };
  }
  if (dialect !== "codex")
    return { found: (await list(connection)).some(({ id }) => isSameModel(sentModel, id)), retiresAt: null };
  const found = await client.models.retrieve(model, { signal });
  return { found: true, retiresAt: found.shutdown_date ?? null };
}

/** OpenRouter's models, and its hosts that keep no data. */
export async function openRouterLists(connection: Connection): Promise<{ models: unknown; hosts: unknown }> {
  const [client, { signal }] = [openAiClient(connection), connection];
  const hosts = await unlessMissing(client.get("/endpoints/zdr", { signal }));
  return { hosts, models: await client.get("/models", { query: { zdr: "true" }, signal }) };
}

/** A gateway may pass on only the paths that OpenAI has too. */
function unlessMissing(asked: Promise<unknown>): Promise<unknown> {
  return asked.catch((error: unknown) => (statusOf(error) === 404 ? null : Promise.reject(error)));
}

export async function list(connection: Connection): Promise<ListedModel[]> {
  const { data } = await openAiClient(connection).models.list({ signal: connection.signal });
  return data.map(({ id, shutdown_date }) => ({ id, retiresAt: shutdown_date ?? null }));
}
