// How Azure, Bedrock and Vertex serve a maker's model, and what they charge for it.

import { CLOUD_OWNERS, type CloudId, type Effort, UNKNOWN_CONTEXT_TOKENS } from "../../model/catalog";
import { bareName, effortFor, findPeer, makerOf, traitsOf } from "../../model/model-names";
import type { Endpoint } from "../../settings/endpoints";
import type { HttpAccess } from "../connection";
import type { Tariff } from "../prices";
import type { RouteContext } from "./route";

/** What differs between the kinds of endpoint. */
export interface Service {
  access: Pick<HttpAccess, "wire" | "dialect" | "keyHeader" | "headers" | "stopsOnHangUp">;
  owner: string | null;
  effort: Effort | null;
  contextTokens: number;
  maxOutputTokens: number;
  tariff: Tariff | null;
}

/** Google's OAuth tokens, and signed ones. */
const ACCESS_TOKEN = /^(ya29\.|eyJ)/;

export function cloudService(cloud: CloudId, endpoint: Endpoint, key: string | null, context: RouteContext): Service {
  const { pricing, settings } = context;
  const model = bareName(endpoint.served_model ?? endpoint.model);
  const maker = findPeer(makerOf(model) ?? "");
  const traits = traitsOf(model);
  const contextTokens =
    endpoint.context_tokens ??
    (maker && pricing.contextTokens(maker, model)) ??
    traits.contextTokens ??
    UNKNOWN_CONTEXT_TOKENS;
  const tariff = (own: Pick<Endpoint, "input_per_million" | "output_per_million">): Tariff | null => {
    const rates = { input: own.input_per_million, output: own.output_per_million };
    return pricing.tariff(maker ?? "codex", model, { rates: new Map([[model, rates]]) });
  };
  const listed = maker && tariff({});
  const hasOwnRates = endpoint.input_per_million !== undefined && endpoint.output_per_million !== undefined;
  return {
    access: accessTo(cloud, maker === "claude", endpoint.key_command !== undefined || ACCESS_TOKEN.test(key ?? "")),
    owner: CLOUD_OWNERS[cloud],
    effort: effortFor(model, endpoint.reasoning_effort ?? "medium"),
    contextTokens,
    maxOutputTokens:
      endpoint.max_output_tokens ??
      Math.min(settings.maxOutputTokens, traits.maxOutputTokens, Math.floor(contextTokens / 4)),
    tariff: hasOwnRates ? tariff(endpoint) : listed ? marked(listed, markupOf(cloud, endpoint)) : null,
  };
}

function accessTo(cloud: CloudId, isClaude: boolean, hasToken: boolean): Service["access"] {
  if (cloud === "azure") return { wire: "responses", dialect: cloud, stopsOnHangUp: true };
  if (cloud === "bedrock")
    return { wire: "messages", dialect: cloud, keyHeader: "x-api-key", headers: { "anthropic-version": "2023-06-01" } };
  if (isClaude) return { wire: "messages", dialect: cloud };
  return { wire: "gemini", dialect: cloud, keyHeader: hasToken ? undefined : "x-goog-api-key" };
}

/** Over the maker's own price, as the price list of LiteLLM 1.115.1 has it. */
function markupOf(cloud: CloudId, { model, region, base_url: gateway, project }: Endpoint): number {
  // Nothing in a request tells a global deployment from one in the dearest zone.
  if (cloud === "azure") return 1.2;
  if (cloud === "vertex") return (region ?? (gateway && !project ? "unknown" : "global")) === "global" ? 1 : 1.1;
  if (`${model} ${region} ${gateway}`.includes("us-gov")) return 1.2;
  return /(^|\/)global\./.test(model) ? 1 : 1.1;
}

function marked(listed: Tariff, factor: number): Tariff {
  return {
    own: false,
    rates(inputTokens, at) {
      const { input, cacheRead, cacheWrite, output } = listed.rates(inputTokens, at);
      return {
        input: input * factor,
        cacheRead: cacheRead * factor,
        cacheWrite: cacheWrite * factor,
        output: output * factor,
      };
    },
  };
}
