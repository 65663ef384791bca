// OpenRouter, the three clouds and a gateway on loopback. Each refuses what its documents, or its users' reports, say
// that it refuses. The replies are scripted, and the prices are made up.
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import type { ApiPeerId } from "../../src/engine/model/catalog";
import { answerJson, play, type Received, type Refused, type Script } from "./vendors";
import { type Json, textsIn } from "./wires";

export const CLOUD_KEY = "loopback-credential-of-a-cloud";
/** Google takes this one as a bearer token, and `CLOUD_KEY` only as an API key. Azure and Bedrock take both. */
export const CLOUD_TOKEN = "ya29.loopback-token-of-a-cloud";
export const AZURE_DEPLOYMENT = "team-reviewer";
export const VERTEX_PROJECT = "team-project";

const ROOTS = { openrouter: "/api/v1", azure: "", bedrock: "/anthropic", vertex: "/v1", gateway: "/v1" };
export type CloudName = keyof typeof ROOTS;

export interface CloudCall extends Received {
  cloud: CloudName;
}

interface Asked {
  path: string;
  headers: IncomingHttpHeaders;
  body: Json;
}

/** A call that gets through. */
interface Accepted {
  /** The vendor whose wire it speaks. */
  peer: ApiPeerId;
  model: string;
  headers?: Record<string, string>;
  usage?(input: number, output: number): object;
}

export interface RouterHost {
  model_id: string;
  tag: string;
  context_length: number;
  max_completion_tokens: number;
  pricing: Json;
  supported_parameters: string[];
}

const TAKES_ALL = ["max_tokens", "reasoning", "response_format", "structured_outputs"];

/** Prices in USD per million tokens. */
export function routerHost(model: string, input: number, output: number, more: Partial<RouterHost> = {}): RouterHost {
  const perToken = (usd: number): string => (usd / 1e6).toFixed(12);
  return {
    ...{ model_id: model, tag: "host", context_length: 1_000_000, max_completion_tokens: 128_000 },
    pricing: { prompt: perToken(input), completion: perToken(output), input_cache_read: perToken(input / 10) },
    supported_parameters: TAKES_ALL,
    ...more,
  };
}

const refuse = (status: number, message: string, code: string | number = status): Refused => ({
  status,
  body: { error: { code, message } },
});
const ok = (body: object): Refused => ({ status: 200, body });
const isKey = (value: unknown): boolean => value === CLOUD_KEY || value === CLOUD_TOKEN;
const bearerOf = ({ authorization }: IncomingHttpHeaders): string | undefined => authorization?.replace("Bearer ", "");
const slugOf = (id: string): string => `${id.replace(/claude-(\w+)-(.*)/, "claude-$2-$1")}-20261001`;

export class Clouds {
  readonly calls: CloudCall[] = [];
  /** Every request, the refused ones too, with the status that it got. */
  readonly requests: (Asked & { cloud: CloudName; status: number })[] = [];
  script: Script = refuse(400, "No script.");
  /** OpenRouter's hosts that keep no data. */
  hosts: RouterHost[] = [
    routerHost("openai/gpt-6.2-sol", 2.2, 11, {
      supported_parameters: ["max_completion_tokens", ...TAKES_ALL.slice(1)],
    }),
    routerHost("anthropic/claude-opus-5.5", 4, 20),
    routerHost("anthropic/claude-opus-5.5", 4.4, 22),
    routerHost("anthropic/claude-sonnet-5.5", 2, 10),
    routerHost("google/gemini-3.8-flash", 1.5, 7.5),
    routerHost("deepseek/deepseek-v4-pro", 1.3, 2.6, { supported_parameters: ["max_tokens", "reasoning"] }),
  ];
  /** As a gateway in front of OpenRouter may. */
  passesOnlyOpenAiPaths = false;
  /** The Google organisation's policy withholds schemas from Claude. */
  withholdsSchemas = false;
  private readonly server = createServer((request, response) => void this.handle(request, response));

