import { canonicalVendor, makerOf } from "../../model/model-names";
import type { Endpoint } from "../../settings/endpoints";
import type { Settings } from "../../settings/settings";
import { noPrice, type Peer, whyNoKey } from "./peer";
import type { Route } from "./route";

export const ENDPOINT_ROUTE: Route = {
  find(name, { settings, env }) {
    const endpoint = settings.endpoints.find((known) => known.name === name);
    return endpoint ? endpointPeer(endpoint, settings, env) : null;
  },
  names: ({ settings }) => settings.endpoints.map(({ name }) => name),
};

function endpointPeer(endpoint: Endpoint, settings: Settings, env: NodeJS.ProcessEnv): Peer {
  const {
    name: peer,
    model,
    base_url: baseUrl,
    context_tokens: contextTokens,
    input_per_million: input,
    output_per_million: output,
  } = endpoint;
  const key = endpoint.key_variable === undefined ? "" : env[endpoint.key_variable]?.trim() || null;
  // A model's name beats the user's word, so that one vendor cannot count twice.
  const vendor = makerOf(model) ?? (endpoint.vendor === undefined ? null : canonicalVendor(endpoint.vendor));
  const maxOutputTokens =
    endpoint.max_output_tokens ?? Math.min(settings.maxOutputTokens, Math.floor(contextTokens / 4));
  const tariff =
    input === undefined || output === undefined
      ? null
      : { own: true, rates: () => ({ input, cacheRead: input, cacheWrite: input, output }) };
  return {
    peer,
    kind: "endpoint",
    model,
    vendor,
    owner: null,
    host: new URL(baseUrl).host,
    route: { wire: "chat", dialect: "compatible", key: key ?? "", baseUrl, vendorMayStore: false, webSearch: false },
    models: tariff ? [{ name: model, vendor, effort: null, maxOutputTokens, contextTokens, tariff }] : [],
    unavailable: (key === "" ? null : whyNoKey(key)) ?? (tariff ? null : noPrice(model)),
  };
}