  static async start(): Promise<Clouds> {
    const clouds = new Clouds();
    await new Promise<void>((listening) => clouds.server.listen(0, "127.0.0.1", listening));
    return clouds;
  }

  url(cloud: CloudName): string {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}/${cloud}${ROOTS[cloud]}`;
  }

  openRouterEnv(): Record<string, string> {
    return { CROSS_REVIEW_OPENROUTER_BASE_URL: this.url("openrouter") };
  }

  close(): Promise<void> {
    this.server.closeAllConnections();
    return new Promise((closed) => this.server.close(() => closed()));
  }

  private async handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const [, name = "", rest = ""] = /^\/(\w+)(.*)$/.exec(request.url ?? "") ?? [];
    const cloud = name as CloudName;
    const closed = new Promise<void>((resolve) => response.on("close", resolve));
    const raw = await text(request).catch(() => null);
    if (raw === null) return;
    if (!(cloud in ROOTS) || !rest.startsWith(ROOTS[cloud])) return answerJson(response, refuse(404, "Not found"));
    const asked = { path: rest.slice(ROOTS[cloud].length), headers: request.headers, body: JSON.parse(raw || "{}") };
    const outcome = this[cloud](asked);
    this.requests.push({ ...asked, cloud, status: "status" in outcome ? outcome.status : 200 });
    if ("status" in outcome) return answerJson(response, outcome);

    const { body } = asked;
    const texts = textsIn(body);
    const outputLimit =
      body.max_output_tokens ?? body.max_completion_tokens ?? body.max_tokens ?? body.generationConfig?.maxOutputTokens;
    const { peer, model, headers, usage } = outcome;
    const nth = this.calls.filter((call) => call.cloud === cloud && call.model === model).length;
    const call = { ...asked, cloud, peer, model, texts, outputLimit, nth, closed, prompt: texts.join("\n") };
    this.calls.push(call);
    await play(this.script, call, response, { headers, usage });
  }

  private openrouter({ path, headers, body }: Asked): Refused | Accepted {
    if (path.startsWith("/models")) {
      const models = new Map(this.hosts.toReversed().map((host) => [host.model_id, host]));
      return ok({ data: [...models].map(([id, host]) => ({ ...host, id, canonical_slug: slugOf(id) })) });
    }
    if (this.passesOnlyOpenAiPaths && path !== "/chat/completions") return refuse(404, "Not found");
    if (path === "/endpoints/zdr") return ok({ data: this.hosts });
    if (bearerOf(headers) !== CLOUD_KEY) return refuse(401, "User not found.");
    if (path === "/key") return ok({ data: { limit_remaining: null } });
    if (path !== "/chat/completions") return refuse(404, "Not found");
    const { require_parameters: isStrict, max_price: most = {} } = body.provider ?? {};
    const used = ["max_tokens", "max_completion_tokens", "reasoning"].filter((field) => field in body);
    if (body.response_format?.type === "json_schema") used.push("structured_outputs");
    const host = this.hosts.findLast(
      ({ model_id: id, pricing, supported_parameters: taken }) =>
        id === body.model &&
        (!isStrict || used.every((field) => taken.includes(field))) &&
        ["prompt", "completion"].every((kind) => pricing[kind] * 1e6 <= Number(most[kind] ?? 1e9) + 1e-9),
    );
    if (host === undefined) return refuse(404, "No endpoints found that can handle the requested parameters.");
    if (JSON.stringify(body.messages).split('"cache_control"').length > 5)
      return refuse(400, "A maximum of 4 blocks with cache_control may be provided.");
    const usage = (input: number, output: number): object => ({
      cost: input * host.pricing.prompt + output * host.pricing.completion,
    });
    return { peer: "deepseek", model: slugOf(body.model), usage };
  }

  private azure({ path, headers, body }: Asked): Refused | Accepted {
    if (!isKey(headers["api-key"] ?? bearerOf(headers)))
      return refuse(401, "Access denied due to invalid subscription key or wrong API endpoint.");
    if (path !== "/openai/v1/responses") return refuse(404, "Resource not found");
    const current = "gpt-6.2-sol-2026-11-03";
    const served = { [AZURE_DEPLOYMENT]: current, provisioned: current, older: "gpt-5.4-2026-03-05" }[
      body.model as string
    ];
    if (served === undefined)
      return refuse(404, "The API deployment for this resource does not exist.", "DeploymentNotFound");
    if (body.input === undefined)
      return refuse(400, "Missing required parameter: 'input'.", "missing_required_parameter");
    if (body.model !== AZURE_DEPLOYMENT && JSON.stringify(body).includes("prompt_cache_breakpoint"))
      return refuse(400, "prompt_cache_breakpoint is not supported on this model", "invalid_parameter");
    return { peer: "codex", model: body.model, headers: { "x-ms-served-model": served } };
  }

  private bedrock({ path, headers, body }: Asked): Refused | Accepted {
    if (!isKey(headers["x-api-key"]))
      return refuse(403, "Authentication failed: Please make sure your API Key is valid.");
    if (path !== "/v1/messages") return refuse(404, "UnknownOperationException");
    if (headers["anthropic-version"] !== "2023-06-01") return refuse(400, "Invalid API version");
    const [, model] =
      /^(?:global|us|eu)\.anthropic\.(claude-(?:opus|sonnet|haiku).+?)(-v1(:0)?)?$/.exec(body.model) ?? [];
    const served = body.model.startsWith("arn:") ? "claude-opus-5-5" : model;
    if (served === undefined) return refuse(400, "The provided model identifier is invalid.");
    if (body.messages.length === 0) return refuse(400, "messages: at least one message is required");
    if (body.output_config?.format) return refuse(400, "output_config.format: Extra inputs are not permitted");
    return { peer: "claude", model: served };
  }

  private vertex({ path, headers, body }: Asked): Refused | Accepted {
    const [, project, maker, model = "", method] =
      /^(?:\/projects\/([\w-]+)\/locations\/[\w-]+)?\/publishers\/(\w+)\/models\/([\w.@-]+):(\w+)/.exec(path) ?? [];
    const hasKey = maker === "google" && headers["x-goog-api-key"] === CLOUD_KEY && !headers.authorization;
    if (!hasKey && (bearerOf(headers) !== CLOUD_TOKEN || headers["x-goog-api-key"] || !project))
      return refuse(401, "Request had invalid authentication credentials. Expected OAuth 2 access token.");
    if (project !== undefined && project !== VERTEX_PROJECT)
      return refuse(403, "Permission denied on resource project.");
    if (!/^(claude-(opus|sonnet|haiku)|gemini-3)/.test(model === "count-tokens" ? body.model : model))
      return refuse(404, "Publisher Model was not found or your project does not have access to it.");
    if (model === "count-tokens" || method === "countTokens") return ok({ input_tokens: 8, totalTokens: 8 });
    if (maker === "google")
      return "store" in body ? refuse(400, 'Unknown name "store": Cannot find field.') : { peer: "gemini", model };
    if (method !== "streamRawPredict") return refuse(404, "Not found");
    if (body.anthropic_version !== "vertex-2023-10-16") return refuse(400, "anthropic_version: Field required");
    if ("model" in body) return refuse(400, "model: Extra inputs are not permitted");
    if (this.withholdsSchemas && body.output_config?.format)
      return refuse(400, "Organization Policy constraint constraints/vertexai.allowedPartnerModelFeatures violated.");
    return { peer: "claude", model: model.replace("@", "-") };
  }

  /** It serves GPT-5.4 under that name and under the alias "house". */
  private gateway({ path, headers, body }: Asked): Refused | Accepted {
    if (!isKey(headers["api-key"] ?? bearerOf(headers))) return refuse(401, "Invalid key.");
    if (path === "/models") return ok({ data: [{ id: "gpt-5.4" }, { id: "house" }] });
    if (path !== "/chat/completions") return refuse(404, "Not found");
    if ("max_tokens" in body) {
      const message =
        "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.";
      return refuse(400, message, "unsupported_parameter");
    }
    return { peer: "deepseek", model: "gpt-5.4-2026-03-05" };
  }
}
